"""Drivers that keep to one side. Careful ones also keep their distance, and take turns."""

import math
from enum import IntEnum

from sandlot.jit.decorators import inline, kernel
from sandlot.jit.records import Records
from sandlot.maths.geometry import cross, dot, length, seen_from
from sandlot.worlds.intersection.cars import TOP_SPEED, Action, Car
from sandlot.worlds.intersection.road import HALF_WIDTH, arm_of

_LANE = 2.9
_TURNING_SPEED = 4.0
_LOOK_AHEAD = 5.0
_ON_COURSE = math.tan(math.radians(6.0))
_FAR_OFF_COURSE = math.tan(math.radians(25.0))
_STOP_LINE = HALF_WIDTH + 3.0
_BRAKING = 2.5
"""The deceleration that it plans on, in m/s²: half of the most, since steering takes ticks too."""
_FOLLOWING = 5.5
_CONVINCING = 3.0
_MOMENTUM, _NEARNESS = 25.0, 4.0
"""The ticks of waiting that are worth as much as a metre a second, and as a metre."""


class Script(IntEnum):
    CAREFUL = 0
    BLIND_RIGHT = 1
    BLIND_LEFT = 2
    CAREFUL_LEFT = 3
    CONFORMIST = 4


SCRIPTS = {
    "hand-coded": Script.CAREFUL,
    "hand-coded-left": Script.CAREFUL_LEFT,
    "conformist": Script.CONFORMIST,
    "blind-right": Script.BLIND_RIGHT,
    "blind-left": Script.BLIND_LEFT,
}


@inline
def drive(cars: Records[Car], seat: int, script: int) -> int:
    me = cars[seat]
    limit = _TURNING_SPEED if _is_turning(me) else TOP_SPEED
    side = -1.0 if _keeps_left(cars, seat, script) else 1.0
    if script not in (Script.BLIND_RIGHT.value, Script.BLIND_LEFT.value):
        limit = min(limit, math.sqrt(2.0 * _BRAKING * max(0.0, _room_ahead(cars, seat, side))))
    if me.speed > limit:
        return Action.SLOWER.value
    aim = seen_from(me.facing, _aim(me, side * _LANE) - me.position)
    # A slow car gathers speed first, unless it would then miss its turn.
    off_course = _ON_COURSE if me.speed > 1.5 else _FAR_OFF_COURSE
    if abs(aim.imag) > off_course * aim.real and me.speed > 0.0:
        return Action.RIGHT.value if aim.imag > 0.0 else Action.LEFT.value
    return Action.FASTER.value if me.speed + 0.5 <= limit else Action.NOTHING.value


@inline
def _keeps_left(cars: Records[Car], seat: int, script: int) -> bool:
    if script != Script.CONFORMIST:
        return script in (Script.BLIND_LEFT.value, Script.CAREFUL_LEFT.value)
    lead = 0.0
    for index in range(1 - seat % 2, len(cars), 2):
        lead += cars[index].metres_left - cars[index].metres_right
    return lead > _CONVINCING * len(cars)


@kernel
def _is_turning(me: Car) -> bool:
    return dot(me.facing, me.exit) < 0.9 and length(me.position) < 2.0 * HALF_WIDTH


@kernel
def _aim(me: Car, lane: float) -> complex:
    """A point some way ahead: in the lane that leads in, until the lane that leads out is near."""
    place = seen_from(me.exit, me.position)
    if abs(place.imag - lane) > _LOOK_AHEAD + 0.6 and place.real > -HALF_WIDTH:
        inward = me.exit * (-1j if place.imag > lane else 1j)
        return inward * complex(dot(inward, me.position) + _LOOK_AHEAD, lane)
    return me.exit * complex(place.real + _LOOK_AHEAD, lane)


@inline
def _room_ahead(cars: Records[Car], seat: int, side: float) -> float:
    """Metres to where it must have stopped."""
    me, room = cars[seat], math.inf
    arm = arm_of(me.position)
    may_wait = arm != 0j and arm != me.exit and not _is_in(me)
    for index in range(len(cars)):
        other = cars[index]
        if index == seat or not other.on_road:
            continue
        gap = seen_from(me.facing, other.position - me.position)
        is_in_line = abs(gap.imag) < 2.6 and dot(me.facing, other.facing) > 0.3
        is_turning_off = other.entry == me.entry and abs(gap.imag) < 3.6 and _is_turning(other)
        if gap.real > 0.0 and (is_in_line or is_turning_off):
            room = min(room, gap.real - _FOLLOWING)
        is_rival = may_wait and _crosses(me, other, side)
        if is_rival and (_is_in(other) or (_claim(other), index) > (_claim(me), seat)):
            room = min(room, _to_the_line(me))
    return room


@kernel
def _to_the_line(car: Car) -> float:
    return dot(car.entry, car.position) - _STOP_LINE


@kernel
def _is_in(car: Car) -> bool:
    """It is past its line, or can no longer stop there."""
    return _to_the_line(car) + 1.0 < car.speed**2 / (4.0 * _BRAKING)


@kernel
def _claim(car: Car) -> float:
    """A queue that is rolling goes on, until another has waited too long."""
    return car.trip_ticks + _MOMENTUM * car.speed - _NEARNESS * _to_the_line(car)


@kernel
def _crosses(me: Car, other: Car, side: float) -> bool:
    """Whether their paths through the square meet, and the other has yet to leave it."""
    if other.entry == me.entry or dot(other.exit, other.position) > HALF_WIDTH:
        return False
    mine, theirs = side * cross(me.entry, me.exit), side * cross(other.entry, other.exit)
    if me.exit == other.exit or min(mine, theirs) < 0.0:  # a turn to the near side crosses no path
        return me.exit == other.exit
    return other.entry != -me.entry or max(mine, theirs) > 0.0
