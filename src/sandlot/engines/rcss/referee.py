"""The match referee, and a cycle under it."""

from sandlot.engines.rcss import areas, clearing
from sandlot.engines.rcss.areas import HALF_LENGTH, HALF_WIDTH, POST_RADIUS, in_penalty_area
from sandlot.engines.rcss.calls import (
    ball_is_stuck,
    call,
    call_fault,
    call_goal_kick,
    change_mode,
    drop_ball,
)
from sandlot.engines.rcss.collisions import bumps_ball
from sandlot.engines.rcss.commands import Command, obey
from sandlot.engines.rcss.cycle import move_everything, recuperate, settle
from sandlot.engines.rcss.offside import send_offenders_back
from sandlot.engines.rcss.parameters import CYCLES_A_SECOND
from sandlot.engines.rcss.pitch import (
    LEFT,
    NOBODY,
    RIGHT,
    Mode,
    Pitch,
    Touch,
    is_dead,
    is_pause,
    is_restart,
    put,
    refresh,
)
from sandlot.engines.rcss.touches import judge_touch
from sandlot.jit.decorators import inline, kernel
from sandlot.maths.streams import Stream

PAUSE_STEPS, GOAL_STEPS = 31, 51
_CLEARING_FROM = 26


@inline
def obey_under_referee(pitch: Pitch, index: int, command: Command, stream: Stream) -> None:
    obey(pitch, index, command, stream)
    if pitch.players[index].touch != Touch.NONE:
        judge_touch(pitch, index, stream)


@kernel
def finish_cycle(pitch: Pitch, stream: Stream) -> None:
    """All that follows the commands."""
    play, clock_runs = pitch.play, not is_dead(pitch.play.mode)
    if play.mode == Mode.TIME_OVER:
        recuperate(pitch)
        return
    if move_everything(pitch, stream):
        for index in range(len(pitch.players)):
            if bumps_ball(pitch, index):
                pitch.players[index].touch = Touch.BUMPED.value
                judge_touch(pitch, index, stream)
        settle(pitch, stream)
    play.cycle += clock_runs
    play.steps += 1
    _watch_clock(pitch)
    if ball_is_stuck(pitch):
        drop_ball(pitch, stream)
    if play.mode in (Mode.BEFORE_KICK_OFF.value, Mode.KICK_OFF.value):
        clearing.line_up_for_kick_off(pitch, stream)
    if is_pause(play.mode):
        _wait(pitch, stream)
    else:
        _keep_order(pitch, stream)
    _watch_lines(pitch, stream)
    _watch_holder(pitch, stream)
    play.last_ball = pitch.ball.position
    for player in pitch.players:
        player.offside &= play.mode == Mode.PLAY_ON
    recuperate(pitch)


@kernel
def begin_match(pitch: Pitch) -> None:
    play = pitch.play
    play.cycle = play.halves = play.goals_left = play.goals_right = 0
    play.restarts = play.timed_out = play.drop_balls = play.stuck_cycles = 0
    play.touched_in = play.contested_in = -1
    play.last_ball = play.anchor = 0j
    play.passer = play.receiver = NOBODY
    for player in pitch.players:
        player.cards = 0
    change_mode(pitch, Mode.BEFORE_KICK_OFF, LEFT)


@kernel
def begin_half(pitch: Pitch, stream: Stream) -> None:
    for player in pitch.players:
        refresh(player, pitch.parameters)
        player.turn, player.frozen, player.catch_ban = 0.0, 0, 0
        player.tackling = player.kicking = player.dashing = 0
    kick_off(pitch, pitch.play.side, stream)


@kernel
def kick_off(pitch: Pitch, side: int, stream: Stream) -> None:
    call(pitch, Mode.KICK_OFF, side, 0j, stream)
    clearing.line_up_for_kick_off(pitch, stream)


@kernel
def _watch_clock(pitch: Pitch) -> None:
    play, half = pitch.play, pitch.parameters.half_time * CYCLES_A_SECOND
    if half <= 0 or is_dead(play.mode) or play.cycle < half * (play.halves + 1):
        return
    play.halves += 1
    if play.halves >= pitch.parameters.nr_normal_halfs:
        change_mode(pitch, Mode.TIME_OVER, NOBODY)
    else:
        put(pitch.ball, 0j)
        change_mode(pitch, Mode.BEFORE_KICK_OFF, RIGHT if play.halves % 2 else LEFT)


@kernel
def _wait(pitch: Pitch, stream: Stream) -> None:
    play = pitch.play
    if play.mode in (Mode.GOAL.value, Mode.OFFSIDE.value):
        clearing.keep_in_surround(pitch)
    if play.mode == Mode.GOAL:
        clearing.clear_from_ball(pitch, play.side, stream)
        if play.steps >= GOAL_STEPS:
            play.cycle += 1
            kick_off(pitch, 1 - play.side, stream)
        return
    if play.steps >= _CLEARING_FROM:
        clearing.clear_from_ball(pitch, play.side, stream)
    if play.mode == Mode.OFFSIDE:
        send_offenders_back(pitch)
    if play.steps >= PAUSE_STEPS:
        play.cycle += 1
        is_indirect = clearing.leads_to_indirect_kick(pitch)
        mode = Mode.INDIRECT_FREE_KICK if is_indirect else Mode.FREE_KICK
        counts_at_once = play.mode == Mode.OFFSIDE
        call(pitch, mode, 1 - play.side, pitch.ball.position, stream)
        play.steps += counts_at_once


@kernel
def _keep_order(pitch: Pitch, stream: Stream) -> None:
    play, parameters = pitch.play, pitch.parameters
    mode = play.mode
    held_off = clearing.BOTH_SIDES if play.mode == Mode.DROP_BALL else 1 - play.side
    clearing.keep_in_surround(pitch)
    if mode == Mode.GOAL_KICK:
        clearing.clear_penalty_area(pitch, play.side)
        if not in_penalty_area(play.side, pitch.ball.position, parameters.ball_size):
            change_mode(pitch, Mode.PLAY_ON, NOBODY)
    elif mode not in (Mode.PLAY_ON.value, Mode.TIME_OVER.value):
        if pitch.ball.velocity != 0j:
            change_mode(pitch, Mode.PLAY_ON, NOBODY)
        clearing.clear_from_ball(pitch, held_off, stream)
    if is_restart(play.mode) and 0 < parameters.drop_ball_time <= play.steps:
        play.timed_out += 1
        drop_ball(pitch, stream)


@kernel
def _watch_lines(pitch: Pitch, stream: Stream) -> None:
    play, ball, size = pitch.play, pitch.ball.position, pitch.parameters.ball_size
    if is_dead(play.mode) or play.holder != NOBODY:
        return
    defenders = areas.end_of(ball)
    last = NOBODY if play.last_toucher == NOBODY else pitch.players[play.last_toucher].side
    if abs(ball.real) > HALF_LENGTH + size:
        if _went_in(pitch) and not play.indirect:
            play.goals_left += defenders == RIGHT
            play.goals_right += defenders == LEFT
            call(pitch, Mode.GOAL, 1 - defenders, ball, stream)
        elif last == defenders:
            corner = areas.beside(ball, areas.CORNER_X, areas.CORNER_Y)
            call(pitch, Mode.CORNER_KICK, 1 - defenders, corner, stream)
        else:
            call_goal_kick(pitch, defenders, stream)
    elif abs(ball.imag) > HALF_WIDTH + size:
        if last == NOBODY:
            drop_ball(pitch, stream)
        else:
            call(pitch, Mode.KICK_IN, 1 - last, areas.within(ball, HALF_LENGTH, HALF_WIDTH), stream)


@kernel
def _went_in(pitch: Pitch) -> bool:
    before, now = pitch.play.last_ball, pitch.ball.position
    line = HALF_LENGTH + pitch.parameters.ball_size
    mouth = pitch.parameters.goal_width / 2.0 + POST_RADIUS
    if abs(before.real) > (line if abs(before.imag) <= mouth else HALF_LENGTH):
        return False
    goal_x = line if now.real > 0.0 else -line
    y = before.imag + (now.imag - before.imag) * (goal_x - before.real) / (now.real - before.real)
    return abs(y) <= mouth


@kernel
def _watch_holder(pitch: Pitch, stream: Stream) -> None:
    if pitch.play.holder != NOBODY:
        side = pitch.players[pitch.play.holder].side
        if not in_penalty_area(side, pitch.ball.position, pitch.parameters.ball_size):
            call_fault(pitch, Mode.CATCH_FAULT, side, stream)
