"""The full controls: what each numbered candidate stands for, given what a player knows.

A candidate is worked out twice, to describe it and to carry it out, so none is stored.
"""

import math
from enum import IntEnum
from typing import NamedTuple

from sandlot.engines.rcss.pitch import NOBODY, Footballer, reach
from sandlot.jit.decorators import compiled, inline, kernel, routine
from sandlot.jit.records import Floats, Integers
from sandlot.maths.geometry import clamp, dot, length, scaled, unit, with_length
from sandlot.worlds.football.kicking import beside, hardest_kick, hardest_push
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.keepaway.positioning import open_spot

MOST = 16
RECEIVERS = 4
"""Only so many keepers, those nearest to K1, are passed to or covered."""

_SHIELDING, _SETTING_UP = 0.72, 0.16
"""How far out the ball is put, as shares of the way to full reach."""
_WAYS = 3
"""Of passing to a keeper, or of covering one."""
_TOUCHES = 4
_LEAD, _RUNS_ON = 2.2, 1.5
_TO_FEET, _INTO_SPACE = 1.35, 1.0
"""The ball's speeds on arrival."""
_INSET = 1.0
_SHORT_RUNS, _SHORT_RUN, _LONG_RUN = 8, 3.0, 7.0
_FIRST_RUN = 2
_SHIELDS = 12
_MARKS_AT = 1.5


class Kind(IntEnum):
    HOLD = 0
    """The paper's HoldBall."""
    TOUCH = 1
    PASS = 2
    GET_OPEN = 3
    """The paper's GetOpen."""
    RUN = 4
    CHASE = 5
    CLOSE_IN = 6
    """On the ball, along the lane to a keeper."""
    BLOCK = 7
    MARK = 8


@compiled
class Option(NamedTuple):
    kind: int
    other: int
    """The keeper who is to receive, or to be covered."""
    place: complex
    """Where the ball is put or aimed, or where the player is to run."""
    velocity: complex
    """A pass's."""


@kernel
def count_on_the_ball(keepers: int) -> int:
    return _TOUCHES + _WAYS * min(keepers - 1, RECEIVERS)


@kernel
def count_for_a_taker(keepers: int) -> int:
    return 1 + _WAYS * min(keepers - 1, RECEIVERS)


@routine
def on_the_ball(known: Snapshot, keepers: int, order: Integers, number: int) -> Option:
    me = known.players[known.me]
    if number >= _TOUCHES:
        place, way = divmod(number - _TOUCHES, _WAYS)
        return _pass(known, order[1 + place], way - 1)
    if number == 0:
        return Option(Kind.HOLD.value, NOBODY, known.ball.position, 0j)
    if number == 1:
        spot = _safest_spot(known, keepers)
    elif number == 2:
        spot = beside(known, me.facing, _SETTING_UP)
    else:
        away = with_length(me.position - known.players[order[keepers]].position, 1.0)
        spot = beside(known, away, _SETTING_UP)
    return Option(Kind.TOUCH.value, NOBODY, spot, 0j)


@routine
def off_the_ball(known: Snapshot, hub: complex, crowding: Floats, number: int) -> Option:
    """`hub` is where a keeper has the ball, or will next have it."""
    me = known.players[known.me]
    if number == 0:
        return Option(Kind.GET_OPEN.value, NOBODY, open_spot(known, hub, crowding), 0j)
    run, shift = number - _FIRST_RUN, me.velocity
    if run >= _SHORT_RUNS:
        turn = unit(360.0 * (run - _SHORT_RUNS + 0.5) / (MOST - _FIRST_RUN - _SHORT_RUNS))
        shift = with_length(me.position - hub, _LONG_RUN) * turn
    elif run >= 0:
        shift = with_length(me.position - hub, _SHORT_RUN) * unit(360.0 * run / _SHORT_RUNS)
    return Option(Kind.RUN.value, NOBODY, _inside(known, me.position + shift), 0j)


@inline
def for_a_taker(known: Snapshot, hub: complex, order: Integers, number: int) -> Option:
    if number == 0:
        return Option(Kind.CHASE.value, NOBODY, hub, 0j)
    place, way = divmod(number - 1, _WAYS)
    kind, keeper = Kind.CLOSE_IN.value + way, order[1 + place]
    return Option(kind, keeper, covering_place(known, hub, kind, keeper), 0j)


@kernel
def covering_place(known: Snapshot, hub: complex, kind: int, keeper: int) -> complex:
    lane = known.players[keeper].position - hub
    if kind == Kind.CLOSE_IN:
        return hub + with_length(lane, 0.4 * length(known.players[known.me].position - hub))
    return hub + (scaled(lane, 0.5) if kind == Kind.BLOCK else lane - with_length(lane, _MARKS_AT))


@kernel
def room_to_the_edge(known: Snapshot, place: complex) -> float:
    return known.parameters.keepaway_length / 2.0 - max(abs(place.real), abs(place.imag))


@kernel
def beyond_a_dash(known: Snapshot, taker: Footballer, spot: complex) -> float:
    """Metres by which `spot` will be out of its reach in the next cycle."""
    gap = spot - taker.position - taker.velocity
    distance = length(gap) + 1e-9
    stride = 0.35 + 0.25 * max(0.0, dot(taker.facing, gap) / distance)
    return distance - stride - reach(known.parameters, taker)


@kernel
def _pass(known: Snapshot, receiver: int, side: int) -> Option:
    """As hard as it should be, or as one kick can make it."""
    ball, mate = known.ball, known.players[receiver]
    target = mate.position + scaled(mate.velocity, _RUNS_ON)
    target = _inside(known, target + with_length(target - ball.position, _LEAD * side) * 1j)
    aim, loss = with_length(target - ball.position, 1.0), 1.0 - known.parameters.ball_decay
    wanted = (_INTO_SPACE if side else _TO_FEET) + loss * length(target - ball.position)
    most = min(
        hardest_kick(aim, ball.velocity, hardest_push(known)), known.parameters.ball_speed_max
    )
    return Option(Kind.PASS.value, receiver, target, scaled(aim, max(min(wanted, most), 0.1)))


@kernel
def _safest_spot(known: Snapshot, keepers: int) -> complex:
    best, most, way, turn = 0j, -math.inf, known.players[known.me].facing, unit(360.0 / _SHIELDS)
    for _ in range(_SHIELDS):
        spot = beside(known, way, _SHIELDING)
        room = 10.0 * (room_to_the_edge(known, spot) - 0.3)
        for taker in known.players[keepers:]:
            room = min(room, beyond_a_dash(known, taker, spot))
        best, most, way = spot if room > most else best, max(most, room), way * turn
    return best


@kernel
def _inside(known: Snapshot, place: complex) -> complex:
    most = known.parameters.keepaway_length / 2.0 - _INSET
    return complex(clamp(place.real, -most, most), clamp(place.imag, -most, most))
