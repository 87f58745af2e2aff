"""A player's memory of the ball and the others, kept from what it sees.

The simulator's limited sight and the rcssserver client both feed it.
"""

import math

from sandlot.engines.rcss.areas import HALF_LENGTH, attack
from sandlot.engines.rcss.percepts import (
    DISTANCE_NOISE,
    FELT_WITHIN,
    Mark,
    Percept,
    Sighting,
    half_view,
)
from sandlot.engines.rcss.pitch import (
    NOBODY,
    OFF_THE_PITCH,
    Body,
    Footballer,
    Mode,
    Play,
    is_restart,
    put,
)
from sandlot.jit.decorators import kernel, natural, routine
from sandlot.maths.geometry import capped, length, scaled, seen_from, square, unit, with_length
from sandlot.worlds.football import tracking
from sandlot.worlds.football.snapshot import Snapshot, can_kick, nearest
from sandlot.worlds.football.viewer import Viewer

FORGOTTEN = 1000
_KEPT_FOR, _SPARE_FROM = 30, 5
_PLAINLY = 5.0
"""Degrees inside the view, at which a thing should have been seen."""
_SURELY_FELT = 0.75 * FELT_WITHIN
_KICKS_WITHIN = 1.5
_TACKLE_LEFT = 7
"""A guess at the cycles, for a tackle that is first seen now."""


@kernel
def forget(known: Snapshot) -> None:
    _lose(known.ball)
    for index in range(len(known.players)):
        if index != known.me:
            _lose_player(known.players[index])


@kernel
def _lose(belief: Body) -> None:
    put(belief, OFF_THE_PITCH)
    belief.age, belief.doubts = FORGOTTEN, 0


@kernel
def _lose_player(belief: Footballer) -> None:
    """A goalkeeper is taken to be in its goal."""
    _lose(belief)
    belief.frozen = 0
    if belief.goalie:
        belief.position = complex(-attack(belief.side) * (HALF_LENGTH - 3.0), 0.0)


@routine
def grow_older(known: Snapshot, stride: float, decay: float) -> bool:
    """Let a cycle pass for the other players. True if one of them may have kicked the ball.

    Each goes `stride` times its velocity, of which it keeps `decay`.
    """
    ball, least = known.ball.position, math.inf
    for index in range(len(known.players)):
        belief = known.players[index]
        if index != known.me:
            least = min(least, square(belief.position - ball))
            belief.position += scaled(belief.velocity, stride)
            belief.velocity = scaled(belief.velocity, decay)
            belief.age, belief.frozen = belief.age + 1, max(belief.frozen - 1, 0)
            if belief.age == _KEPT_FOR:
                _lose_player(belief)
    return least < _KICKS_WITHIN**2


@routine
def take_in(known: Snapshot, viewer: Viewer, percept: Percept) -> None:
    """A look. The viewer's own place and heading must be up to date."""
    me = known.players[known.me]
    face = me.facing * unit(viewer.neck)
    for named in (True, False):  # so that a nameless player is not taken for one that is named
        for number in range(percept.player_count):
            sighting = percept.players[natural(number)]
            if named == (sighting.who != NOBODY):
                _recognise(known, face, sighting)
    edge = unit(half_view(known.parameters, viewer.gesture.width) - _PLAINLY)
    for index in range(len(known.players)):
        if index != known.me and 0 < known.players[index].age < FORGOTTEN:
            _doubt(me, known.players[index], face, edge)
    if percept.sees_ball:
        tracking.see_ball(known, viewer, face, percept.ball)
    elif _is_plain(seen_from(face, known.ball.position - me.position), edge):
        known.ball.doubts += 1
        tracking.unsettle(viewer, 1)


@kernel
def _recognise(known: Snapshot, face: complex, it: Sighting) -> None:
    me, line = known.players[known.me], face * unit(it.direction)
    place = me.position + scaled(line, it.distance)
    index = it.who if it.who != NOBODY else _likeliest(known, it, place)
    if index in (NOBODY, known.me):
        return
    belief, blur = known.players[natural(index)], (DISTANCE_NOISE * it.distance) ** 2
    if belief.age <= 3 and square(belief.position - place) < 9.0 * blur + 1.0:
        # Only the distance is blurred enough for the old belief to be of use.
        kept = blur / (1.5 * blur + (0.5 * belief.age) ** 2 + 1e-9)
        place += scaled(line, kept * seen_from(line, belief.position - place).real)
    belief.position, belief.age, belief.doubts = place, 0, 0
    belief.kicking = int(it.mark == Mark.KICKED)
    if it.side != NOBODY:
        belief.frozen = (belief.frozen or _TACKLE_LEFT) if it.mark == Mark.TACKLING else 0
    if it.has_rates:
        rates = complex(it.distance_change, math.radians(it.direction_change) * it.distance)
        belief.velocity = capped(me.velocity + line * rates, 0.5)
        belief.facing, belief.goalie = face * unit(it.body), it.goalie


@kernel
def _likeliest(known: Snapshot, it: Sighting, place: complex) -> int:
    """The nearest who could have run there; else the longest unseen.

    One who is only felt, and whom nobody could be, is safest taken for an opponent.
    """
    best, least, slack = NOBODY, math.inf, 0.09 * it.distance + 0.7
    spare, oldest = NOBODY, _SPARE_FROM
    side = 1 - known.players[known.me].side if it.side == NOBODY else it.side
    for index in range(len(known.players)):
        belief = known.players[index]
        if belief.age == 0 or it.side not in (NOBODY, belief.side):
            continue
        gap, run = square(belief.position - place), 1.05 * min(belief.age, _KEPT_FOR) + slack
        if gap < least and gap < run * run and not (belief.goalie and gap > 150.0):
            best, least = index, gap
        if belief.age > oldest and belief.side == side and not belief.goalie:
            spare, oldest = index, belief.age
    return spare if best == NOBODY else best


@kernel
def _is_plain(gap: complex, edge: complex) -> bool:
    in_view = gap.real * abs(gap.real) > edge.real * abs(edge.real) * square(gap)
    return in_view or square(gap) < _SURELY_FELT**2


@kernel
def _doubt(me: Footballer, belief: Footballer, face: complex, edge: complex) -> None:
    """One who was not where it should be is kept, just out of sight, if it could have got there."""
    gap = seen_from(face, belief.position - me.position)
    if not _is_plain(gap, edge):
        return
    hidden = with_length(gap, max(length(gap), FELT_WITHIN))
    if _is_plain(hidden, edge):
        rim = edge * unit(_PLAINLY)
        hidden = scaled(rim if gap.imag > 0.0 else rim.conjugate(), length(hidden))
    belief.doubts += 1
    if belief.doubts > 2 or square(hidden - gap) > (belief.age + 1.0) ** 2:
        _lose_player(belief)
    else:
        belief.position = me.position + face * hidden


@routine
def follow_play(known: Snapshot, believed: Play, told: Percept) -> None:
    """The referee announces the mode. Who has kicked is for the player to work out."""
    if (told.mode, told.side) != (believed.mode, believed.side):
        resumed = told.mode == Mode.PLAY_ON and is_restart(believed.mode)
        taken = resumed and believed.mode != Mode.GOAL_KICK and believed.steps < 99
        if taken and believed.taker == NOBODY:
            believed.taker = believed.last_kicker = nearest(
                known, believed.side, believed.last_ball
            )
        elif not resumed:
            believed.taker = believed.last_kicker = NOBODY
    believed.mode, believed.side, believed.steps = told.mode, told.side, told.steps
    believed.cycle, believed.holder = told.cycle, told.holder
    believed.last_ball, own = known.ball.position, known.players[known.me].side
    for index in range(len(known.players) if believed.mode == Mode.PLAY_ON else 0):
        other = known.players[index]
        has_kicked = other.age == 0 and other.kicking > 0
        if index != known.me and (has_kicked or can_kick(known, index)):
            # If both sides could have, a goalkeeper had better not catch.
            is_ours = believed.touched_in == told.cycle and other.side != own
            believed.last_kicker = believed.last_kicker if is_ours else index
            believed.touched_in = told.cycle if other.side == own else believed.touched_in
            believed.taker = believed.taker if index == believed.taker else NOBODY
    if believed.mode == Mode.PLAY_ON and believed.steps > 60:
        believed.taker = NOBODY
