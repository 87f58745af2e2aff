"""The true state of a match, for a critic. It is in the left side's frame."""

import math
from typing import Annotated, NamedTuple

from sandlot.core.spaces import Feature, features_of
from sandlot.engines.rcss.areas import HALF_LENGTH, attack
from sandlot.engines.rcss.pitch import LEFT, NOBODY, RIGHT, Mode, Pitch, is_restart
from sandlot.jit.decorators import inline, kernel
from sandlot.jit.fields import write
from sandlot.jit.records import Floats
from sandlot.maths.geometry import clamp, length, square
from sandlot.worlds.football.snapshot import Snapshot, nearest
from sandlot.worlds.football.units import Pair, flag, metres, ticks
from sandlot.worlds.soccer.margins import lane_margin
from sandlot.worlds.soccer.measures import (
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
from sandlot.worlds.soccer.reading import read_game
from sandlot.worlds.soccer.teams import bit_of, seats_of
from sandlot.worlds.soccer.worth import BEST_PLACE

_NEAREST, _OUTLETS = 4, 4
_LONG = 20.0


class Play(NamedTuple):
    is_open: Annotated[bool, flag("open play")]
    left_has_it: Annotated[bool, flag("the left side has the ball, or will have")]
    ball: Annotated[Pair, *place_features("ball")]
    point: Annotated[Pair, *place_features("where it will be met,")]
    speed: Annotated[float, Feature("ball's speed", "m a tick", 0, 3, 1.0)]
    left: Annotated[float, ticks("the left side's time to the ball", 0, _LONG)]
    right: Annotated[float, ticks("the right side's time to the ball", 0, _LONG)]
    lead: Annotated[float, ticks("the left side's lead in that race", -4, 4)]
    left_line: Annotated[float, metres("the left side's offside line", 0, HALF_LENGTH)]
    right_line: Annotated[float, metres("the right side's offside line", 0, HALF_LENGTH)]
    behind: Annotated[int, Feature("defenders behind the ball", "count", 0, 11, 2.0)]
    space_ahead: Annotated[float, metres("nearest defender beyond the ball", 0, 2 * NEAR)]
    shot_margin: Annotated[float, ticks("margin of a shot", -MARGIN, MARGIN)]


class Outlet(NamedTuple):
    """One of the attackers who are nearest to the goal."""

    place: Annotated[Pair, *place_features("place")]
    margin: Annotated[float, ticks("margin of a pass", -MARGIN, MARGIN)]
    space: Annotated[float, metres("nearest defender", 0, NEAR)]
    shot_margin: Annotated[float, ticks("margin of a shot", -MARGIN, MARGIN)]


_PLAY, _OUTLET = features_of(Play), features_of(Outlet)
FEATURES = (
    *_PLAY,
    *(
        feature
        for side in ("left", "right")
        for number in range(_NEAREST)
        for feature in offset_features(f"{side} {number}, from the ball,")
    ),
    *(it._replace(name=f"outlet {n}: {it.name}") for n in range(_OUTLETS) for it in _OUTLET),
)
_FIRST_NEAREST, _OUTLET_WIDTH = len(_PLAY), len(_OUTLET)
_FIRST_OUTLET = _FIRST_NEAREST + 4 * _NEAREST


@inline
def sense(pitch: Pitch, state: Floats) -> None:
    play, ball, players = pitch.play, pitch.ball, pitch.players
    reading = read_game(Snapshot(pitch.parameters, 0, ball, players), play)
    is_open, point = play.mode == Mode.PLAY_ON, reading.focus()
    is_left = reading.possession() if is_open else (play.side == LEFT) == is_restart(play.mode)
    race, side = (reading.ours, LEFT) if is_left else (reading.theirs, RIGHT)
    truth = Snapshot(pitch.parameters, side * len(players) // 2, ball, players)
    frame, behind = frame_of(LEFT, point), 0
    for index in seats_of(truth, 1 - side):
        behind += attack(side) * (players[index].position.real - point.real) > 0.0
    summary = Play(
        is_open=is_open,
        left_has_it=is_left,
        ball=place_in(frame, ball.position),
        point=place_in(frame, point),
        speed=min(length(ball.velocity), 3.0),
        left=min(reading.ours.cycles, _LONG),
        right=min(reading.theirs.cycles, _LONG),
        lead=clamp(reading.theirs.cycles - reading.ours.cycles, -4.0, 4.0),
        left_line=clamp(reading.ours.offside, 0.0, HALF_LENGTH),
        right_line=clamp(reading.theirs.offside, 0.0, HALF_LENGTH),
        behind=behind,
        space_ahead=space_ahead(truth, point),
        shot_margin=shot_margin_within_range(truth, point),
    )
    state[:] = 0.0
    write(summary, state)
    for team in range(2):
        _sense_nearest(truth, team, point, frame, state[_FIRST_NEAREST + team * 2 * _NEAREST :])
    _sense_outlets(truth, race.first, point, frame, state[_FIRST_OUTLET:])


@inline
def _sense_nearest(
    truth: Snapshot, side: int, point: complex, frame: complex, into: Floats
) -> None:
    taken = 0
    for rank in range(min(_NEAREST, len(truth.players) // 2)):
        index = _next_nearest(truth, side, point, taken)
        write(offset_in(frame, truth.players[index].position - point), into[2 * rank :])
        taken |= bit_of(index)


@inline
def _sense_outlets(
    truth: Snapshot, holder: int, ball: complex, frame: complex, into: Floats
) -> None:
    side, taken = truth.players[truth.me].side, bit_of(holder)
    for rank in range(min(_OUTLETS, len(truth.players) // 2 - 1)):
        index = _next_nearest(truth, side, complex(attack(side) * BEST_PLACE, 0.0), taken)
        place = truth.players[index].position
        marker = truth.players[nearest(truth, 1 - side, place)]
        outlet = Outlet(
            place=place_in(frame, place),
            margin=clamp(lane_margin(truth, ball, place), -MARGIN, MARGIN),
            space=min(length(marker.position - place), NEAR),
            shot_margin=shot_margin_within_range(truth, place),
        )
        write(outlet, into[rank * _OUTLET_WIDTH :])
        taken |= bit_of(index)


@kernel
def _next_nearest(truth: Snapshot, side: int, point: complex, taken: int) -> int:
    best, least = NOBODY, math.inf
    for index in seats_of(truth, side):
        gap = math.inf if taken & bit_of(index) else square(truth.players[index].position - point)
        best, least = index if gap < least else best, min(gap, least)
    return best
