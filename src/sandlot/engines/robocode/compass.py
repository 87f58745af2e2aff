"""Robocode's angles: 0 is north, and they grow clockwise."""

import math

from sandlot.jit.decorators import kernel
from sandlot.maths.trigonometry import arctangent, on_circle

QUARTER = math.pi / 2.0


@kernel
def absolute(angle: float) -> float:
    """The same direction, within [0, 2 pi). Exact for angles that are less than a turn outside."""
    while angle >= math.tau:
        angle -= math.tau
    while angle < 0.0:
        angle += math.tau
    return angle


@kernel
def relative(angle: float) -> float:
    """The same direction, within [-pi, pi)."""
    while angle >= math.pi:
        angle -= math.tau
    while angle < -math.pi:
        angle += math.tau
    return angle


@kernel
def along(heading: float) -> complex:
    point = on_circle(heading)
    return complex(point.imag, point.real)


@kernel
def heading_of(vector: complex) -> float:
    return arctangent(vector.real, vector.imag)
