"""Whether moving boxes touch at any moment of a tick, by the separating axis theorem."""

import math

from sandlot.jit.decorators import kernel
from sandlot.maths.geometry import cross, dot, square
from sandlot.worlds.intersection.cars import HALF_CAR, TICK, TOP_SPEED, Car
from sandlot.worlds.intersection.road import ARM, HALF_WIDTH

_CAR_RADIUS = abs(HALF_CAR)
_FARTHEST_HIT = 2.0 * (_CAR_RADIUS + TOP_SPEED * TICK)
_HALF_BLOCK = complex(ARM, ARM)
_BLOCK_CENTRE = ARM + HALF_WIDTH


@kernel
def may_collide(one: Car, other: Car) -> bool:
    return square(one.position - other.position) <= _FARTHEST_HIT**2


@kernel
def cars_collide(one: Car, other: Car) -> bool:
    gap = one.position - other.position
    return sweeps(gap, one.travel - other.travel, one.facing, other.facing, HALF_CAR)


@kernel
def hits_wall(car: Car) -> bool:
    """Only the block of its own quarter is within a tick's reach."""
    x, y, room = car.position.real, car.position.imag, HALF_WIDTH - _CAR_RADIUS
    if min(abs(x) + abs(car.travel.real), abs(y) + abs(car.travel.imag)) < room:
        return False
    block = complex(math.copysign(_BLOCK_CENTRE, x), math.copysign(_BLOCK_CENTRE, y))
    return sweeps(car.position - block, car.travel, car.facing, 1 + 0j, _HALF_BLOCK)


@kernel
def sweeps(
    gap: complex, travel: complex, facing: complex, box_facing: complex, half_box: complex
) -> bool:
    """Whether a car that starts `gap` from a box's centre meets it while moving by `travel`."""
    first, last = 0.0, 1.0
    for axis in (box_facing, box_facing * 1j, facing, facing * 1j):
        reach = _half_shadow(facing, HALF_CAR, axis) + _half_shadow(box_facing, half_box, axis)
        start, pace = dot(gap, axis), dot(travel, axis)
        if min(start, start + pace) > reach or max(start, start + pace) < -reach:
            return False
        if pace != 0.0:
            enters, leaves = (-reach - start) / pace, (reach - start) / pace
            first, last = max(first, min(enters, leaves)), min(last, max(enters, leaves))
    return first <= last


@kernel
def _half_shadow(facing: complex, half: complex, axis: complex) -> float:
    return half.real * abs(dot(facing, axis)) + half.imag * abs(cross(facing, axis))
