"""What a player on the ball could do, and how safe each would be."""

import math
from typing import NamedTuple

import numpy as np

from sandlot.engines.rcss.areas import HALF_LENGTH, HALF_WIDTH, attack, in_penalty_area
from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.decorators import compiled, inline, kernel
from sandlot.maths.geometry import dot, length, scaled, square, with_length
from sandlot.worlds.football.kicking import hardest_kick, hardest_push
from sandlot.worlds.football.snapshot import Snapshot, nearest
from sandlot.worlds.soccer.margins import (
    SAFEST,
    arms_length,
    cycles_to_run,
    margin_and_spoiler,
    margin_of,
)
from sandlot.worlds.soccer.mind import Attack
from sandlot.worlds.soccer.teams import opponents, seats_of

SHOT_SPEED, _CLEARING_SPEED = 2.9, 2.6
PRESSED_WITHIN = 2.2
FAST_DASHES, SLOW_DASHES = 6, 2

_HARDEST_PASS, _SHORTEST_PASS = 2.75, 4.0
_SAFE_ENOUGH, _DANGER_FROM = 4.0, 32.0
_LEADS = np.array(
    [0, 4, 9, 3 + 4j, 3 - 4j, 8 + 6j, 8 - 6j, 14, 20, 26, 14 + 8j, 14 - 8j, 20 + 9j, 20 - 9j]
)
"""From the receiver to where the ball is sent."""
_SHORT_LEADS, _ON_THE_LINE = 7, 8.0
"""The rest are for a receiver who is so near to the offside line."""
_GOAL_POINTS = np.linspace(-6.3, 6.3, 9)
_TURNS = np.exp(1j * np.radians([0, 25, -25, 55, -55, 90, -90, 135, -135]))


@compiled
class Option(NamedTuple):
    velocity: complex
    """To give the ball; or 0, if there is no such option. For a dribble, its direction."""
    margin: float
    gain: float
    """In the `worth` of the ball's place."""
    receiver: int


_NO_OPTION = Option(0j, -SAFEST, 0.0, NOBODY)


@kernel
def worth(place: complex) -> float:
    """In metres up the pitch, and more near the goal. `place` is in the side's own frame."""
    distance = length(place - (HALF_LENGTH - 4.0))
    return place.real + max(0.0, 36.0 - distance) + 1.5 * max(0.0, 16.0 - distance)


@kernel
def best_pass(known: Snapshot, offside: float, kind: int, leaves_area: bool) -> Option:
    """`kind` is the action: the best safe pass, the best forward one, or the best one back."""
    me, ball = known.players[known.me], known.ball.position
    forward, best, highest = attack(me.side), _NO_OPTION, -math.inf
    least_margin, worth_of_a_cycle = (-1.2, 2.5) if kind == Attack.PASS_OR_CLEAR else (0.3, 4.0)
    if forward * ball.real < -_DANGER_FROM:  # a ball that is cut off here is soon a goal
        least_margin = max(least_margin, 0.8)
    least_advance = 3.0 if kind == Attack.PASS_OR_CLEAR else -math.inf
    most_advance = 1.0 if kind == Attack.CUT_BACK_OR_HOLD else math.inf
    worth_now, spoiler, push = worth(forward * ball), 0, _push_at_once(known)
    for index in seats_of(known, me.side):
        mate = known.players[index]
        if index == known.me or mate.goalie or mate.frozen or mate.age > 8 or mate.doubts:
            continue
        is_offside = forward * mate.position.real > offside - 0.2 - 0.15 * mate.age
        if is_offside or square(mate.position - ball) > 35.0**2:
            continue
        is_on_the_line = forward * mate.position.real > offside - _ON_THE_LINE
        for lead in _LEADS if is_on_the_line else _LEADS[:_SHORT_LEADS]:
            target = mate.position + scaled(lead, forward)
            if not least_advance <= forward * (target.real - ball.real) <= most_advance:
                continue
            gain = worth(scaled(target, forward)) - worth_now
            if gain + _SAFE_ENOUGH * worth_of_a_cycle <= highest or not _is_on_pitch(target, 2.0):
                continue
            if leaves_area and in_penalty_area(me.side, target, 2.0):
                continue
            velocity = _pass(
                known, target - ball, cycles_to_run(length(lead) + 0.2 * mate.age), push
            )
            if velocity == 0j:
                continue
            needed = max(least_margin, (highest - gain) / worth_of_a_cycle)
            distance = length(target - ball)
            margin, spoiler = margin_and_spoiler(known, velocity, distance, needed, spoiler)
            merit = gain + min(margin, _SAFE_ENOUGH) * worth_of_a_cycle
            if margin >= least_margin and merit > highest:
                best, highest = Option(velocity, margin, gain, index), merit
    return best


@kernel
def _push_at_once(known: Snapshot) -> float:
    """The hardest, if an opponent leaves no time to set the ball up; else infinity."""
    ball = known.ball.position
    rival = known.players[nearest(known, 1 - known.players[known.me].side, ball)]
    return hardest_push(known) if square(rival.position - ball) < PRESSED_WITHIN**2 else math.inf


@inline
def _pass(known: Snapshot, path: complex, receiver_cycles: float, push: float) -> complex:
    """As hard as can be received, or as softly as lets the receiver be there; or 0, if neither."""
    distance, loss = length(path), 1.0 - known.parameters.ball_decay
    speed = min(_HARDEST_PASS, 1.35 + loss * distance)
    if receiver_cycles > 0.0:
        speed = min(speed, loss * distance / (1.0 - known.parameters.ball_decay**receiver_cycles))
    speed = min(speed, hardest_kick(with_length(path, 1.0), known.ball.velocity, push))
    if distance < _SHORTEST_PASS or speed - loss * distance < 0.4:
        return 0j
    return with_length(path, speed)


@kernel
def best_shot(known: Snapshot) -> Option:
    ball, forward = known.ball.position, attack(known.players[known.me].side)
    best = Option(with_length(forward * HALF_LENGTH - ball, SHOT_SPEED), -SAFEST, 0.0, NOBODY)
    push = _push_at_once(known)
    for y in _GOAL_POINTS:
        path = complex(forward * HALF_LENGTH, y) - ball
        distance = length(path)
        speed = min(SHOT_SPEED, hardest_kick(with_length(path, 1.0), known.ball.velocity, push))
        if speed - (1.0 - known.parameters.ball_decay) * distance > 0.5:
            velocity = with_length(path, speed)
            # The nearer a post, the likelier that noise takes the ball wide.
            slack = (7.0 - abs(y)) * abs(path.real) / distance - 0.03 * distance
            margin = min(margin_of(known, velocity, distance, best.margin), 4.0 * slack)
            if margin > best.margin:
                best = Option(velocity, margin, 0.0, NOBODY)
    return best


@kernel
def best_clearance(known: Snapshot) -> Option:
    ball, forward = known.ball.position, attack(known.players[known.me].side)
    best, highest = _NO_OPTION, -math.inf
    for turn in _TURNS[:7]:
        velocity, target = forward * turn * _CLEARING_SPEED, ball + forward * turn * 25.0
        margin = margin_of(known, velocity, 18.0, -SAFEST)
        merit = min(margin, 3.0) + 2.0 * turn.real - 3.0 * (not _is_on_pitch(target, 0.0))
        if merit > highest:
            best, highest = Option(velocity, margin, 25.0 * turn.real, NOBODY), merit
    return best


@kernel
def best_dribble(known: Snapshot, dashes: int) -> Option:
    me, best, highest = known.players[known.me], _NO_OPTION, -math.inf
    forward = attack(me.side)
    aim = with_length(forward * (HALF_LENGTH - 4.0) - me.position, 1.0)
    aim = aim if forward * me.position.real > 28.0 else complex(forward, 0.0)
    for number in range(len(_TURNS) + 1):
        course = aim * _TURNS[number] if number < len(_TURNS) else me.facing
        end, margin = me.position + course * (dashes + 0.5), SAFEST
        cycles = dashes + 1.0 + 1.2 * (dot(course, me.facing) < 0.94)
        for other in opponents(known):
            if square(other.position - me.position) < (2.0 * cycles + 4.0) ** 2:
                for share in (0.5, 1.0):
                    gap = length(other.position - me.position - scaled(end - me.position, share))
                    theirs = cycles_to_run(gap - arms_length(known, other)) + other.frozen
                    margin = min(margin, theirs - cycles * share)
        merit = 3.0 * dot(course, aim) + min(margin, 1.5) * 1.5 + 0.4 * (number == len(_TURNS))
        if merit - 9.0 * (not _is_on_pitch(end, 1.5)) > highest:
            highest = merit - 9.0 * (not _is_on_pitch(end, 1.5))
            best = Option(
                course,
                max(margin, -SAFEST),
                worth(forward * end) - worth(forward * me.position),
                NOBODY,
            )
    return best


@kernel
def _is_on_pitch(place: complex, room: float) -> bool:
    return abs(place.real) < HALF_LENGTH - room and abs(place.imag) < HALF_WIDTH - room
