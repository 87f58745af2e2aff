"""What the referee makes of a touch of the ball. It is judged at once, even before the step."""

from sandlot.engines.rcss.areas import HALF_LENGTH, HALF_WIDTH, in_penalty_area, within
from sandlot.engines.rcss.calls import call, call_fault, call_goal_kick, change_mode
from sandlot.engines.rcss.fouls import judge_tackle
from sandlot.engines.rcss.offside import ACTIVE_WITHIN, call_offside, mark_offsides
from sandlot.engines.rcss.pitch import NOBODY, Mode, Pitch, Touch, is_dead
from sandlot.jit.decorators import kernel
from sandlot.maths.geometry import square
from sandlot.maths.streams import Stream

_NEVER_OFFSIDE = (Mode.KICK_IN.value, Mode.CORNER_KICK.value, Mode.GOAL_KICK.value)


@kernel
def judge_touch(pitch: Pitch, index: int, stream: Stream) -> None:
    play, player = pitch.play, pitch.players[index]
    touch, player.touch = player.touch, Touch.NONE.value
    if is_dead(play.mode):
        return
    if touch == Touch.MISSED:
        if player.offside and square(player.position - pitch.ball.position) < ACTIVE_WITHIN**2:
            call_offside(pitch, player, stream)
        return
    again, is_deliberate = play.touched_in == play.cycle, touch == Touch.FOULED
    is_tackle = is_deliberate or touch == Touch.TACKLED
    touch = Touch.KICKED.value if is_tackle else touch
    _judge_offside(pitch, index, again, stream)
    _judge_restart(pitch, index, touch, stream)
    _remember(pitch, index, touch, again)
    if touch in (Touch.CAUGHT.value, Touch.PUNCHED.value):
        _judge_catch(pitch, index, touch == Touch.CAUGHT, stream)
    elif is_tackle:
        judge_tackle(pitch, index, is_deliberate, stream)


@kernel
def _judge_offside(pitch: Pitch, index: int, again: bool, stream: Stream) -> None:
    if pitch.players[index].offside:
        call_offside(pitch, pitch.players[index], stream)
    elif again or pitch.play.mode in _NEVER_OFFSIDE or not pitch.parameters.use_offside:
        for player in pitch.players:
            player.offside = False
    else:
        mark_offsides(pitch, index)


@kernel
def _judge_restart(pitch: Pitch, index: int, touch: int, stream: Stream) -> None:
    play, player = pitch.play, pitch.players[index]
    if play.mode == Mode.GOAL_KICK and player.side != play.side:
        call_goal_kick(pitch, play.side, stream)
    elif index == play.taker:
        if player.dashed and pitch.parameters.free_kick_faults:
            call_fault(pitch, Mode.FREE_KICK_FAULT, player.side, stream)
    elif play.mode == Mode.PLAY_ON or touch != Touch.KICKED:
        play.indirect &= play.taker == NOBODY
        play.taker = NOBODY
    elif not is_dead(play.mode):
        play.taker, player.dashed = index, False
        if play.mode != Mode.GOAL_KICK:
            change_mode(pitch, Mode.PLAY_ON, NOBODY)


@kernel
def _remember(pitch: Pitch, index: int, touch: int, again: bool) -> None:
    play, player = pitch.play, pitch.players[index]
    push = player.push if touch == Touch.KICKED else 0.0
    again &= play.last_toucher != NOBODY
    if again and pitch.players[play.last_toucher].side != player.side:
        play.contested_in = play.cycle
    if play.contested_in == play.cycle:
        play.last_kicker = play.earlier_kicker = NOBODY
    elif touch == Touch.KICKED and index != play.last_kicker:
        play.last_kicker, play.earlier_kicker = index, play.last_kicker
    in_play = abs(pitch.ball.position.real) <= HALF_LENGTH + pitch.parameters.ball_size
    if in_play and (not again or push >= play.strongest_push):
        play.last_toucher, play.strongest_push = index, push
    play.touched_in = play.cycle


@kernel
def would_be_back_pass(pitch: Pitch, goalie: int) -> bool:
    """A goalkeeper may catch its own kick only if an opponent's came before it."""
    play = pitch.play
    passer = play.last_kicker
    if passer == goalie and play.earlier_kicker != NOBODY:
        passer = play.earlier_kicker
    return passer != NOBODY and pitch.players[passer].side == pitch.players[goalie].side


@kernel
def _judge_catch(pitch: Pitch, index: int, is_held: bool, stream: Stream) -> None:
    side, ball = pitch.players[index].side, pitch.ball.position
    if not in_penalty_area(side, ball, pitch.parameters.ball_size):
        call_fault(pitch, Mode.CATCH_FAULT, side, stream)
    elif pitch.parameters.back_passes and would_be_back_pass(pitch, index):
        call_fault(pitch, Mode.BACK_PASS, side, stream)
    elif not is_held:
        pitch.play.last_kicker = pitch.play.earlier_kicker = NOBODY
    else:
        call(pitch, Mode.FREE_KICK, side, within(ball, HALF_LENGTH, HALF_WIDTH), stream)
        pitch.play.holder, pitch.play.holder_moves = index, 0
