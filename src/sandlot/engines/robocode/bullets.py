"""Firing, and the flight of bullets."""

import math

from sandlot.engines.robocode.arena import NOBODY, STRONGEST, WEAKEST, Arena, Bullet, Kind, announce
from sandlot.engines.robocode.boxes import segment_touches
from sandlot.engines.robocode.compass import along, relative
from sandlot.engines.robocode.energy import kill, lose_energy, set_energy
from sandlot.engines.robocode.shuffling import comes_first, shuffle
from sandlot.jit.decorators import inline, kernel, natural
from sandlot.maths.geometry import clamp, cross, scaled, square
from sandlot.maths.streams import Stream

_RADIUS = 3.0
_FARTHEST_CROSSING = 40.0
_KILL_BONUS = 0.2


@kernel
def bullet_speed(power: float) -> float:
    return 20.0 - 3.0 * max(power, WEAKEST)


@kernel
def damage(power: float) -> float:
    return 4.0 * power + (2.0 * (power - 1.0) if power > 1.0 else 0.0)


@inline
def fire(arena: Arena, index: int) -> None:
    robot, state = arena.robots[index], arena.round
    if robot.gun_heat > 0.0 or robot.energy == 0.0:
        return
    power = min(robot.energy, clamp(robot.fire, WEAKEST, STRONGEST))
    lose_energy(state, robot, power)
    robot.gun_heat += 1.0 + power / 5.0
    bullet = arena.bullets[natural(state.bullets)]
    state.bullets += 1
    assisted = robot.may_assist and not math.isnan(robot.assist)
    bullet.number, bullet.owner, bullet.power, bullet.flying = state.fired, index, power, True
    bullet.heading = robot.assist if assisted else robot.gun_heading
    bullet.velocity = scaled(along(bullet.heading), bullet_speed(power))
    bullet.position = bullet.last_position = robot.position
    arena.shots[state.shots] = bullet
    state.shots += 1
    state.fired += 1


@inline
def fly(arena: Arena, stream: Stream) -> None:
    bullets, count = arena.bullets, natural(arena.round.bullets)
    shuffle(arena, count, stream)
    for index in arena.order[:count]:
        bullet = bullets[natural(index)]
        if bullet.flying:
            bullet.last_position = bullet.position
            bullet.position += bullet.velocity
            bullet.flying = not (
                _leaves(arena, bullet)
                or _hits_robot(arena, bullet, stream)
                or _hits_bullet(arena, bullet, stream)
            )
    kept = 0
    for index in range(count):
        if bullets[index].flying:
            if kept < index:
                bullets[kept] = bullets[index]
            kept += 1
    arena.round.bullets = kept


@inline
def _leaves(arena: Arena, bullet: Bullet) -> bool:
    x, y, field = bullet.position.real, bullet.position.imag, arena.parameters
    if min(x, y) - _RADIUS > 0.0 and x + _RADIUS < field.width and y + _RADIUS < field.height:
        return False
    arena.events[announce(arena, bullet.owner, Kind.BULLET_MISSED, NOBODY)].power = bullet.power
    return True


@inline
def _hits_robot(arena: Arena, bullet: Bullet, stream: Stream) -> bool:
    victim, found = NOBODY, 0
    for index in range(len(arena.robots)):
        robot = arena.robots[index]
        touched = segment_touches(bullet.last_position, bullet.velocity, robot.box)
        if touched and robot.alive and index != bullet.owner:
            found += 1
            victim = index if comes_first(arena, found, stream) else victim
    if found:
        _strike(arena, bullet, victim)
    return found > 0


@kernel
def _strike(arena: Arena, bullet: Bullet, index: int) -> None:
    owner, victim = arena.robots[bullet.owner], arena.robots[index]
    is_enemy, harm = owner.team != victim.team, min(damage(bullet.power), victim.energy)
    lose_energy(arena.round, victim, damage(bullet.power))
    if is_enemy:
        owner.bullet_damage += harm
        arena.harm[owner.team, index] += harm
    if victim.energy == 0.0:
        kill(arena, index)
        owner.bullet_kill += _KILL_BONUS * arena.harm[owner.team, index]
    set_energy(owner, owner.energy + 3.0 * bullet.power)

    felt = arena.events[announce(arena, index, Kind.HIT_BY_BULLET, bullet.owner)]
    felt.bearing = relative(bullet.heading + math.pi - victim.heading)
    felt.power, felt.heading = bullet.power, bullet.heading
    scored = arena.events[announce(arena, bullet.owner, Kind.BULLET_HIT, index)]
    scored.energy, scored.power = victim.energy, bullet.power


@inline
def _hits_bullet(arena: Arena, bullet: Bullet, stream: Stream) -> bool:
    met, found = NOBODY, 0
    for index in range(arena.round.bullets):
        other = arena.bullets[index]
        near = square(other.position - bullet.position) < _FARTHEST_CROSSING**2
        if near & (other.owner != bullet.owner) and other.flying and _paths_cross(bullet, other):
            found += 1
            met = index if comes_first(arena, found, stream) else met
    if found:
        other = arena.bullets[met]
        other.flying = False
        _tell_of_collision(arena, bullet, other)
        _tell_of_collision(arena, other, bullet)
    return found > 0


@inline
def _tell_of_collision(arena: Arena, own: Bullet, other: Bullet) -> None:
    event = arena.events[announce(arena, own.owner, Kind.BULLET_HIT_BULLET, other.owner)]
    event.power, event.other_power = own.power, other.power
    event.place, event.heading = other.position, other.heading


@kernel
def _paths_cross(one: Bullet, other: Bullet) -> bool:
    path, other_path = one.position - one.last_position, other.position - other.last_position
    slant, gap = cross(path, other_path), other.last_position - one.last_position
    if slant == 0.0:
        return False
    return 0.0 <= cross(gap, other_path) / slant <= 1.0 and 0.0 <= cross(gap, path) / slant <= 1.0
