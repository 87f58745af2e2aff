"""What players say, and to whom they listen. A message has 62 bits.

Whoever is nearest to the ball tells of it, and of any pass. The others take turns to tell of
themselves and the opponents, for the one on the ball.
"""

import math
from enum import IntEnum

from sandlot.engines.rcss.areas import attack
from sandlot.engines.rcss.percepts import SILENCE, Percept
from sandlot.engines.rcss.pitch import NOBODY, Play
from sandlot.jit.decorators import kernel, natural, routine
from sandlot.maths.geometry import clamp, square
from sandlot.worlds.football import tracking
from sandlot.worlds.football.snapshot import Snapshot, nearest
from sandlot.worlds.football.viewer import Viewer

_ROTA = 3
_TOPIC_BITS, _BALL_BITS, _PLAYER_BITS = 2, 37, 20
_NO_SEAT = 31
_WORTH_TELLING = 25.0


class Topic(IntEnum):
    BALL = 1
    """And one player."""
    PASS = 2
    """The ball, and its receiver."""
    PLAYERS = 3
    """Three of them."""


@routine
def speak(known: Snapshot, play: Play, viewer: Viewer, has_kicked: bool) -> None:
    """After its body command, whose effect on the ball it has foreseen."""
    me, ball, gesture = known.players[known.me], known.ball, viewer.gesture
    first = known.me if has_kicked else nearest(known, me.side, ball.position)
    ahead = ball.position + 8.0 * attack(me.side)
    gesture.attention = first if first != known.me else _speaker_near(known, play, ahead)
    gesture.message = SILENCE
    if viewer.is_lost:
        return
    if first == known.me and (ball.age == 0 or has_kicked):
        topic, rest = Topic.BALL.value, _player(known, _seen_near(known, ball.position, NOBODY))
        if has_kicked and play.receiver != NOBODY:
            topic, rest = Topic.PASS.value, play.receiver
        said = ball_code(ball.position, ball.velocity) | rest << _BALL_BITS
        gesture.message = topic | said << _TOPIC_BITS
    elif _has_turn(play, known.me) and square(me.position - ahead) < _WORTH_TELLING**2:
        between = (me.position + ball.position) * 0.5
        one = _seen_near(known, me.position, NOBODY)
        others = (
            _player(known, one) | _player(known, _seen_near(known, between, one)) << _PLAYER_BITS
        )
        said = _player(known, known.me) | others << _PLAYER_BITS
        gesture.message = Topic.PLAYERS.value | said << _TOPIC_BITS


@kernel
def _has_turn(play: Play, seat: int) -> bool:
    return natural(play.cycle + seat) % _ROTA == 0


@kernel
def _speaker_near(known: Snapshot, play: Play, point: complex) -> int:
    best, least = NOBODY, math.inf
    for index in range(len(known.players)):
        mate = known.players[index]
        if mate.side == known.players[known.me].side and index != known.me:
            gap = square(mate.position - point)
            best, least = (index, gap) if gap < least and _has_turn(play, index) else (best, least)
    return best


@kernel
def _seen_near(known: Snapshot, point: complex, but: int) -> int:
    """Of the opponents that it has just seen."""
    best, least = NOBODY, math.inf
    for index in range(len(known.players)):
        other = known.players[index]
        if other.age <= 1 and other.side != known.players[known.me].side and index != but:
            gap = square(other.position - point)
            best, least = (index, gap) if gap < least else (best, least)
    return best


@routine
def listen(known: Snapshot, play: Play, viewer: Viewer, percept: Percept) -> None:
    """Before it takes in its own look, which is a cycle newer."""
    topic, said = percept.message & 3, percept.message >> _TOPIC_BITS
    if topic == Topic.PLAYERS:
        for number in range(3):
            _hear_of_player(known, said >> number * _PLAYER_BITS)
    elif topic != SILENCE:
        position, velocity = ball_of(said)
        tracking.hear_ball(known, viewer, position, velocity)
        rest = said >> _BALL_BITS
        if topic == Topic.BALL:
            _hear_of_player(known, rest)
        elif rest < len(known.players):
            play.last_kicker, play.passer, play.receiver = percept.speaker, percept.speaker, rest


@kernel
def ball_code(position: complex, velocity: complex) -> int:
    place = _code(position.real, 64.0, 11) | _code(position.imag, 40.0, 10) << 11
    return place | _code(velocity.real, 3.2, 8) << 21 | _code(velocity.imag, 3.2, 8) << 29


@kernel
def ball_of(code: int) -> tuple[complex, complex]:
    position = complex(_value(code, 64.0, 11), _value(code >> 11, 40.0, 10))
    return position, complex(_value(code >> 21, 3.2, 8), _value(code >> 29, 3.2, 8))


@kernel
def _player(known: Snapshot, index: int) -> int:
    if index == NOBODY:
        return _NO_SEAT
    it = known.players[index]
    place = it.position + it.velocity
    return index | it.age << 5 | _code(place.real, 56.0, 7) << 6 | _code(place.imag, 36.0, 7) << 13


@kernel
def _hear_of_player(known: Snapshot, code: int) -> None:
    index, age = code & _NO_SEAT, 1 + (code >> 5 & 1)
    if index < len(known.players) and known.players[index].age > age:
        it = known.players[index]
        it.position = complex(_value(code >> 6, 56.0, 7), _value(code >> 13, 36.0, 7))
        it.velocity, it.age, it.doubts = 0j, age, 0


@kernel
def _code(value: float, most: float, bits: int) -> int:
    steps = 1 << bits
    return int(clamp((value + most) * (steps / (2.0 * most)) + 0.5, 0.0, steps - 1.0))


@kernel
def _value(code: int, most: float, bits: int) -> float:
    return (code & (1 << bits) - 1) * (2.0 * most / (1 << bits)) - most
