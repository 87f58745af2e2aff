"""A wave is the growing circle on which a bullet must lie.

A place on it is a guess factor: 0 is straight at the target, 1 is as far as the target could run
on, and -1 as far as it could run back.
"""

import math
from typing import Annotated, NamedTuple

from sandlot.engines.robocode.arena import HALF_BOX, TOP_SPEED, Parameters
from sandlot.engines.robocode.bullets import bullet_speed, damage
from sandlot.engines.robocode.collisions import within_walls
from sandlot.jit.decorators import kernel, routine
from sandlot.jit.fields import write
from sandlot.jit.records import Floats, Record
from sandlot.maths.geometry import clamp, cross, dot, length, scaled, seen_from, square, with_length
from sandlot.maths.trigonometry import arctangent, on_circle
from sandlot.worlds.tanks.duel.tracks import STILL, Track, slot

BOX_REACH = 25.5
"""From a tank's centre to its corner."""
NOWHERE = 9.0
"""An empty span runs from this to its negative."""
_LEAST_ROOM = 0.2


class Attributes(NamedTuple):
    """The target's situation when the gun was aimed. All but `age` lie within 0 to 1."""

    flight: float = 0.0
    lateral: float = 0.0
    advancing: float = 0.0
    acceleration: float = 0.0
    room_on: float = 0.0
    room_back: float = 0.0
    reversal: float = 0.0
    slowing: float = 0.0
    moved: float = 0.0
    drift: float = 0.0
    virtual: float = 0.0
    age: float = 0.0
    """Real waves before this one, in hundreds."""


ATTRIBUTES = len(Attributes._fields)


class Wave(Record):
    flying: bool
    turn: int
    """At the end of which its radius was 0."""
    source: complex
    line: complex
    """The direction of factor 0."""
    power: float
    speed: float
    escape: float
    """The angle of factor 1, anticlockwise."""
    distance: float
    room_on: float
    room_back: float
    """The factors that the walls let the target reach, both positive."""
    low: float
    high: float
    """The factors that the target has covered so far."""
    is_spent: bool
    """Its bullet has hit something."""
    ends: int
    """The last turn in which its bullet can be in the air."""
    velocity: complex
    """Its bullet's, if that is one's own."""
    attributes: Annotated[Floats, ATTRIBUTES]


@routine
def aim_at(wave: Wave, field: Parameters, eye: complex, target: Track, turn: int) -> None:
    """Describe the target as it was in `turn`, seen from `eye`. The wave has its `power`."""
    pose, speed = target.poses[slot(turn)], bullet_speed(wave.power)
    wave.speed, wave.distance = speed, max(length(pose.place - eye), 1.0)
    wave.line = with_length(pose.place - eye, 1.0)
    facing = scaled(seen_from(wave.line, pose.facing), pose.gear)
    side = 1.0 if facing.imag > -STILL else -1.0
    wave.escape = side * escape_angle(speed)
    wave.room_on = _room(wave, field, pose.place, side)
    wave.room_back = _room(wave, field, pose.place, -side)
    wave.low, wave.high, wave.is_spent = NOWHERE, -NOWHERE, False

    flight, pace = wave.distance / speed, abs(pose.velocity)
    drift = side * cross(wave.line, pose.place - target.poses[slot(turn - 24)].place)
    attributes = Attributes(
        flight=min(flight / 80.0, 1.0),
        lateral=abs(facing.imag) * pace / TOP_SPEED,
        advancing=0.5 - 0.5 * facing.real * pace / TOP_SPEED,
        acceleration=clamp((pace - abs(target.poses[slot(turn - 1)].velocity) + 2.0) / 3.0, 0, 1),
        room_on=wave.room_on,
        room_back=wave.room_back,
        reversal=flight / (flight + 2.0 * pose.since_reversal),
        slowing=flight / (flight + 2.0 * pose.since_slowing),
        moved=min(length(pose.place - target.poses[slot(turn - 8)].place) / 64.0, 1.0),
        drift=clamp(0.5 + drift / 384.0, 0.0, 1.0),
        virtual=0.0,
        age=0.0,
    )
    write(attributes, wave.attributes)


@kernel
def escape_angle(speed: float) -> float:
    return arctangent(TOP_SPEED, math.sqrt(speed * speed - TOP_SPEED * TOP_SPEED))


@kernel
def _room(wave: Wave, field: Parameters, place: complex, side: float) -> float:
    """The target runs square to the line, or else along the wall that is in its way."""
    gap, course = scaled(wave.line, wave.distance), scaled(wave.line * 1j, side)
    end, excess = place, wave.speed * wave.speed - TOP_SPEED * TOP_SPEED
    for _ in range(2):
        receding = TOP_SPEED * dot(gap, course)
        turns = (receding + math.sqrt(receding * receding + excess * square(gap))) / excess
        end = within_walls(field, place + scaled(course, TOP_SPEED * turns))
        course = scaled(end - place, 1.0 / (length(end - place) + STILL))
    return clamp(abs(factor_along(wave, gap + end - place)), _LEAST_ROOM, 1.0)


@kernel
def radius(wave: Wave, turn: int) -> float:
    return wave.speed * (turn - wave.turn)


@kernel
def factor_along(wave: Wave, direction: complex) -> float:
    return arctangent(cross(wave.line, direction), dot(wave.line, direction)) / wave.escape


@kernel
def direction_of(wave: Wave, factor: float) -> complex:
    return wave.line * on_circle(factor * wave.escape)


@kernel
def half_width(wave: Wave, distance: float) -> float:
    """Of a tank that crosses the wave, in factors, on average."""
    return 22.0 / (max(distance, 2.0 * HALF_BOX) * abs(wave.escape))


@kernel
def stake(power: float) -> float:
    """What a hit does to the difference in energy, as a share of what one of power 2 does."""
    return (damage(power) + 3.0 * power) / 16.0


@kernel
def covered(wave: Wave, place: complex, turn: int) -> tuple[float, float]:
    """The factors whose bullets would, in the turn after `turn`, hit a tank at `place`."""
    gap = place - wave.source
    distance = max(length(gap), 1.0)
    near = radius(wave, turn) - distance
    inverse = 1.0 / distance
    cos, sin = abs(gap.real) * inverse + STILL, abs(gap.imag) * inverse + STILL
    depth = HALF_BOX * (cos + sin)
    if near > depth or near + wave.speed < -depth:
        return NOWHERE, -NOWHERE
    # Over the width of a tank, the wave is as good as straight.
    left = _extent(cos, sin, near, near + wave.speed, distance)
    right = _extent(cos, sin, -near - wave.speed, -near, -distance)
    if (gap.real * gap.imag < 0.0) != (wave.escape < 0.0):
        left, right = right, left
    centre, scale = factor_along(wave, gap), 1.0 / abs(wave.escape)
    return centre - right * scale, centre + left * scale


@kernel
def _extent(cos: float, sin: float, near: float, far: float, distance: float) -> float:
    """The angle to one side that a box fills, between two depths from its centre."""
    depth = clamp(HALF_BOX * (sin - cos), near, far)
    aside = min((HALF_BOX + depth * cos) * cos, (HALF_BOX - depth * sin) * sin)
    return aside / (sin * cos * max(abs(distance + depth), HALF_BOX))
