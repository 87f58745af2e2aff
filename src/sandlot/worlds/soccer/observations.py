"""What a player senses with the full controls: itself, the others, and its candidates.

All are in the side's own frame, mirrored so that the ball is on the positive side.
"""

import math
from typing import Annotated, NamedTuple

from sandlot.core.spaces import Candidates, Entities, Feature, Vector, features_of
from sandlot.engines.rcss.pitch import NOBODY, OFF_THE_PITCH
from sandlot.jit.decorators import inline, kernel, routine
from sandlot.jit.fields import write
from sandlot.jit.records import Floats, Records
from sandlot.maths.geometry import clamp, dot, length, square, with_length
from sandlot.worlds.football.kicking import hardest_kick, hardest_push
from sandlot.worlds.football.sight import Sight
from sandlot.worlds.football.snapshot import Snapshot, nearest
from sandlot.worlds.football.units import Pair, flag, metres, ticks
from sandlot.worlds.soccer.candidates import MOST, Candidate, Kind
from sandlot.worlds.soccer.defending import tackle_probability
from sandlot.worlds.soccer.margins import lane_margin
from sandlot.worlds.soccer.measures import (
    FAR,
    MARGIN,
    NEAR,
    frame_of,
    offset_features,
    offset_in,
    place_features,
    place_in,
    shot_margin_within_range,
    space_ahead,
)
from sandlot.worlds.soccer.mind import Line, Mind, Occasion
from sandlot.worlds.soccer.reading import Reading
from sandlot.worlds.soccer.teams import seats_of
from sandlot.worlds.soccer.worth import worth

_OLD, _GAIN = 10, 60.0


class Situation(NamedTuple):
    has_ball: Annotated[bool, flag("on the ball")]
    defends: Annotated[bool, flag("defending")]
    ball: Annotated[Pair, *place_features("ball")]
    ball_speed: Annotated[float, Feature("ball's speed", "m a tick", 0, 3, 1.0)]
    own_place: Annotated[Pair, *offset_features("self, from the ball,")]
    stamina: Annotated[float, Feature("stamina", "share", 0, 1, 0.3)]
    is_defender: Annotated[bool, flag("a defender")]
    is_goalie: Annotated[bool, flag("the goalkeeper")]
    is_first: Annotated[bool, flag("first of its side to the ball")]
    ours: Annotated[float, ticks("its side's time to the ball", 0, 20)]
    theirs: Annotated[float, ticks("the opponents' time to the ball", 0, 20)]
    pressure: Annotated[float, metres("nearest opponent to the ball", 0, NEAR)]
    offside_room: Annotated[float, metres("offside line beyond the ball", 0, FAR)]
    tackle: Annotated[float, Feature("chance of a tackle", "share", 0, 1, 0.3)]


class Other(NamedTuple):
    is_mate: Annotated[bool, flag("a team-mate")]
    is_goalie: Annotated[bool, flag("a goalkeeper")]
    place: Annotated[Pair, *offset_features("from self,")]
    distance: Annotated[float, metres("distance", 0, FAR)]
    age: Annotated[float, ticks("since it was seen", 0, _OLD)]


class Prospect(NamedTuple):
    """Of a candidate. In defence, the margins and the gain are the opponents'."""

    place: Annotated[Pair, *place_features("place")]
    advance: Annotated[float, metres("advance", -FAR, FAR)]
    distance: Annotated[float, metres("distance", 0, FAR)]
    gain: Annotated[float, metres("gain", -_GAIN, _GAIN)]
    margin: Annotated[float, ticks("margin", -MARGIN, MARGIN)]
    close_margin: Annotated[float, ticks("margin, where it is close", -1, 2)]
    shot_margin: Annotated[float, ticks("margin of a shot from there", -MARGIN, MARGIN)]
    facing: Annotated[float, Feature("facing it", "cosine", -1, 1, 0.7)]
    shortfall: Annotated[float, Feature("speed that one kick lacks", "m a tick", 0, 2, 0.5)]
    space: Annotated[float, metres("nearest opponent to it", 0, NEAR)]
    space_ahead: Annotated[float, metres("nearest opponent beyond it", 0, 2 * NEAR)]
    support: Annotated[float, metres("nearest team-mate to it", 0, 2 * NEAR)]
    offside_room: Annotated[float, metres("the other's room to the offside line", -NEAR, NEAR)]
    other_age: Annotated[float, ticks("since the other was seen", 0, _OLD)]
    rival_age: Annotated[float, ticks("since the nearest opponent was seen", 0, _OLD)]
    unseen: Annotated[float, ticks("since it looked that way", 0, _OLD)]


_KINDS = tuple(flag(it.name.lower().replace("_", " ")) for it in Kind if it != Kind.NONE)
SITUATION = Vector("situation", features_of(Situation))
OTHERS = Entities("others", 21, features_of(Other))
CHOICES = Candidates("choice", MOST, (*_KINDS, *features_of(Prospect)))
_FIRST_OTHER, _FIRST_CHOICE = SITUATION.width, SITUATION.width + OTHERS.width
_OTHER_WIDTH, _CHOICE_WIDTH, _KIND_COUNT = (
    OTHERS.table_shape[1],
    CHOICES.table_shape[1],
    len(_KINDS),
)


@routine
def sense(
    known: Snapshot,
    reading: Reading,
    mind: Mind,
    sight: Sight,
    offered: Records[Candidate],
    features: Floats,
) -> None:
    me, row = known.players[known.me], _FIRST_OTHER
    frame = frame_of(me.side, known.ball.position)
    features[:] = 0.0
    write(_situation(known, reading, mind, frame), features)
    for index in range(len(known.players)):
        other = known.players[index]
        if index != known.me and other.position != OFF_THE_PITCH:
            gap, age = other.position - me.position, min(other.age, _OLD)
            place, distance = offset_in(frame, gap), min(length(gap), FAR)
            seen = Other(other.side == me.side, other.goalie, place, distance, age)
            write((1.0, seen), features[row:])
            row += _OTHER_WIDTH
    for number in range(0 if mind.occasion == Occasion.NONE else len(offered)):
        candidate, own = offered[number], features[_FIRST_CHOICE + number * _CHOICE_WIDTH :]
        if candidate.kind != Kind.NONE:
            unseen = sight.unseen_for(known.me, candidate.place - me.position)
            own[candidate.kind] = 1.0
            write(_prospect(known, reading, mind, candidate, frame, unseen), own[_KIND_COUNT:])


@inline
def _situation(known: Snapshot, reading: Reading, mind: Mind, frame: complex) -> Situation:
    me, ball = known.players[known.me], reading.focus()
    rival = known.players[nearest(known, 1 - me.side, ball)]
    return Situation(
        has_ball=mind.occasion == Occasion.ATTACK,
        defends=mind.occasion == Occasion.DEFENCE,
        ball=place_in(frame, ball),
        ball_speed=min(length(known.ball.velocity), 3.0),
        own_place=offset_in(frame, me.position - ball),
        stamina=clamp(me.stamina / known.parameters.stamina_max, 0.0, 1.0),
        is_defender=mind.line == Line.DEFENCE,
        is_goalie=me.goalie,
        is_first=reading.ours.first == known.me,
        ours=min(reading.ours.cycles, 20),
        theirs=min(reading.theirs.cycles, 20),
        pressure=min(length(rival.position - ball), NEAR),
        offside_room=clamp(reading.ours.offside - frame.real * ball.real, 0.0, FAR),
        tackle=tackle_probability(known, False),
    )


@inline
def _prospect(
    known: Snapshot, reading: Reading, mind: Mind, candidate: Candidate, frame: complex, unseen: int
) -> Prospect:
    me, place = known.players[known.me], candidate.place
    other = known.players[known.me if candidate.other == NOBODY else candidate.other]
    gap, rival = place - me.position, known.players[nearest(known, 1 - me.side, place)]
    margin, gain, shot_margin = _stakes(known, reading, mind, candidate)
    return Prospect(
        place=place_in(frame, place),
        advance=offset_in(frame, gap)[0],
        distance=min(length(gap), FAR),
        gain=clamp(gain, -_GAIN, _GAIN),
        margin=clamp(margin, -MARGIN, MARGIN),
        close_margin=clamp(margin, -1.0, 2.0),
        shot_margin=shot_margin,
        facing=clamp(dot(me.facing, with_length(gap, 1.0)), -1.0, 1.0),
        shortfall=_shortfall(known, candidate),
        space=min(length(rival.position - place), NEAR),
        space_ahead=space_ahead(known, place),
        support=_support(known, place),
        offside_room=clamp(reading.ours.offside - frame.real * other.position.real, -NEAR, NEAR),
        other_age=min(other.age, _OLD),
        rival_age=min(rival.age, _OLD),
        unseen=min(unseen, _OLD),
    )


@inline
def _stakes(
    known: Snapshot, reading: Reading, mind: Mind, candidate: Candidate
) -> tuple[float, float, float]:
    """The margin and the gain of bringing the ball there, and the margin of a shot after that."""
    place, ball = candidate.place, reading.focus()
    if mind.occasion == Occasion.ATTACK:
        is_shot = candidate.kind == Kind.SHOT
        shot = -MARGIN if is_shot else shot_margin_within_range(known, place)
        return candidate.margin, candidate.gain, shot
    if mind.occasion == Occasion.DEFENCE:
        is_usual = candidate.other == NOBODY
        place = place if is_usual else known.players[candidate.other].position
        known = Snapshot(known.parameters, reading.theirs.first, known.ball, known.players)
    gain = worth(known, place) - worth(known, ball)
    return lane_margin(known, ball, place), gain, shot_margin_within_range(known, place)


@kernel
def _shortfall(known: Snapshot, candidate: Candidate) -> float:
    if candidate.kind not in (Kind.SHOT.value, Kind.CLEARANCE.value, Kind.PASS.value):
        return 0.0
    aim = with_length(candidate.way, 1.0)
    at_once = hardest_kick(aim, known.ball.velocity, hardest_push(known))
    return clamp(length(candidate.way) - at_once, 0.0, 2.0)


@kernel
def _support(known: Snapshot, place: complex) -> float:
    least = (2.0 * NEAR) ** 2
    for index in seats_of(known, known.players[known.me].side):
        gap = square(known.players[index].position - place)
        least = min(least, gap) if index != known.me else least
    return math.sqrt(least)
