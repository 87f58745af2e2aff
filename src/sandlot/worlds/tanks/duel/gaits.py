"""The movements of the sparring partners that do not surf."""

from enum import IntEnum

from sandlot.engines.robocode.arena import BODY_RATE, HALF_BOX, TOP_SPEED, Parameters, Robot
from sandlot.jit.decorators import kernel, routine
from sandlot.jit.records import Record
from sandlot.maths.geometry import clamp, cross, dot, length, scaled, with_length
from sandlot.maths.streams import Stream, between, direction, uniform
from sandlot.maths.trigonometry import on_circle
from sandlot.worlds.tanks.duel.driving import Orbit, course_of
from sandlot.worlds.tanks.duel.duellist import Duellist
from sandlot.worlds.tanks.duel.paths import slant_for
from sandlot.worlds.tanks.duel.tracks import slot


class Movement(IntEnum):
    OSCILLATOR = 0
    WANDERER = 1
    RAMMER = 2
    SURFER = 3
    DODGER = 4
    CIRCLER = 5
    PATROLLER = 6
    ROAMER = 7


class Gait(Record):
    """It drives in stints, each with a way and a speed of its own."""

    movement: int
    stint: float
    """Turns, on average."""
    flinches: float
    """The share of the enemy's shots that end a stint."""
    reverses: float
    pauses: float
    """Like `reverses`, a share of stints."""
    slowest: float
    wobble: float
    """The most that a stint adds to an orbit's slant."""
    bounce: float
    """It turns back if a wall bends its course until the cosine is this."""
    patience: float
    """It keeps to one stint until the enemy has so many points."""
    turning: float
    """A circler's, in radians a turn."""

    stint_ends: int
    speed: float
    slant: float
    goal: complex


@routine
def draw(gait: Gait, movement: int, stream: Stream) -> None:
    is_dodger = movement == Movement.DODGER
    gait.movement, gait.stint_ends, gait.speed, gait.slant = movement, 0, TOP_SPEED, 0.0
    gait.stint = between(stream, 8.0, 45.0) * (4.0 if is_dodger or uniform(stream) < 0.15 else 1.0)
    gait.flinches = min(between(stream, 0.3, 1.6), 1.0) * (is_dodger or uniform(stream) < 0.2)
    gait.reverses = min(between(stream, 0.1, 2.0), 1.0)
    gait.pauses = between(stream, 0.0, 0.5) * (uniform(stream) < 0.3 + 0.3 * is_dodger)
    gait.slowest = between(stream, 0.0, 6.0) if uniform(stream) < 0.35 else TOP_SPEED
    gait.wobble = between(stream, 0.0, 0.8) * (uniform(stream) < 0.4)
    gait.bounce = between(stream, 0.3, 0.98) if uniform(stream) < 0.5 else -2.0
    gait.patience = between(stream, 60.0, 200.0) * (uniform(stream) < 0.25)
    gait.turning = BODY_RATE * between(stream, 0.1, 0.7)


@routine
def drive(it: Duellist, gait: Gait, field: Parameters, me: Robot, stream: Stream) -> None:
    """Set `it.taken`, and the tank's top speed."""
    enemy, path = it.enemy.poses[slot(it.turn)], it.taken
    distance = length(enemy.place - me.position)
    if it.turn == 0 or _is_stint_over(it, gait, stream):
        _begin_stint(it, gait, field, me, stream)
    me.max_velocity = gait.speed
    if gait.movement == Movement.RAMMER:
        ahead = enemy.place + scaled(enemy.facing, enemy.velocity * min(distance / 16.0, 10.0))
        path.course, path.is_braking = with_length(ahead - me.position, 1.0), False
    elif gait.movement == Movement.CIRCLER:
        path.course = scaled(me.facing, path.way) * on_circle(gait.turning)
    elif gait.movement == Movement.PATROLLER:
        centre = complex(field.width, field.height) / 2.0
        path.course = course_of(Orbit(centre, path.way, 3.0, it.tactics.probe), field, me.position)
    elif gait.movement == Movement.ROAMER:
        if length(gait.goal - me.position) < HALF_BOX:
            _begin_stint(it, gait, field, me, stream)
        path.course = with_length(gait.goal - me.position, 1.0)
    else:
        slant = slant_for(it, distance) + gait.slant
        path.course = course_of(
            Orbit(enemy.place, path.way, slant, it.tactics.probe), field, me.position
        )
        free = with_length((me.position - enemy.place) * complex(slant, path.way), 1.0)
        if dot(free, path.course) < gait.bounce and it.own.poses[slot(it.turn)].since_reversal > 12:
            path.way = (
                -1.0 if cross(me.position - enemy.place, me.facing) * me.velocity > 0.0 else 1.0
            )


@kernel
def _is_stint_over(it: Duellist, gait: Gait, stream: Stream) -> bool:
    if it.enemy_points < gait.patience and not it.taken.is_braking:
        return False
    drop = it.enemy.poses[slot(it.turn - 1)].energy - it.enemy.poses[slot(it.turn)].energy
    if 0.09 < drop < 3.01 and uniform(stream) < gait.flinches:
        return True
    if gait.movement == Movement.OSCILLATOR:
        return it.turn >= gait.stint_ends
    return uniform(stream) * gait.stint < 1.0


@kernel
def _begin_stint(it: Duellist, gait: Gait, field: Parameters, me: Robot, stream: Stream) -> None:
    path = it.taken
    gait.stint_ends = it.turn + int(gait.stint * between(stream, 0.9, 1.1))
    gait.speed = min(between(stream, gait.slowest, 1.5 * TOP_SPEED), TOP_SPEED)
    gait.slant = gait.wobble * between(stream, -1.0, 1.0)
    path.is_braking = not path.is_braking and uniform(stream) < 2.0 * gait.pauses
    if not path.is_braking and uniform(stream) < gait.reverses:
        path.way = -path.way
    if gait.movement == Movement.ROAMER:
        _choose_goal(it, gait, field, me.position, stream)


@kernel
def _choose_goal(
    it: Duellist, gait: Gait, field: Parameters, place: complex, stream: Stream
) -> None:
    """Of a few places, the one that is most to the side and nearest to the distance it likes."""
    enemy, least, margin = it.enemy.poses[slot(it.turn)].place, 9.0, 2.0 * HALF_BOX
    for _ in range(4):
        course = direction(stream)
        goal = place + scaled(course, between(stream, 60.0, 300.0))
        x, y = goal.real, goal.imag
        goal = complex(
            clamp(x, margin, field.width - margin), clamp(y, margin, field.height - margin)
        )
        risk = abs(dot(course, with_length(place - enemy, 1.0)))
        risk += min(abs(length(goal - enemy) / it.tactics.distance - 1.0), 4.0)
        if risk < least:
            gait.goal, least = goal, risk
