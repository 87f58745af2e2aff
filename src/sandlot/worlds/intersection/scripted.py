"""Drivers that keep to one side. The careful one also keeps its distance, and takes turns."""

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
_STOP_LINE = HALF_WIDTH + 3.0
_BRAKING = 2.5
"""The deceleration that it plans on, in m/s²: half of the most, since steering takes ticks too."""
_FOLLOWING = 5.5


class Script(IntEnum):
    CAREFUL = 0
    BLIND_RIGHT = 1
    BLIND_LEFT = 2


SCRIPTS = {
    "hand-coded": Script.CAREFUL,
    "blind-right": Script.BLIND_RIGHT,
    "blind-left": Script.BLIND_LEFT,
}


@inline
def drive(cars: Records[Car], seat: int, script: int) -> int:
    me = cars[seat]
    limit = _TURNING_SPEED if _is_turning(me) else TOP_SPEED
    if script == Script.CAREFUL:
        limit = min(limit, math.sqrt(2.0 * _BRAKING * max(0.0, _room_ahead(cars, seat))))
    if me.speed > limit:
        return Action.SLOWER.value
    aim = seen_from(
        me.facing, _aim(me, -_LANE if script == Script.BLIND_LEFT else _LANE) - me.position
    )
    if abs(aim.imag) > _ON_COURSE * aim.real and me.speed > 1.5:
        return Action.RIGHT.value if aim.imag > 0.0 else Action.LEFT.value
    return Action.FASTER.value if me.speed + 0.5 <= limit else Action.NOTHING.value


@kernel
def _is_turning(me: Car) -> bool:
    return dot(me.facing, me.exit) < 0.9 and length(me.position) < 2.0 * HALF_WIDTH


@kernel
def _aim(me: Car, lane: float) -> complex:
    """A point some way ahead: in the lane that leads in, until the lane that leads out is near."""
    place = seen_from(me.exit, me.position)
    if abs(place.imag - lane) > _LOOK_AHEAD + 1.0 and place.real > -HALF_WIDTH:
        inward = me.exit * (-1j if place.imag > lane else 1j)
        return inward * complex(dot(inward, me.position) + _LOOK_AHEAD, lane)
    return me.exit * complex(place.real + _LOOK_AHEAD, lane)


@inline
def _room_ahead(cars: Records[Car], seat: int) -> float:
    """Metres to where it must have stopped. The longest on the road goes first."""
    me, room = cars[seat], math.inf
    arm = arm_of(me.position)
    to_the_line = dot(arm, me.position) - _STOP_LINE
    may_wait = arm != 0j and arm != me.exit and to_the_line > -1.0
    for index in range(len(cars)):
        other = cars[index]
        if index == seat or not other.on_road:
            continue
        gap = seen_from(me.facing, other.position - me.position)
        if gap.real > 0.0 and abs(gap.imag) < 2.6 and dot(me.facing, other.facing) > 0.3:
            room = min(room, gap.real - _FOLLOWING)
        theirs = arm_of(other.position)
        if may_wait and theirs not in (arm, other.exit) and not _apart(me, arm, other, theirs):
            is_in = dot(theirs, other.position) - _STOP_LINE <= -1.0
            if is_in or (other.trip_ticks, index) > (me.trip_ticks, seat):
                room = min(room, to_the_line)
    return room


@kernel
def _apart(me: Car, arm: complex, other: Car, theirs: complex) -> bool:
    """From opposite arms, two who go straight on or turn right do not cross."""
    return theirs == -arm and cross(arm, me.exit) <= 0.0 and cross(theirs, other.exit) <= 0.0
