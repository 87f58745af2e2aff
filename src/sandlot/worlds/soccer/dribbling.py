"""The best way to run with the ball."""

import math

from sandlot.engines.rcss.areas import attack
from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.decorators import kernel
from sandlot.maths.geometry import dot, length, scaled, square, with_length
from sandlot.worlds.football.margins import SAFEST, arms_length, cycles_to_run
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.options import TURNS, Option, is_on_pitch
from sandlot.worlds.soccer.teams import opponents
from sandlot.worlds.soccer.worth import BEST_PLACE, is_in_range, shooting_worth, worth

ALIGNED = 0.94
"""The cosine of an angle so small that a dribbler need not turn."""
_SLOW_DASHES, _CHOSEN_DASHES, _FAST_DASHES, _LONG_DASHES = 2, 3, 6, 13
_CUTS_IN_FROM = 11.0
_SAFE_ENOUGH, _SAFE_FOR_A_LONG_RUN, _WORTH_OF_A_CYCLE = 2.8, 0.4, 1.5
_REACTION = 1.6


@kernel
def best_dribble(known: Snapshot, is_fast: bool) -> Option:
    """A fast one becomes a long run after the ball, if nobody could stop that."""
    me, aim = known.players[known.me], way_forward(known)
    dashes = _FAST_DASHES if is_fast else _SLOW_DASHES
    course, margin = _best_course(known, aim, dashes)
    if is_fast and margin > _SAFE_FOR_A_LONG_RUN and dot(course, aim) > 0.8:
        end, later = _end(me.position, course, _LONG_DASHES), _margin(known, course, _LONG_DASHES)
        if later > _SAFE_FOR_A_LONG_RUN and is_on_pitch(end, 2.5) and not is_in_range(known, end):
            dashes, margin = _LONG_DASHES, later
    return _dribble(known, course, dashes, margin)


@kernel
def way_forward(known: Snapshot) -> complex:
    me = known.players[known.me]
    aim = complex(attack(me.side), 0.0)
    if aim.real * me.position.real > _CUTS_IN_FROM:
        return with_length(aim * BEST_PLACE - me.position, 1.0)
    return aim


@kernel
def dribble_on(known: Snapshot, course: complex) -> Option:
    return _dribble(known, course, _CHOSEN_DASHES, _margin(known, course, _CHOSEN_DASHES))


@kernel
def _dribble(known: Snapshot, course: complex, dashes: int, margin: float) -> Option:
    me = known.players[known.me]
    end = _end(me.position, course, dashes)
    gain = worth(known, end) - worth(known, me.position)
    if is_in_range(known, end):
        gain += shooting_worth(known, end, dashes + 1.0)
    return Option(course, end, max(margin, -SAFEST), gain, NOBODY, dashes)


@kernel
def _best_course(known: Snapshot, aim: complex, dashes: int) -> tuple[complex, float]:
    me, best, its_margin, highest = known.players[known.me], 0j, 0.0, -math.inf
    for number in range(len(TURNS) + 1):
        course = aim * TURNS[number] if number < len(TURNS) else me.facing
        merit = 3.0 * dot(course, aim) + 0.4 * (number == len(TURNS))
        merit -= 9.0 * (not is_on_pitch(_end(me.position, course, dashes), 1.5))
        if merit + _WORTH_OF_A_CYCLE * _SAFE_ENOUGH > highest:
            margin = _margin(known, course, dashes)
            merit += _WORTH_OF_A_CYCLE * min(margin, _SAFE_ENOUGH)
            if merit > highest:
                best, its_margin, highest = course, margin, merit
    return best, its_margin


@kernel
def _end(start: complex, course: complex, dashes: int) -> complex:
    return start + scaled(course, dashes + 0.5)


@kernel
def _margin(known: Snapshot, course: complex, dashes: int) -> float:
    me, path, margin = known.players[known.me], _end(0j, course, dashes), SAFEST
    cycles = dashes + 1.0 + 1.2 * (dot(course, me.facing) < ALIGNED)
    for other in opponents(known):
        if square(other.position - me.position) < (2.0 * cycles + 4.0) ** 2:
            for share in (0.5, 1.0):
                gap = length(other.position - me.position - scaled(path, share))
                theirs = cycles_to_run(gap - arms_length(known, other), _REACTION) + other.frozen
                margin = min(margin, theirs - cycles * share)
    return margin
