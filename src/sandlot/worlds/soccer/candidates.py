"""The full controls: what is on offer to a player, on the ball and off it."""

import math
from enum import IntEnum

import numpy as np

from sandlot.engines.rcss.areas import attack
from sandlot.engines.rcss.pitch import NOBODY, Mode, Play
from sandlot.jit.decorators import inline, kernel, natural, routine
from sandlot.jit.records import Flags, Record, Records
from sandlot.maths.geometry import square
from sandlot.worlds.football.snapshot import Snapshot, can_kick
from sandlot.worlds.soccer import off_the_ball
from sandlot.worlds.soccer.dribbling import dribble_on, way_forward
from sandlot.worlds.soccer.mind import Attack, Defence, Intent, Line, Mind, Occasion
from sandlot.worlds.soccer.on_the_ball import PATIENCE
from sandlot.worlds.soccer.options import Option, best_clearance, is_on_pitch
from sandlot.worlds.soccer.passing import Wanted, best_pass
from sandlot.worlds.soccer.reading import Reading, is_beaten
from sandlot.worlds.soccer.senses import option_for
from sandlot.worlds.soccer.tactics import Tactics
from sandlot.worlds.soccer.teams import seats_of

_COURSES = np.exp(1j * np.radians([40, -40, 100, -100]))
_HOLD = len(Attack)
"""On the ball, the paper's six actions come first."""
_FIRST_PASS = _HOLD + len(_COURSES) + 2
MOST = _FIRST_PASS + 10
AS_USUAL = 0
"""Off the ball, the first candidate is to do as the base team would."""

_RUNS = np.array([0, 6, -6, 5j, -5j, 6 + 7j, 6 - 7j, -5 + 7j, -5 - 7j, 13, 12j, -12j])
"""From a player's place in the formation."""
_SUPPORT_TICKS, _DEFENCE_TICKS = 12, 8
_SUPPORTS_FROM, _DEFENDS_UP_TO, _DEFENDS_WITHIN, _MARKS_WITHIN = -10.0, 15.0, 16.0, 14.0
_WORTH_OF_A_CYCLE, _SAFE_ENOUGH = 5.0, 3.0


class Kind(IntEnum):
    NONE = -1
    SHOT = 0
    CLEARANCE = 1
    HOLD = 2
    DRIBBLE = 3
    PASS = 4
    USUAL = 5
    RUN = 6
    PRESS = 7
    LUNGE = 8
    BLOCK = 9
    SCREEN = 10
    """Standing in the lane to an opponent."""
    MARK = 11
    FALL_BACK = 12


class Candidate(Record):
    kind: int = Kind.NONE
    order: int
    """An `Attack`, an `Intent` or a `Defence`."""
    other: int = NOBODY
    """The receiver, or the opponent to attend to."""
    place: complex
    """Where the ball would be met; or, off the ball, where the player would go."""
    way: complex
    """The ball's velocity, a dribble's direction, or a run's shift."""
    margin: float
    gain: float


@inline
def must_decide(known: Snapshot, play: Play, reading: Reading, mind: Mind) -> bool:
    """Off the ball, those near the play are asked now and then, and whenever it changes sides."""
    occasion = _occasion(known, play, reading, mind)
    mind.errand_ticks = max(mind.errand_ticks - 1, 0)
    is_outdated = mind.errand != (
        Occasion.SUPPORT.value if reading.possession() else Occasion.DEFENCE.value
    )
    if mind.errand != Occasion.NONE and (is_outdated or play.mode != Mode.PLAY_ON):
        mind.errand_ticks = 0
    if mind.errand_ticks == 0:
        mind.errand, mind.man = Occasion.NONE.value, NOBODY
        mind.occasion = occasion if mind.occasion == Occasion.NONE else mind.occasion
    return mind.occasion != Occasion.NONE


@inline
def _occasion(known: Snapshot, play: Play, reading: Reading, mind: Mind) -> int:
    me, ball = known.players[known.me], reading.focus()
    depth = attack(me.side) * ball.real
    if play.mode != Mode.PLAY_ON or me.frozen or me.goalie or can_kick(known, known.me):
        return Occasion.NONE.value
    if is_beaten(reading.ours, reading.theirs):
        is_near = square(ball - me.position) < _DEFENDS_WITHIN**2
        return Occasion.DEFENCE.value * (is_near and depth < _DEFENDS_UP_TO)
    is_free = mind.line <= Line.MIDFIELD and known.me != reading.ours.first and not mind.alert
    is_near = depth > _SUPPORTS_FROM and off_the_ball.is_within_a_pass(mind, ball)
    return Occasion.SUPPORT.value * (is_free and is_near and reading.possession())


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
        _offer_runs(known, reading, mind, tactics, offered)
    else:
        _offer_stances(known, reading, mind, tactics, offered)
    for number in range(len(offered)):
        legal[number] = offered[number].kind != Kind.NONE


@inline
def adopt(mind: Mind, chosen: Candidate) -> None:
    if mind.occasion == Occasion.ATTACK:
        mind.intent, mind.patience, mind.course = chosen.order, PATIENCE, chosen.way
        mind.meant_for = chosen.other if chosen.order >= Intent.HOLD else NOBODY
        return
    mind.errand_ticks = _SUPPORT_TICKS if mind.occasion == Occasion.SUPPORT else _DEFENCE_TICKS
    if chosen.kind == Kind.RUN:
        mind.errand, mind.shift, mind.spot = mind.occasion, chosen.way, chosen.place
    elif chosen.kind != Kind.USUAL:
        mind.errand, mind.stance, mind.man = mind.occasion, chosen.order, chosen.other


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
            option, kind = _staying(known.ball.position, NOBODY, 0j), Kind.HOLD.value
        _put(offered[action], kind, action, option)
    holding = _staying(known.ball.position, NOBODY, 0j)
    _put(offered[_HOLD], Kind.HOLD.value, Intent.HOLD.value, holding)


@inline
def _offer_dribbles(known: Snapshot, offered: Records[Candidate]) -> None:
    aim, facing = way_forward(known), known.players[known.me].facing
    for number in range(len(_COURSES) + 1):
        option = dribble_on(known, aim * _COURSES[number] if number < len(_COURSES) else facing)
        if is_on_pitch(option.place, 1.0):
            order = Intent.DRIBBLE_ON_COURSE.value
            _put(offered[_HOLD + 1 + number], Kind.DRIBBLE.value, order, option)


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
                    _put(worst, Kind.PASS.value, order, option)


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


@inline
def _offer_runs(
    known: Snapshot, reading: Reading, mind: Mind, tactics: Tactics, offered: Records[Candidate]
) -> None:
    side, highest = known.players[known.me].side, off_the_ball.highest_run(reading, tactics)
    _put(offered[AS_USUAL], Kind.USUAL.value, 0, _staying(mind.spot, NOBODY, 0j))
    for number in range(len(_RUNS)):
        shift = complex(_RUNS[number])
        place = off_the_ball.shifted(side, mind.home, shift, highest)
        _put(offered[1 + number], Kind.RUN.value, 0, _staying(place, NOBODY, shift))


@inline
def _offer_stances(
    known: Snapshot, reading: Reading, mind: Mind, tactics: Tactics, offered: Records[Candidate]
) -> None:
    me, count = known.players[known.me], 1
    for stance in range(Defence.HOLD_POSITION.value + 1):
        needs_man = stance in (Defence.BLOCK_PASS.value, Defence.MARK.value)
        for man in seats_of(known, 1 - me.side) if needs_man else range(NOBODY, 0):
            is_far = square(known.players[man].position - me.position) > _MARKS_WITHIN**2
            if count < MOST and not (needs_man and (is_far or man == reading.theirs.first)):
                place = off_the_ball.stance_spot(known, reading, mind, tactics, stance, man)
                place = mind.home if stance == Defence.HOLD_POSITION else place
                _put(offered[count], Kind.PRESS.value + stance, stance, _staying(place, man, 0j))
                count += 1
    usual = offered[1].place if known.me == reading.ours.first else mind.spot
    _put(offered[AS_USUAL], Kind.USUAL.value, 0, _staying(usual, mind.marks, 0j))


@inline
def _staying(place: complex, other: int, way: complex) -> Option:
    """For a candidate that does not move the ball."""
    return Option(way, place, 0.0, 0.0, other, 0)


@kernel
def _put(candidate: Candidate, kind: int, order: int, option: Option) -> None:
    candidate.kind, candidate.order, candidate.other = kind, order, option.receiver
    candidate.place, candidate.way = option.place, option.velocity
    candidate.margin, candidate.gain = option.margin, option.gain
