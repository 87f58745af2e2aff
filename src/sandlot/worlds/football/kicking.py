"""Skills with the ball: HoldBall and PassBall."""

import math

from sandlot.engines.rcss.areas import HALF_LENGTH, attack
from sandlot.engines.rcss.commands import Command, kick, kick_loss
from sandlot.engines.rcss.parameters import contact
from sandlot.engines.rcss.pitch import reach
from sandlot.jit.decorators import kernel
from sandlot.maths.geometry import angle_of, clamp, cross, dot, length, seen_from, with_length
from sandlot.worlds.football.running import turn_towards
from sandlot.worlds.football.snapshot import Snapshot, nearest

_SHIELD_WITHIN = 5.0
_EIGHTH_TURN = complex(math.sqrt(0.5), math.sqrt(0.5))
_IN_PLACE = 0.3
_SAFELY_IN_REACH = 0.85
_ARRIVAL_SPEED = 1.2
_HURRIED_WITHIN = 2.0
_TAP_MARGIN = 0.16
_NEARLY = 0.85


@kernel
def hold_ball(known: Snapshot, margin: float) -> Command:
    """HoldBall: keep it away from the nearest opponent, `margin` of the way out to full reach."""
    parameters, me, ball = known.parameters, known.players[known.me], known.ball
    opponent = known.players[nearest(known, 1 - me.side, ball.position)]
    away = me.facing
    if length(opponent.position - ball.position) < _SHIELD_WITHIN:
        away = with_length(me.position - opponent.position, 1.0)
        away *= _EIGHTH_TURN.conjugate() if cross(away, opponent.facing) > 0.0 else _EIGHTH_TURN
    spot = me.position + away * (contact(parameters) + margin * me.type.kickable_margin)
    next_gap = length(ball.position + ball.velocity - me.position - me.velocity)
    if length(ball.position - spot) < _IN_PLACE and next_gap < _SAFELY_IN_REACH * reach(
        parameters, me
    ):
        return turn_towards(me, complex(attack(me.side) * HALF_LENGTH, 0.0))
    return tap(known, away, margin)


@kernel
def pass_ball(known: Snapshot, target: complex) -> Command:
    """PassBall: kick now if that is nearly strong enough, else first set the ball up."""
    parameters, me, ball = known.parameters, known.players[known.me], known.ball
    speed = _speed_to_arrive(length(target - ball.position), parameters.ball_decay)
    wanted = with_length(target - ball.position, speed)
    rate = _kick_rate(known)
    push = _push_along(wanted, ball.velocity, rate * parameters.maxpower)
    if speed > parameters.ball_speed_max:
        if length(ball.velocity + push) > _NEARLY * parameters.ball_accel_max:
            return _kick(known, push, rate)
        if rate > _NEARLY * parameters.kick_power_rate:
            return _kick(known, -ball.velocity, rate)
        return tap(known, me.facing, _TAP_MARGIN)
    opponent = known.players[nearest(known, 1 - me.side, ball.position)]
    hurried = length(opponent.position - ball.position) < _HURRIED_WITHIN
    if length(wanted - ball.velocity) <= (130.0 if hurried else 105.0) * rate:
        return _kick(known, push, rate)
    return tap(known, me.facing, _TAP_MARGIN)


@kernel
def kick_towards(known: Snapshot, velocity: complex) -> Command:
    """The kick that gives the ball `velocity`, or failing that its direction."""
    rate = _kick_rate(known)
    push = _push_along(velocity, known.ball.velocity, rate * known.parameters.maxpower)
    return _kick(known, push, rate)


@kernel
def hardest_kick(aim: complex, velocity: complex, most: float) -> float:
    """The speed along the unit vector `aim` that a push of `most` can give a ball at `velocity`."""
    aside = cross(aim, velocity)
    return dot(aim, velocity) + math.sqrt(most * most - aside * aside) if abs(aside) < most else 0.0


@kernel
def hardest_push(known: Snapshot) -> float:
    return _kick_rate(known) * known.parameters.maxpower


@kernel
def _speed_to_arrive(distance: float, decay: float) -> float:
    growth = math.log(1.0 + distance * (1.0 / decay - 1.0) / _ARRIVAL_SPEED)
    cycles = math.floor(growth / -math.log(decay) + 0.5)
    return _ARRIVAL_SPEED / decay**cycles


@kernel
def _push_along(wanted: complex, velocity: complex, most: float) -> complex:
    """The push, no larger than `most`, that gives `wanted`, or failing that its direction."""
    if length(wanted - velocity) <= most:
        return wanted - velocity
    aim = with_length(wanted, 1.0)
    aside = clamp(-cross(aim, velocity), -most, most)
    return aim * complex(math.sqrt(most * most - aside * aside), aside)


@kernel
def tap(known: Snapshot, direction: complex, margin: float) -> Command:
    return put_ball(known, beside(known, direction, margin))


@kernel
def beside(known: Snapshot, direction: complex, margin: float) -> complex:
    """From the player's next position, `margin` of the way out to its full reach."""
    me = known.players[known.me]
    distance = contact(known.parameters) + margin * me.type.kickable_margin
    return me.position + me.velocity + direction * distance


@kernel
def put_ball(known: Snapshot, spot: complex) -> Command:
    """If it is too fast for that, stop it."""
    parameters, me, ball = known.parameters, known.players[known.me], known.ball
    push, rate = spot - ball.position - ball.velocity, _kick_rate(known)
    if length(push) > rate * parameters.maxpower and length(ball.velocity) > 0.1:
        push = me.velocity - ball.velocity
    return _kick(known, push, rate)


@kernel
def _kick_rate(known: Snapshot) -> float:
    """The acceleration that one unit of power gives the ball where it lies."""
    loss = kick_loss(known.parameters, known.players[known.me], known.ball)
    return known.parameters.kick_power_rate * (1.0 - loss)


@kernel
def _kick(known: Snapshot, push: complex, rate: float) -> Command:
    power = min(length(push) / rate, known.parameters.maxpower)
    angle = angle_of(seen_from(known.players[known.me].facing, push))
    return kick(power, angle)
