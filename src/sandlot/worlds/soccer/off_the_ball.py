"""Where a player goes while another has the ball."""

import math

import numpy as np

from sandlot.engines.rcss.areas import HALF_LENGTH, attack, within
from sandlot.engines.rcss.commands import WAIT, Command
from sandlot.engines.rcss.pitch import NOBODY, Mode, Play
from sandlot.jit.decorators import inline, kernel, routine
from sandlot.maths.geometry import (
    clamp,
    dot,
    length,
    scaled,
    seen_from,
    square,
    with_length,
)
from sandlot.worlds.football.intercepting import SPRINT, intercept, run, shuffle
from sandlot.worlds.football.running import turn_towards
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer import defending, marking
from sandlot.worlds.soccer.formation import home
from sandlot.worlds.soccer.mind import Defence, Line, Mind, Occasion
from sandlot.worlds.soccer.reading import Reading
from sandlot.worlds.soccer.tactics import Tactics
from sandlot.worlds.soccer.teams import bit_of, opponents, seats_of
from sandlot.worlds.soccer.worth import worth

_LUNGE = 0.45
_JOG, _WALK = 40.0, 30.0
_CONTAINS_FROM = 4.3
_ROOM_WANTED, _SPACE_SHARE = 6.0, 0.8
_OFFERS_WITHIN = 26.0
_SHIFTS = np.array([0, 5, -5, 4j, -4j, 4 + 7j, 4 - 7j, -4 + 7j, -4 - 7j])
_LONG_KICK_FROM = 24.0
_FREE_FOR = 15
"""Nobody is offside at a kick-in, so the line waits this long before it steps up."""


@kernel
def defend(known: Snapshot, reading: Reading, mind: Mind, tactics: Tactics) -> Command:
    me, ball, stance = known.players[known.me], reading.theirs.point, mind.stance
    is_foul, goal = (
        defending.may_foul(known, tactics, reading.theirs.first),
        -attack(me.side) * HALF_LENGTH,
    )
    least = _LUNGE if stance == Defence.PRESS_AND_LUNGE else tactics.tackling
    if stance != Defence.PRESS_AND_LUNGE and length(ball - goal) > tactics.tackles_within:
        least = 1.0  # a tackle seldom leaves the ball with its own side
    if defending.tackle_probability(known, is_foul) > least:
        return defending.tackle_away(known, is_foul)
    spot = stance_spot(known, reading, mind, tactics, stance, mind.man)
    if stance < Defence.CONTAIN:
        return intercept(known, spot, 2)
    return take_up(
        known, spot, stance != Defence.HOLD_POSITION or is_urgent(known, reading, mind, False)
    )


@routine
def stance_spot(
    known: Snapshot, reading: Reading, mind: Mind, tactics: Tactics, stance: int, man: int
) -> complex:
    """With `NOBODY` as its `man`, it attends to the nearest who might be passed to."""
    me, ball = known.players[known.me], reading.theirs.point
    goal = -attack(me.side) * HALF_LENGTH
    if stance <= Defence.CONTAIN:
        spot = defending.block(me, ball, reading.theirs.cycles, math.inf)[1]
        gap = max(_CONTAINS_FROM - length(spot - ball), 0.0) if stance == Defence.CONTAIN else 0.0
        return spot + with_length(goal - ball, gap)
    if stance == Defence.HOLD_POSITION:
        return mind.home if mind.errand == Occasion.DEFENCE else mind.spot
    if man == NOBODY:
        marked = defending.nearest_receiver(known, reading.theirs.first, me.position)
    elif stance == Defence.MARK:
        return marking.marking_spot(known, tactics, mind, man, ball, False)
    else:
        marked = known.players[man].position
    return marked + with_length((ball if stance == Defence.BLOCK_PASS else goal) - marked, 2.0)


@kernel
def choose_spot(
    known: Snapshot,
    play: Play,
    reading: Reading,
    mind: Mind,
    tactics: Tactics,
    attacking: bool,
    keeps_choice: bool,
) -> None:
    """The formation's place, moved away from an opponent in attack, and up to one in defence.

    With `keeps_choice` it seeks no other space, and no other opponent.
    """
    side, ball, offside = known.players[known.me].side, reading.focus(), reading.ours.offside
    if play.mode == Mode.GOAL_KICK or play.holder != NOBODY:  # nobody waits in the penalty area
        ball = complex(clamp(ball.real, -_LONG_KICK_FROM, _LONG_KICK_FROM), 0.0)
    place = home(mind, tactics, scaled(ball, attack(side)), offside, attacking)
    mind.spot = mind.home = scaled(place, attack(side))
    if attacking or mind.line in (Line.FORWARD.value, Line.GOAL.value):
        mind.marks = NOBODY
        if attacking and mind.line <= Line.MIDFIELD:
            offside = highest_run(reading, tactics)
            if not is_within_a_pass(mind, ball):
                mind.shift = 0j
            elif not keeps_choice:
                mind.shift = _best_shift(known, mind.home, ball, offside)
            mind.spot = shifted(side, mind.home, mind.shift, offside)
        return
    is_free = play.mode == Mode.KICK_IN or (play.taker != NOBODY and play.steps < _FREE_FOR)
    if is_free and mind.line == Line.DEFENCE:
        mind.spot = mind.home = marking.covering(known, mind.home)
    if not keeps_choice or mind.marks == NOBODY:
        busy = bit_of(reading.theirs.first) | bit_of(seats_of(known, side).stop - 1)
        if play.mode == Mode.PLAY_ON:
            busy |= bit_of(reading.ours.first)
            busy |= bit_of(reading.ours.second) * defending.needs_help(tactics, side, ball)
        mind.marks = marking.man_to_mark(known, tactics, mind.home, busy)


@inline
def highest_run(reading: Reading, tactics: Tactics) -> float:
    return reading.ours.offside - 0.7 * tactics.onside


@inline
def is_within_a_pass(mind: Mind, ball: complex) -> bool:
    return square(mind.home - ball) <= _OFFERS_WITHIN**2


@kernel
def shifted(side: int, place: complex, shift: complex, offside: float) -> complex:
    own = scaled(place, attack(side)) + shift
    return scaled(within(complex(min(own.real, offside), own.imag), 49.0, 32.0), attack(side))


@kernel
def _best_shift(known: Snapshot, place: complex, ball: complex, offside: float) -> complex:
    """To where it has room round it, and along the lane from the ball."""
    me, best, highest = known.players[known.me], 0j, -math.inf
    most = _ROOM_WANTED * (1.0 + _SPACE_SHARE)
    for shift in _SHIFTS:
        spot = shifted(me.side, place, shift, offside)
        merit = 0.3 * worth(known, spot) - 0.28 * length(spot - me.position)
        merit -= 0.1 * max(0.0, 8.0 - length(spot - ball))
        if merit + most > highest:
            merit -= _crowding(known, spot)
        if merit + most > highest:
            merit += _room(known, ball, spot - ball)
            best, highest = (complex(shift), merit) if merit > highest else (best, highest)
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
def _room(known: Snapshot, start: complex, lane: complex) -> float:
    """Along a lane, and at its end. One near the start has less time, and so counts as farther."""
    room = space = _ROOM_WANTED**2
    per_metre = scaled(lane, 1.0 / (square(lane) + 1e-9))
    for other in opponents(known):
        gap = other.position - start
        share = clamp(dot(gap, per_metre), 0.3, 1.0)
        room = min(room, square(gap - scaled(lane, share)) / share)
        space = min(space, square(gap - lane))
    return math.sqrt(room) + _SPACE_SHARE * math.sqrt(space)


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
        return run(known, spot, tolerance, SPRINT if urgent else _JOG if fresh else _WALK)
    seen = seen_from(me.facing, ball - me.position)
    return WAIT if seen.real > 3.0 * abs(seen.imag) else turn_towards(me, ball)


@inline
def is_urgent(known: Snapshot, reading: Reading, mind: Mind, attacking: bool) -> bool:
    """Getting back behind the ball, getting onside, or joining an attack nearby."""
    me = known.players[known.me]
    depth, ball = attack(me.side) * me.position.real, attack(me.side) * reading.focus().real
    if not attacking:
        if mind.line == Line.MIDFIELD:
            return ball < -32.0 or (depth > ball and ball < 0.0 and me.stamina > 5000.0)
        return mind.line == Line.DEFENCE and (depth > ball - 5.0 or ball < -25.0)
    near = square(me.position - reading.focus()) < 30.0**2
    return near and ball > 0.0 and mind.line != Line.DEFENCE and me.stamina > 5350.0
