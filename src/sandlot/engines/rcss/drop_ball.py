"""The drop ball, and the rule that calls one when the ball is stuck."""

import math

from sandlot.core.geometry import clamp, square, with_length
from sandlot.core.jit import inline, kernel
from sandlot.core.streams import Stream
from sandlot.engines.rcss.collisions import resolve_collisions
from sandlot.engines.rcss.parameters import (
    CLEAR_DISTANCE,
    HALF_LENGTH,
    HALF_WIDTH,
    PENALTY_AREA_HALF_WIDTH,
    PENALTY_AREA_LENGTH,
    SURROUND,
)
from sandlot.engines.rcss.pitch import Mode, Pitch, put

_LIMIT_X, _LIMIT_Y = HALF_LENGTH + SURROUND, HALF_WIDTH + SURROUND
_PENALTY_X = HALF_LENGTH - PENALTY_AREA_LENGTH
_HAIR = 1e-5
_ROUNDS = 10


@inline
def ball_is_stuck(pitch: Pitch) -> bool:
    """Count this cycle against a ball that has stayed near its anchor."""
    play, parameters = pitch.play, pitch.parameters
    if parameters.ball_stuck_area <= 0.0 or parameters.drop_ball_time <= 0:
        return False
    near = square(pitch.ball.position - play.anchor) <= parameters.ball_stuck_area**2
    play.stuck_cycles += 1
    stuck = near and play.stuck_cycles >= parameters.drop_ball_time
    if stuck or not near:
        play.anchor, play.stuck_cycles = pitch.ball.position, 0
    return stuck


@kernel
def drop_ball(pitch: Pitch, stream: Stream) -> None:
    spot = _within(pitch.ball.position, HALF_LENGTH, HALF_WIDTH)
    margin = pitch.parameters.ball_size
    if abs(spot.real) >= _PENALTY_X - margin and abs(spot.imag) <= PENALTY_AREA_HALF_WIDTH + margin:
        corner_y = PENALTY_AREA_HALF_WIDTH if spot.imag > 0.0 else -PENALTY_AREA_HALF_WIDTH
        spot = complex(math.copysign(_PENALTY_X, spot.real), corner_y)
    put(pitch.ball, spot)
    pitch.play.mode = Mode.DROP_BALL.value
    _clear_players(pitch, stream)
    for player in pitch.players:
        player.position = _within(player.position, _LIMIT_X, _LIMIT_Y)
    pitch.play.mode = Mode.PLAY_ON.value


@kernel
def _clear_players(pitch: Pitch, stream: Stream) -> None:
    ball, radius = pitch.ball.position, CLEAR_DISTANCE + pitch.parameters.player_size
    for _ in range(_ROUNDS):
        anyone_moved = False
        for player in pitch.players:
            if square(player.position - ball) <= radius * radius:
                put(player, _cleared_place(ball, player.position, radius))
                anyone_moved = True
        if not anyone_moved:
            return
        resolve_collisions(pitch, stream)


@kernel
def _cleared_place(ball: complex, position: complex, radius: float) -> complex:
    """Straight out from the ball; or, past the surround, along the circle to its limit."""
    place = ball + with_length(position - ball, radius + _HAIR)
    if abs(place.imag) > _LIMIT_Y:
        along = math.sqrt(radius**2 - (_LIMIT_Y - abs(ball.imag)) ** 2) + _HAIR
        x = ball.real + math.copysign(along, place.real - ball.real)
        return complex(x, math.copysign(_LIMIT_Y, place.imag))
    if abs(place.real) > _LIMIT_X:
        along = math.sqrt(radius**2 - (_LIMIT_X - abs(ball.real)) ** 2) + _HAIR
        y = ball.imag + math.copysign(along, place.imag - ball.imag)
        return complex(math.copysign(_LIMIT_X, place.real), y)
    return place


@kernel
def _within(point: complex, most_x: float, most_y: float) -> complex:
    return complex(clamp(point.real, -most_x, most_x), clamp(point.imag, -most_y, most_y))
