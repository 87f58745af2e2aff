"""Walls and rams."""

import math

from sandlot.engines.robocode.arena import HALF_BOX, NOBODY, Arena, Kind, Parameters, announce
from sandlot.engines.robocode.boxes import boxes_overlap
from sandlot.engines.robocode.compass import QUARTER, heading_of, relative
from sandlot.engines.robocode.energy import kill, lose_energy, set_energy
from sandlot.engines.robocode.shuffling import comes_first
from sandlot.jit.decorators import inline, kernel
from sandlot.maths.geometry import clamp, scaled
from sandlot.maths.streams import Stream

_RAM_DAMAGE, _RAM_POINTS, _KILL_BONUS = 0.6, 1.2, 0.3


@kernel
def within_walls(field: Parameters, place: complex) -> complex:
    """The nearest place at which a robot can be."""
    return complex(
        clamp(place.real, HALF_BOX, field.width - HALF_BOX),
        clamp(place.imag, HALF_BOX, field.height - HALF_BOX),
    )


@inline
def meet_walls(arena: Arena, index: int) -> None:
    robot = arena.robots[index]
    back = within_walls(arena.parameters, robot.position) - robot.position
    if back == 0j:
        return
    x, y = back.real, back.imag if back.real == 0.0 or arena.parameters.newer else 0.0
    wall = (math.pi if y > 0.0 else 0.0) if y != 0.0 else (3.0 if x > 0.0 else 1.0) * QUARTER
    event = arena.events[announce(arena, index, Kind.HIT_WALL, NOBODY)]
    event.bearing = relative(wall - robot.heading)
    if robot.heading % QUARTER != 0.0:
        slope = math.tan(robot.heading)
        x, y = (x, x / slope) if abs(x / slope) > abs(y) else (y * slope, y)
    robot.position = robot.box = within_walls(arena.parameters, robot.position + complex(x, y))
    if robot.advanced:
        set_energy(robot, robot.energy - max(abs(robot.velocity) / 2.0 - 1.0, 0.0))
    robot.velocity = robot.distance = 0.0


@inline
def meet_robots(arena: Arena, index: int, stream: Stream) -> None:
    robot, struck, found = arena.robots[index], NOBODY, 0
    for number in range(len(arena.robots)):
        other = arena.robots[number]
        if number != index and boxes_overlap(robot.box, other.box) and other.alive:
            off = abs(relative(heading_of(other.position - robot.position) - robot.heading))
            if robot.velocity * (QUARTER - off) > 0.0:
                found += 1
                struck = number if comes_first(arena, found, stream) else struck
    robot.rammed = found > 0
    if found:
        _ram(arena, index, struck)


@kernel
def _ram(arena: Arena, index: int, struck: int) -> None:
    robot, other = arena.robots[index], arena.robots[struck]
    direction = heading_of(other.position - robot.position)
    robot.position -= scaled(robot.facing, robot.velocity)
    robot.velocity = robot.distance = 0.0
    if robot.team != other.team:
        robot.ram_damage += _RAM_POINTS
        arena.harm[robot.team, struck] += _RAM_DAMAGE
    lose_energy(arena.round, robot, _RAM_DAMAGE)
    lose_energy(arena.round, other, _RAM_DAMAGE)
    if other.energy == 0.0:
        kill(arena, struck)
        robot.ram_kill += _KILL_BONUS * arena.harm[robot.team, struck]

    mine = arena.events[announce(arena, index, Kind.HIT_ROBOT, struck)]
    mine.bearing, mine.energy = relative(direction - robot.heading), other.energy
    theirs = arena.events[announce(arena, struck, Kind.HIT_ROBOT, index)]
    theirs.bearing, theirs.energy = relative(math.pi + direction - other.heading), robot.energy
    mine.at_fault, theirs.at_fault = True, False
