"""A player's memory of the ball and the others, kept from what it sees and hears.

The simulator's limited sight and the rcssserver client both feed it.
"""

import math
from enum import IntEnum

from sandlot.engines.rcss.collisions import REBOUND
from sandlot.engines.rcss.pitch import NOBODY, Body, Mode, Play, is_restart, put
from sandlot.jit.decorators import kernel
from sandlot.jit.records import Record, Records
from sandlot.maths.geometry import angle_of, clamp, length, seen_from, square, unit, wrapped
from sandlot.worlds.football.snapshot import Snapshot, can_kick, nearest

FORGOTTEN = 1000
NOWHERE = -200j
FELT_WITHIN = 3.0
"""Things this near are sensed outside the view too, with no names and no rates."""

_GHOSTS_FROM = 1
_TRUST = 0.7
"""In a prediction that a sighting bears out."""
_NEAR_ENOUGH_TO_TRUST = 12.0


class Thing(IntEnum):
    BALL = 0
    PLAYER = 1
    FLAG = 2


class Sighting(Record):
    """One object of a `see` message. Directions are in degrees from where the face points."""

    thing: int
    side: int
    who: int
    """Like `side`, `NOBODY` if it is too far to tell."""
    goalie: bool
    distance: float
    direction: float
    has_rates: bool
    distance_change: float
    direction_change: float
    body: float
    place: complex
    """A flag's."""


class Head(Record):
    neck: float
    neck_turn: float
    looked: bool
    """This cycle brought a `see`."""
    sightings: int
    bumped: bool
    """Its body felt the ball bounce off it."""
    speaks: bool
    """It tells the others where the ball is."""
    heard: bool
    heard_position: complex
    heard_velocity: complex


@kernel
def half_view(known: Snapshot) -> float:
    """The narrow view's, which comes every cycle."""
    return known.parameters.visible_angle / 3.0


@kernel
def forget(known: Snapshot) -> None:
    _lose(known.ball)
    for index in range(len(known.players)):
        if index != known.me:
            _lose(known.players[index])


@kernel
def _lose(belief: Body) -> None:
    put(belief, NOWHERE)
    belief.age = FORGOTTEN


@kernel
def grow_older(known: Snapshot) -> None:
    """Let a cycle pass for all but the viewer."""
    roll_on(known.ball, known.parameters.ball_decay)
    for index in range(len(known.players)):
        if index != known.me:
            roll_on(known.players[index], known.parameters.player_decay)


@kernel
def roll_on(belief: Body, decay: float) -> None:
    belief.position += belief.velocity
    belief.velocity *= decay
    belief.age += 1


@kernel
def take_in(known: Snapshot, head: Head, sightings: Records[Sighting]) -> None:
    """The viewer's own place and heading must be up to date."""
    me = known.players[known.me]
    face, rebound = me.facing * unit(head.neck), known.ball.velocity * REBOUND
    for named in (True, False):  # so that a nameless player is not taken for one that is named
        for sighting in sightings[: head.sightings]:
            if sighting.thing == Thing.BALL and named:
                _revise(known, known.ball, face, sighting)
            elif sighting.thing == Thing.PLAYER and named == (sighting.who != NOBODY):
                _recognise(known, face, sighting)
    if head.looked:
        _doubt(known, known.ball, face)
        for index in range(len(known.players)):
            if index != known.me and known.players[index].age > _GHOSTS_FROM:
                _doubt(known, known.players[index], face)
    ball = known.ball
    if head.bumped:  # it has been put back as well, which would pass for a kick
        ball.velocity = rebound
    if head.heard and (ball.age > 1 or length(ball.position - me.position) > _NEAR_ENOUGH_TO_TRUST):
        ball.position = head.heard_position + head.heard_velocity
        ball.velocity = head.heard_velocity * known.parameters.ball_decay
        ball.age = min(ball.age, 1)


@kernel
def _recognise(known: Snapshot, face: complex, sighting: Sighting) -> None:
    index = sighting.who
    if index == NOBODY:
        place = (
            known.players[known.me].position + face * unit(sighting.direction) * sighting.distance
        )
        index = _likeliest(known, sighting, place)
    if index not in (NOBODY, known.me):
        belief = known.players[index]
        _revise(known, belief, face, sighting)
        if sighting.has_rates:
            belief.facing, belief.goalie = face * unit(sighting.body), sighting.goalie


@kernel
def _likeliest(known: Snapshot, sighting: Sighting, place: complex) -> int:
    """The nearest who could have run there; else, if its side is known, one who has been lost."""
    best, least = NOBODY, math.inf
    for index in range(len(known.players)):
        belief = known.players[index]
        if index == known.me or belief.age == 0 or sighting.side not in (NOBODY, belief.side):
            continue
        gap = length(belief.position - place)
        could = gap < 1.1 * belief.age + 0.12 * sighting.distance + 0.5
        if could and gap < least and (belief.age < FORGOTTEN or sighting.side != NOBODY):
            best, least = index, gap
    return best


@kernel
def _revise(known: Snapshot, belief: Body, face: complex, sighting: Sighting) -> None:
    """The server rounds what it shows, so a prediction that fits the rounding is the finer."""
    me, seen, step = known.players[known.me], sighting.distance, known.parameters.quantize_step
    line, recent = face * unit(sighting.direction), belief.age <= 3
    expected = seen_from(line, belief.position - me.position)
    place = complex(
        _fit(expected.real, seen, 0.5 * step * seen + 0.05, recent),
        _fit(expected.imag, 0.0, 0.01 * seen + 0.03, recent),
    )
    surprise, belief.position = line * (place - expected), me.position + line * place
    if sighting.has_rates:
        moving = seen_from(line, belief.velocity - me.velocity)
        away, across = sighting.distance_change, math.radians(sighting.direction_change) * seen
        blur = 0.5 * step + 0.05 / max(seen, 0.1)
        belief.velocity = me.velocity + line * complex(
            _fit(moving.real, away, 0.01 * seen + blur * abs(away) + 0.01, recent),
            _fit(moving.imag, across, 0.001 * seen + blur * abs(across) + 0.01, recent),
        )
    elif belief.age == 1 and seen < FELT_WITHIN:
        belief.velocity += surprise * (0.9 if square(surprise) > 0.04 else 0.5)
    elif not recent or square(surprise) > 4.0:
        belief.velocity = 0j
    belief.age = 0


@kernel
def _fit(predicted: float, seen: float, rounding: float, recent: bool) -> float:
    if not recent or abs(predicted - seen) > 2.0 * rounding:
        return seen
    return seen + clamp(_TRUST * (predicted - seen), -rounding, rounding)


@kernel
def _doubt(known: Snapshot, belief: Body, face: complex) -> None:
    """What should have been in plain view, and was not, is somewhere else."""
    if 0 < belief.age < FORGOTTEN:
        gap = seen_from(face, belief.position - known.players[known.me].position)
        in_view = abs(wrapped(angle_of(gap))) < half_view(known) - 8.0
        if in_view or square(gap) < (0.7 * FELT_WITHIN) ** 2:
            _lose(belief)


@kernel
def follow_play(known: Snapshot, believed: Play, announced: Play) -> None:
    """The referee announces the mode. Who has kicked is for the player to work out."""
    if (announced.mode, announced.side) != (believed.mode, believed.side):
        resumed = announced.mode == Mode.PLAY_ON and is_restart(believed.mode)
        taken = resumed and believed.mode != Mode.GOAL_KICK and believed.steps < 99
        if taken and believed.taker == NOBODY:
            believed.taker = believed.last_kicker = nearest(
                known, believed.side, believed.last_ball
            )
        elif not resumed:
            believed.taker = believed.last_kicker = NOBODY
    believed.mode, believed.side, believed.steps = announced.mode, announced.side, announced.steps
    believed.holder, believed.last_ball = announced.holder, known.ball.position
    own = known.players[known.me].side
    for side in (1 - own, own):  # if both could have, a goalkeeper had better not catch
        index = nearest(known, side, known.ball.position)
        if index != known.me and can_kick(known, index) and believed.mode == Mode.PLAY_ON:
            believed.last_kicker = index
            believed.taker = believed.taker if index == believed.taker else NOBODY
    if believed.mode == Mode.PLAY_ON and believed.steps > 60:
        believed.taker = NOBODY
