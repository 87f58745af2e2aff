"""The keepaway referee. The keepers are the left team."""

from enum import IntEnum

from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import LEFT, Pitch, can_reach, put, refresh
from sandlot.jit.decorators import inline, kernel
from sandlot.maths.streams import Stream, below, between

_CONTACTS_TO_TAKE = 4
_CORNER_SPREAD = 3.0
_CENTRE_SPREAD = 1.0
_BALL_INSET = 4.0
_KEEPER_CORNERS = (-1 - 1j, 1 - 1j, 1 + 1j)
_TAKER_CORNER = -1 + 1j


class Verdict(IntEnum):
    PLAY_ON = 0
    OUT = 1
    TAKEN = 2


@inline
def judge(pitch: Pitch) -> Verdict:
    """The call after a cycle. Takers' contacts add up until the keepers alone have the ball."""
    ball, parameters, play = pitch.ball.position, pitch.parameters, pitch.play
    if abs(ball.real) >= parameters.keepaway_length / 2.0:
        return Verdict.OUT
    if abs(ball.imag) >= parameters.keepaway_width / 2.0:
        return Verdict.OUT
    if play.taker_contacts >= _CONTACTS_TO_TAKE:
        return Verdict.TAKEN
    keeper_has_it = taker_has_it = False
    for player in pitch.players:
        if can_reach(parameters, player, ball):
            keeper_has_it |= player.side == LEFT
            taker_has_it |= player.side != LEFT
    if taker_has_it:
        play.taker_contacts += 1
    elif keeper_has_it:
        play.taker_contacts = 0
    return Verdict.PLAY_ON


@kernel
def line_up(pitch: Pitch, stream: Stream) -> None:
    """Place everyone for a new episode. Body angles are left as they are."""
    parameters = pitch.parameters
    keepers = 0
    for player in pitch.players:
        keepers += player.side == LEFT
    slot = below(stream, keepers)
    for player in pitch.players:
        if player.side != LEFT:
            put(player, _near_corner(parameters, _TAKER_CORNER, stream))
        elif slot < len(_KEEPER_CORNERS):
            put(player, _near_corner(parameters, _KEEPER_CORNERS[slot], stream))
        else:
            x = between(stream, -_CENTRE_SPREAD, _CENTRE_SPREAD)
            put(player, complex(x, between(stream, -_CENTRE_SPREAD, _CENTRE_SPREAD)))
        slot = (slot + (player.side == LEFT)) % keepers
        refresh(player, parameters)
    half_length, half_width = parameters.keepaway_length / 2.0, parameters.keepaway_width / 2.0
    put(pitch.ball, complex(_BALL_INSET - half_length, _BALL_INSET - half_width))
    pitch.play.taker_contacts = 0


@kernel
def _near_corner(parameters: Parameters, corner: complex, stream: Stream) -> complex:
    x = parameters.keepaway_length / 2.0 - between(stream, 0.0, _CORNER_SPREAD)
    y = parameters.keepaway_width / 2.0 - between(stream, 0.0, _CORNER_SPREAD)
    return complex(x * corner.real, y * corner.imag)


def is_starting_place(parameters: Parameters, side: int, place: complex) -> bool:
    """Whether `line_up` could put a player of `side` there."""
    if side == LEFT and max(abs(place.real), abs(place.imag)) <= _CENTRE_SPREAD:
        return True
    return any(
        0.0 <= parameters.keepaway_length / 2.0 - place.real * corner.real <= _CORNER_SPREAD
        and 0.0 <= parameters.keepaway_width / 2.0 - place.imag * corner.imag <= _CORNER_SPREAD
        for corner in (_KEEPER_CORNERS if side == LEFT else [_TAKER_CORNER])
    )
