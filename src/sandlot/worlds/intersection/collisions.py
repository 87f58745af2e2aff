"""Whether moving boxes touch at any moment of a tick, by the separating axis theorem."""

import math

from sandlot.jit.decorators import kernel, routine
from sandlot.jit.records import Records
from sandlot.maths.geometry import cross, dot, length, scaled, square
from sandlot.worlds.intersection.cars import HALF_CAR, TICK, TOP_SPEED, Car
from sandlot.worlds.intersection.road import ARM, HALF_WIDTH

_CAR_RADIUS = abs(HALF_CAR)
_FARTHEST_HIT = 2.0 * (_CAR_RADIUS + TOP_SPEED * TICK)
_FORESEEN = 1.6 / TICK
_HALF_BERTH = HALF_CAR + 0.8 + 0.6j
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


@routine
def danger(cars: Records[Car], seat: int) -> float:
    """How soon it would graze another, if both held their courses: from 0 for never, to 1."""
    me, soonest = cars[seat], 1.0
    for index in range(len(cars)):
        other = cars[index]
        gap, travel = me.position - other.position, scaled(me.travel - other.travel, _FORESEEN)
        is_near = square(gap) < (length(travel) + 2.0 * abs(_HALF_BERTH)) ** 2
        if index != seat and other.on_road and is_near and dot(gap, travel) < 0.0:
            soonest = min(soonest, meeting(gap, travel, me.facing, other.facing, _HALF_BERTH))
    return 1.0 - soonest


@kernel
def sweeps(
    gap: complex, travel: complex, facing: complex, box_facing: complex, half_box: complex
) -> bool:
    """Whether a car that starts `gap` from a box's centre meets it while moving by `travel`."""
    return meeting(gap, travel, facing, box_facing, half_box) <= 1.0


@kernel
def meeting(
    gap: complex, travel: complex, facing: complex, box_facing: complex, half_box: complex
) -> float:
    """The share of `travel` after which it first does, or infinity."""
    first, last = 0.0, 1.0
    for axis in (box_facing, box_facing * 1j, facing, facing * 1j):
        reach = _half_shadow(facing, HALF_CAR, axis) + _half_shadow(box_facing, half_box, axis)
        start, pace = dot(gap, axis), dot(travel, axis)
        if min(start, start + pace) > reach or max(start, start + pace) < -reach:
            return math.inf
        if pace != 0.0:
            enters, leaves = (-reach - start) / pace, (reach - start) / pace
            first, last = max(first, min(enters, leaves)), min(last, max(enters, leaves))
    return first if first <= last else math.inf


@kernel
def _half_shadow(facing: complex, half: complex, axis: complex) -> float:
    return half.real * abs(dot(facing, axis)) + half.imag * abs(cross(facing, axis))
