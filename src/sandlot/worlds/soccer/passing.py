"""The search for the best pass: to feet, into space, or through the line."""

import math
from typing import NamedTuple

import numpy as np

from sandlot.engines.rcss.areas import attack, in_penalty_area
from sandlot.engines.rcss.pitch import NOBODY, Footballer
from sandlot.jit.decorators import compiled, inline, kernel, natural, routine
from sandlot.maths.geometry import dot, length, scaled, square
from sandlot.worlds.football.kicking import hardest_kick
from sandlot.worlds.football.margins import cycles_to_run, margin_and_spoiler
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.mind import Attack, Intent
from sandlot.worlds.soccer.options import NO_OPTION, Option, is_on_pitch, push_at_once
from sandlot.worlds.soccer.teams import opponents, seats_of
from sandlot.worlds.soccer.worth import SURE_SHOT, is_in_range, shooting_worth, worth

_HARDEST, _ARRIVAL_SPEED = 2.75, 1.95
_SHORTEST, _FARTHEST_MATE, _STALEST_MATE = 4.0, 35.0, 8
_SAFE_ENOUGH, _DANGER_FROM, _SAFE_IN_DANGER = 4.0, 32.0, 1.4
_LEAST_ON_OFFER = -1.5
_LEADS = np.array(
    [
        *(-3, 3j, -3j),
        *(0, 3 + 4j, 3 - 4j),
        *(4, 9, 8 + 6j, 8 - 6j),
        *(14, 20, 27, 14 + 8j, 14 - 8j, 20 + 9j, 20 - 9j),
    ]
)
"""From the receiver to where the ball is sent. `_leads_for` says which are tried."""
_TO_FEET, _AHEAD, _THROUGH = 3, 6, 10
_FIRST_LEADS = np.array([0, _AHEAD, _THROUGH, len(_LEADS)])
_LEAD_WAYS = _LEADS / np.maximum(np.abs(_LEADS), 1e-9)
_LEAD_CYCLES = 1.09 * np.abs(_LEADS)
_ON_THE_LINE = 8.0


@compiled
class Wanted(NamedTuple):
    """What a pass must be."""

    kind: int
    """An `Attack` or an `Intent`."""
    offside: float
    leaves_area: bool
    least_gain: float
    """If the best would gain less, the answer may be that there is none."""
    receiver: int
    """Or `NOBODY`, for any."""


@routine
def best_pass(known: Snapshot, wanted: Wanted) -> Option:
    side, ball = known.players[known.me].side, known.ball.position
    forward, is_bold = attack(side), wanted.kind == Attack.PASS_OR_CLEAR
    least_margin, worth_of_a_cycle = (-1.0, 3.5) if is_bold else (0.45, 5.9)
    if wanted.kind >= Intent.PASS_TO_FEET:  # whoever chooses among these judges their risk
        least_margin = _LEAST_ON_OFFER
    elif forward * ball.real < -_DANGER_FROM:  # a ball that is cut off here is soon a goal
        least_margin = _SAFE_IN_DANGER
    least_advance = 3.0 if is_bold else -math.inf
    most_advance = 1.0 if wanted.kind == Attack.CUT_BACK_OR_HOLD else math.inf
    best, highest = NO_OPTION, wanted.least_gain + least_margin * worth_of_a_cycle
    worth_now, spoiler, push = worth(known, ball), 0, push_at_once(known)
    for index in seats_of(known, side):
        mate = known.players[index]
        if index == known.me or wanted.receiver not in (NOBODY, index):
            continue
        for lead in _of_kind(_leads_for(mate, known, wanted.offside), wanted.kind):
            target = mate.position + scaled(complex(_LEADS[lead]), forward)
            if not least_advance <= forward * (target.real - ball.real) <= most_advance:
                continue
            gain, hope = worth(known, target) - worth_now, SURE_SHOT * is_in_range(known, target)
            needed = max(least_margin, (highest - gain - hope) / worth_of_a_cycle)
            if needed >= _SAFE_ENOUGH or not is_on_pitch(target, 2.0):
                continue
            distance = length(target - ball)
            aim = scaled(target - ball, 1.0 / max(distance, _SHORTEST))
            speed = _speed(known, aim, distance, _cycles_to_meet(mate, lead), push)
            if speed == 0.0 or (wanted.leaves_area and in_penalty_area(side, target, 2.0)):
                continue
            margin, spoiler = margin_and_spoiler(
                known, opponents(known), ball, aim, speed, distance, needed, spoiler
            )
            if margin < needed:
                continue
            if hope > 0.0:
                gain += shooting_worth(known, target, 1.3 * distance / speed)
            merit = gain + min(margin, _SAFE_ENOUGH) * worth_of_a_cycle
            if merit > highest:
                best, highest = Option(scaled(aim, speed), target, margin, gain, index, 0), merit
    return best


@inline
def _leads_for(mate: Footballer, known: Snapshot, offside: float) -> range:
    """Cut-backs are for a receiver near the goal, and through passes for one on the line."""
    depth, gap = attack(mate.side) * mate.position.real, mate.position - known.ball.position
    is_unfit = mate.goalie or mate.frozen > 0 or mate.age > _STALEST_MATE or mate.doubts > 0
    if is_unfit or depth > offside - 0.2 - 0.15 * mate.age or square(gap) > _FARTHEST_MATE**2:
        return range(0)
    first = 0 if is_in_range(known, mate.position) else _TO_FEET
    if depth > offside - _ON_THE_LINE:
        return range(first, len(_LEADS))
    return range(first, _AHEAD if attack(mate.side) * gap.real < -5.0 else _THROUGH)


@inline
def _of_kind(leads: range, kind: int) -> range:
    if kind < Intent.PASS_TO_FEET:
        return leads
    group = natural(kind - Intent.PASS_TO_FEET.value)
    return range(max(leads.start, _FIRST_LEADS[group]), min(leads.stop, _FIRST_LEADS[group + 1]))


@inline
def _cycles_to_meet(mate: Footballer, lead: int) -> float:
    turning = 1.0 - attack(mate.side) * dot(mate.facing, complex(_LEAD_WAYS[lead]))
    return cycles_to_run(float(_LEAD_CYCLES[lead]), 0.7 + 1.65 * turning)


@inline
def _speed(known: Snapshot, aim: complex, distance: float, cycles: float, push: float) -> float:
    """As hard as can be received, or as softly as lets the receiver be there; or 0, if neither."""
    loss = 1.0 - known.parameters.ball_decay
    speed = min(_HARDEST, _ARRIVAL_SPEED + loss * distance)
    if cycles > 0.0:
        speed = min(speed, distance / _roll(loss, cycles))
    if push < math.inf:
        speed = min(speed, hardest_kick(aim, known.ball.velocity, push))
    return speed if distance >= _SHORTEST and speed - loss * distance >= 0.4 else 0.0


@kernel
def _roll(loss: float, cycles: float) -> float:
    """How far a ball rolls from a speed of 1. This is within 2% of the sum, and needs no power."""
    slowing = loss * (1.0 + 0.5 * loss) * cycles
    return (1.0 - 1.0 / (1.0 + slowing * (1.0 + slowing * (0.47 + 0.25 * slowing)))) / loss
