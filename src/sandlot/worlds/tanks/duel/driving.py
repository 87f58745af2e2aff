"""Orbits that bend away from the walls, and where on a wave they end."""

import math
from typing import NamedTuple

from sandlot.engines.robocode.arena import HALF_BOX, TOP_SPEED, Parameters, Robot
from sandlot.engines.robocode.collisions import within_walls
from sandlot.engines.robocode.compass import heading_of, relative
from sandlot.engines.robocode.motion import towards_speed, turn_rate
from sandlot.jit.decorators import inline, kernel, routine
from sandlot.maths.geometry import cross, dot, scaled, square, with_length
from sandlot.worlds.tanks.duel.waves import BOX_REACH, NOWHERE, Wave, covered, radius

FOREVER = 1000
PROBE, _MARGIN = 130.0, HALF_BOX + 2.0
_FAR = 100.0


class Motion(NamedTuple):
    place: complex
    facing: complex
    velocity: float


class Orbit(NamedTuple):
    centre: complex
    way: float
    """1 is anticlockwise, and -1 clockwise."""
    slant: float
    """Steps outwards for each step round."""
    probe: float
    """How far ahead it looks for a wall."""


@inline
def course_of(orbit: Orbit, field: Parameters, place: complex) -> complex:
    """It is turned inwards, until a probe ahead of the tank lies within the field."""
    course = with_length((place - orbit.centre) * complex(orbit.slant, orbit.way), 1.0)
    x, y = course.real, course.imag
    scale = 1.0 / orbit.probe
    right, left = (field.width - _MARGIN - place.real) * scale, (_MARGIN - place.real) * scale
    top, bottom = (field.height - _MARGIN - place.imag) * scale, (_MARGIN - place.imag) * scale
    for _ in range(2):
        if x > right:
            x, y = right, orbit.way * math.sqrt(1.0 - right * right)
        elif x < left:
            x, y = left, -orbit.way * math.sqrt(1.0 - left * left)
        if y > top:
            x, y = -orbit.way * math.sqrt(1.0 - top * top), top
        elif y < bottom:
            x, y = orbit.way * math.sqrt(1.0 - bottom * bottom), bottom
        else:
            break
    return complex(x, y)


@inline
def moved(motion: Motion, field: Parameters, course: complex, speed: float) -> Motion:
    """A turn later. The tank drives in whichever gear needs less turning."""
    gear = 1.0 if dot(motion.facing, course) >= 0.0 else -1.0
    facing, rate = scaled(course, gear), turn_rate(motion.velocity)
    aside, sin = cross(motion.facing, facing), rate - rate * rate * rate * (1.0 / 6.0)
    if abs(aside) > sin:
        facing = motion.facing * complex(1.0 - 0.5 * rate * rate, sin if aside > 0.0 else -sin)
    velocity = gear * towards_speed(gear * motion.velocity, speed)
    wanted = motion.place + scaled(facing, velocity)
    place = within_walls(field, wanted)
    return Motion(place, facing, velocity if place == wanted else 0.0)


@routine
def run(
    motion: Motion, field: Parameters, orbit: Orbit, turns: int, wave: Wave, turn: int
) -> tuple[Motion, int, float, float]:
    """Drive for `turns` and then brake, until the wave has passed.

    Returns the motion and the turn then, and the factors covered.
    """
    low, high, brakes_at = NOWHERE, -NOWHERE, turn + turns
    while True:
        gap, reach = square(motion.place - wave.source), radius(wave, turn)
        if (reach + wave.speed + BOX_REACH) ** 2 > gap:
            span = covered(wave, motion.place, turn)
            low, high = min(low, span[0]), max(high, span[1])
            if reach + wave.speed - HALF_BOX > math.sqrt(gap):
                return motion, turn, low, high
        if turn < brakes_at or motion.velocity != 0.0:
            speed = TOP_SPEED if turn < brakes_at else 0.0
            motion = moved(motion, field, course_of(orbit, field, motion.place), speed)
        turn += 1


@kernel
def steer(me: Robot, course: complex, is_braking: bool) -> None:
    """The commands that `moved` foresees."""
    gear = 1.0 if dot(me.facing, course) >= 0.0 else -1.0
    if me.energy > 0.0:
        me.body_turn = relative(heading_of(scaled(course, gear)) - me.heading)
        me.distance = 0.0 if is_braking else gear * _FAR
