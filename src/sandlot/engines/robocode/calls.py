"""The blocking calls of Robocode's API. Each sets commands, and says what to wait for.

Angles are in degrees here, as they are for the sample robots.
"""

import math
from enum import IntEnum

from sandlot.engines.robocode.arena import STRONGEST, WEAKEST, Robot
from sandlot.jit.decorators import kernel
from sandlot.jit.records import Record
from sandlot.maths.geometry import clamp


class Wait(IntEnum):
    DONE = 0
    """The handler has returned."""
    NOTHING = 1
    """Go on to the next step at once."""
    TURN = 2
    SCAN = 3
    """A turn, in which a new scan restarts the scan handler."""
    DISTANCE = 4
    BODY = 5
    GUN = 6


class Mind(Record):
    """A sample robot's variables, and those that the API keeps for it."""

    sample: int
    long_side: float
    corner: float
    direction: float
    flag: bool
    target: int
    counter: int
    gun_step: float

    stopped: bool
    saved_distance: float
    saved_body_turn: float
    saved_gun_turn: float
    awaits_body: bool
    depth: int
    """How many handlers are running, one within another."""
    queued: int


@kernel
def is_over(wait: int, me: Robot) -> bool:
    """Whether a call that has had its first turn may return."""
    if wait == Wait.DISTANCE:
        return me.distance == 0.0
    if wait == Wait.BODY:
        return me.body_turn == 0.0
    return wait != Wait.GUN or me.gun_turn == 0.0


@kernel
def ahead(me: Robot, distance: float) -> Wait:
    if me.energy > 0.0:
        me.distance = distance
    return Wait.DISTANCE


@kernel
def right(me: Robot, degrees: float) -> Wait:
    if me.energy > 0.0:
        me.body_turn = math.radians(degrees)
    return Wait.BODY


@kernel
def gun_right(me: Robot, degrees: float) -> Wait:
    me.gun_turn = math.radians(degrees)
    return Wait.GUN


@kernel
def fire(me: Robot, power: float) -> Wait:
    if me.gun_heat == 0.0:
        me.fire = min(me.energy, clamp(power, WEAKEST, STRONGEST))
    return Wait.TURN


@kernel
def scan(me: Robot) -> Wait:
    me.scan = True
    return Wait.SCAN


@kernel
def stop(me: Robot, mind: Mind) -> Wait:
    if not mind.stopped:
        mind.saved_distance, mind.saved_body_turn = me.distance, me.body_turn
        mind.saved_gun_turn = me.gun_turn
    mind.stopped = True
    me.distance = me.body_turn = me.gun_turn = 0.0
    return Wait.TURN


@kernel
def resume(me: Robot, mind: Mind) -> Wait:
    if mind.stopped:
        me.distance, me.body_turn = mind.saved_distance, mind.saved_body_turn
        me.gun_turn = mind.saved_gun_turn
    mind.stopped = False
    return Wait.TURN
