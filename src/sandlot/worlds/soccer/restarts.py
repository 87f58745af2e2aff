"""The base team while play is stopped: lining up, standing off, and taking restarts."""

import math

from sandlot.engines.rcss.areas import (
    CLEAR_DISTANCE,
    GOAL_AREA_X,
    GOAL_AREA_Y,
    PENALTY_X,
    attack,
    beside,
)
from sandlot.engines.rcss.commands import WAIT, Command, move
from sandlot.engines.rcss.pitch import NOBODY, Mode, Play, is_restart
from sandlot.jit.decorators import inline, kernel
from sandlot.maths.geometry import length, seen_from, square, with_length
from sandlot.worlds.football.intercepting import run
from sandlot.worlds.football.running import turn_towards
from sandlot.worlds.football.snapshot import Snapshot, can_kick
from sandlot.worlds.soccer import goalkeeping, off_the_ball, on_the_ball
from sandlot.worlds.soccer.formation import kick_off_place
from sandlot.worlds.soccer.mind import Line, Mind
from sandlot.worlds.soccer.reading import Reading
from sandlot.worlds.soccer.tactics import Tactics
from sandlot.worlds.soccer.teams import seats_of

_SETTLING_STEPS, _LAST_STEPS = 12, 80


@inline
def is_goal_kick_taken(play: Play, known: Snapshot) -> bool:
    """Play goes on only once the ball has left the penalty area."""
    if play.mode != Mode.GOAL_KICK:
        return False
    ball = known.ball.position
    return play.taker != NOBODY or square(ball - beside(ball, GOAL_AREA_X, GOAL_AREA_Y)) > 4.0


@kernel
def line_up(known: Snapshot, mind: Mind) -> Command:
    me, place = known.players[known.me], kick_off_place(mind)
    mind.ticks = 0
    if square(attack(me.side) * me.position - place) > 1.0:
        return move(place)
    return turn_towards(me, 0j)


@kernel
def set_play(
    known: Snapshot, play: Play, reading: Reading, mind: Mind, tactics: Tactics, ours: bool
) -> Command:
    me, ball = known.players[known.me], known.ball.position
    if ours and known.me == _taker(known, play):
        return _take_restart(known, play, reading, mind)
    if me.goalie:
        return goalkeeping.keep_goal(known, reading, tactics, False)
    spot, forward = mind.spot, attack(me.side)
    if play.mode == Mode.KICK_OFF:
        spot = forward * kick_off_place(mind)
    elif not ours and play.mode == Mode.GOAL_KICK:
        spot = complex(forward * min(forward * spot.real, PENALTY_X - 2.0), spot.imag)
    elif length(spot - ball) < CLEAR_DISTANCE + (-3.0 if ours else 1.0):
        spot = ball + with_length(
            spot - ball - 2.0 * forward, CLEAR_DISTANCE + (-3.0 if ours else 1.0)
        )
    return off_the_ball.take_up(known, spot, not ours and mind.line == Line.DEFENCE)


@kernel
def _taker(known: Snapshot, play: Play) -> int:
    """The goalkeeper takes goal kicks, and anything else only if it is the nearest by far."""
    if play.holder != NOBODY:
        return play.holder
    best, least = NOBODY, math.inf
    for index in seats_of(known, known.players[known.me].side):
        player = known.players[index]
        handicap = (-1e3 if play.mode == Mode.GOAL_KICK else 20.0) * player.goalie
        distance = length(player.position - known.ball.position) + handicap
        if distance < least:
            best, least = index, distance
    return best


@kernel
def _take_restart(known: Snapshot, play: Play, reading: Reading, mind: Mind) -> Command:
    me, ball = known.players[known.me], known.ball.position
    holding = play.holder == known.me
    if length(ball - me.position) > 0.8 and not (
        play.steps > _LAST_STEPS and can_kick(known, known.me)
    ):
        gap = length(ball - me.position - me.velocity)
        return run(known, ball, 0.3, 100.0 if gap > 2.0 else 35.0)
    wanted = me.position + 10.0 * attack(me.side) if holding else ball
    seen = seen_from(me.facing, wanted - me.position)
    if seen.real < 3.0 * abs(seen.imag) and play.steps <= _LAST_STEPS:
        return turn_towards(me, wanted)
    if not is_restart(play.mode) or play.steps < _SETTLING_STEPS * (2 if me.goalie else 1):
        return WAIT
    return on_the_ball.put_into_play(known, mind, reading.ours.offside, play.mode == Mode.GOAL_KICK)
