"""The coach: it gives the best types to those who need them most, and replaces the booked."""

import math

from sandlot.engines.rcss.pitch import NOBODY
from sandlot.engines.rcss.player_types import SUBSTITUTIONS, PlayerType
from sandlot.jit.decorators import kernel
from sandlot.jit.records import Record, Records
from sandlot.worlds.soccer.mind import Line, Mind

_SPRINT = 10
"""Cycles. Most races to the ball are about this long."""


class Bench(Record):
    used: int
    """A bit for each type that has been on the pitch. None may play twice."""
    substitutions: int


@kernel
def _merit(it: PlayerType) -> float:
    """How far off a ball it can win in a sprint, and a little for stamina."""
    pace = distance = 0.0
    for _ in range(_SPRINT):
        pace = pace * it.player_decay + 100.0 * it.dash_power_rate * it.effort_max
        distance += pace
    return distance + 1.5 * it.kickable_margin + 0.02 * it.stamina_inc_max


@kernel
def pick_type(types: Records[PlayerType], bench: Bench) -> int:
    """The best that is left."""
    best, highest = NOBODY, -math.inf
    for number in range(len(types)):
        if not bench.used >> number & 1 and _merit(types[number]) > highest:
            best, highest = number, _merit(types[number])
    bench.used |= 1 << max(best, 0)
    return best


@kernel
def turn_to_pick(minds: Records[Mind], seat: int) -> int:
    """Among one team's `minds`. The last line and the first need pace most, from the middle out."""
    earlier = 0
    for other in range(len(minds)):
        earlier += (_need(minds[other]), seat) > (_need(minds[seat]), other)
    return earlier


@kernel
def _need(mind: Mind) -> float:
    if mind.line == Line.GOAL:
        return 0.5
    return (0.0 if mind.line == Line.MIDFIELD else 2.0) - abs(mind.lane)


@kernel
def pick_substitute(types: Records[PlayerType], bench: Bench) -> int:
    """For a player who is booked, since a substitution clears its card; or `NOBODY`."""
    if bench.substitutions == SUBSTITUTIONS:
        return NOBODY
    bench.substitutions += 1
    return pick_type(types, bench)
