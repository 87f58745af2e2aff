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
from sandlot.maths.geometry import capped, clamp, length, scaled, square
from sandlot.worlds.football import tracking
from sandlot.worlds.football.snapshot import Snapshot, nearest
from sandlot.worlds.football.viewer import Viewer

_ROTA = 3
_TOPIC_BITS, _BALL_BITS, _PLACE_BITS, _NEIGHBOUR_BITS = 2, 37, 14, 15
_AGES, _CELLS, _CELL = 3, 31, 0.8
"""A neighbour is told of by its cell in a grid round the speaker. `_CELL` is in metres."""
_NO_NEIGHBOUR = 2**_NEIGHBOUR_BITS - 1
_NO_SEAT = 31
_AHEAD, _WORTH_TELLING, _METRES_A_CYCLE_UNSEEN = 7.0, 28.0, 4.7


class Topic(IntEnum):
    BALL = 1
    """And one player."""
    PASS = 2
    """The ball, and its receiver."""
    SURROUNDINGS = 3
    """The speaker's place, and three opponents near it."""


@routine
def speak(known: Snapshot, play: Play, viewer: Viewer, has_kicked: bool) -> None:
    """After its body command, whose effect on the ball it has foreseen."""
    me, ball, gesture = known.players[known.me], known.ball, viewer.gesture
    first = known.me if has_kicked else nearest(known, me.side, ball.position)
    ahead = ball.position + _AHEAD * attack(me.side)
    is_called = play.receiver == known.me and play.passer == play.last_kicker
    gesture.attention = (
        _speaker_near(known, play, ahead) if first == known.me or is_called else first
    )
    gesture.message = SILENCE
    if viewer.is_lost:
        return
    if first == known.me and (ball.age == 0 or has_kicked):
        topic, rest = Topic.BALL.value, _player(known, _seen_near(known, ball.position, 1, 0))
        if has_kicked and play.receiver != NOBODY:
            topic, rest = Topic.PASS.value, play.receiver
        said = ball_code(ball.position, ball.velocity) | rest << _BALL_BITS
        gesture.message = topic | said << _TOPIC_BITS
    elif _has_turn(play, known.me) and square(me.position - ahead) < _WORTH_TELLING**2:
        gesture.message = Topic.SURROUNDINGS.value | _surroundings(known) << _TOPIC_BITS


@kernel
def _surroundings(known: Snapshot) -> int:
    me, told = known.players[known.me], 0
    said, first = _place_code(me.position + me.velocity), _first_seat(known, 1 - me.side)
    centre = _place_of(said)
    for number in range(3):
        index, code = _seen_near(known, me.position, _AGES - 1, told), _NO_NEIGHBOUR
        if index != NOBODY:
            it, told = known.players[index], told | 1 << index
            code = _neighbour_code(
                (index - first) * _AGES + it.age, it.position + it.velocity - centre
            )
        said |= code << _PLACE_BITS + number * _NEIGHBOUR_BITS
    return said


@kernel
def _neighbour_code(who: int, gap: complex) -> int:
    column = math.floor(gap.real / _CELL + 0.5 * _CELLS)
    row = math.floor(gap.imag / _CELL + 0.5 * _CELLS)
    is_near = 0 <= column < _CELLS and 0 <= row < _CELLS
    return (who * _CELLS + column) * _CELLS + row if is_near else _NO_NEIGHBOUR


@kernel
def _hear_surroundings(known: Snapshot, speaker: int, said: int) -> None:
    centre, first = _place_of(said), _first_seat(known, 1 - known.players[known.me].side)
    _hear_of(known, speaker, centre, 1)
    for number in range(3):
        code = said >> _PLACE_BITS + number * _NEIGHBOUR_BITS & _NO_NEIGHBOUR
        who, cell = divmod(natural(code), _CELLS * _CELLS)
        gap = complex(cell // _CELLS - _CELLS // 2, cell % _CELLS - _CELLS // 2)
        if code != _NO_NEIGHBOUR:
            _hear_of(known, first + who // _AGES, centre + scaled(gap, _CELL), 1 + who % _AGES)


@kernel
def _first_seat(known: Snapshot, side: int) -> int:
    index = 0
    while index < len(known.players) - 1 and known.players[index].side != side:
        index += 1
    return index


@kernel
def _has_turn(play: Play, seat: int) -> bool:
    return natural(play.cycle + seat) % _ROTA == 0


@kernel
def _speaker_near(known: Snapshot, play: Play, point: complex) -> int:
    """Of those whose turn it is, one who is near to `point` and has long been unseen."""
    best, least = NOBODY, math.inf
    for index in range(len(known.players)):
        mate = known.players[index]
        is_mate = mate.side == known.players[known.me].side and index != known.me
        if is_mate and not mate.goalie and _has_turn(play, index):
            distance = min(length(mate.position - point), _WORTH_TELLING)
            cost = distance - _METRES_A_CYCLE_UNSEEN * min(mate.age, 8)
            best, least = (index, cost) if cost < least else (best, least)
    return best


@kernel
def _seen_near(known: Snapshot, point: complex, oldest: int, told: int) -> int:
    """Of the opponents that it has lately seen. `told` has a bit for each that is left out."""
    best, least = NOBODY, math.inf
    for index in range(len(known.players)):
        other = known.players[index]
        if other.age <= oldest and other.side != known.players[known.me].side:
            gap = square(other.position - point)
            best, least = (index, gap) if gap < least and not told >> index & 1 else (best, least)
    return best


@routine
def listen(known: Snapshot, play: Play, viewer: Viewer, percept: Percept) -> None:
    """Before it takes in its own look, which is a cycle newer."""
    topic, said = percept.message & 3, percept.message >> _TOPIC_BITS
    if topic == Topic.SURROUNDINGS:
        _hear_surroundings(known, percept.speaker, said)
    elif topic != SILENCE:
        position, velocity = ball_of(said)
        tracking.hear_ball(known, viewer, position, velocity)
        rest = said >> _BALL_BITS
        if topic == Topic.BALL:
            _hear_of(known, rest & _NO_SEAT, _place_of(rest >> 6), 1 + (rest >> 5 & 1))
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
    return index | it.age << 5 | _place_code(it.position + it.velocity) << 6


@kernel
def _place_code(place: complex) -> int:
    return _code(place.real, 56.0, 7) | _code(place.imag, 36.0, 7) << 7


@kernel
def _place_of(code: int) -> complex:
    return complex(_value(code, 56.0, 7), _value(code >> 7, 36.0, 7))


@kernel
def _hear_of(known: Snapshot, index: int, place: complex, age: int) -> None:
    if 0 <= index < len(known.players) and known.players[index].age > age:
        it = known.players[index]
        pace = scaled(place - it.position, 0.65 / (it.age - age + 2.0))
        it.velocity = capped(pace, 0.4) if it.age < 8 else 0j
        it.position, it.age, it.doubts = place, age, 0


@kernel
def _code(value: float, most: float, bits: int) -> int:
    steps = 1 << bits
    return int(clamp((value + most) * (steps / (2.0 * most)) + 0.5, 0.0, steps - 1.0))


@kernel
def _value(code: int, most: float, bits: int) -> float:
    return (code & (1 << bits) - 1) * (2.0 * most / (1 << bits)) - most
