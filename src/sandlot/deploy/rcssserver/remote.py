"""The compiled side of the client: a world's rules, with the server in place of the physics."""

from enum import IntEnum
from typing import NamedTuple, Protocol

from sandlot.core.world import Rules, Seat
from sandlot.deploy.rcssserver.locating import locate
from sandlot.engines.rcss.commands import Command, Verb
from sandlot.engines.rcss.pitch import Pitch, face
from sandlot.jit.decorators import compiled, inline, kernel
from sandlot.jit.records import Doubles, Flags, Floats, Record, Records
from sandlot.maths.geometry import length, unit
from sandlot.maths.streams import Stream
from sandlot.worlds.football import memory
from sandlot.worlds.football.memory import Head, Sighting
from sandlot.worlds.football.sight import Sight, sightings_of, snapshot
from sandlot.worlds.football.snapshot import Snapshot


class Football(Rules, Protocol):
    """What keepaway and soccer offer a client: their rules, less the physics and the sight."""

    @property
    def pitch(self) -> Pitch: ...

    @property
    def sight(self) -> Sight: ...

    def begin(self, seats: Records[Seat]) -> None: ...

    def command(self, seats: Records[Seat], seat: int) -> Command:
        """May add to the seat's reward."""

    def conclude(self, seats: Records[Seat]) -> None: ...


class Wire(Record):
    """What passes between one player and its connection."""

    ours: bool
    felt: bool
    """This cycle brought a `sense_body`."""
    speed: float
    direction: float
    imposed: bool
    """The command below has been written by Python, in place of the player's own."""
    verb: int
    power: float
    angle: float
    target: complex
    owed: float


class Task(IntEnum):
    FORGET = 0
    SEE = 1
    KNOW_ALL = 2
    """The pitch holds a `fullstate`."""
    ACT = 3


@compiled
class RemoteRules(NamedTuple):
    game: Football
    wires: Records[Wire]

    def reset(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        self.game.begin(seats)
        for index in range(len(seats)):
            seats[index].deciding &= self.wires[index].ours

    def step(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        for index in range(len(seats)):
            seats[index].reward, self.wires[index].owed = self.wires[index].owed, 0.0
        self.game.conclude(seats)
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
    pitch, sight, nearest = remote.game.pitch, remote.game.sight, 1e9
    for index in range(len(seats)):
        wire, known = remote.wires[index], snapshot(sight, pitch, index)
        if task == Task.FORGET:
            sight.forget(pitch, index)
        elif task == Task.ACT and wire.ours:
            seats[index].reward = 0.0
            command = Command(wire.verb, wire.power, wire.angle, wire.power, wire.angle, 0j)
            if not wire.imposed:
                command = remote.game.command(seats, index)
            command = sight.prepare(pitch, index, command)
            wire.verb, wire.power, wire.angle = command.verb, command.power, command.angle
            wire.target, wire.owed = command.target, seats[index].reward
        elif wire.ours:
            me = known.players[index]
            me.catch_ban = (
                known.parameters.catch_ban_cycle if wire.verb == Verb.CATCH else me.catch_ban
            )
            me.catch_ban = max(0, me.catch_ban - 1)
            if task == Task.KNOW_ALL:
                _copy(pitch, known)
            else:
                _perceive(known, wire, sight.heads[index], sightings_of(sight, index))
            memory.follow_play(known, sight.plays[index], pitch.play)
            # Rewards and metrics need one ball: that of whoever is nearest to it.
            if task == Task.SEE and length(known.ball.position - me.position) < min(nearest, 100.0):
                nearest = length(known.ball.position - me.position)
                pitch.ball.position, pitch.ball.velocity = known.ball.position, known.ball.velocity
            pitch.players[index].position = me.position
    return 0


@kernel
def _copy(pitch: Pitch, known: Snapshot) -> None:
    known.ball.position, known.ball.velocity = pitch.ball.position, pitch.ball.velocity
    known.ball.age = 0
    for index in range(len(known.players)):
        real, belief = pitch.players[index], known.players[index]
        belief.position, belief.velocity, belief.age = real.position, real.velocity, 0
        belief.goalie, belief.stamina, belief.effort = real.goalie, real.stamina, real.effort
        belief.frozen = belief.frozen if index == known.me else real.frozen
        face(belief, real.angle)


@kernel
def _perceive(known: Snapshot, wire: Wire, head: Head, sightings: Records[Sighting]) -> None:
    me, decay = known.players[known.me], known.parameters.player_decay
    motion = unit(head.neck + wire.direction) * wire.speed
    velocity = me.facing * motion if wire.felt else me.velocity * decay
    me.position += velocity * (1.0 / decay)
    locate(
        me, head, sightings, wire.angle if wire.verb in (Verb.TURN.value, Verb.CATCH.value) else 0.0
    )
    me.velocity = me.facing * motion if wire.felt else velocity
    memory.grow_older(known)
    memory.take_in(known, head, sightings)
