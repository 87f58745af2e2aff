"""Each player's beliefs, and how the simulator fills them."""

import math
from enum import IntEnum
from typing import Literal, NamedTuple, TypeAlias

from sandlot.engines.rcss import senses
from sandlot.engines.rcss.areas import attack
from sandlot.engines.rcss.commands import Command, Verb, inertia, keep, kick_push, turn, turn_of
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.percepts import SILENCE, Percept, Sighting, Width, half_view
from sandlot.engines.rcss.pitch import (
    NOBODY,
    Body,
    Footballer,
    Mode,
    Pitch,
    Play,
    face,
    is_dead,
    put,
)
from sandlot.engines.rcss.senses import Head
from sandlot.jit.decorators import compiled, kernel, macro, routine
from sandlot.jit.records import Records
from sandlot.maths.geometry import scaled, square, unit
from sandlot.maths.streams import Stream
from sandlot.worlds.football import locating, looking, memory, speech, tracking
from sandlot.worlds.football.snapshot import Snapshot, can_kick, free_velocity
from sandlot.worlds.football.viewer import SECTORS, Viewer

SightName: TypeAlias = Literal["exact", "quantised", "limited"]

_LOOK_PERIOD = 3
"""The benchmark's players get a look every 150 ms, so one cycle in three has none."""
_LOST_AFTER, _MOST_DOUBTS = 12, 3
_CARRIED_WITHIN = 4.0
_STRIDE, _KEEPS_RUNNING = 2.1, 0.88
"""A runner who is out of sight is taken to go on dashing, and to tire of it slowly."""


class Kind(IntEnum):
    EXACT = 0
    QUANTISED = 1
    LIMITED = 2


@compiled
class Sight(NamedTuple):
    """Each array has an equal part for each viewer. With exact sight they are empty."""

    kind: int
    plays: Records[Play]
    balls: Records[Body]
    players: Records[Footballer]
    viewers: Records[Viewer]
    heads: Records[Head]
    """The server's, which no player reads."""
    percepts: Records[Percept]

    def is_exact(self) -> bool:
        return self.kind == Kind.EXACT

    def reset(self, pitch: Pitch) -> None:
        for index in range(len(self.balls)):
            head, viewer = self.heads[index], self.viewers[index]
            viewer.neck = viewer.gesture.neck_turn = 0.0
            viewer.gesture.width, viewer.gesture.attention = Width.NARROW.value, NOBODY
            viewer.gesture.message, viewer.waited = SILENCE, 0
            head.neck, head.waited, head.gesture = 0.0, 0, viewer.gesture
            _forget(snapshot(self, pitch, index), self.plays[index], viewer, pitch)
        self.learn_types(pitch)

    def learn_types(self, pitch: Pitch) -> None:
        """The server announces those of a player's own team."""
        for index in range(len(self.balls)):
            known = snapshot(self, pitch, index)
            for other in range(len(known.players)):
                if pitch.players[other].side == pitch.players[index].side:
                    known.players[other].type = pitch.players[other].type

    def forget(self, pitch: Pitch, index: int) -> None:
        _forget(snapshot(self, pitch, index), self.plays[index], self.viewers[index], pitch)

    def prepare(self, pitch: Pitch, index: int, command: Command) -> Command:
        """The command to give: a search, if the ball is lost. The player foresees its effect."""
        if self.is_exact():
            return command
        known, viewer = snapshot(self, pitch, index), self.viewers[index]
        if self.kind == Kind.QUANTISED:
            _foresee(known, viewer, command)
            return command
        command = _prepare_limited(known, self.plays[index], viewer, command)
        self.heads[index].gesture = viewer.gesture
        senses.obey_gesture(self.heads[index], pitch.players[index])
        return command

    def keep_an_eye_on(self, index: int, other: int) -> None:
        if self.kind == Kind.LIMITED:
            self.viewers[index].watches = other

    def unseen_for(self, index: int, gap: complex) -> int:
        return looking.unseen_for(self.viewers[index], gap) if self.kind == Kind.LIMITED else 0

    def stay_still(self, index: int) -> None:
        """In place of `prepare`, for commands that never arrive."""
        if self.kind == Kind.LIMITED:
            gesture = self.viewers[index].gesture
            gesture.neck_turn, gesture.message = 0.0, SILENCE
            self.heads[index].gesture = gesture

    def update(self, pitch: Pitch, stream: Stream) -> None:
        for index in range(len(self.balls)):
            known, percept = snapshot(self, pitch, index), self.percepts[index]
            if self.kind == Kind.QUANTISED:
                _look_all_round(known, pitch, percept.ball)
                continue
            if not percept.is_given:
                senses.feel(pitch, index, self.heads[index], percept)
                senses.hear(pitch, index, self.heads, percept, stream)
                senses.look(pitch, index, self.heads[index], percept, stream)
            perceive(known, self.plays[index], self.viewers[index], percept)


def new_sight(pitch: Pitch, name: SightName, *, is_gaussian: bool = False) -> Sight:
    count = 0 if name == "exact" else len(pitch.players)
    players = Footballer.many(count * count)
    for index, belief in enumerate(players):
        belief.type = pitch.players[index % count].type
    return Sight(
        kind=Kind[name.upper()].value,
        plays=Play.many(count),
        balls=Body.many(count),
        players=players,
        viewers=Viewer.many(count, is_gaussian=is_gaussian),
        heads=Head.many(count, is_gaussian=is_gaussian),
        percepts=Percept.many(count),
    )


@macro
def snapshot(sight: Sight, pitch: Pitch, viewer: int) -> Snapshot:
    count, exact = len(sight.balls), sight.kind == Kind.EXACT
    ball = pitch.ball if exact else sight.balls[viewer]
    players = pitch.players if exact else sight.players[viewer * count : (viewer + 1) * count]
    return Snapshot(pitch.parameters, viewer, ball, players)


@macro
def play_for(sight: Sight, pitch: Pitch, viewer: int) -> Play:
    return sight.plays[viewer] if sight.kind == Kind.LIMITED else pitch.play


@routine
def _forget(known: Snapshot, play: Play, viewer: Viewer, pitch: Pitch) -> None:
    for index in range(len(known.players)):
        real, belief = pitch.players[index], known.players[index]
        belief.side, belief.goalie, belief.effort = real.side, real.goalie, 1.0
        belief.frozen = belief.catch_ban = belief.cards = belief.kicking = 0
        put(belief, 0j)
        face(belief, 0.0)
    memory.forget(known)
    play.mode, play.taker, play.last_kicker = Mode.BEFORE_KICK_OFF.value, NOBODY, NOBODY
    play.passer = play.receiver = play.touched_in = NOBODY
    viewer.is_lost, viewer.ticks, viewer.turned = True, 0, 0.0
    viewer.place_variance, viewer.covariance, viewer.speed_variance = 1e6, 0.0, 1.0
    for sector in range(SECTORS):
        viewer.seen_at[sector] = -memory.FORGOTTEN


@routine
def perceive(known: Snapshot, play: Play, viewer: Viewer, percept: Percept) -> None:
    """All that a player with real senses learns in a cycle, here and on a server."""
    me, percept.is_given = known.players[known.me], False
    viewer.ticks, viewer.waited = viewer.ticks + 1, 0 if percept.looked else viewer.waited + 1
    me.catch_ban = max(me.catch_ban - 1, 0)
    correction = locating.follow_self(me, viewer, percept)
    tracking.roll_ball(known, viewer, memory.grow_older(known, _STRIDE, _KEEPS_RUNNING))
    if square(known.ball.position - me.position) < _CARRIED_WITHIN**2 and square(correction) < 1.0:
        known.ball.position += correction  # it was placed by where the player thought itself
    speech.listen(known, play, viewer, percept)
    if percept.bumped:
        tracking.bounce(known, viewer)
    if percept.looked:
        memory.take_in(known, viewer, percept)
    if percept.mode != Mode.PLAY_ON and percept.mode != Mode.GOAL_KICK:
        known.ball.velocity = 0j
    memory.follow_play(known, play, percept)


@kernel
def _foresee(known: Snapshot, viewer: Viewer, command: Command) -> None:
    me, parameters = known.players[known.me], known.parameters
    angle = turn_of(parameters, me, command)
    if command.verb == Verb.KICK:
        push = kick_push(parameters, me, known.ball, command.power, command.angle)
        known.ball.velocity += push
        viewer.speed_variance += 0.03**2 * square(push) + 0.01**2
    elif angle != 0.0:
        face(me, me.angle + angle)
        viewer.turned += abs(angle)
    elif command.verb == Verb.MOVE:
        me.position, viewer.is_lost = scaled(command.target, attack(me.side)), True
    elif command.verb == Verb.CATCH:
        me.catch_ban, viewer.turned = parameters.catch_ban_cycle, 360.0
    elif command.verb == Verb.TACKLE:
        tracking.unsettle(viewer, 0)


@routine
def _prepare_limited(known: Snapshot, play: Play, viewer: Viewer, command: Command) -> Command:
    me, ball = known.players[known.me], known.ball
    is_lost = (ball.age > _LOST_AFTER or ball.doubts >= _MOST_DOUBTS) and command.verb != Verb.MOVE
    if is_lost:
        sweep = min(2.0 * half_view(known.parameters, Width.NARROW.value) - 5.0, 120.0)
        command = turn(sweep * inertia(me))
    kicks = command.verb == Verb.KICK and can_kick(known, known.me) and not is_dead(play.mode)
    if kicks:
        play.last_kicker = known.me
        play.taker = known.me if play.mode != Mode.PLAY_ON or play.taker == known.me else NOBODY
    if not me.frozen and (kicks or command.verb != Verb.KICK):
        _foresee(known, viewer, command)
    if is_lost:
        viewer.gesture.neck_turn, viewer.gesture.width = -viewer.neck, Width.NARROW.value
    else:
        looking.look_round(known, viewer)
    speech.speak(known, play, viewer, kicks)
    keep(command, viewer.order)
    return command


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
        velocity = free_velocity(known)
        known.ball.position += velocity
        known.ball.velocity, known.ball.age = velocity * parameters.ball_decay, known.ball.age + 1
        memory.grow_older(known, 1.0, parameters.player_decay)
    felt = known.players[known.me]
    felt.position, felt.velocity, felt.effort = me.position, me.velocity, me.effort
    felt.stamina, felt.frozen, felt.catch_ban = me.stamina, me.frozen, me.catch_ban
    felt.cards = me.cards


@kernel
def _see(parameters: Parameters, me: Footballer, real: Body, belief: Body, seen: Sighting) -> None:
    senses.measure(parameters, me, real, seen)
    line, across = me.facing * unit(seen.direction), math.radians(seen.direction_change)
    belief.position, belief.age = me.position + line * seen.distance, 0
    belief.velocity = me.velocity + line * complex(seen.distance_change, across * seen.distance)
