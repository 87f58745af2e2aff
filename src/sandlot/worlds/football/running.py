"""Skills without the ball: turning, running to a point, and GoToBall."""

from typing import NamedTuple

from sandlot.engines.rcss.areas import attack
from sandlot.engines.rcss.commands import WAIT, Command, Verb, dash, inertia, turn
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import Footballer, reach
from sandlot.jit.decorators import compiled, kernel
from sandlot.maths.geometry import angle_of, clamp, length, scaled, seen_from, square
from sandlot.worlds.football.snapshot import Snapshot, nearest

HORIZON = 30
"""Cycles that a player looks ahead."""
_FAR = 10.0
_SURE = 0.95
_COMFORTABLE = 0.8
_PRESSED = 3.0
_BACK_STEP = 2.5


@compiled
class Interception(NamedTuple):
    cycles: int
    point: complex


@kernel
def turn_towards(me: Footballer, point: complex) -> Command:
    angle = angle_of(seen_from(me.facing, point - me.position - me.velocity))
    return turn(angle * inertia(me))


@kernel
def _dash_towards(parameters: Parameters, me: Footballer, point: complex) -> Command:
    """The dash that ends this cycle nearest to `point`."""
    ahead = seen_from(me.facing, point - me.position - me.velocity).real
    power = ahead / (me.type.dash_power_rate * me.effort)
    return dash(clamp(power, parameters.min_dash_power, parameters.max_dash_power), 0.0)


@kernel
def run_to(parameters: Parameters, me: Footballer, point: complex, slope: float) -> Command:
    """Dash if `point` lies within `slope` (a tangent) of straight ahead, else turn."""
    at_rest = me.position + scaled(me.velocity, 1.0 / (1.0 - me.type.player_decay))
    offset = seen_from(me.facing, point - at_rest)
    if abs(offset.imag) < slope * offset.real:
        return _dash_towards(parameters, me, point)
    return turn_towards(me, point)


@kernel
def interception(known: Snapshot, index: int, velocity: complex, horizon: int) -> Interception:
    """When and where a player can first have in reach a ball that rolls at `velocity`.

    If it cannot within `horizon` cycles, the answer is one cycle more, and where the ball is then.
    """
    parameters, player = known.parameters, known.players[index]
    ball, drift, coast = known.ball.position, player.position, player.velocity
    push, within = 100.0 * player.type.dash_power_rate * player.effort, reach(parameters, player)
    decay = player.type.player_decay
    pace = run = run_after_one_turn = run_after_two_turns = 0.0
    for cycles in range(horizon + 1):
        if square(ball - drift) < (run + within) ** 2:
            offset = seen_from(player.facing, ball - drift)
            if abs(offset.imag) < within and _needs_no_turn(within, offset):
                miss = length(offset - clamp(offset.real, 0.0, run))
            else:
                miss = length(offset) - run_after_one_turn
                if miss < within and abs(angle_of(offset)) * inertia(player) > 180.0:
                    miss = length(offset) - run_after_two_turns
            if miss < within:
                return Interception(cycles, ball)
        ball, velocity = ball + velocity, scaled(velocity, parameters.ball_decay)
        drift, coast = drift + coast, scaled(coast, decay)
        pace = pace * decay + push
        run, run_after_one_turn, run_after_two_turns = run + pace, run, run_after_one_turn
    return Interception(horizon + 1, ball)


@kernel
def _needs_no_turn(within: float, offset: complex) -> bool:
    """Whether the runner's line passes near enough to the target: the farther, the more lenient.

    A target just behind counts too, since the benchmark's players try to step back to it.
    """
    distance = square(offset)
    reaches = 3.0 if distance > (2.0 * _FAR) ** 2 else 2.0 if distance > _FAR**2 else 0.9
    return abs(offset.imag) < reaches * within and offset.real > -_BACK_STEP


@kernel
def go_to_ball(known: Snapshot, velocity: complex, meeting: Interception) -> Command:
    """GoToBall, for a ball that rolls at `velocity` and can first be met at `meeting`."""
    parameters, me = known.parameters, known.players[known.me]
    if meeting.cycles <= 2:
        command = _receive(known, velocity)
        if command.verb != Verb.WAIT:
            return command
    drift, coast = me.position, me.velocity
    for _ in range(min(meeting.cycles, 4)):
        drift, coast = drift + coast, scaled(coast, me.type.player_decay)
    if _needs_no_turn(reach(parameters, me), seen_from(me.facing, meeting.point - drift)):
        return _dash_towards(parameters, me, meeting.point)
    return turn_towards(me, meeting.point)


@kernel
def _receive(known: Snapshot, velocity: complex) -> Command:
    """The last step to the ball, or `WAIT` if no one step will do."""
    parameters, me = known.parameters, known.players[known.me]
    ball, coasted = known.ball.position + velocity, me.position + me.velocity
    step = _dash_towards(parameters, me, ball)
    dashed = coasted + me.facing * (step.power * me.type.dash_power_rate * me.effort)
    step_will_do = length(ball - dashed) < _SURE * reach(parameters, me)
    opponent = known.players[nearest(known, 1 - me.side, me.position)]
    if step_will_do and length(opponent.position - me.position) < _PRESSED:
        return step
    gap = min(length(ball - coasted), length(ball + velocity * parameters.ball_decay - coasted))
    if gap < _COMFORTABLE * reach(parameters, me):
        return turn_towards(me, coasted + attack(me.side))
    return step if step_will_do else WAIT
