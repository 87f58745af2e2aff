"""The goalkeeper, while it has not the ball."""

from sandlot.engines.rcss.areas import HALF_LENGTH, attack, in_penalty_area
from sandlot.engines.rcss.commands import WAIT, Command, catch, dash
from sandlot.engines.rcss.pitch import NOBODY, Mode, Play
from sandlot.jit.decorators import kernel
from sandlot.maths.geometry import angle_of, clamp, dot, length, seen_from, with_length
from sandlot.worlds.football.running import turn_towards
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.off_the_ball import chase, run, tackle_away, tackle_probability
from sandlot.worlds.soccer.reading import Reading

_OFF_THE_LINE = 3.0
_WIDEST = 5.5


@kernel
def can_catch(known: Snapshot, play: Play) -> bool:
    me, ball = known.players[known.me], known.ball.position
    if not me.goalie or me.catch_ban or play.mode != Mode.PLAY_ON:
        return False
    if play.last_kicker != NOBODY and known.players[play.last_kicker].side == me.side:
        return False
    offset = seen_from(me.facing, ball - me.position)
    in_reach = length(offset) < known.parameters.catchable_area_l - 0.02 and offset.real > -0.45
    return in_reach and in_penalty_area(me.side, ball, -0.6)


@kernel
def catch_ball(known: Snapshot) -> Command:
    me = known.players[known.me]
    return catch(
        clamp(angle_of(seen_from(me.facing, known.ball.position - me.position)), -90.0, 90.0)
    )


@kernel
def keep_goal(known: Snapshot, reading: Reading, in_play: bool) -> Command:
    parameters, me, ball = known.parameters, known.players[known.me], known.ball
    goal = complex(-attack(me.side) * HALF_LENGTH, 0.0)
    is_shot = in_play and reading.theirs.cycles > 0 and _is_on_target(known, goal)
    if (
        is_shot
        and tackle_probability(known) > 0.6
        and dot(ball.velocity, me.position - ball.position) < 1.0
    ):
        return tackle_away(known)
    if (
        in_play
        and reading.ours.first == known.me
        and reading.ours.cycles <= reading.theirs.cycles + 1
    ):
        if reading.ours.cycles > 4:
            return chase(known, reading.ours.point)
        return _shuffle(known, reading.ours.point)
    if is_shot:
        aim = with_length(ball.velocity, 1.0)
        return _shuffle(known, ball.position + aim * dot(aim, me.position - ball.position))
    spot = goal + with_length(reading.focus() - goal, 2.0 * _OFF_THE_LINE)
    spot = complex(
        goal.real + attack(me.side) * clamp(abs(spot.real - goal.real), 1.0, _OFF_THE_LINE),
        clamp(0.75 * spot.imag, -_WIDEST, _WIDEST),
    )
    if length(spot - me.position) > 3.0:
        return run(parameters, me, spot, 1.0, 100.0)
    if length(spot - me.position) > 0.5:
        return _shuffle(known, spot)
    # Side on, it covers the goal's width fastest.
    across = 1j if (ball.position - me.position).imag > 0.0 else -1j
    return (
        WAIT
        if abs(me.facing.imag) > 0.97
        else turn_towards(parameters, me, me.position + 10.0 * across)
    )


@kernel
def _is_on_target(known: Snapshot, goal: complex) -> bool:
    ball = known.ball
    roll = ball.velocity * (1.0 / (1.0 - known.parameters.ball_decay))
    share = (goal.real - ball.position.real) / roll.real if roll.real != 0.0 else -1.0
    return 0.0 < share < 1.0 and abs(ball.position.imag + share * roll.imag) < 8.5


@kernel
def _shuffle(known: Snapshot, point: complex) -> Command:
    """Step towards `point` with no turn, which would cost a cycle."""
    me = known.players[known.me]
    offset = seen_from(me.facing, point - me.position - me.velocity)
    return dash(min(100.0, 250.0 * length(offset)), angle_of(offset))
