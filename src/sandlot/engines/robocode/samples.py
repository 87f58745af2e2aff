"""Robocode's eight sample robots, written from descriptions of what they do.

Compiled code cannot block, so a robot is asked for one blocking call at a time: the `step`th of its
handler for `event`, or of its main loop.
"""

import math
from enum import IntEnum

from sandlot.engines.robocode.arena import NOBODY, Event, Kind, Robot
from sandlot.engines.robocode.calls import (
    Mind,
    Wait,
    ahead,
    fire,
    gun_right,
    resume,
    right,
    scan,
    stop,
)
from sandlot.jit.decorators import kernel
from sandlot.maths.geometry import wrapped

MAIN = -1
"""The main loop, as a kind of event that every other outranks."""
CLASS_NAMES = ("SpinBot", "Tracker", "Walls", "Crazy", "RamFire", "Fire", "Corners", "SittingDuck")


class Sample(IntEnum):
    SPINBOT = 0
    TRACKER = 1
    WALLS = 2
    CRAZY = 3
    RAMFIRE = 4
    FIRE = 5
    CORNERS = 6
    SITTINGDUCK = 7


@kernel
def is_advanced(sample: int) -> bool:
    return sample in (Sample.SPINBOT.value, Sample.CRAZY.value, Sample.SITTINGDUCK.value)


@kernel
def next_call(me: Robot, mind: Mind, event: Event, step: int) -> Wait:
    if mind.sample == Sample.SPINBOT:
        return _spinbot(me, event, step)
    if mind.sample == Sample.TRACKER:
        return _tracker(me, mind, event, step)
    if mind.sample == Sample.WALLS:
        return _walls(me, mind, event, step)
    if mind.sample == Sample.CRAZY:
        return _crazy(me, mind, event, step)
    if mind.sample == Sample.RAMFIRE:
        return _ramfire(me, mind, event, step)
    if mind.sample == Sample.FIRE:
        return _fire(me, mind, event, step)
    if mind.sample == Sample.CORNERS:
        return _corners(me, mind, event, step)
    return Wait.TURN if event.kind == MAIN else Wait.DONE


@kernel
def _spinbot(me: Robot, event: Event, step: int) -> Wait:
    if event.kind == MAIN:
        right(me, 10_000.0)
        me.max_velocity = 5.0
        return ahead(me, 10_000.0)
    if event.kind == Kind.SCAN and step == 0:
        return fire(me, 3.0)
    if event.kind == Kind.HIT_ROBOT and step == 0:
        return fire(me, 3.0) if abs(_bearing(event)) < 10.0 else Wait.NOTHING
    if event.kind == Kind.HIT_ROBOT and step == 1 and event.at_fault:
        return right(me, 10.0)
    return Wait.DONE


@kernel
def _crazy(me: Robot, mind: Mind, event: Event, step: int) -> Wait:
    if event.kind == MAIN:
        if step % 3 == 0:
            mind.direction = 1.0
            ahead(me, 40_000.0)
        mind.awaits_body = True
        return right(me, (90.0, -180.0, 180.0)[step % 3])
    if event.kind == Kind.HIT_WALL or (event.kind == Kind.HIT_ROBOT and event.at_fault):
        mind.direction = -mind.direction
        ahead(me, 40_000.0 * mind.direction)
    return fire(me, 1.0) if event.kind == Kind.SCAN and step == 0 else Wait.DONE


@kernel
def _walls(me: Robot, mind: Mind, event: Event, step: int) -> Wait:
    if event.kind == MAIN:
        mind.flag = step in (2, 3) or (step > 3 and step % 2 == 0)
        if step == 0:
            return right(me, -(math.degrees(me.heading) % 90.0))
        if step == 2:
            return gun_right(me, 90.0)
        return ahead(me, mind.long_side) if step == 1 or step % 2 == 0 else right(me, 90.0)
    if event.kind == Kind.SCAN and step == 0:
        return fire(me, 2.0)
    if event.kind == Kind.SCAN and step == 1 and mind.flag:
        return scan(me)
    if event.kind == Kind.HIT_ROBOT and step == 0:
        return ahead(me, -100.0 if abs(_bearing(event)) < 90.0 else 100.0)
    return Wait.DONE


@kernel
def _ramfire(me: Robot, mind: Mind, event: Event, step: int) -> Wait:
    if event.kind == MAIN:
        return right(me, 5.0 * mind.direction)
    if event.kind not in (Kind.SCAN.value, Kind.HIT_ROBOT.value) or step > 2:
        return Wait.DONE
    if step == 0:
        mind.direction = 1.0 if event.bearing >= 0.0 else -1.0
        return right(me, _bearing(event))
    if event.kind == Kind.SCAN:
        return ahead(me, event.distance + 5.0) if step == 1 else scan(me)
    if step == 2:
        return ahead(me, 40.0)
    for energy, power in ((16.0, 3.0), (10.0, 2.0), (4.0, 1.0), (2.0, 0.5), (0.4, 0.1)):
        if event.energy > energy:
            return fire(me, power)
    return Wait.NOTHING


@kernel
def _tracker(me: Robot, mind: Mind, event: Event, step: int) -> Wait:
    if event.kind == MAIN:
        me.adjust_gun_for_body = True
        mind.counter += step > 0
        if mind.counter > 2:
            mind.gun_step = 10.0 if mind.counter > 5 else -10.0
        if mind.counter > 11:
            mind.target = NOBODY
        return gun_right(me, mind.gun_step)
    if event.kind not in (Kind.SCAN.value, Kind.HIT_ROBOT.value):
        return Wait.DONE
    if step == 0:
        if event.kind == Kind.SCAN:
            if mind.target not in (NOBODY, event.other):
                return Wait.DONE
            mind.counter = 0
        mind.target = event.other
        mind.gun_step = _bearing_from(me.radar_heading, me, event)
        return gun_right(me, mind.gun_step)
    if event.kind == Kind.HIT_ROBOT:
        return fire(me, 3.0) if step == 1 else ahead(me, -50.0) if step == 2 else Wait.DONE
    if event.distance > 150.0:
        if step == 1:
            return right(me, _bearing(event))
        return ahead(me, event.distance - 140.0) if step == 2 else Wait.DONE
    if step == 2:
        away = -40.0 if -90.0 < _bearing(event) <= 90.0 else 40.0
        return ahead(me, away) if event.distance < 100.0 else Wait.NOTHING
    return fire(me, 3.0) if step == 1 else scan(me) if step == 3 else Wait.DONE


@kernel
def _fire(me: Robot, mind: Mind, event: Event, step: int) -> Wait:
    if event.kind == MAIN:
        return gun_right(me, 5.0)
    if event.kind == Kind.SCAN and step < 2:
        power = 3.0 if event.distance < 50.0 and me.energy > 50.0 else 1.0
        return fire(me, power) if step == 0 else scan(me)
    if event.kind == Kind.HIT_ROBOT and step < 2:
        if step == 0:
            return gun_right(me, _bearing_from(me.gun_heading, me, event))
        return fire(me, 3.0)
    if event.kind != Kind.HIT_BY_BULLET or step > 2:
        return Wait.DONE
    if step == 0:
        return right(me, wrapped(90.0 - (math.degrees(me.heading) - math.degrees(event.heading))))
    if step == 1:
        return ahead(me, 50.0 * mind.direction)
    mind.direction = -mind.direction
    return scan(me)


@kernel
def _corners(me: Robot, mind: Mind, event: Event, step: int) -> Wait:
    if event.kind == MAIN:
        mind.flag = step > 0
        if step == 0:
            return right(me, wrapped(mind.corner - math.degrees(me.heading)))
        if step < 4:
            return right(me, -90.0) if step == 2 else ahead(me, 5000.0)
        return gun_right(me, -90.0 if step == 4 else -3.0 if (step - 5) % 60 < 30 else 3.0)
    if event.kind != Kind.SCAN or step > (3 if mind.flag else 0):
        return Wait.DONE
    if step == int(mind.flag):
        weakly = event.distance > 200.0 or me.energy < 15.0
        return fire(me, 1.0 if weakly else 2.0 if event.distance > 50.0 else 3.0)
    return stop(me, mind) if step == 0 else scan(me) if step == 2 else resume(me, mind)


@kernel
def _bearing(event: Event) -> float:
    return math.degrees(event.bearing)


@kernel
def _bearing_from(heading: float, me: Robot, event: Event) -> float:
    return wrapped(_bearing(event) + (math.degrees(me.heading) - math.degrees(heading)))
