"""The pitch's markings. A side's own end is at -x for the left team, and at +x for the right."""

import math

from sandlot.jit.decorators import kernel
from sandlot.maths.geometry import clamp

HALF_LENGTH, HALF_WIDTH = 52.5, 34.0
SURROUND = 5.0
PENALTY_X, PENALTY_Y = HALF_LENGTH - 16.5, 20.16
GOAL_AREA_X, GOAL_AREA_Y = HALF_LENGTH - 5.5, 9.16
POST_RADIUS = 0.06
CLEAR_DISTANCE = 9.15
CORNER_X, CORNER_Y = HALF_LENGTH - 1.0, HALF_WIDTH - 1.0


@kernel
def attack(side: int) -> float:
    """The sign of x at the goal that `side` attacks."""
    return 1.0 - 2.0 * side


@kernel
def end_of(place: complex) -> int:
    """The side that defends the half in which `place` lies."""
    return int(place.real > 0.0)


@kernel
def within(point: complex, most_x: float, most_y: float) -> complex:
    return complex(clamp(point.real, -most_x, most_x), clamp(point.imag, -most_y, most_y))


@kernel
def beside(place: complex, x: float, y: float) -> complex:
    """(x, y), in the quarter of the pitch where `place` is."""
    return complex(math.copysign(x, place.real), y if place.imag > 0.0 else -y)


@kernel
def in_penalty_area(side: int, place: complex, margin: float) -> bool:
    depth = -attack(side) * place.real
    return (
        PENALTY_X - margin <= depth <= HALF_LENGTH + margin
        and abs(place.imag) <= PENALTY_Y + margin
    )


@kernel
def in_goal_area(place: complex) -> bool:
    return abs(place.real) >= GOAL_AREA_X and abs(place.imag) <= GOAL_AREA_Y
