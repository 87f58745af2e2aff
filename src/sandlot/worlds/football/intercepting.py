"""Running to a place, and meeting the ball."""

from sandlot.engines.rcss.areas import attack
from sandlot.engines.rcss.commands import WAIT, Command, Verb, dash, dash_rate, inertia, veer
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import Footballer, reach
from sandlot.jit.decorators import kernel, routine
from sandlot.maths.geometry import angle_of, clamp, length, scaled, seen_from
from sandlot.worlds.football.running import turn_towards
from sandlot.worlds.football.snapshot import Snapshot, free_velocity

SPRINT = 100.0
_VEERS_UP_TO, _SHARPEST_VEER = 73.0, 90.0
"""Degrees. For more than the first it turns instead, unless its speed makes that slower."""
_LAST_STEPS = 4
_AT_EASE, _SURELY = 0.62, 0.88
"""Shares of its reach."""


@kernel
def run(known: Snapshot, point: complex, slack: float, power: float) -> Command:
    """Steer its line to within `slack` of `point`. Only a sharp turn needs a cycle to itself."""
    parameters, me = known.parameters, known.players[known.me]
    decay = me.type.player_decay
    offset = seen_from(me.facing, point - me.position - scaled(me.velocity, 1.0 / (1.0 - decay)))
    needed = length(offset) * (1.0 - decay) / me.type.dash_power_rate
    power = clamp(min(power, _spare(parameters, me), 2.5 * needed), 0.0, SPRINT)
    if offset.real > 0.0 and abs(offset.imag) < max(0.6 * slack, 0.134 * offset.real):
        return dash(power, 0.0)
    angle = angle_of(offset)
    is_too_sharp = (
        abs(angle) > _VEERS_UP_TO and min(abs(angle), _SHARPEST_VEER) * inertia(me) < 180.0
    )
    if is_too_sharp or power < min(SPRINT, 2.0 * abs(angle)):
        return turn_towards(me, point)
    return veer(parameters, me, power, angle)


@kernel
def _spare(parameters: Parameters, me: Footballer) -> float:
    """Below this much stamina, a player's recovery is harmed for the rest of the half."""
    return me.stamina - parameters.recover_dec_thr * parameters.stamina_max - 200.0


@kernel
def shuffle(parameters: Parameters, me: Footballer, point: complex) -> Command:
    """Step towards `point` with no turn, which would cost a cycle."""
    offset = seen_from(me.facing, point - me.position - me.velocity)
    angle = angle_of(offset)
    power = length(offset) / (me.type.dash_power_rate * me.effort * dash_rate(parameters, angle))
    return dash(clamp(min(0.7 * power, _spare(parameters, me)), 0.0, SPRINT), angle)


@kernel
def chase(known: Snapshot, point: complex) -> Command:
    parameters, me = known.parameters, known.players[known.me]
    if length(point - me.position - me.velocity) < 0.55 * reach(parameters, me):
        return turn_towards(me, me.position + 10.0 * attack(me.side))
    return run(known, point, 0.7 * reach(parameters, me), SPRINT)


@routine
def intercept(known: Snapshot, point: complex, cycles: int) -> Command:
    """By turning and running, it would meet the ball at `point` in `cycles`."""
    step = last_steps(
        known, min(cycles, _LAST_STEPS), reach(known.parameters, known.players[known.me])
    )
    return chase(known, point) if step.verb == Verb.WAIT else step


@kernel
def last_steps(known: Snapshot, cycles: int, within: float) -> Command:
    """The first of the fewest dashes, in any direction, that bring the ball `within`; or `WAIT`."""
    parameters, me, decay = (
        known.parameters,
        known.players[known.me],
        known.players[known.me].type.player_decay,
    )
    ball, velocity, drift, coast = (
        known.ball.position,
        free_velocity(known),
        me.position,
        me.velocity,
    )
    most, pace, travel = clamp(_spare(parameters, me), 0.0, SPRINT), 0.0, 0.0
    for cycle in range(cycles):
        ball, velocity = ball + velocity, scaled(velocity, parameters.ball_decay)
        drift, coast = drift + coast, scaled(coast, decay)
        pace = pace * decay + me.type.dash_power_rate * me.effort
        travel += pace
        offset = seen_from(me.facing, ball - drift)
        gap = length(offset)
        if gap < (_AT_EASE + 0.1) * within:
            return turn_towards(me, drift + 10.0 * attack(me.side))
        # Straight ahead has all the power, and often passes near enough.
        if (
            offset.real > 0.0
            and length(offset - min(offset.real, most * travel)) < _AT_EASE * within
        ):
            return dash(clamp((offset.real - 0.35) / travel, 0.0, most), 0.0)
        angle = angle_of(offset)
        sideways = travel * dash_rate(parameters, angle)
        if gap - most * sideways < (_SURELY - 0.03 * cycle) * within:
            return dash(min((gap - _AT_EASE * within) / sideways, most), angle)
        if (
            offset.real > 0.0
            and length(offset - min(offset.real, most * travel)) < _SURELY * within
        ):
            return dash(min(offset.real / travel, most), 0.0)
    return WAIT
