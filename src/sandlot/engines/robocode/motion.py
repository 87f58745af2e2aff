"""How a robot turns and drives."""

import math

from sandlot.engines.robocode.arena import BODY_RATE, GUN_RATE, RADAR_RATE, TOP_SPEED, Robot
from sandlot.engines.robocode.compass import QUARTER, absolute, along
from sandlot.jit.decorators import kernel
from sandlot.maths.geometry import clamp, scaled

_HAIR = 1e-5
_BRAKING_DISTANCE = 20.0


@kernel
def turn_rate(velocity: float) -> float:
    return (0.4 + 0.6 * (1.0 - abs(velocity) / TOP_SPEED)) * BODY_RATE


@kernel
def turn_body(robot: Robot) -> None:
    if robot.body_turn == 0.0:
        return
    rate = min(turn_rate(robot.velocity), robot.max_turn_rate)
    angle = clamp(robot.body_turn, -rate, rate)
    robot.body_turn -= angle
    robot.gun_heading += angle
    robot.radar_heading += angle
    if robot.adjust_gun_for_body:
        robot.gun_turn -= angle
    if robot.adjust_radar_for_body:
        robot.radar_turn -= angle
    heading = absolute(robot.heading + angle)
    if robot.body_turn == 0.0:
        square_on = QUARTER * math.floor(heading / QUARTER + 0.5)
        heading = absolute(square_on) if abs(heading - square_on) < _HAIR else heading
    robot.heading, robot.facing = heading, along(heading)


@kernel
def turn_gun_and_radar(robot: Robot) -> None:
    angle = clamp(robot.gun_turn, -GUN_RATE, GUN_RATE)
    robot.gun_turn -= angle
    robot.gun_heading = absolute(robot.gun_heading + angle)
    if robot.adjust_radar_for_gun:
        robot.radar_turn -= angle
    sweep = clamp(robot.radar_turn, -RADAR_RATE, RADAR_RATE)
    robot.radar_turn -= sweep
    robot.radar_heading = absolute(robot.radar_heading + angle + sweep)


@kernel
def drive(robot: Robot) -> None:
    distance = robot.distance
    sense = -1.0 if distance < 0.0 else 1.0
    velocity = sense * _next_velocity(sense * robot.velocity, sense * distance, robot.max_velocity)
    if abs(velocity) < _HAIR and robot.overshooting:
        distance, robot.overshooting = 0.0, False
    if distance * velocity >= 0.0:
        robot.overshooting = _cannot_stop(abs(velocity), abs(distance))
    robot.velocity, robot.distance = velocity, distance - velocity
    if velocity != 0.0:
        robot.position = robot.box = robot.position + scaled(robot.facing, velocity)


@kernel
def _next_velocity(velocity: float, distance: float, limit: float) -> float:
    """For a `distance` that lies ahead."""
    goal = limit
    if distance < _BRAKING_DISTANCE:
        turns = max(1, math.ceil((math.sqrt(4.0 * distance + 1.0) - 1.0) / 2.0))
        goal = min(2.0 * (turns - 1) + (distance - turns * (turns - 1)) / turns, limit)
    return towards_speed(velocity, goal)


@kernel
def towards_speed(velocity: float, goal: float) -> float:
    """The next turn's velocity, for a `goal` that is not negative."""
    if velocity >= 0.0:
        return clamp(goal, velocity - 2.0, velocity + 1.0)
    return clamp(goal, velocity - 1.0, velocity + min(2.0, 1.0 - velocity / 2.0))


@kernel
def _cannot_stop(speed: float, distance: float) -> bool:
    return max(speed - 2.0, 0.0) + max(speed - 4.0, 0.0) + max(speed - 6.0, 0.0) > distance
