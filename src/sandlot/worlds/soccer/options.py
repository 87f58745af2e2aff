"""What a player on the ball could do, and how safe each would be."""

import math
from typing import NamedTuple

import numpy as np

from sandlot.engines.rcss.areas import HALF_LENGTH, HALF_WIDTH, attack, in_penalty_area
from sandlot.jit.decorators import compiled, inline, kernel
from sandlot.maths.geometry import dot, length, scaled, square, with_length
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.margins import (
    SAFEST,
    cycles_to_reach,
    cycles_to_run,
    margin_and_spoiler,
    margin_of,
)
from sandlot.worlds.soccer.mind import Attack
from sandlot.worlds.soccer.teams import opponents, seats_of

SHOT_SPEED = 2.6
FAST_DASHES, SLOW_DASHES = 6, 2

_HARDEST_PASS, _SHORTEST_PASS = 2.45, 4.0
_SAFE_ENOUGH = 4.0
_LEADS = np.array([0, 4, 9, 15, 3 + 4j, 3 - 4j, 9 + 6j, 9 - 6j])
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
    worth_now, spoiler = worth(forward * ball), 0
    for index in seats_of(known, me.side):
        mate = known.players[index]
        if index == known.me or mate.goalie or mate.frozen or mate.age > 8:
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
            velocity = _pass(known, target - ball, cycles_to_run(length(lead)))
            if velocity == 0j:
                continue
            needed = max(least_margin, (highest - gain) / worth_of_a_cycle)
            distance = length(target - ball)
            margin, spoiler = margin_and_spoiler(known, velocity, distance, needed, spoiler)
            merit = gain + min(margin, _SAFE_ENOUGH) * worth_of_a_cycle
            if margin >= least_margin and merit > highest:
                best, highest = Option(velocity, margin, gain), merit
    return best


@inline
def _pass(known: Snapshot, path: complex, receiver_cycles: float) -> complex:
    """As hard as can be received, or as softly as lets the receiver be there; or 0, if neither."""
    distance, loss = length(path), 1.0 - known.parameters.ball_decay
    speed = min(_HARDEST_PASS, 1.35 + loss * distance)
    if receiver_cycles > 0.0:
        speed = min(speed, loss * distance / (1.0 - known.parameters.ball_decay**receiver_cycles))
    if distance < _SHORTEST_PASS or speed - loss * distance < 0.4:
        return 0j
    return with_length(path, speed)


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
        for share in (0.5, 1.0):
            gone, least = scaled(end - me.position, share), math.inf
            for other in opponents(known):
                least = min(least, square(other.position - me.position - gone))
            margin = min(margin, cycles_to_reach(known, math.sqrt(least)) - cycles * share)
        merit = 3.0 * dot(course, aim) + min(margin, 1.5) * 1.5 + 0.4 * (number == len(_TURNS))
        if merit - 9.0 * (not _is_on_pitch(end, 1.5)) > highest:
            highest = merit - 9.0 * (not _is_on_pitch(end, 1.5))
            best = Option(
                course, max(margin, -SAFEST), worth(forward * end) - worth(forward * me.position)
            )
    return best


@kernel
def _is_on_pitch(place: complex, room: float) -> bool:
    return abs(place.real) < HALF_LENGTH - room and abs(place.imag) < HALF_WIDTH - room
