"""How the server fills each player's percept: its body's senses, its sight and its hearing."""

import math
from statistics import NormalDist

import numpy as np

from sandlot.engines.rcss.flags import FLAGS, PLACES
from sandlot.engines.rcss.parameters import Parameters, contact
from sandlot.engines.rcss.percepts import (
    DISTANCE_NOISE,
    FELT_WITHIN,
    FLAG_NOISE,
    NECK,
    SILENCE,
    Gesture,
    Mark,
    Percept,
    Sighting,
    half_view,
)
from sandlot.engines.rcss.pitch import NOBODY, Body, Footballer, Pitch, is_sent_off
from sandlot.jit.decorators import kernel, natural, routine
from sandlot.jit.records import Record, Records
from sandlot.maths.geometry import angle_of, clamp, length, seen_from, square, unit, wrapped
from sandlot.maths.streams import Stream, below, uniform

CLEAR_WITHIN, BLURRED_FROM = 20.0, 40.0
"""Between these distances, rates and shirt numbers fade out."""
_TOUCHING = 1e-6
_QUANTILES = 2048
_NORMALS = np.array([NormalDist().inv_cdf((n + 0.5) / _QUANTILES) for n in range(_QUANTILES)])
"""A look needs dozens of normal numbers, and a table is ten times as fast as the formula."""


class Head(Record):
    neck: float
    waited: int
    """Cycles since its last look."""
    is_gaussian: bool
    """Distances are blurred by noise, instead of being rounded."""
    place: complex
    """Where it was when it gave its gesture."""
    gesture: Gesture


@kernel
def obey_gesture(head: Head, me: Footballer) -> None:
    head.neck, head.place = clamp(head.neck + head.gesture.neck_turn, -NECK, NECK), me.position


@routine
def feel(pitch: Pitch, index: int, head: Head, percept: Percept) -> None:
    """Also the referee's calls."""
    me, play = pitch.players[index], pitch.play
    gap = length(pitch.ball.position - me.position) - contact(pitch.parameters)
    percept.felt, percept.bumped = True, abs(gap) < _TOUCHING and index != play.holder
    percept.stamina, percept.effort, percept.frozen = me.stamina, me.effort, me.frozen
    percept.speed, percept.neck = _rounded(length(me.velocity), 0.01), float(int(head.neck))
    percept.direction = float(int(wrapped(angle_of(me.velocity) - me.angle - head.neck)))
    percept.cycle, percept.mode, percept.side = play.cycle, play.mode, play.side
    percept.steps, percept.holder, percept.cards = play.steps, play.holder, me.cards


@routine
def hear(pitch: Pitch, index: int, heads: Records[Head], percept: Percept, stream: Stream) -> None:
    """One team-mate: the one to whom it attends, if that one spoke, and otherwise any."""
    speaker, count = heads[index].gesture.attention, 0
    if speaker == NOBODY or not is_audible(pitch, heads, speaker, index):
        speaker = NOBODY
        for other in range(len(heads)):
            if is_audible(pitch, heads, other, index):
                count += 1
                speaker = other if below(stream, count) == 0 else speaker
    percept.speaker = speaker
    percept.message = SILENCE if speaker == NOBODY else heads[speaker].gesture.message


@kernel
def is_audible(pitch: Pitch, heads: Records[Head], speaker: int, listener: int) -> bool:
    if heads[speaker].gesture.message == SILENCE or speaker == listener:
        return False
    apart = square(heads[speaker].place - heads[listener].place)
    is_mate = pitch.players[speaker].side == pitch.players[listener].side
    return is_mate and apart <= pitch.parameters.audio_cut_dist**2


@routine
def look(pitch: Pitch, index: int, head: Head, percept: Percept, stream: Stream) -> None:
    head.waited += 1
    percept.looked, percept.sees_ball = head.waited >= head.gesture.width, False
    percept.player_count = percept.flag_count = 0
    if not percept.looked:
        return
    head.waited, me = 0, pitch.players[index]
    face = me.facing * unit(head.neck)
    edge = unit(half_view(pitch.parameters, head.gesture.width)).real
    _look_at_flags(pitch.parameters, me.position, face, edge, head, percept, stream)
    percept.sees_ball = _sight(pitch, me, face, edge, head, pitch.ball, percept.ball, stream) > 0
    for number in range(len(pitch.players)):
        other, it = pitch.players[number], percept.players[natural(percept.player_count)]
        if number == index or is_sent_off(other):
            continue
        clarity = _sight(pitch, me, face, edge, head, other, it, stream)
        if clarity > 0:
            percept.player_count += 1
            it.side = other.side if clarity > 1 else NOBODY
            it.mark = _mark(other) if clarity > 1 else Mark.NONE.value
            it.who = number if it.has_rates else NOBODY
            it.goalie = it.has_rates and other.goalie
            it.body = _rounded(wrapped(other.angle - me.angle - head.neck), 1.0)


@kernel
def _mark(player: Footballer) -> int:
    if player.tackling:
        return Mark.TACKLING.value
    return Mark.KICKED.value if player.kicking else Mark.NONE.value


@kernel
def _is_in_view(gap: complex, edge: float) -> bool:
    """`edge` is the cosine of half the view."""
    return gap.real * abs(gap.real) > edge * abs(edge) * square(gap)


@kernel
def _sight(
    pitch: Pitch,
    me: Footballer,
    face: complex,
    edge: float,
    head: Head,
    real: Body,
    it: Sighting,
    stream: Stream,
) -> int:
    """0 if it is not sensed, 1 if it is only felt, and 2 if it is in view."""
    gap = seen_from(face, real.position - me.position)
    in_view = _is_in_view(gap, edge)
    if not in_view and square(gap) > FELT_WITHIN**2:
        return 0
    distance = max(length(gap), 1e-10)
    if head.is_gaussian:
        it.distance = distance * (1.0 + DISTANCE_NOISE * _NORMALS[below(stream, _QUANTILES)])
    else:
        it.distance = _quantised(distance, pitch.parameters.quantize_step)
    it.direction = _rounded(angle_of(gap), 1.0)
    fade = (it.distance - CLEAR_WITHIN) / (BLURRED_FROM - CLEAR_WITHIN)
    it.has_rates = in_view and (fade <= 0.0 or (fade < 1.0 and uniform(stream) >= fade))
    if it.has_rates:
        _measure_rates(me, real, distance, head.is_gaussian, it)
    return 1 + in_view


@kernel
def _look_at_flags(
    parameters: Parameters,
    place: complex,
    face: complex,
    edge: float,
    head: Head,
    percept: Percept,
    stream: Stream,
) -> None:
    count = 0
    for number in range(FLAGS):  # with no branch, since none could be foreseen
        percept.landmarks[natural(count)].place = PLACES[number]
        count += _is_in_view(seen_from(face, PLACES[number] - place), edge)
    percept.flag_count = count
    for number in range(count):
        it = percept.landmarks[number]
        gap = seen_from(face, it.place - place)
        it.direction = _rounded(angle_of(gap), 1.0)
        if head.is_gaussian:
            it.distance = length(gap) * (1.0 + FLAG_NOISE * _NORMALS[below(stream, _QUANTILES)])
        else:
            it.distance = _quantised(length(gap), parameters.quantize_step_l)


@kernel
def measure(parameters: Parameters, me: Footballer, real: Body, it: Sighting) -> None:
    """Rounded, as if it were in view and the neck were straight."""
    gap = real.position - me.position
    distance = max(length(gap), 1e-10)
    it.distance = _quantised(distance, parameters.quantize_step)
    it.direction = _rounded(angle_of(seen_from(me.facing, gap)), 1.0)
    _measure_rates(me, real, distance, False, it)


@kernel
def _measure_rates(
    me: Footballer, real: Body, distance: float, is_gaussian: bool, it: Sighting
) -> None:
    rates = seen_from(real.position - me.position, real.velocity - me.velocity) * (
        1.0 / distance**2
    )
    it.direction_change = _rounded(math.degrees(rates.imag), 0.1)
    if is_gaussian:
        it.distance_change = _rounded(it.distance * rates.real, 0.01)
    else:
        it.distance_change = it.distance * _rounded(rates.real, 0.02)


@kernel
def _quantised(distance: float, step: float) -> float:
    return _rounded(math.exp(_rounded(math.log(distance), step)), 0.1)


@kernel
def _rounded(value: float, step: float) -> float:
    return float(np.rint(value / step)) * step
