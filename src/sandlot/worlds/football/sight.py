"""Each player's beliefs, and how the simulator fills them."""

import math
from enum import IntEnum
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from sandlot.engines.rcss.commands import Command, Verb, inertia, kick_push, turn
from sandlot.engines.rcss.parameters import Parameters, contact
from sandlot.engines.rcss.pitch import NOBODY, Body, Footballer, Mode, Pitch, Play, face, is_dead
from sandlot.jit.decorators import compiled, inline, kernel, macro
from sandlot.jit.records import Integers, Records
from sandlot.maths.geometry import clamp, length, square, unit
from sandlot.maths.streams import Stream
from sandlot.worlds.football import looking, memory
from sandlot.worlds.football.memory import Head, Sighting
from sandlot.worlds.football.snapshot import Snapshot, can_kick, free_velocity, nearest

SightName: TypeAlias = Literal["exact", "quantised", "limited"]

MOST_SIGHTINGS = 96
_LOOK_PERIOD = 3
"""The benchmark's players get a look every 150 ms, so one cycle in three has none."""
_LOST_AFTER = 8
_EARSHOT = 50.0
_TOUCHING = 1e-6


class Kind(IntEnum):
    EXACT = 0
    QUANTISED = 1
    LIMITED = 2


@compiled
class Sight(NamedTuple):
    """Each array has an equal part for each viewer. With exact sight they are empty."""

    kind: int
    parameters: Records[Parameters]
    """On a real server, players differ in type."""
    plays: Records[Play]
    balls: Records[Body]
    players: Records[Footballer]
    heads: Records[Head]
    sightings: Records[Sighting]
    unseen: Integers

    def is_exact(self) -> bool:
        return self.kind == Kind.EXACT

    def reset(self, pitch: Pitch) -> None:
        for viewer in range(len(self.balls)):
            self.forget(pitch, viewer)
            self.heads[viewer].neck = self.heads[viewer].neck_turn = 0.0

    def forget(self, pitch: Pitch, viewer: int) -> None:
        known, head, play = snapshot(self, pitch, viewer), self.heads[viewer], self.plays[viewer]
        for index in range(len(known.players)):
            real, belief = pitch.players[index], known.players[index]
            belief.side, belief.goalie, belief.effort = real.side, real.goalie, 1.0
            if index != viewer:
                face(belief, 0.0)
        memory.forget(known)
        head.speaks = head.heard = False
        play.mode, play.taker, play.last_kicker = Mode.BEFORE_KICK_OFF.value, NOBODY, NOBODY
        for sector in range(looking.SECTORS):
            self.unseen[viewer, sector] = memory.FORGOTTEN

    def prepare(self, pitch: Pitch, viewer: int, command: Command) -> Command:
        """The command to give: a search, if the ball is lost. The player foresees its effect."""
        if self.is_exact():
            return command
        known = snapshot(self, pitch, viewer)
        if self.kind == Kind.QUANTISED:
            _foresee(known, command)
            return command
        head, play = self.heads[viewer], self.plays[viewer]
        return _prepare_limited(known, play, head, self.unseen[viewer], command)

    def update(self, pitch: Pitch, stream: Stream) -> None:
        if self.kind == Kind.LIMITED:
            _pass_word(self, pitch)
        for viewer in range(len(self.balls)):
            known, sightings = snapshot(self, pitch, viewer), sightings_of(self, viewer)
            if self.kind == Kind.QUANTISED:
                _look_all_round(known, pitch, sightings[0])
            else:
                _look_ahead(known, pitch, self.heads[viewer], sightings, stream)
                memory.follow_play(known, self.plays[viewer], pitch.play)


def new_sight(pitch: Pitch, name: SightName) -> Sight:
    count = 0 if name == "exact" else len(pitch.players)
    given = {field: getattr(pitch.parameters, field) for field in Parameters.dtype.names or ()}
    return Sight(
        kind=Kind[name.upper()].value,
        parameters=Parameters.many(count, **given),
        plays=Play.many(count),
        balls=Body.many(count),
        players=Footballer.many(count * count),
        heads=Head.many(count),
        sightings=Sighting.many(count * MOST_SIGHTINGS),
        unseen=np.zeros((count, looking.SECTORS), np.int64),
    )


@macro
def snapshot(sight: Sight, pitch: Pitch, viewer: int) -> Snapshot:
    count, exact = len(sight.balls), sight.kind == Kind.EXACT
    ball = pitch.ball if exact else sight.balls[viewer]
    players = pitch.players if exact else sight.players[viewer * count : (viewer + 1) * count]
    return Snapshot(pitch.parameters if exact else sight.parameters[viewer], viewer, ball, players)


@macro
def play_for(sight: Sight, pitch: Pitch, viewer: int) -> Play:
    return sight.plays[viewer] if sight.kind == Kind.LIMITED else pitch.play


@macro
def sightings_of(sight: Sight, viewer: int) -> Records[Sighting]:
    return sight.sightings[viewer * MOST_SIGHTINGS : (viewer + 1) * MOST_SIGHTINGS]


@kernel
def _foresee(known: Snapshot, command: Command) -> None:
    me, parameters = known.players[known.me], known.parameters
    if command.verb == Verb.KICK:
        known.ball.velocity += kick_push(parameters, me, known.ball, command.power, command.angle)
    elif command.verb == Verb.TURN:
        face(me, me.angle + clamp(command.angle, -180.0, 180.0) / inertia(parameters, me))


@kernel
def _prepare_limited(
    known: Snapshot, play: Play, head: Head, unseen: Integers, command: Command
) -> Command:
    me = known.players[known.me]
    lost = known.ball.age > _LOST_AFTER and command.verb != Verb.MOVE
    if lost:
        command = turn(min(2.0 * memory.half_view(known), 120.0) * inertia(known.parameters, me))
    if command.verb == Verb.KICK and can_kick(known, known.me) and not is_dead(play.mode):
        play.last_kicker = known.me
        play.taker = known.me if play.mode != Mode.PLAY_ON or play.taker == known.me else NOBODY
    if not me.frozen:
        _foresee(known, command)
    if lost:
        head.neck_turn = -head.neck
    else:
        looking.turn_neck(known, head, unseen)
    head.speaks = known.ball.age == 0 and nearest(known, me.side, known.ball.position) == known.me
    return command


@inline
def _pass_word(sight: Sight, pitch: Pitch) -> None:
    """A player hears one team-mate a cycle."""
    for listener in range(len(sight.heads)):
        head, me = sight.heads[listener], pitch.players[listener]
        head.heard = False
        for speaker in range(len(sight.heads)):
            mate, ball = pitch.players[speaker], sight.balls[speaker]
            audible = mate.side == me.side and square(mate.position - me.position) < _EARSHOT**2
            if sight.heads[speaker].speaks and speaker != listener and audible:
                head.heard, head.heard_position = True, ball.position
                head.heard_velocity = ball.velocity


@kernel
def _look_ahead(
    known: Snapshot, pitch: Pitch, head: Head, sightings: Records[Sighting], stream: Stream
) -> None:
    """A real player finds its own place from the flags, to within a hand's breadth or two."""
    real, me = pitch.players[known.me], known.players[known.me]
    _feel(real, me)
    me.angle, me.facing, head.neck = real.angle, real.facing, head.neck + head.neck_turn
    gap = length(pitch.ball.position - real.position) - contact(pitch.parameters)
    head.bumped = abs(gap) < _TOUCHING
    memory.grow_older(known)
    looking.simulate_look(pitch, known.me, memory.half_view(known), head, sightings, stream)
    memory.take_in(known, head, sightings)


@kernel
def _look_all_round(known: Snapshot, pitch: Pitch, room: Sighting) -> None:
    """As the benchmark's players do: each look is taken at its word."""
    parameters, me = known.parameters, pitch.players[known.me]
    if pitch.play.cycle % _LOOK_PERIOD != _LOOK_PERIOD - 1:
        _see(parameters, me, pitch.ball, known.ball, room)
        for index in range(len(known.players)):
            real, belief = pitch.players[index], known.players[index]
            belief.angle, belief.facing = real.angle, real.facing
            if index != known.me:
                _see(parameters, me, real, belief, room)
    else:
        known.ball.velocity = free_velocity(known)
        memory.grow_older(known)
    _feel(me, known.players[known.me])


@kernel
def _see(parameters: Parameters, me: Footballer, real: Body, belief: Body, seen: Sighting) -> None:
    looking.measure(parameters, me, me.facing, real, seen)
    line, across = me.facing * unit(seen.direction), math.radians(seen.direction_change)
    belief.position, belief.age = me.position + line * seen.distance, 0
    belief.velocity = me.velocity + line * complex(seen.distance_change, across * seen.distance)


@kernel
def _feel(real: Footballer, felt: Footballer) -> None:
    felt.position, felt.velocity, felt.effort = real.position, real.velocity, real.effort
    felt.stamina, felt.frozen, felt.catch_ban = real.stamina, real.frozen, real.catch_ban
