"""The full controls off the ball: who is asked, and the runs and stances on offer."""

import numpy as np

from sandlot.engines.rcss.areas import attack
from sandlot.engines.rcss.pitch import NOBODY, Mode, Play
from sandlot.jit.decorators import inline
from sandlot.jit.records import Records
from sandlot.maths.geometry import square
from sandlot.worlds.football.snapshot import Snapshot, can_kick
from sandlot.worlds.soccer import off_the_ball
from sandlot.worlds.soccer.candidates import AS_USUAL, MOST, Candidate, Kind, put, staying
from sandlot.worlds.soccer.mind import Defence, Line, Mind, Occasion
from sandlot.worlds.soccer.reading import Reading, is_beaten
from sandlot.worlds.soccer.tactics import Tactics
from sandlot.worlds.soccer.teams import seats_of

_RUNS = np.array([0, 6, -6, 5j, -5j, 6 + 7j, 6 - 7j, -5 + 7j, -5 - 7j, 13, 12j, -12j])
"""From a player's place in the formation."""
_SUPPORTS_FROM, _DEFENDS_UP_TO, _DEFENDS_WITHIN, _MARKS_WITHIN = -10.0, 15.0, 16.0, 14.0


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


@inline
def offer_runs(
    known: Snapshot, reading: Reading, mind: Mind, tactics: Tactics, offered: Records[Candidate]
) -> None:
    side, highest = known.players[known.me].side, off_the_ball.highest_run(reading, tactics)
    put(offered[AS_USUAL], Kind.USUAL.value, 0, staying(mind.spot, NOBODY, 0j))
    for number in range(len(_RUNS)):
        shift = complex(_RUNS[number])
        place = off_the_ball.shifted(side, mind.home, shift, highest)
        put(offered[1 + number], Kind.RUN.value, 0, staying(place, NOBODY, shift))


@inline
def offer_stances(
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
                put(offered[count], Kind.PRESS.value + stance, stance, staying(place, man, 0j))
                count += 1
    usual = offered[1].place if known.me == reading.ours.first else mind.spot
    put(offered[AS_USUAL], Kind.USUAL.value, 0, staying(usual, mind.marks, 0j))
