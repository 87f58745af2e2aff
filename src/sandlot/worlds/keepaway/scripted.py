"""The fixed keepers and takers.

A keeper's action 0 holds and action n passes to K(n+1). A taker's action 0 goes to the ball and
action n blocks the pass to K(n+1).
"""

import math
from enum import IntEnum

from sandlot.jit.decorators import kernel
from sandlot.jit.records import Integers
from sandlot.maths.geometry import square
from sandlot.worlds.football.running import HORIZON, interception
from sandlot.worlds.football.snapshot import Snapshot, free_velocity
from sandlot.worlds.keepaway.positioning import takers_in_lane
from sandlot.worlds.keepaway.senses import least_angle, least_distance, nearer_the_ball

HOLD = GO_TO_BALL = 0

_SAFE_DISTANCE = 5.0
_DEGREES_A_METRE = 4.0
_GOOD_PASS = 90.0
CHASERS = 2


class Script(IntEnum):
    FIRST_ACTION = 0
    BENCHMARK_KEEPER = 1
    BENCHMARK_TAKER = 2
    SLIDES_TAKER = 3


KEEPER_SCRIPTS = {"hold": Script.FIRST_ACTION, "hand-coded": Script.BENCHMARK_KEEPER}
TAKER_SCRIPTS = {
    "all-to-ball": Script.FIRST_ACTION,
    "hand-coded": Script.BENCHMARK_TAKER,
    "slides": Script.SLIDES_TAKER,
}


@kernel
def benchmark_keeper(known: Snapshot, keepers: int, order: Integers) -> int:
    """Hold until pressed; then pass to the most open team-mate, if it is open enough."""
    me, takers = known.players[known.me].position, order[keepers:]
    if least_distance(known, me, takers) > _SAFE_DISTANCE:
        return HOLD
    best, highest = HOLD, _GOOD_PASS
    for action in range(1, keepers):
        mate = known.players[order[action]].position
        room = _DEGREES_A_METRE * least_distance(known, mate, takers)
        openness = room + least_angle(known, me, mate, takers)
        if openness > highest:
            best, highest = action, openness
    return best


@kernel
def benchmark_taker(known: Snapshot, keepers: int, order: Integers) -> int:
    """The two nearest the ball chase it; any other blocks the lane with the fewest takers."""
    if nearer_the_ball(known, order[keepers:]) < CHASERS:
        return GO_TO_BALL
    holder, me = known.players[order[0]].position, known.players[known.me].position
    best, least = GO_TO_BALL, (len(order), 0.0)
    for action in range(1, keepers):
        mate = known.players[order[action]].position
        cover = (takers_in_lane(known, holder, mate), square(mate - me))  # the nearest, of equals
        if cover < least:
            best, least = action, cover
    return best


@kernel
def slides_taker(known: Snapshot, keepers: int, order: Integers) -> int:
    """The nearest or fastest to the ball chases it; any other blocks the widest lane."""
    partners = order[keepers + 1 :]
    if nearer_the_ball(known, partners) == 0 or _is_fastest(known, partners):
        return GO_TO_BALL
    best, widest = GO_TO_BALL, -math.inf
    for action in range(1, keepers):
        mate = known.players[order[action]].position
        angle = least_angle(known, known.ball.position, mate, partners)
        if angle > widest:
            best, widest = action, angle
    return best


@kernel
def _is_fastest(known: Snapshot, partners: Integers) -> bool:
    velocity = free_velocity(known)
    mine = interception(known, known.me, velocity, HORIZON).cycles
    for partner in partners:
        if interception(known, partner, velocity, mine).cycles <= mine:
            return False
    return True
