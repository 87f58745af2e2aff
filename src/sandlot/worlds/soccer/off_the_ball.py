"""Where a player goes while another has the ball."""

import math

import numpy as np

from sandlot.engines.rcss.areas import HALF_LENGTH, attack, within
from sandlot.engines.rcss.commands import WAIT, Command
from sandlot.engines.rcss.pitch import NOBODY, Mode, Play
from sandlot.jit.decorators import inline, kernel
from sandlot.maths.geometry import (
    clamp,
    dot,
    length,
    scaled,
    seen_from,
    square,
    with_length,
)
from sandlot.worlds.football.running import turn_towards
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer import defending
from sandlot.worlds.soccer.formation import home
from sandlot.worlds.soccer.intercepting import SPRINT, intercept, run, shuffle
from sandlot.worlds.soccer.mind import Defence, Line, Mind, Tactics
from sandlot.worlds.soccer.options import worth
from sandlot.worlds.soccer.reading import Reading
from sandlot.worlds.soccer.teams import opponents, seats_of

_LUNGE = 0.45
_JOG, _WALK = 55.0, 30.0
_CHALLENGES_WITHIN = 2.5
_ROOM_WANTED = 6.0
_OFFERS_WITHIN = 32.0
_SHIFTS = np.array([0, 5, -5, 4j, -4j, 4 + 7j, 4 - 7j, -4 + 7j, -4 - 7j])
_LONG_KICK_FROM = 24.0
_FREE_FOR = 15
"""Nobody is offside at a kick-in, so the line waits this long before it steps up."""


@kernel
def defend(known: Snapshot, reading: Reading, mind: Mind, tactics: Tactics) -> Command:
    me, ball, stance = known.players[known.me], reading.theirs.point, mind.stance
    is_foul, goal = defending.may_foul(known, reading.theirs.first), -attack(me.side) * HALF_LENGTH
    least = _LUNGE if stance == Defence.PRESS_AND_LUNGE else tactics.tackling
    if stance != Defence.PRESS_AND_LUNGE and length(ball - goal) > tactics.tackles_within:
        least = 1.0  # a tackle seldom leaves the ball with its own side
    if defending.tackle_probability(known, is_foul) > least:
        return defending.tackle_away(known, is_foul)
    if stance <= Defence.CONTAIN:
        spot = defending.block(me, ball, reading.theirs.cycles, math.inf)[1]
        if stance != Defence.CONTAIN:
            is_close = square(spot - ball) < _CHALLENGES_WITHIN**2
            return intercept(known, ball if is_close and reading.ours.cycles < 4 else spot, 2)
        spot += with_length(goal - ball, max(3.0 - length(spot - ball), 0.0))
    elif stance == Defence.HOLD_POSITION:
        spot = mind.spot
    else:
        marked = defending.nearest_receiver(known, reading.theirs.first, me.position)
        spot = marked + with_length((ball if stance == Defence.BLOCK_PASS else goal) - marked, 2.0)
    return take_up(known, spot, stance != Defence.HOLD_POSITION or is_urgent(known, reading, mind))


@kernel
def choose_spot(
    known: Snapshot, play: Play, reading: Reading, mind: Mind, tactics: Tactics, attacking: bool
) -> None:
    """The formation's place, moved away from an opponent in attack, and up to one in defence."""
    forward, ball = attack(known.players[known.me].side), reading.focus()
    if play.mode == Mode.GOAL_KICK or play.holder != NOBODY:  # nobody waits in the penalty area
        ball = complex(clamp(ball.real, -_LONG_KICK_FROM, _LONG_KICK_FROM), 0.0)
    spot = forward * home(mind, tactics, forward * ball, reading.ours.offside, attacking)
    if attacking and mind.line != Line.DEFENCE:
        spot = _open_spot(known, spot, ball, reading.ours.offside - 0.7 * tactics.onside)
    elif not attacking and mind.line != Line.FORWARD:
        is_free = play.mode == Mode.KICK_IN or (play.taker != NOBODY and play.steps < _FREE_FOR)
        if is_free and mind.line == Line.DEFENCE:
            spot = defending.covering(known, spot)
        keeps_line = mind.line == Line.DEFENCE and not is_free
        spot = defending.marking_spot(known, tactics, spot, ball, reading.theirs.first, keeps_line)
    mind.spot = spot


@kernel
def _open_spot(known: Snapshot, place: complex, ball: complex, offside: float) -> complex:
    """Near `place`: onside, with room round it and along the lane from the ball."""
    me, best, highest = known.players[known.me], place, -1e9
    forward = attack(me.side)
    for shift in _SHIFTS if square(place - ball) < _OFFERS_WITHIN**2 else _SHIFTS[:1]:
        own = forward * place + shift
        spot = forward * within(complex(min(own.real, offside), own.imag), 49.0, 32.0)
        merit = 0.12 * (worth(forward * spot) - length(spot - me.position))
        merit -= 0.5 * max(0.0, 8.0 - length(spot - ball))
        if merit + _ROOM_WANTED > highest:
            merit -= _crowding(known, spot)
        if merit + _ROOM_WANTED > highest:
            merit += _room_along(known, ball, spot - ball)
            best, highest = (spot, merit) if merit > highest else (best, highest)
    return best


@kernel
def _crowding(known: Snapshot, spot: complex) -> float:
    """By team-mates who are nearer to it than this player is."""
    me, least = known.players[known.me], _ROOM_WANTED**2
    for index in seats_of(known, me.side):
        gap = square(known.players[index].position - spot)
        least = min(least, gap) if gap < square(me.position - spot) else least
    return _ROOM_WANTED - math.sqrt(least)


@kernel
def _room_along(known: Snapshot, start: complex, lane: complex) -> float:
    """To the nearest opponent. One near the start has less time, and so counts as farther."""
    room = _ROOM_WANTED**2
    per_metre = scaled(lane, 1.0 / (square(lane) + 1e-9))
    for other in opponents(known):
        share = clamp(dot(other.position - start, per_metre), 0.3, 1.0)
        room = min(room, square(other.position - start - scaled(lane, share)) / share)
    return math.sqrt(room)


@kernel
def take_up(known: Snapshot, spot: complex, urgent: bool) -> Command:
    """It saves its stamina for where the play is: near the ball, or ahead of it."""
    parameters, me, ball = known.parameters, known.players[known.me], known.ball.position
    is_keen = urgent or attack(me.side) * spot.real > max(attack(me.side) * ball.real, -10.0)
    tolerance = (0.5 if is_keen else 1.0) + 0.055 * length(ball - me.position)
    offset = seen_from(me.facing, spot - me.position)
    if tolerance**2 < square(offset) < 2.0**2 and offset.real < abs(offset.imag):
        return shuffle(parameters, me, spot)
    if square(offset) > tolerance**2:
        fresh = me.stamina > (0.55 if is_keen else 0.75) * parameters.stamina_max
        return run(parameters, me, spot, tolerance, SPRINT if urgent else _JOG if fresh else _WALK)
    seen = seen_from(me.facing, ball - me.position)
    return WAIT if seen.real > 3.0 * abs(seen.imag) else turn_towards(me, ball)


@inline
def is_urgent(known: Snapshot, reading: Reading, mind: Mind) -> bool:
    """Getting back behind the ball, getting onside, or joining an attack nearby."""
    me = known.players[known.me]
    depth, ball = attack(me.side) * me.position.real, attack(me.side) * reading.focus().real
    if not reading.possession():
        if mind.line == Line.MIDFIELD:
            return ball < -25.0 or (depth > ball and ball < 0.0 and me.stamina > 5000.0)
        return mind.line == Line.DEFENCE and (depth > ball - 20.0 or ball < -25.0)
    near = square(me.position - reading.focus()) < 30.0**2
    return near and ball > 0.0 and mind.line != Line.DEFENCE and me.stamina > 4000.0
