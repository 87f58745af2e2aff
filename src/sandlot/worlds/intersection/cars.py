"""Cars, and how they answer the controls. Metres and seconds; y grows to a driver's right."""

import math
from enum import IntEnum

from sandlot.jit.decorators import kernel
from sandlot.jit.records import Record
from sandlot.maths.geometry import clamp, with_length

TICK = 0.2
HALF_CAR = 2.0 + 0.9j
"""Half of its length, and half of its width."""
TOP_SPEED, TOP_REVERSE = 7.0, 1.0

_SPEED_UP, _SLOW_DOWN = 2.5 * TICK, 5.0 * TICK
_TIGHTEST_RADIUS = 5.0
_FASTEST_YAW = 0.7
"""Radians a second. At top speed that is half a g."""


class Action(IntEnum):
    NOTHING = 0
    FASTER = 1
    SLOWER = 2
    LEFT = 3
    RIGHT = 4


class Car(Record):
    on_road: bool
    position: complex
    facing: complex = 1
    speed: float
    travel: complex
    """Its path in this tick."""
    crashed: bool
    entry: complex = 1
    exit: complex = 1
    """Unit vectors from the centre: along the arm that it came by, and the one it is bound for."""
    last_offset: float
    """Metres right of the middle at its last arrival. It comes back in as if the road went on."""
    trip_ticks: int
    trips: int
    """Like those below, since the episode began."""
    arrivals: int
    crashes: int
    metres_left: float
    metres_right: float
    noise_key: int


@kernel
def steer(car: Car, action: int) -> None:
    """Change speed or heading, and work out the tick's straight path."""
    if action == Action.FASTER:
        car.speed = min(car.speed + _SPEED_UP, TOP_SPEED)
    elif action == Action.SLOWER:  # it comes to rest before it reverses
        car.speed = max(car.speed - _SLOW_DOWN, 0.0 if car.speed > 0.0 else -TOP_REVERSE)
    elif action != Action.NOTHING:
        yaw = clamp(car.speed / _TIGHTEST_RADIUS, -_FASTEST_YAW, _FASTEST_YAW) * TICK
        turn = complex(math.cos(yaw), math.sin(yaw if action == Action.RIGHT else -yaw))
        car.facing = with_length(car.facing * turn, 1.0)
    car.travel = car.facing * (car.speed * TICK)
