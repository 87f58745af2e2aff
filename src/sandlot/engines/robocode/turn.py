"""A round's start, and one turn of it."""

import math

from sandlot.engines.robocode import bullets, motion
from sandlot.engines.robocode.arena import (
    BODY_RATE,
    HALF_BOX,
    NOBODY,
    TOP_SPEED,
    Arena,
    Kind,
    Robot,
    announce,
)
from sandlot.engines.robocode.boxes import beam_touches, boxes_overlap
from sandlot.engines.robocode.collisions import meet_robots, meet_walls
from sandlot.engines.robocode.compass import along, heading_of, relative
from sandlot.engines.robocode.energy import drain
from sandlot.engines.robocode.shuffling import shuffle
from sandlot.jit.decorators import inline, kernel, natural
from sandlot.maths.geometry import length, square
from sandlot.maths.streams import Stream, between

ENERGY, LEADER_ENERGY = 100.0, 200.0
FIRST_HEAT = 3.0
_MEET_WITHIN = 3.0 * HALF_BOX + 4.0 * TOP_SPEED
_SURVIVAL_POINTS, _LAST_SURVIVOR_POINTS = 50.0, 10.0


@kernel
def begin_round(arena: Arena, stream: Stream) -> None:
    state, field, robots = arena.round, arena.parameters, arena.robots
    state.turn = state.bullets = state.fired = state.events = state.idle_turns = 0
    state.idle_pool, state.over = 0.0, False
    for index in range(len(robots)):
        robot, crowded, margin = robots[index], True, 2.0 * HALF_BOX
        while crowded:
            x = between(stream, margin, field.width - margin)
            robot.position = complex(x, between(stream, margin, field.height - margin))
            crowded = False
            for earlier in robots[:index]:
                crowded |= boxes_overlap(robot.position, earlier.position)
        enter(robot, robot.position, between(stream, 0.0, math.tau))
        if robot.leader != index:
            robots[robot.leader].energy = LEADER_ENERGY
        for team in range(len(robots)):
            arena.harm[team, index] = 0.0


@kernel
def enter(robot: Robot, position: complex, heading: float) -> None:
    """Make `robot` new, at this place."""
    robot.position = robot.box = position
    robot.heading = robot.gun_heading = robot.radar_heading = heading
    robot.facing = robot.beam = robot.last_beam = along(heading)
    robot.alive, robot.velocity, robot.energy, robot.gun_heat = True, 0.0, ENERGY, FIRST_HEAT
    robot.distance = robot.body_turn = robot.gun_turn = robot.radar_turn = 0.0
    robot.max_velocity, robot.max_turn_rate = TOP_SPEED, BODY_RATE
    robot.adjust_gun_for_body = robot.adjust_radar_for_gun = robot.adjust_radar_for_body = False
    robot.fire, robot.assist, robot.scan = 0.0, math.nan, False
    robot.overshooting = robot.rammed = robot.may_assist = False
    robot.survival = robot.last_survivor = robot.bullet_damage = robot.bullet_kill = 0.0
    robot.ram_damage, robot.ram_kill, robot.firsts = 0.0, 0.0, 0


@inline
def play_turn(arena: Arena, stream: Stream) -> None:
    """Carry out the robots' commands. The events that follow replace the last turn's."""
    state, robots = arena.round, arena.robots
    state.turn += 1
    state.shots = state.events = state.deaths = 0
    for index in range(len(robots)):
        if robots[index].fire > 0.0 and robots[index].alive:
            bullets.fire(arena, index)
        robots[index].fire, robots[index].assist = 0.0, math.nan
    bullets.fly(arena, stream)

    idle = state.idle_turns > arena.parameters.inactivity_turns
    shuffle(arena, len(robots), stream)
    # The processor foresees each robot's branches far better if their order is fixed.
    order_matters = idle or _may_meet(arena)
    for turn in range(len(robots)):
        index = natural(arena.order[turn]) if order_matters else turn
        if robots[index].alive:
            _move(arena, index, stream)
            if idle:
                drain(arena, index)
    if arena.parameters.newer:
        for robot in robots:
            robot.box = robot.position

    for index in range(len(robots)):
        robot = robots[index]
        scans = robot.scan and robot.alive
        if scans and not robot.droid:
            _scan(arena, index)
        with_radar = robot.gun_was_with_radar and robot.gun_heading == robot.radar_heading
        robot.scan, robot.may_assist = False, scans and with_radar
    if state.deaths:
        _mourn(arena)
    state.idle_turns += 1


@inline
def _may_meet(arena: Arena) -> bool:
    is_near = False
    for index in range(len(arena.robots)):
        for other in arena.robots[:index]:
            is_near |= square(other.position - arena.robots[index].position) < _MEET_WITHIN**2
    return is_near


@inline
def _move(arena: Arena, index: int, stream: Stream) -> None:
    robot = arena.robots[index]
    before = (robot.position, robot.heading, robot.gun_heading, robot.radar_heading)
    robot.gun_was_with_radar = robot.gun_heading == robot.radar_heading
    robot.gun_heat = max(0.0, robot.gun_heat - arena.parameters.gun_cooling)
    if not robot.rammed:
        motion.turn_body(robot)
    motion.turn_gun_and_radar(robot)
    motion.drive(robot)
    meet_walls(arena, index)
    meet_robots(arena, index, stream)
    robot.scan |= before != (robot.position, robot.heading, robot.gun_heading, robot.radar_heading)
    robot.last_beam = robot.beam
    if robot.radar_heading != before[3]:
        in_line = robot.radar_heading == robot.heading
        robot.beam = robot.facing if in_line else along(robot.radar_heading)


@inline
def _scan(arena: Arena, index: int) -> None:
    robot = arena.robots[index]
    for number in range(len(arena.robots)):
        other = arena.robots[number]
        if number == index or not other.alive:
            continue
        if beam_touches(robot.position, robot.last_beam, robot.beam, other.box):
            event = arena.events[announce(arena, index, Kind.SCAN, number)]
            event.place, gap = other.position, other.position - robot.position
            event.distance, event.bearing = length(gap), relative(heading_of(gap) - robot.heading)
            event.energy = other.energy
            event.heading = other.heading
            event.velocity = other.velocity


@kernel
def _mourn(arena: Arena) -> None:
    """Tell the survivors of this turn's deaths, pay them, and end the round if it is decided."""
    robots, standing, rivals_left = arena.robots, NOBODY, False
    for robot in robots:
        if robot.alive:
            rivals_left |= standing not in (NOBODY, robot.team)
            standing = robot.team
    arena.round.over = not rivals_left
    for event in arena.events[: arena.round.events]:
        if event.kind == Kind.DEATH:
            dead = robots[event.robot]
            robots[dead.leader].firsts += standing == NOBODY
            for index in range(len(robots)):
                if robots[index].alive:
                    announce(arena, index, Kind.ROBOT_DEATH, event.robot)
                    robots[index].survival += _SURVIVAL_POINTS * (robots[index].team != dead.team)
    if arena.round.over:
        for index in range(len(robots)):
            if robots[index].alive:
                announce(arena, index, Kind.WIN, NOBODY)
                robots[robots[index].leader].firsts = 1
                for other in robots:
                    robots[index].last_survivor += _LAST_SURVIVOR_POINTS * (other.team != standing)


@kernel
def score(robot: Robot) -> float:
    survival = robot.survival + robot.last_survivor
    return survival + robot.bullet_damage + robot.bullet_kill + robot.ram_damage + robot.ram_kill
