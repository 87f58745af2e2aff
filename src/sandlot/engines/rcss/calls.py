"""The referee's calls: each sets the play mode, and puts the ball and the players where it says."""

from sandlot.engines.rcss import areas
from sandlot.engines.rcss.areas import HALF_LENGTH, HALF_WIDTH, beside, end_of, in_penalty_area
from sandlot.engines.rcss.clearing import BOTH_SIDES, clear_from_ball, keep_in_surround
from sandlot.engines.rcss.pitch import NOBODY, Mode, Pitch, is_restart, put
from sandlot.jit.decorators import inline, kernel
from sandlot.maths.geometry import square
from sandlot.maths.streams import Stream


@kernel
def change_mode(pitch: Pitch, mode: Mode, side: int) -> None:
    """`side` takes the restart, scored the goal, or committed the offence."""
    play = pitch.play
    play.mode, play.side, play.steps = mode.value, side, 0
    play.holder = NOBODY
    if mode != Mode.PLAY_ON:
        play.last_toucher = play.last_kicker = play.earlier_kicker = play.taker = NOBODY
        play.indirect = mode == Mode.INDIRECT_FREE_KICK
        for player in pitch.players:
            player.offside = False


@kernel
def call(pitch: Pitch, mode: Mode, side: int, spot: complex, stream: Stream) -> None:
    put(pitch.ball, spot)
    change_mode(pitch, mode, side)
    if is_restart(mode.value):
        pitch.play.restarts += 1
        clear_from_ball(pitch, 1 - side, stream)


@kernel
def call_goal_kick(pitch: Pitch, side: int, stream: Stream) -> None:
    y = areas.GOAL_AREA_Y if pitch.ball.position.imag > 0.0 else -areas.GOAL_AREA_Y
    call(pitch, Mode.GOAL_KICK, side, complex(-areas.attack(side) * areas.GOAL_AREA_X, y), stream)


@kernel
def call_fault(pitch: Pitch, mode: Mode, side: int, stream: Stream) -> None:
    spot = areas.within(pitch.ball.position, HALF_LENGTH, HALF_WIDTH)
    if mode == Mode.BACK_PASS and areas.in_goal_area(spot):
        spot = complex(-areas.attack(side) * areas.GOAL_AREA_X, spot.imag)
    elif mode != Mode.BACK_PASS:
        spot = out_of_penalty_area(side, spot)
    call(pitch, mode, side, spot, stream)


@kernel
def drop_ball(pitch: Pitch, stream: Stream) -> None:
    spot = areas.within(pitch.ball.position, HALF_LENGTH, HALF_WIDTH)
    put(pitch.ball, out_of_penalty_area(end_of(spot), spot))
    change_mode(pitch, Mode.DROP_BALL, NOBODY)
    clear_from_ball(pitch, BOTH_SIDES, stream)
    keep_in_surround(pitch)
    change_mode(pitch, Mode.PLAY_ON, NOBODY)
    pitch.play.drop_balls += 1


@kernel
def out_of_penalty_area(side: int, spot: complex) -> complex:
    inside = in_penalty_area(side, spot, 0.0)
    return beside(spot, areas.PENALTY_X, areas.PENALTY_Y) if inside else spot


@inline
def ball_is_stuck(pitch: Pitch) -> bool:
    """Count this cycle against a ball that has stayed near its anchor."""
    play, parameters = pitch.play, pitch.parameters
    if parameters.ball_stuck_area <= 0.0 or parameters.drop_ball_time <= 0:
        return False
    near = square(pitch.ball.position - play.anchor) <= parameters.ball_stuck_area**2
    near &= play.mode == Mode.PLAY_ON
    play.stuck_cycles += 1
    stuck = near and play.stuck_cycles >= parameters.drop_ball_time
    if stuck or not near:
        play.anchor, play.stuck_cycles = pitch.ball.position, 0
    return stuck
