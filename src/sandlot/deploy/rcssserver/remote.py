"""The compiled side of the client: a world's rules, with the server in place of the physics."""

from enum import IntEnum
from typing import NamedTuple, Protocol

from sandlot.core.world import Rules, Seat
from sandlot.engines.rcss.commands import Command, Order, command_of
from sandlot.engines.rcss.percepts import Percept
from sandlot.engines.rcss.pitch import Pitch, Play, face
from sandlot.jit.decorators import compiled, inline, kernel
from sandlot.jit.records import Doubles, Flags, Floats, Record, Records
from sandlot.maths.geometry import length
from sandlot.maths.streams import Stream
from sandlot.worlds.football import memory
from sandlot.worlds.football.sight import Sight, perceive, snapshot
from sandlot.worlds.football.snapshot import Snapshot


class Football(Rules, Protocol):
    """What keepaway and soccer offer a client: their rules, less the physics and the senses."""

    @property
    def pitch(self) -> Pitch: ...

    @property
    def sight(self) -> Sight: ...

    def begin(self, seats: Records[Seat], legal: Flags) -> None: ...

    def command(self, seats: Records[Seat], seat: int) -> Command:
        """May add to the seat's reward."""

    def conclude(self, seats: Records[Seat], legal: Flags) -> None: ...


class Wire(Record):
    """What passes between one player and its connection, besides its percept and its commands."""

    ours: bool
    knows_all: bool
    """Its beliefs have been written from a `fullstate`."""
    is_imposed: bool
    imposed: Order
    """Written by Python, in place of the player's own."""
    owed: float


class Task(IntEnum):
    FORGET = 0
    PERCEIVE = 1
    ACT = 2


@compiled
class RemoteRules(NamedTuple):
    game: Football
    wires: Records[Wire]

    def reset(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        self.game.begin(seats, legal)
        for index in range(len(seats)):
            seats[index].deciding &= self.wires[index].ours

    def step(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        for index in range(len(seats)):
            seats[index].reward, self.wires[index].owed = self.wires[index].owed, 0.0
        self.game.conclude(seats, legal)
        for index in range(len(seats)):
            seats[index].deciding &= self.wires[index].ours

    def sense(self, seat: int, features: Floats) -> None:
        self.game.sense(seat, features)

    def state(self, seat: int) -> int:
        return self.game.state(seat)

    def script(self, seat: int, script: int, stream: Stream) -> int:
        return self.game.script(seat, script, stream)

    def measure(self, seat: int, metrics: Doubles) -> None:
        self.game.measure(seat, metrics)


@inline
def serve_side(task: int, unused: int, remote: RemoteRules, seats: Records[Seat]) -> int:
    pitch, sight, nearest = remote.game.pitch, remote.game.sight, 100.0
    for index in range(len(seats)):
        wire, known = remote.wires[index], snapshot(sight, pitch, index)
        if task == Task.FORGET:
            sight.forget(pitch, index)
        elif task == Task.ACT and wire.ours:
            seats[index].reward, command = 0.0, command_of(wire.imposed)
            if not wire.is_imposed:
                command = remote.game.command(seats, index)
            sight.prepare(pitch, index, command)
            wire.owed = seats[index].reward
        elif wire.ours:
            if wire.knows_all:
                _take_as_shown(known, sight.plays[index], sight.percepts[index])
            else:
                perceive(known, sight.plays[index], sight.viewers[index], sight.percepts[index])
            # Rewards and metrics need one ball: that of whoever is nearest. No player reads it.
            me = known.players[index]
            if length(known.ball.position - me.position) < nearest:
                nearest = length(known.ball.position - me.position)
                pitch.ball.position, pitch.ball.velocity = known.ball.position, known.ball.velocity
            pitch.players[index].position = me.position
    return 0


@kernel
def _take_as_shown(known: Snapshot, play: Play, percept: Percept) -> None:
    me, known.ball.age, known.ball.doubts = known.players[known.me], 0, 0
    for belief in known.players:
        belief.age = belief.doubts = 0
        face(belief, belief.angle)
    me.frozen, me.cards, me.catch_ban = percept.frozen, percept.cards, max(me.catch_ban - 1, 0)
    memory.follow_play(known, play, percept)
