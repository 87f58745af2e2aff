"""The base team: when a seat must decide, and each cycle's command."""

import math

from sandlot.engines.rcss.areas import (
    CLEAR_DISTANCE,
    GOAL_AREA_X,
    GOAL_AREA_Y,
    PENALTY_X,
    attack,
    beside,
)
from sandlot.engines.rcss.commands import WAIT, Command, Verb, move
from sandlot.engines.rcss.pitch import NOBODY, Mode, Play, is_restart
from sandlot.jit.decorators import inline, kernel
from sandlot.maths.geometry import length, seen_from, square, with_length
from sandlot.worlds.football.running import turn_towards
from sandlot.worlds.football.snapshot import Snapshot, can_kick, nearest
from sandlot.worlds.soccer import goalkeeping, off_the_ball, on_the_ball
from sandlot.worlds.soccer.formation import kick_off_place
from sandlot.worlds.soccer.intercepting import chase, intercept, run
from sandlot.worlds.soccer.mind import Defence, Line, Mind, Occasion, Tactics
from sandlot.worlds.soccer.reading import Reading, is_beaten
from sandlot.worlds.soccer.teams import seats_of

_STANCE_TICKS = 5
_SPOT_TICKS = 4
_SETTLING_STEPS, _LAST_STEPS = 12, 80


@kernel
def forget(mind: Mind) -> None:
    mind.intent, mind.dashes, mind.stance_ticks, mind.ticks = NOBODY, 0, 0, 0
    mind.spot, mind.stance, mind.occasion = 0j, 0, Occasion.NONE.value
    mind.receiver = NOBODY


@inline
def must_decide(known: Snapshot, play: Play, reading: Reading, mind: Mind, defending: bool) -> bool:
    """`defending` says whether seats decide when the opponents have the ball, too."""
    mind.occasion = Occasion.NONE.value
    if play.mode != Mode.PLAY_ON or known.players[known.me].frozen or known.me == play.taker:
        return False
    if _has_ball(known):
        if mind.intent == NOBODY and mind.dashes == 0 and not goalkeeping.can_catch(known, play):
            mind.occasion = Occasion.ATTACK.value
    elif defending and mind.stance_ticks == 0 and _is_presser(known, reading):
        mind.occasion = Occasion.DEFENCE.value
    return mind.occasion != Occasion.NONE


@inline
def command(
    known: Snapshot, play: Play, reading: Reading, mind: Mind, tactics: Tactics, action: int
) -> Command:
    """`action` is taken up if a decision was due."""
    mind.receiver = NOBODY
    command = _command(known, play, reading, mind, tactics, action)
    if command.verb == Verb.KICK:
        play.passer, play.receiver = known.me, mind.receiver
    return command


@inline
def _command(
    known: Snapshot, play: Play, reading: Reading, mind: Mind, tactics: Tactics, action: int
) -> Command:
    if mind.occasion == Occasion.ATTACK:
        mind.intent, mind.patience = action, on_the_ball.PATIENCE
    elif mind.occasion == Occasion.DEFENCE:
        mind.stance, mind.stance_ticks = action, _STANCE_TICKS
    if play.mode in (Mode.BEFORE_KICK_OFF.value, Mode.GOAL.value):
        return _line_up(known, mind)
    ball = known.ball.position
    off_spot = square(ball - beside(ball, GOAL_AREA_X, GOAL_AREA_Y)) > 4.0
    kicked = play.mode == Mode.GOAL_KICK and (play.taker != NOBODY or off_spot)
    attacking = reading.possession()
    if play.mode != Mode.PLAY_ON:
        attacking = (play.side == known.players[known.me].side) == is_restart(play.mode)
    if (mind.ticks + known.me) % _SPOT_TICKS == 0 or mind.ticks == 0:
        off_the_ball.choose_spot(known, play, reading, mind, tactics, attacking)
    mind.ticks += 1
    if play.mode == Mode.PLAY_ON or (kicked and attacking):
        return _play(known, play, reading, mind, tactics)
    mind.intent, mind.dashes = NOBODY, 0
    return _set_play(known, play, reading, mind, tactics, attacking)


@inline
def _play(known: Snapshot, play: Play, reading: Reading, mind: Mind, tactics: Tactics) -> Command:
    me, dashes, chosen = known.players[known.me], mind.dashes, mind.stance_ticks > 0
    mind.dashes, mind.stance_ticks = max(0, dashes - 1), max(0, mind.stance_ticks - 1)
    if goalkeeping.can_catch(known, play):
        return goalkeeping.catch_ball(known)
    if _has_ball(known):
        if known.me == play.taker or play.mode != Mode.PLAY_ON:
            return on_the_ball.put_into_play(
                known, mind, reading.ours.offside, play.mode != Mode.PLAY_ON
            )
        if mind.intent != NOBODY:
            return on_the_ball.carry_out(known, mind, reading.ours.offside)
        mind.dashes *= reading.theirs.cycles > 2
        return chase(known, me.position + 5.0 * me.facing)
    mind.intent = NOBODY
    mind.dashes *= dashes > 2
    if me.goalie:
        return goalkeeping.keep_goal(known, reading, tactics, True)
    if _is_presser(known, reading):
        if not chosen:
            mind.stance = usual_stance(known, reading, tactics.second_presser)
        return off_the_ball.defend(known, reading, mind, tactics)
    if known.me == reading.ours.first:
        return intercept(known, reading.ours.point, reading.ours.cycles)
    return off_the_ball.take_up(known, mind.spot, off_the_ball.is_urgent(known, reading, mind))


@inline
def usual_stance(known: Snapshot, reading: Reading, second_presser: bool) -> int:
    if known.me == reading.ours.first:
        return Defence.PRESS.value
    me, ball = known.players[known.me], reading.theirs.point
    helps = second_presser and attack(me.side) * ball.real < 0.0
    return Defence.CONTAIN.value if helps else Defence.HOLD_POSITION.value


@inline
def _has_ball(known: Snapshot) -> bool:
    side = known.players[known.me].side
    return can_kick(known, known.me) and nearest(known, side, known.ball.position) == known.me


@inline
def _is_presser(known: Snapshot, reading: Reading) -> bool:
    is_near = known.me in (reading.ours.first, reading.ours.second)
    return (
        is_near and is_beaten(reading.ours, reading.theirs) and not known.players[known.me].goalie
    )


@kernel
def _line_up(known: Snapshot, mind: Mind) -> Command:
    me, place = known.players[known.me], kick_off_place(mind)
    mind.ticks = 0
    if square(attack(me.side) * me.position - place) > 1.0:
        return move(place)
    return turn_towards(me, 0j)


@kernel
def _set_play(
    known: Snapshot, play: Play, reading: Reading, mind: Mind, tactics: Tactics, ours: bool
) -> Command:
    me, ball = known.players[known.me], known.ball.position
    if ours and known.me == _taker(known, play):
        return _take_restart(known, play, reading, mind)
    if me.goalie:
        return goalkeeping.keep_goal(known, reading, tactics, False)
    spot, forward = mind.spot, attack(me.side)
    if play.mode == Mode.KICK_OFF:
        spot = forward * kick_off_place(mind)
    elif not ours and play.mode == Mode.GOAL_KICK:
        spot = complex(forward * min(forward * spot.real, PENALTY_X - 2.0), spot.imag)
    elif length(spot - ball) < CLEAR_DISTANCE + (-3.0 if ours else 1.0):
        spot = ball + with_length(
            spot - ball - 2.0 * forward, CLEAR_DISTANCE + (-3.0 if ours else 1.0)
        )
    return off_the_ball.take_up(known, spot, not ours and mind.line == Line.DEFENCE)


@kernel
def _taker(known: Snapshot, play: Play) -> int:
    """The goalkeeper takes goal kicks, and anything else only if it is the nearest by far."""
    if play.holder != NOBODY:
        return play.holder
    best, least = NOBODY, math.inf
    for index in seats_of(known, known.players[known.me].side):
        player = known.players[index]
        handicap = (-1e3 if play.mode == Mode.GOAL_KICK else 20.0) * player.goalie
        distance = length(player.position - known.ball.position) + handicap
        if distance < least:
            best, least = index, distance
    return best


@kernel
def _take_restart(known: Snapshot, play: Play, reading: Reading, mind: Mind) -> Command:
    parameters, me, ball = known.parameters, known.players[known.me], known.ball.position
    holding = play.holder == known.me
    if length(ball - me.position) > 0.8 and not (
        play.steps > _LAST_STEPS and can_kick(known, known.me)
    ):
        gap = length(ball - me.position - me.velocity)
        return run(parameters, me, ball, 0.3, 100.0 if gap > 2.0 else 35.0)
    wanted = me.position + 10.0 * attack(me.side) if holding else ball
    seen = seen_from(me.facing, wanted - me.position)
    if seen.real < 3.0 * abs(seen.imag) and play.steps <= _LAST_STEPS:
        return turn_towards(me, wanted)
    if not is_restart(play.mode) or play.steps < _SETTLING_STEPS * (2 if me.goalie else 1):
        return WAIT
    return on_the_ball.put_into_play(known, mind, reading.ours.offside, play.mode == Mode.GOAL_KICK)
