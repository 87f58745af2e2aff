"""Fouls and cards. They are judged after a tackle that has won the ball."""

from sandlot.engines.rcss import areas
from sandlot.engines.rcss.calls import call, out_of_penalty_area
from sandlot.engines.rcss.pitch import OFF_THE_PITCH, Footballer, Mode, Pitch, can_reach, put
from sandlot.jit.decorators import kernel
from sandlot.maths.geometry import dot, seen_from, square, with_length
from sandlot.maths.streams import Stream, uniform


@kernel
def judge_tackle(pitch: Pitch, index: int, is_deliberate: bool, stream: Stream) -> None:
    parameters, tackler, ball = pitch.parameters, pitch.players[index], pitch.ball.position
    is_called = is_booked = False
    for victim in pitch.players:
        if victim.side == tackler.side or not can_reach(parameters, victim, ball):
            continue
        from_behind = _is_from_behind(pitch, tackler, victim)
        if is_deliberate:
            victim.frozen = max(victim.frozen, parameters.foul_cycles)
        if is_deliberate or from_behind:
            luck = 0.5 if parameters.likelier_outcome else uniform(stream)
            is_seen = luck < parameters.foul_detect_probability
            is_called, is_booked = is_called or is_seen, is_booked or (is_seen and from_behind)
    if is_called:
        call(pitch, Mode.FOUL_CHARGE, tackler.side, _spot(tackler), stream)
    tackler.cards += is_booked and is_deliberate
    if tackler.cards > 1:
        put(tackler, OFF_THE_PITCH - 2j * index)


@kernel
def _is_from_behind(pitch: Pitch, tackler: Footballer, victim: Footballer) -> bool:
    """The victim is running away with the ball, and stands in the tackler's way to it."""
    line = pitch.ball.position - tackler.position
    place = seen_from(with_length(line, 1.0), victim.position - tackler.position)
    is_between = place.real >= 0.0 and square(place) <= square(line)
    is_between &= abs(place.imag) <= 2.0 * pitch.parameters.player_size
    return is_between and victim.dashing > 0 and dot(victim.facing, line) >= 0.0


@kernel
def _spot(tackler: Footballer) -> complex:
    spot = areas.within(tackler.position, areas.HALF_LENGTH, areas.HALF_WIDTH)
    if areas.in_goal_area(spot):
        spot = complex(areas.beside(spot, areas.GOAL_AREA_X, 0.0).real, spot.imag)
    return out_of_penalty_area(1 - tackler.side, spot)
