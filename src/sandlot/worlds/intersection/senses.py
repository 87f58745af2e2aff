"""The 44 observations: ten rays, then speed, rotation and the direction to the target."""

import math
from typing import NamedTuple

import numpy as np

from sandlot.core.spaces import Feature
from sandlot.jit.decorators import compiled, inline, kernel, natural
from sandlot.jit.records import Floats, Integers, Records
from sandlot.maths.geometry import clamp, seen_from, square, with_length
from sandlot.maths.streams import Stream, normal
from sandlot.worlds.intersection.cars import HALF_CAR, TOP_REVERSE, TOP_SPEED, Car
from sandlot.worlds.intersection.road import HALF_WIDTH, offset_to_the_right, target

RAY_ANGLES = (-75, -45, -25, -11, 0, 11, 25, 45, 75, 180)
"""Degrees to the right of straight ahead."""
RAYS = len(RAY_ANGLES)
RANGE = 20.0
BEAM = 0.75
"""A ray that passes this near a car meets it, so that none hides between two rays close by."""
WALL, CAR, NOTHING, DISTANCE = range(4)
SPEED, ROTATION, TARGET_AHEAD, TARGET_RIGHT = range(4 * RAYS, 4 * RAYS + 4)
STATES = 3**3 * 3 * 3 * 3

_LANES = 16
"""The rays, and repeats to fill whole vectors."""
_RAYS = np.resize(np.exp(1j * np.radians(RAY_ANGLES)).round(15), _LANES)
_RAY_X, _RAY_Y = _RAYS.real.astype(np.float32), _RAYS.imag.astype(np.float32)
_HALF_TARGET = HALF_CAR + complex(BEAM, BEAM)
_FARTHEST_SEEN = RANGE + abs(_HALF_TARGET)
_TINY, _ZERO = np.float32(1e-20), np.float32(0.0)

FEATURES = (
    *(
        feature
        for angle in RAY_ANGLES
        for feature in (
            *(
                Feature(f"ray {angle}°: {it}", "0 or 1", 0, 1, 0.5)
                for it in ("wall", "car", "nothing")
            ),
            Feature(f"ray {angle}°: distance", "m", 0, RANGE, 4.0),
        )
    ),
    Feature("speed", "m/s", -TOP_REVERSE, TOP_SPEED, 2.0),
    Feature("rotation", "degrees right of the nearest road axis", -45, 45, 15.0),
    Feature("target ahead", "cosine", -1, 1, 0.4),
    Feature("target to the right", "sine", -1, 1, 0.4),
)


@compiled
class Rays(NamedTuple):
    """Room for one car's rays: how far each runs to a wall, and to a car."""

    walls: Floats
    cars: Floats
    near: Integers
    """Room for the numbers of the cars in range."""

    def cast(self, cars: Records[Car], seat: int) -> None:
        me = cars[seat]
        _meet_walls(me.position, me.facing, self.walls)
        for lane in range(_LANES):
            self.cars[lane] = math.inf
        count = 0
        for index in range(len(cars)):  # a list, since a branch for each would be hard to foresee
            is_near = square(me.position - cars[index].position) < _FARTHEST_SEEN**2
            self.near[natural(count)] = index
            count += is_near & cars[index].on_road & (index != seat)
        for place in range(count):
            other = cars[natural(self.near[place])]
            start = seen_from(other.facing, me.position - other.position)
            _meet_car(start, seen_from(other.facing, me.facing), self.cars)


def new_rays(cars: int) -> Rays:
    return Rays(
        np.zeros(_LANES, np.float32), np.zeros(_LANES, np.float32), np.zeros(cars, np.int64)
    )


@kernel
def _meet_walls(start: complex, facing: complex, distances: Floats) -> None:
    for lane in range(_LANES):
        x, y = _ray(facing, lane)
        onto_x, off_x = _across(start.real, x, HALF_WIDTH)
        onto_y, off_y = _across(start.imag, y, HALF_WIDTH)
        # It runs on until it leaves both roads, or leaves one before it has reached the other.
        distance = (
            max(off_x, off_y) if max(onto_x, onto_y) <= min(off_x, off_y) else min(off_x, off_y)
        )
        distances[lane] = distance if distance > _ZERO else max(off_x, off_y)


@kernel
def _meet_car(start: complex, facing: complex, distances: Floats) -> None:
    """`start` and `facing` are in the frame of the car that may be met."""
    for lane in range(_LANES):
        x, y = _ray(facing, lane)
        onto_x, off_x = _across(start.real, x, _HALF_TARGET.real)
        onto_y, off_y = _across(start.imag, y, _HALF_TARGET.imag)
        onto = max(onto_x, onto_y, _ZERO)
        distances[lane] = min(
            distances[lane], onto if onto <= min(off_x, off_y) else np.float32(math.inf)
        )


@inline
def _ray(facing: complex, lane: int) -> tuple[np.float32, np.float32]:
    cos, sin = np.float32(facing.real), np.float32(facing.imag)
    return _RAY_X[lane] * cos - _RAY_Y[lane] * sin, _RAY_X[lane] * sin + _RAY_Y[lane] * cos


@inline
def _across(start: float, pace: np.float32, half: float) -> tuple[np.float32, np.float32]:
    """When a ray enters the strip from -`half` to `half`, and when it leaves."""
    slowness = np.float32(1.0) / (pace if pace != _ZERO else _TINY)
    one, other = np.float32(-half - start) * slowness, np.float32(half - start) * slowness
    return min(one, other), max(one, other)


@inline
def sense(me: Car, rays: Rays, noise: float, stream: Stream, features: Floats) -> None:
    for ray in range(RAYS):
        distance = float(min(rays.walls[ray], rays.cars[ray]))
        meets, is_car = distance < RANGE, rays.cars[ray] < rays.walls[ray]
        if noise > 0.0 and meets:
            distance += noise * normal(stream)
        features[4 * ray + WALL] = meets & (not is_car)
        features[4 * ray + CAR] = meets & is_car
        features[4 * ray + NOTHING] = not meets
        features[4 * ray + DISTANCE] = clamp(distance, 0.0, RANGE)
    towards = seen_from(me.facing, with_length(target(me.position, me.exit) - me.position, 1.0))
    x, y = me.facing.real, me.facing.imag
    features[SPEED] = me.speed
    features[ROTATION] = math.degrees(math.atan(y / x if abs(x) > abs(y) else -x / y))
    features[TARGET_AHEAD], features[TARGET_RIGHT] = towards.real, towards.imag


@inline
def table_state(me: Car, rays: Rays) -> int:
    """Three bands each of: room to the left, ahead and right; speed; side; the target's bearing."""
    state = 0
    for first in (0, 3, 6):
        room = RANGE
        for ray in range(first, first + 3):
            room = min(room, float(rays.walls[ray]), float(rays.cars[ray]))
        state = 3 * state + _band(room, 3.5, 9.0)
    bearing = seen_from(
        me.facing, with_length(target(me.position, me.exit) - me.position, 1.0)
    ).imag
    state = 3 * state + _band(me.speed, 1.0, 4.0)
    state = 3 * state + _band(offset_to_the_right(me.position, me.facing), -1.0, 1.0)
    return 3 * state + _band(bearing, -0.2, 0.2)


@kernel
def _band(value: float, low: float, high: float) -> int:
    return int(value > low) + int(value > high)


def mirrored_features() -> tuple[list[int], list[float]]:
    """In a mirror, feature n reads as feature `order[n]` times `signs[n]`."""
    rays = [RAY_ANGLES.index(-angle if angle != 180 else angle) for angle in RAY_ANGLES]
    order = [4 * ray + part for ray in rays for part in range(4)]
    order += [SPEED, ROTATION, TARGET_AHEAD, TARGET_RIGHT]
    return order, [-1.0 if it in (ROTATION, TARGET_RIGHT) else 1.0 for it in order]
