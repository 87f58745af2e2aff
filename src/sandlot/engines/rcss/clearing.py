"""How the referee moves players away: from the ball, from an area, or from the wrong half."""

import math

from sandlot.engines.rcss.areas import (
    CLEAR_DISTANCE,
    HALF_LENGTH,
    HALF_WIDTH,
    PENALTY_X,
    PENALTY_Y,
    SURROUND,
    attack,
    in_penalty_area,
    within,
)
from sandlot.engines.rcss.collisions import resolve_collisions
from sandlot.engines.rcss.pitch import Mode, Pitch, is_sent_off, put
from sandlot.jit.decorators import kernel
from sandlot.maths.geometry import square, with_length
from sandlot.maths.streams import Stream, between

BOTH_SIDES = -1

_LIMIT_X, _LIMIT_Y = HALF_LENGTH + SURROUND, HALF_WIDTH + SURROUND
_INDIRECT_DISTANCE = 5.5
_HAIR = 1e-5
_ROUNDS = 10


@kernel
def leads_to_indirect_kick(pitch: Pitch) -> bool:
    """A back pass, or a foul in the offender's own penalty area."""
    play = pitch.play
    is_near_goal = in_penalty_area(play.side, pitch.ball.position, pitch.parameters.ball_size)
    return play.mode == Mode.BACK_PASS or (play.mode == Mode.FOUL_CHARGE and is_near_goal)


@kernel
def clear_from_ball(pitch: Pitch, side: int, stream: Stream) -> None:
    ball, mode = pitch.ball.position, pitch.play.mode
    is_indirect = leads_to_indirect_kick(pitch)
    distance = _INDIRECT_DISTANCE if is_indirect else CLEAR_DISTANCE
    radius = distance + pitch.parameters.player_size
    may_man_the_line = is_indirect or mode in (
        Mode.FOUL_CHARGE.value,
        Mode.INDIRECT_FREE_KICK.value,
    )
    for _ in range(_ROUNDS):
        anyone_moved = False
        for player in pitch.players:
            if side not in (BOTH_SIDES, player.side) or square(player.position - ball) > radius**2:
                continue
            if may_man_the_line and abs(player.position.real) >= HALF_LENGTH:
                continue
            put(player, _cleared_place(ball, player.position, radius, may_man_the_line))
            anyone_moved = True
        if not anyone_moved:
            return
        resolve_collisions(pitch, stream)


@kernel
def _cleared_place(ball: complex, position: complex, radius: float, to_goal_line: bool) -> complex:
    """Straight out from the ball; or, past the surround, along the circle to its limit."""
    way = with_length(position - ball, radius + _HAIR)
    near_corner = (
        abs(ball.real) > _LIMIT_X - CLEAR_DISTANCE and abs(ball.imag) > _LIMIT_Y - CLEAR_DISTANCE
    )
    if near_corner and abs((ball + way).real) > HALF_LENGTH and abs((ball + way).imag) > HALF_WIDTH:
        way = -way
    place = ball + way
    if to_goal_line and abs(place.real) > HALF_LENGTH:
        x = math.copysign(HALF_LENGTH, place.real)
        place = complex(x, ball.imag + way.imag * (x - ball.real) / way.real)
    if abs(place.real) > _LIMIT_X:
        along = math.sqrt(max(0.0, radius**2 - (_LIMIT_X - abs(ball.real)) ** 2)) + _HAIR
        place = complex(
            math.copysign(_LIMIT_X, place.real), ball.imag + math.copysign(along, way.imag)
        )
    if abs(place.imag) > _LIMIT_Y:
        along = math.sqrt(max(0.0, radius**2 - (_LIMIT_Y - abs(ball.imag)) ** 2)) + _HAIR
        place = complex(
            ball.real + math.copysign(along, way.real), math.copysign(_LIMIT_Y, place.imag)
        )
    return place if place == within(place, _LIMIT_X, _LIMIT_Y) else 2.0 * ball - place


@kernel
def keep_in_surround(pitch: Pitch) -> None:
    for player in pitch.players:
        if not is_sent_off(player):
            player.position = within(player.position, _LIMIT_X, _LIMIT_Y)


@kernel
def clear_penalty_area(pitch: Pitch, defenders: int) -> None:
    """Their opponents go to its nearest edge; to its front, if that would be the goal line."""
    size = pitch.parameters.player_size
    for player in pitch.players:
        if player.side != defenders and in_penalty_area(defenders, player.position, size):
            x, y = player.position.real, player.position.imag
            if min(abs(x) - PENALTY_X, HALF_LENGTH - abs(x)) <= PENALTY_Y - abs(y):
                player.position = complex(math.copysign(PENALTY_X - size, x), y)
            else:
                player.position = complex(x, math.copysign(PENALTY_Y + size, y))


@kernel
def line_up_for_kick_off(pitch: Pitch, stream: Stream) -> None:
    size = pitch.parameters.player_size
    radius = CLEAR_DISTANCE + size
    for player in pitch.players:
        forward = attack(player.side)
        if forward * player.position.real > 0.0:
            player.position = complex(-forward * size, player.position.imag)
            if pitch.play.mode == Mode.BEFORE_KICK_OFF:
                x = -forward * between(stream, 0.0, HALF_LENGTH)
                player.position = complex(x, between(stream, -HALF_WIDTH, HALF_WIDTH))
        if player.side != pitch.play.side and square(player.position) < radius**2:
            player.position = with_length(player.position, radius)
