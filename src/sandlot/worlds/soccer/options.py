"""What a player on the ball could do, and how safe each would be.

A margin is how many cycles the ball is ahead of the opponent who could best cut it off.
"""

import math
from typing import NamedTuple

import numpy as np

from sandlot.core.geometry import clamp, dot, length, scaled, seen_from, square, with_length
from sandlot.core.jit import compiled, kernel
from sandlot.engines.rcss.areas import HALF_LENGTH, HALF_WIDTH, attack, in_penalty_area
from sandlot.engines.rcss.parameters import reach
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.mind import Attack

SAFEST = 8.0
SHOT_SPEED = 2.6
FAST_DASHES, SLOW_DASHES = 6, 2

_HARDEST_PASS, _SHORTEST_PASS = 2.45, 4.0
_SAFE_ENOUGH = 4.0
_REACTION = 1.6
"""Cycles lost in turning and gathering speed."""
_LEADS = (0j, 4 + 0j, 9 + 0j, 15 + 0j, 3 + 4j, 3 - 4j, 9 + 6j, 9 - 6j)
_GOAL_POINTS = np.linspace(-6.1, 6.1, 7)
_TURNS = np.exp(1j * np.radians([0, 25, -25, 55, -55, 90, -90, 135, -135]))


@compiled
class Option(NamedTuple):
    velocity: complex
    """To give the ball; or 0, if there is no such option. For a dribble, its direction."""
    margin: float
    gain: float
    """In the `worth` of the ball's place."""


@kernel
def worth(place: complex) -> float:
    """In metres up the pitch, and more near the goal. `place` is in the side's own frame."""
    distance = length(place - (HALF_LENGTH - 4.0))
    return place.real + max(0.0, 36.0 - distance) + 1.5 * max(0.0, 16.0 - distance)


@kernel
def best_pass(known: Snapshot, offside: float, kind: int, leaves_area: bool) -> Option:
    """`kind` is the action: the best safe pass, the best forward one, or the best one back."""
    me, ball = known.players[known.me], known.ball.position
    forward, best, highest = attack(me.side), Option(0j, -SAFEST, 0.0), -math.inf
    least_margin, worth_of_a_cycle = (-1.2, 2.5) if kind == Attack.PASS_OR_CLEAR else (0.3, 4.0)
    least_advance = 3.0 if kind == Attack.PASS_OR_CLEAR else -math.inf
    most_advance = 1.0 if kind == Attack.CUT_BACK_OR_HOLD else math.inf
    worth_now = worth(forward * ball)
    for index in range(len(known.players)):
        mate = known.players[index]
        if mate.side != me.side or index == known.me or mate.goalie or mate.frozen or mate.age > 8:
            continue
        if forward * mate.position.real > offside - 0.2 or square(mate.position - ball) > 35.0**2:
            continue
        for lead in _LEADS:
            target = mate.position + scaled(lead, forward)
            if not least_advance <= forward * (target.real - ball.real) <= most_advance:
                continue
            gain = worth(scaled(target, forward)) - worth_now
            if gain + _SAFE_ENOUGH * worth_of_a_cycle <= highest or not _is_on_pitch(target, 2.0):
                continue
            if leaves_area and in_penalty_area(me.side, target, 2.0):
                continue
            needed = max(least_margin, (highest - gain) / worth_of_a_cycle)
            option = _pass(known, target, _cycles_to_run(length(lead)), gain, needed)
            merit = gain + min(option.margin, _SAFE_ENOUGH) * worth_of_a_cycle
            if option.margin >= least_margin and merit > highest:
                best, highest = option, merit
    return best


@kernel
def _pass(
    known: Snapshot, target: complex, receiver_cycles: float, gain: float, needed: float
) -> Option:
    """As hard as can be received, or as softly as lets the receiver be there."""
    path, loss = target - known.ball.position, 1.0 - known.parameters.ball_decay
    distance = length(path)
    speed = min(_HARDEST_PASS, 1.35 + loss * distance)
    if receiver_cycles > 0.0:
        speed = min(speed, loss * distance / (1.0 - known.parameters.ball_decay**receiver_cycles))
    if distance < _SHORTEST_PASS or speed - loss * distance < 0.4:
        return Option(0j, -SAFEST, gain)
    velocity = with_length(path, speed)
    return Option(velocity, margin_of(known, velocity, distance, needed), gain)


@kernel
def best_shot(known: Snapshot) -> Option:
    ball, forward = known.ball.position, attack(known.players[known.me].side)
    best = Option(with_length(forward * HALF_LENGTH - ball, SHOT_SPEED), -SAFEST, 0.0)
    for y in _GOAL_POINTS:
        path = complex(forward * HALF_LENGTH, y) - ball
        distance = length(path)
        if SHOT_SPEED - (1.0 - known.parameters.ball_decay) * distance > 0.5:
            velocity = with_length(path, SHOT_SPEED)
            # The nearer a post, the likelier that noise takes the ball wide.
            slack = (7.0 - abs(y)) * abs(path.real) / distance - 0.03 * distance
            margin = min(margin_of(known, velocity, distance, best.margin), 4.0 * slack)
            if margin > best.margin:
                best = Option(velocity, margin, 0.0)
    return best


@kernel
def best_clearance(known: Snapshot) -> Option:
    ball, forward = known.ball.position, attack(known.players[known.me].side)
    best, highest = Option(complex(forward * SHOT_SPEED, 0.0), -SAFEST, 0.0), -math.inf
    for turn in _TURNS[:7]:
        velocity, target = forward * turn * SHOT_SPEED, ball + forward * turn * 25.0
        margin = margin_of(known, velocity, 18.0, -SAFEST)
        merit = min(margin, 3.0) + 2.0 * turn.real - 3.0 * (not _is_on_pitch(target, 0.0))
        if merit > highest:
            best, highest = Option(velocity, margin, 25.0 * turn.real), merit
    return best


@kernel
def best_dribble(known: Snapshot, dashes: int) -> Option:
    me, best, highest = known.players[known.me], Option(0j, -SAFEST, 0.0), -math.inf
    forward = attack(me.side)
    aim = with_length(forward * (HALF_LENGTH - 4.0) - me.position, 1.0)
    aim = aim if forward * me.position.real > 28.0 else complex(forward, 0.0)
    for number in range(len(_TURNS) + 1):
        course = aim * _TURNS[number] if number < len(_TURNS) else me.facing
        end, margin = me.position + course * (dashes + 0.5), SAFEST
        cycles = dashes + 1.0 + 1.2 * (dot(course, me.facing) < 0.94)
        for other in known.players:
            if other.side != me.side:
                for share in (0.5, 1.0):
                    gap = length(other.position - me.position - (end - me.position) * share)
                    margin = min(margin, _cycles_to_reach(known, gap) - cycles * share)
        merit = 3.0 * dot(course, aim) + min(margin, 1.5) * 1.5 + 0.4 * (number == len(_TURNS))
        if merit - 9.0 * (not _is_on_pitch(end, 1.5)) > highest:
            highest = merit - 9.0 * (not _is_on_pitch(end, 1.5))
            best = Option(
                course, max(margin, -SAFEST), worth(forward * end) - worth(forward * me.position)
            )
    return best


@kernel
def margin_of(known: Snapshot, velocity: complex, distance: float, needed: float) -> float:
    """For a ball kicked at `velocity`, over `distance` metres. Below `needed` it is not exact."""
    side, speed, margin = known.players[known.me].side, length(velocity), SAFEST
    aim, loss = velocity * (1.0 / speed), 1.0 - known.parameters.ball_decay
    longest = distance / (speed - 0.55 * loss * distance)
    for other in known.players:
        if other.side == side:
            continue
        place = seen_from(aim, other.position - known.ball.position)
        head_start = 0.2 * other.goalie + 0.15 * min(other.age, 4)
        off_path = max(abs(place.imag), -place.real, place.real - distance) - head_start
        if _cycles_to_reach(known, off_path) - longest >= margin:
            continue
        # An opponent does best a little beyond the nearest point, where the ball is slower.
        for along in (place.real, place.real + 0.7 * abs(place.imag), distance):
            met = clamp(along, min(speed, distance), distance)
            ball_cycles = met / (speed - 0.55 * loss * met)
            gap = length(place - met) - head_start
            margin = min(margin, _cycles_to_reach(known, gap) + other.frozen - ball_cycles)
        if margin < needed:
            break
    return max(margin, -SAFEST)


@kernel
def _cycles_to_reach(known: Snapshot, gap: float) -> float:
    return _cycles_to_run(gap - reach(known.parameters))


@kernel
def _cycles_to_run(distance: float) -> float:
    return max(0.0, min(distance + _REACTION, distance * (1.0 + 2.0 * _REACTION)))


@kernel
def _is_on_pitch(place: complex, room: float) -> bool:
    return abs(place.real) < HALF_LENGTH - room and abs(place.imag) < HALF_WIDTH - room
