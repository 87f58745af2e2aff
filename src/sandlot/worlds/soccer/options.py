"""What a player on the ball could do, and how safe that would be. Here are shots and clearances."""

import math
from typing import NamedTuple

import numpy as np

from sandlot.engines.rcss.areas import HALF_LENGTH, HALF_WIDTH, attack
from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.decorators import compiled, kernel
from sandlot.maths.geometry import clamp, length, scaled, square, with_length
from sandlot.worlds.football.kicking import hardest_kick, hardest_push
from sandlot.worlds.football.margins import SAFEST
from sandlot.worlds.football.snapshot import Snapshot, nearest
from sandlot.worlds.soccer.margins import margin_of

TURNS = np.exp(1j * np.radians([0, 25, -25, 55, -55, 90, -90, 135, -135]))
_SHOT_SPEED, _CLEARING_SPEED = 2.9, 2.6
_PRESSED_WITHIN = 2.2
_GOAL_POINTS = np.linspace(-6.3, 6.3, 9)


@compiled
class Option(NamedTuple):
    velocity: complex
    """To give the ball; or 0, if there is no such option. For a dribble, its direction."""
    place: complex
    """Where the ball is to be met, or to cross the line."""
    margin: float
    gain: float
    """In the `worth` of the ball's place."""
    receiver: int
    dashes: int
    """That follow a dribble's kick."""


NO_OPTION = Option(0j, 0j, -SAFEST, 0.0, NOBODY, 0)


@kernel
def push_at_once(known: Snapshot) -> float:
    """The hardest, if an opponent leaves no time to set the ball up; else infinity."""
    ball = known.ball.position
    rival = known.players[nearest(known, 1 - known.players[known.me].side, ball)]
    return hardest_push(known) if square(rival.position - ball) < _PRESSED_WITHIN**2 else math.inf


@kernel
def is_on_pitch(place: complex, room: float) -> bool:
    return abs(place.real) < HALF_LENGTH - room and abs(place.imag) < HALF_WIDTH - room


@kernel
def best_shot(known: Snapshot) -> Option:
    ball, forward = known.ball.position, attack(known.players[known.me].side)
    best, highest = with_length(forward * HALF_LENGTH - ball, _SHOT_SPEED), -SAFEST
    push, loss = push_at_once(known), 1.0 - known.parameters.ball_decay
    for y in _GOAL_POINTS:
        path = complex(forward * HALF_LENGTH, y) - ball
        distance = length(path)
        speed = min(_SHOT_SPEED, hardest_kick(with_length(path, 1.0), known.ball.velocity, push))
        if speed - loss * distance > 0.5:
            velocity = with_length(path, speed)
            # The nearer a post, the likelier that noise takes the ball wide.
            slack = (7.0 - abs(y)) * abs(path.real) / distance - 0.03 * distance
            margin = min(margin_of(known, ball, velocity, distance, highest), 4.0 * slack)
            best, highest = (velocity, margin) if margin > highest else (best, highest)
    to_line = abs(forward * HALF_LENGTH - ball.real) / max(abs(best.real), 1e-9)
    return Option(best, ball + scaled(best, to_line), highest, 0.0, NOBODY, 0)


@kernel
def best_clearance(known: Snapshot) -> Option:
    """Up the pitch, or else outwards, and away from the front of its own goal."""
    ball, forward = known.ball.position, attack(known.players[known.me].side)
    best, highest, push = NO_OPTION, -math.inf, push_at_once(known)
    for turn in TURNS:
        if turn.real < -0.1 and turn.imag * forward * ball.imag < 8.0:
            continue
        speed = clamp(hardest_kick(forward * turn, known.ball.velocity, push), 0.3, _CLEARING_SPEED)
        velocity = scaled(turn, forward * speed)
        margin = margin_of(known, ball, velocity, 7.0 * speed, -SAFEST)
        end = ball + scaled(velocity, 10.0)
        goes_out = not is_on_pitch(end, 0.0)
        from_danger = length(ball + scaled(velocity, 4.0) + forward * (HALF_LENGTH - 6.0))
        merit = min(margin, 3.0) + 3.0 * turn.real - 3.5 * goes_out + 0.25 * min(from_danger, 25.0)
        if merit > highest:
            gain = 10.0 * speed * turn.real
            best, highest = Option(velocity, end, margin, gain, NOBODY, 0), merit
    return best
