"""Features and table states, for the chapter's controls and for the fine ones."""

import math

from sandlot.core.world import Feature
from sandlot.engines.robocode.arena import HALF_BOX, TOP_SPEED, Parameters
from sandlot.engines.robocode.compass import QUARTER, absolute, along
from sandlot.jit.decorators import inline, kernel
from sandlot.jit.records import Floats
from sandlot.maths.geometry import clamp, scaled, seen_from
from sandlot.worlds.tanks.radar import Cockpit

_FARTHEST, _MOST_ENERGY, _MOST_ROOM = 1000.0, 200.0, 300.0
_SIDES = ("towards", "right of", "away from", "left of")
_NEAR_WALL = 80.0

CHAPTER_FEATURES = (
    Feature("x", "eighths of the width", 0, 8, 1.0),
    Feature("y", "eighths of the height", 0, 8, 1.0),
    Feature("distance", "sixths of 1000 px", 0, 6, 0.75),
    Feature("bearing", "sixths of a circle", 0, 6, 0.75),
)
CHAPTER_STATES = 8 * 6 * 4 * 4 * 4 * 3

FINE_FEATURES = (
    Feature("choosing a shot", "0 or 1", 0, 1, 0.5),
    Feature("distance", "px", 0, _FARTHEST, 100.0),
    Feature("own energy", "energy", 0, _MOST_ENERGY, 25.0),
    Feature("target's energy", "energy", 0, _MOST_ENERGY, 25.0),
    Feature("gun heat", "heat", 0, 3, 0.5),
    *(
        feature
        for whose in ("own", "target's")
        for feature in (
            Feature(f"{whose} velocity along the line", "px a turn", -TOP_SPEED, TOP_SPEED, 4.0),
            Feature(f"{whose} velocity to its left", "px a turn", -TOP_SPEED, TOP_SPEED, 4.0),
            Feature(f"{whose} heading along the line", "cosine", -1, 1, 0.5),
            Feature(f"{whose} heading to its left", "sine", -1, 1, 0.5),
        )
    ),
    Feature("target's turning", "degrees a turn", -10, 10, 4.0),
    Feature("since the target was seen", "turns", 0, 16, 4.0),
    Feature("since the target fired", "turns", 0, 32, 4.0),
    *(Feature(f"room {side} the target", "px", 0, _MOST_ROOM, 60.0) for side in _SIDES),
    Feature("room ahead of the target", "px", 0, _MOST_ROOM, 60.0),
    Feature("other tanks alive", "count", 0, 9, 1.0),
)
FINE_STATES = 2 * 4 * 3 * 3 * 2 * 2 * 2**4


@inline
def sense_chapter(cockpit: Cockpit, features: Floats) -> None:
    """The chapter's Table 2: each in steps of 0.1."""
    me, pilot, field = cockpit.me, cockpit.pilot, cockpit.field
    features[0] = _tenths(8.0 * me.position.real / field.width)
    features[1] = _tenths(8.0 * me.position.imag / field.height)
    features[2] = _tenths(6.0 * min(pilot.distance / _FARTHEST, 1.0))
    features[3] = _tenths(6.0 * absolute(pilot.direction - me.heading) / math.tau)


@inline
def chapter_state(cockpit: Cockpit) -> int:
    """The chapter's Table 1: own place, the enemy's place, its bearing, and own energy."""
    me, pilot, field = cockpit.me, cockpit.pilot, cockpit.field
    state = 6 * int(8.0 * me.position.real / field.width) + int(
        6.0 * me.position.imag / field.height
    )
    state = 4 * state + _band(pilot.distance)
    state = 4 * state + _quadrant(pilot.direction)
    state = 4 * state + _quadrant(pilot.direction - me.heading)
    return 3 * state + int(me.energy > 33.0) + int(me.energy > 66.0)


@inline
def sense_fine(cockpit: Cockpit, features: Floats) -> None:
    me, pilot, field = cockpit.me, cockpit.pilot, cockpit.field
    target, line = cockpit.contacts[pilot.target], along(pilot.direction)
    features[0], features[1] = pilot.choosing_shot, min(pilot.distance, _FARTHEST)
    features[2], features[3] = min(me.energy, _MOST_ENERGY), min(target.energy, _MOST_ENERGY)
    features[4] = me.gun_heat
    facing = along(target.heading)
    _write_motion(seen_from(line, me.facing), me.velocity, features[5:])
    _write_motion(seen_from(line, facing), target.velocity, features[9:])
    features[13] = clamp(math.degrees(target.spin), -10.0, 10.0)
    features[14] = min(pilot.turn - target.turn, 16)
    features[15] = min(pilot.turn - target.fired, 32)
    for side in range(len(_SIDES)):
        features[16 + side] = room(field, me.position, line)
        line *= -1j
    features[20] = room(field, target.place, facing if target.velocity >= 0.0 else -facing)
    features[21] = min(pilot.others, 9)


@inline
def fine_state(cockpit: Cockpit) -> int:
    me, pilot = cockpit.me, cockpit.pilot
    target, line = cockpit.contacts[pilot.target], along(pilot.direction)
    state = 4 * int(pilot.choosing_shot) + _band(pilot.distance)
    for velocity in (
        scaled(me.facing, me.velocity),
        scaled(along(target.heading), target.velocity),
    ):
        across = seen_from(line, velocity).imag
        state = 3 * state + int(across > -2.4) + int(across > 2.4)
    state = 2 * state + int(abs(target.spin) > 0.01)
    state = 2 * state + int(pilot.turn - target.fired < 8)
    for _ in range(len(_SIDES)):
        state = 2 * state + int(room(cockpit.field, me.position, line) < _NEAR_WALL)
        line *= -1j
    return state


@kernel
def room(field: Parameters, place: complex, course: complex) -> float:
    """How far a tank can drive before it meets a wall, up to a limit."""
    x = (field.width - place.real if course.real > 0.0 else place.real) - HALF_BOX
    y = (field.height - place.imag if course.imag > 0.0 else place.imag) - HALF_BOX
    # A tank that runs along a wall has no room to its side, and must not seem to have none ahead.
    least = min((x + 1.0) / (abs(course.real) + 1e-6), (y + 1.0) / (abs(course.imag) + 1e-6))
    return clamp(least, 0.0, _MOST_ROOM)


@inline
def _write_motion(facing: complex, velocity: float, features: Floats) -> None:
    features[0], features[1] = facing.real * velocity, facing.imag * velocity
    features[2], features[3] = facing.real, facing.imag


@kernel
def _tenths(value: float) -> float:
    return math.floor(10.0 * value + 0.5) / 10.0


@kernel
def _band(distance: float) -> int:
    return int(distance > 125.0) + int(distance > 250.0) + int(distance > 500.0)


@kernel
def _quadrant(angle: float) -> int:
    """0 is centred on an angle of 0."""
    return int(absolute(angle + QUARTER / 2.0) / QUARTER) % 4
