"""Pushes overlapping bodies apart. Only end positions count, so a fast ball passes through."""

import math

from sandlot.engines.rcss.parameters import contact
from sandlot.engines.rcss.pitch import Body, Mode, Pitch
from sandlot.jit.decorators import inline, kernel
from sandlot.maths.geometry import square, with_length
from sandlot.maths.streams import Stream, direction

_ROUNDS = 10
_STRIP = 1.0
_FEW = 9
"""Among so few players, it is quicker to try every pair."""
_HAIR = 1e-10
REBOUND = -0.1


@kernel
def resolve_collisions(pitch: Pitch, stream: Stream) -> None:
    rounds = 0
    while rounds < _ROUNDS and _propose_places(pitch, stream):
        rounds += 1
        _take_proposed_place(pitch.ball)
        for player in pitch.players:
            _take_proposed_place(player)
    if rounds:
        _rebound(pitch.ball)
        for player in pitch.players:
            _rebound(player)


@inline
def bumps_ball(pitch: Pitch, index: int) -> bool:
    gap = pitch.players[index].position - pitch.ball.position
    return square(gap) < contact(pitch.parameters) ** 2 and index != pitch.play.holder


@kernel
def _propose_places(pitch: Pitch, stream: Stream) -> bool:
    """Let every overlapping pair propose where its two should go. False if there is none."""
    ball, players = pitch.ball, pitch.players
    touching, shoulders = contact(pitch.parameters), 2.0 * pitch.parameters.player_size
    found, columns, rows = False, 0, 0
    uses_strips = len(players) > _FEW and 1.5 * shoulders <= _STRIP
    for index in range(len(players)):
        player = players[index]
        if bumps_ball(pitch, index):
            found = True
            if pitch.play.mode == Mode.PLAY_ON:
                _part(player, ball, touching, stream)
            else:
                away = _axis(player.position - ball.position, stream)
                _propose(ball, ball.position)
                _propose(player, ball.position + away * (touching + _HAIR))
        place, may_touch = player.position, True
        if uses_strips:
            column, row = _strips(place.real + place.imag), _strips(place.real - place.imag)
            may_touch = (columns & column != 0) & (rows & row != 0)
            columns, rows = columns | column, rows | row
        if may_touch:
            for other in players[:index]:
                if square(place - other.position) < shoulders * shoulders:
                    found = True
                    _part(player, other, shoulders, stream)
    return found


@inline
def _strips(across: float) -> int:
    """A bit for each diagonal strip that a player may touch. Two who share none cannot overlap."""
    strip = math.floor(across / _STRIP)
    return 1 << (strip & 63) | 1 << (strip + 1 & 63)


@kernel
def _part(one: Body, other: Body, distance: float, stream: Stream) -> None:
    middle = (one.position + other.position) * 0.5
    half = _axis(one.position - other.position, stream) * (distance / 2.0 + _HAIR)
    _propose(one, middle + half)
    _propose(other, middle - half)


@kernel
def _axis(gap: complex, stream: Stream) -> complex:
    return with_length(gap, 1.0) if gap != 0j else direction(stream)


@kernel
def _propose(body: Body, place: complex) -> None:
    body.proposal += place
    body.proposals += 1


@kernel
def _take_proposed_place(body: Body) -> None:
    if body.proposals:
        body.position = body.proposal * (1.0 / body.proposals)
        body.proposal, body.proposals, body.collided = 0j, 0, True


@kernel
def _rebound(body: Body) -> None:
    if body.collided:
        body.velocity *= REBOUND
        body.collided = False
