"""The base team: when a seat must decide, and each cycle's command."""

from sandlot.engines.rcss.areas import attack
from sandlot.engines.rcss.commands import WAIT, Command, Verb, dash
from sandlot.engines.rcss.pitch import NOBODY, OFF_THE_PITCH, Mode, Play, is_restart
from sandlot.jit.decorators import inline, kernel, natural
from sandlot.maths.geometry import square
from sandlot.worlds.football.intercepting import chase, intercept
from sandlot.worlds.football.snapshot import Snapshot, can_kick, nearest
from sandlot.worlds.soccer import (
    defending,
    goalkeeping,
    marking,
    off_the_ball,
    on_the_ball,
    restarts,
)
from sandlot.worlds.soccer.mind import Defence, Line, Mind, Occasion
from sandlot.worlds.soccer.reading import Reading, is_beaten
from sandlot.worlds.soccer.tactics import Tactics

_STANCE_TICKS, _ALERT_TICKS = 5, 6
_FAR = 21.0
_THINKING_TICKS, _SPOT_TICKS = 3, 6


@kernel
def forget(mind: Mind) -> None:
    mind.intent, mind.dashes, mind.stance_ticks, mind.ticks = NOBODY, 0, 0, 0
    mind.spot, mind.stance, mind.alert, mind.occasion = 0j, 0, 0, Occasion.NONE.value
    mind.receiver, mind.marks, mind.shift = NOBODY, NOBODY, 0j
    mind.errand, mind.errand_ticks, mind.man, mind.home = Occasion.NONE.value, 0, NOBODY, 0j


@inline
def must_decide(known: Snapshot, play: Play, reading: Reading, mind: Mind, defends: bool) -> bool:
    """`defends` says whether seats decide when the opponents have the ball, too."""
    mind.occasion = Occasion.NONE.value
    if play.mode != Mode.PLAY_ON or known.players[known.me].frozen or known.me == play.taker:
        return False
    if _has_ball(known):
        if mind.intent == NOBODY and mind.dashes == 0 and not goalkeeping.can_catch(known, play):
            mind.occasion = Occasion.ATTACK.value
    elif defends and mind.stance_ticks == 0 and _is_presser(known, reading):
        mind.occasion = Occasion.DEFENCE.value
    return mind.occasion != Occasion.NONE


@inline
def adopt(mind: Mind, action: int) -> None:
    """One of the paper's actions, if a decision was due."""
    if mind.occasion == Occasion.ATTACK:
        mind.intent, mind.patience, mind.meant_for = action, on_the_ball.PATIENCE, NOBODY
    elif mind.occasion == Occasion.DEFENCE:
        mind.stance, mind.stance_ticks = action, _STANCE_TICKS


@inline
def command(known: Snapshot, play: Play, reading: Reading, mind: Mind, tactics: Tactics) -> Command:
    mind.receiver = NOBODY
    if _may_run_on(known, reading, mind):
        mind.ticks += 1
        return dash(mind.pace, 0.0) if mind.pace > 0.0 else WAIT
    command = _command(known, play, reading, mind, tactics)
    mind.pace = _pace_after(command)
    if command.verb == Verb.KICK:
        play.passer, play.receiver = known.me, mind.receiver
    return command


@inline
def _pace_after(command: Command) -> float:
    if command.verb == Verb.DASH and command.angle == command.right_angle == 0.0:
        return max(command.power, command.right_power)
    return 0.0 if command.verb == Verb.WAIT else -1.0


@inline
def _is_far(known: Snapshot) -> bool:
    return square(known.ball.position - known.players[known.me].position) > _FAR**2


@inline
def _may_run_on(known: Snapshot, reading: Reading, mind: Mind) -> bool:
    """Far from the ball, a player need not think in every tick."""
    is_free = mind.pace >= 0.0 and mind.occasion == Occasion.NONE and known.me != reading.ours.first
    return is_free and not _is_due(known, mind, _THINKING_TICKS) and _is_far(known)


@inline
def _is_due(known: Snapshot, mind: Mind, period: int) -> bool:
    return natural(mind.ticks + known.me) % period == 0 or mind.ticks == 0


@inline
def _command(
    known: Snapshot, play: Play, reading: Reading, mind: Mind, tactics: Tactics
) -> Command:
    if play.mode in (Mode.BEFORE_KICK_OFF.value, Mode.GOAL.value):
        return restarts.line_up(known, mind)
    attacking = _is_attacking(known, play, reading, mind)
    if _is_due(known, mind, _SPOT_TICKS):
        keeps_choice = _is_far(known) and not _is_due(known, mind, 2 * _SPOT_TICKS)
        keeps_choice |= mind.errand == Occasion.SUPPORT
        off_the_ball.choose_spot(known, play, reading, mind, tactics, attacking, keeps_choice)
    if mind.marks != NOBODY and known.players[mind.marks].position != OFF_THE_PITCH:
        in_play = play.mode == Mode.PLAY_ON
        mind.spot = marking.marking_spot(known, tactics, mind, mind.marks, reading.focus(), in_play)
    mind.ticks += 1
    if play.mode == Mode.PLAY_ON or (attacking and restarts.is_goal_kick_taken(play, known)):
        return _play(known, play, reading, mind, tactics, attacking)
    mind.intent, mind.dashes = NOBODY, 0
    return restarts.set_play(known, play, reading, mind, tactics, attacking)


@inline
def _is_attacking(known: Snapshot, play: Play, reading: Reading, mind: Mind) -> bool:
    side = known.players[known.me].side
    mind.alert = max(mind.alert - 1, 0) if reading.possession() else _ALERT_TICKS
    if play.mode != Mode.PLAY_ON:
        return (play.side == side) == is_restart(play.mode)
    is_exposed = mind.line == Line.DEFENCE or attack(side) * known.ball.position.real < 0.0
    return reading.possession() and not (mind.alert > 0 and is_exposed)


@inline
def _play(
    known: Snapshot, play: Play, reading: Reading, mind: Mind, tactics: Tactics, attacking: bool
) -> Command:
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
    is_on_errand = mind.errand == Occasion.DEFENCE and is_beaten(reading.ours, reading.theirs)
    if is_on_errand or _is_presser(known, reading):
        if not (chosen or is_on_errand):
            mind.stance = usual_stance(known, reading, tactics)
        return off_the_ball.defend(known, reading, mind, tactics)
    if known.me == reading.ours.first:
        return intercept(known, reading.ours.point, reading.ours.cycles)
    return off_the_ball.take_up(
        known, mind.spot, off_the_ball.is_urgent(known, reading, mind, attacking)
    )


@inline
def usual_stance(known: Snapshot, reading: Reading, tactics: Tactics) -> int:
    if known.me == reading.ours.first:
        return Defence.PRESS.value
    helps = defending.needs_help(tactics, known.players[known.me].side, reading.theirs.point)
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
