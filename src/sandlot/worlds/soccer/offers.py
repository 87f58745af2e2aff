"""The full controls: the candidates on offer. Those on the ball are made here."""

import math

import numpy as np

from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.decorators import inline, kernel, natural, routine
from sandlot.jit.records import Flags, Records
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer import errands
from sandlot.worlds.soccer.candidates import Candidate, Kind, put, staying
from sandlot.worlds.soccer.dribbling import dribble_on, way_forward
from sandlot.worlds.soccer.mind import Attack, Intent, Mind, Occasion
from sandlot.worlds.soccer.options import best_clearance, is_on_pitch
from sandlot.worlds.soccer.passing import Wanted, best_pass
from sandlot.worlds.soccer.reading import Reading
from sandlot.worlds.soccer.senses import option_for
from sandlot.worlds.soccer.tactics import Tactics
from sandlot.worlds.soccer.teams import seats_of

_COURSES = np.exp(1j * np.radians([40, -40, 100, -100]))
_HOLD = len(Attack)
"""The paper's six actions come first, then holding, dribbles, and passes in all the rest."""
_FIRST_PASS = _HOLD + len(_COURSES) + 2
_WORTH_OF_A_CYCLE, _SAFE_ENOUGH = 5.0, 3.0


@routine
def offer(
    known: Snapshot,
    reading: Reading,
    mind: Mind,
    tactics: Tactics,
    offered: Records[Candidate],
    legal: Flags,
) -> None:
    for candidate in offered:
        candidate.kind = Kind.NONE.value
    if mind.occasion == Occasion.ATTACK:
        _offer_the_papers(known, reading, offered)
        _offer_dribbles(known, offered)
        _offer_passes(known, reading, offered)
    elif mind.occasion == Occasion.SUPPORT:
        errands.offer_runs(known, reading, mind, tactics, offered)
    else:
        errands.offer_stances(known, reading, mind, tactics, offered)
    for number in range(len(offered)):
        legal[number] = offered[number].kind != Kind.NONE


@inline
def _offer_the_papers(known: Snapshot, reading: Reading, offered: Records[Candidate]) -> None:
    for action in range(_HOLD):
        option, kind = option_for(known, reading, action, -math.inf), Kind.PASS.value
        if action <= Attack.SLOW_DRIBBLE:
            kind = Kind.DRIBBLE.value
        elif action == Attack.SHOOT:
            kind = Kind.SHOT.value
        elif option.velocity == 0j and action == Attack.PASS_OR_CLEAR:
            option, kind = best_clearance(known), Kind.CLEARANCE.value
        elif option.velocity == 0j:
            option, kind = staying(known.ball.position, NOBODY, 0j), Kind.HOLD.value
        put(offered[action], kind, action, option)
    holding = staying(known.ball.position, NOBODY, 0j)
    put(offered[_HOLD], Kind.HOLD.value, Intent.HOLD.value, holding)


@inline
def _offer_dribbles(known: Snapshot, offered: Records[Candidate]) -> None:
    aim, facing = way_forward(known), known.players[known.me].facing
    for number in range(len(_COURSES) + 1):
        option = dribble_on(known, aim * _COURSES[number] if number < len(_COURSES) else facing)
        if is_on_pitch(option.place, 1.0):
            order = Intent.DRIBBLE_ON_COURSE.value
            put(offered[_HOLD + 1 + number], Kind.DRIBBLE.value, order, option)


@inline
def _offer_passes(known: Snapshot, reading: Reading, offered: Records[Candidate]) -> None:
    """Of each team-mate's best to feet, ahead and through, the most promising that are new."""
    for mate in seats_of(known, known.players[known.me].side):
        for order in range(Intent.PASS_TO_FEET.value, Intent.PASS_THROUGH.value + 1):
            option = best_pass(known, Wanted(order, reading.ours.offside, False, -math.inf, mate))
            is_new = option.velocity != 0j
            for earlier in offered[:_HOLD]:
                is_new &= earlier.way != option.velocity
            if is_new:
                worst = offered[_least_promising(offered)]
                if _promise(option.gain, option.margin) > _promise_of(worst):
                    put(worst, Kind.PASS.value, order, option)


@kernel
def _least_promising(offered: Records[Candidate]) -> int:
    worst = _FIRST_PASS
    for number in range(_FIRST_PASS, len(offered)):
        worst = number if _promise_of(offered[number]) < _promise_of(offered[worst]) else worst
    return natural(worst)


@kernel
def _promise_of(candidate: Candidate) -> float:
    return -math.inf if candidate.kind == Kind.NONE else _promise(candidate.gain, candidate.margin)


@kernel
def _promise(gain: float, margin: float) -> float:
    return gain + _WORTH_OF_A_CYCLE * min(margin, _SAFE_ENOUGH)
