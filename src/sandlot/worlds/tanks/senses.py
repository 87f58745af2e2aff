"""Features and table states, for the chapter's controls and for the fine ones."""

import math
from typing import Annotated, NamedTuple, TypeAlias

from sandlot.core.spaces import Feature, features_of
from sandlot.engines.robocode.arena import HALF_BOX, TOP_SPEED, Parameters
from sandlot.engines.robocode.compass import QUARTER, absolute, along
from sandlot.jit.decorators import inline, kernel
from sandlot.jit.fields import write
from sandlot.jit.records import Floats
from sandlot.maths.geometry import clamp, scaled, seen_from
from sandlot.worlds.tanks.radar import Cockpit

_FARTHEST, _MOST_ENERGY, _MOST_ROOM = 1000.0, 200.0, 300.0
_SIDES = ("towards", "right of", "away from", "left of")
_NEAR_WALL = 80.0


class ChapterObservation(NamedTuple):
    x: Annotated[float, Feature("x", "eighths of the width", 0, 8, 1.0)]
    y: Annotated[float, Feature("y", "eighths of the height", 0, 8, 1.0)]
    distance: Annotated[float, Feature("distance", "sixths of 1000 px", 0, 6, 0.75)]
    bearing: Annotated[float, Feature("bearing", "sixths of a circle", 0, 6, 0.75)]


Four: TypeAlias = tuple[float, float, float, float]


def _motion_features(whose: str) -> tuple[Feature, ...]:
    return (
        Feature(f"{whose} velocity along the line", "px a turn", -TOP_SPEED, TOP_SPEED, 4.0),
        Feature(f"{whose} velocity to its left", "px a turn", -TOP_SPEED, TOP_SPEED, 4.0),
        Feature(f"{whose} heading along the line", "cosine", -1, 1, 0.5),
        Feature(f"{whose} heading to its left", "sine", -1, 1, 0.5),
    )


def _room_feature(side: str) -> Feature:
    return Feature(f"room {side} the target", "px", 0, _MOST_ROOM, 60.0)


class FineObservation(NamedTuple):
    choosing_shot: Annotated[bool, Feature("choosing a shot", "0 or 1", 0, 1, 0.5)]
    distance: Annotated[float, Feature("distance", "px", 0, _FARTHEST, 100.0)]
    own_energy: Annotated[float, Feature("own energy", "energy", 0, _MOST_ENERGY, 25.0)]
    target_energy: Annotated[float, Feature("target's energy", "energy", 0, _MOST_ENERGY, 25.0)]
    gun_heat: Annotated[float, Feature("gun heat", "heat", 0, 3, 0.5)]
    own_motion: Annotated[Four, *_motion_features("own")]
    target_motion: Annotated[Four, *_motion_features("target's")]
    target_turning: Annotated[float, Feature("target's turning", "degrees a turn", -10, 10, 4.0)]
    since_seen: Annotated[int, Feature("since the target was seen", "turns", 0, 16, 4.0)]
    since_fired: Annotated[int, Feature("since the target fired", "turns", 0, 32, 4.0)]
    own_room: Annotated[Four, *map(_room_feature, _SIDES)]
    target_room: Annotated[float, _room_feature("ahead of")]
    others: Annotated[int, Feature("other tanks alive", "count", 0, 9, 1.0)]


CHAPTER_FEATURES, FINE_FEATURES = features_of(ChapterObservation), features_of(FineObservation)
CHAPTER_STATES = 8 * 6 * 4 * 4 * 4 * 3
FINE_STATES = 2 * 4 * 3 * 3 * 2 * 2 * 2**4


@inline
def sense_chapter(cockpit: Cockpit, features: Floats) -> None:
    """The chapter's Table 2: each in steps of 0.1."""
    me, pilot, field = cockpit.me, cockpit.pilot, cockpit.field
    observation = ChapterObservation(
        x=_tenths(8.0 * me.position.real / field.width),
        y=_tenths(8.0 * me.position.imag / field.height),
        distance=_tenths(6.0 * min(pilot.distance / _FARTHEST, 1.0)),
        bearing=_tenths(6.0 * absolute(pilot.direction - me.heading) / math.tau),
    )
    write(observation, features)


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
    facing, right = along(target.heading), line * -1j
    away = right * -1j
    observation = FineObservation(
        choosing_shot=pilot.choosing_shot,
        distance=min(pilot.distance, _FARTHEST),
        own_energy=min(me.energy, _MOST_ENERGY),
        target_energy=min(target.energy, _MOST_ENERGY),
        gun_heat=me.gun_heat,
        own_motion=_motion(seen_from(line, me.facing), me.velocity),
        target_motion=_motion(seen_from(line, facing), target.velocity),
        target_turning=clamp(math.degrees(target.spin), -10.0, 10.0),
        since_seen=min(pilot.turn - target.turn, 16),
        since_fired=min(pilot.turn - target.fired, 32),
        own_room=(
            room(field, me.position, line),
            room(field, me.position, right),
            room(field, me.position, away),
            room(field, me.position, away * -1j),
        ),
        target_room=room(field, target.place, facing if target.velocity >= 0.0 else -facing),
        others=min(pilot.others, 9),
    )
    write(observation, features)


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
def _motion(facing: complex, velocity: float) -> Four:
    return facing.real * velocity, facing.imag * velocity, facing.real, facing.imag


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
