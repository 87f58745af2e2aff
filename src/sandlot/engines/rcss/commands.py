"""What each body command does. A player gives at most one a cycle."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sandlot.engines.rcss.collisions import resolve_collisions
from sandlot.engines.rcss.motion import noise
from sandlot.engines.rcss.parameters import Parameters, contact
from sandlot.engines.rcss.pitch import (
    LEFT,
    Body,
    Footballer,
    Mode,
    Pitch,
    Play,
    Touch,
    can_reach,
    is_dead,
    is_sent_off,
    reach,
)
from sandlot.jit.decorators import compiled, inline, kernel
from sandlot.jit.records import Record
from sandlot.maths.geometry import angle_of, clamp, dot, length, seen_from, unit, with_length
from sandlot.maths.streams import Stream, between, uniform

_SHOWS_FOR = 2
"""A dash or a kick shows in its own cycle and the next."""


class Verb(IntEnum):
    WAIT = 0
    TURN = 1
    DASH = 2
    KICK = 3
    TACKLE = 4
    CATCH = 5
    MOVE = 6


@compiled
class Command(NamedTuple):
    """Angles are relative to the body. In a dash, `power` and `angle` are the left leg's.

    A tackle with any `power` is meant as a foul.
    """

    verb: int
    power: float
    angle: float
    right_power: float
    right_angle: float
    target: complex


class Order(Record):
    """A `Command`, where it can be kept."""

    verb: int
    power: float
    angle: float
    right_power: float
    right_angle: float
    target: complex


@kernel
def keep(command: Command, it: Order) -> None:
    it.verb, it.power, it.angle, it.right_power, it.right_angle, it.target = command


@kernel
def command_of(it: Order) -> Command:
    return Command(it.verb, it.power, it.angle, it.right_power, it.right_angle, it.target)


WAIT = Command(Verb.WAIT.value, 0.0, 0.0, 0.0, 0.0, 0j)


@kernel
def turn(moment: float) -> Command:
    return Command(Verb.TURN.value, 0.0, moment, 0.0, 0.0, 0j)


@kernel
def dash(power: float, angle: float) -> Command:
    return Command(Verb.DASH.value, power, angle, power, angle, 0j)


@kernel
def veer(parameters: Parameters, player: Footballer, power: float, angle: float) -> Command:
    """A dash that also turns the body by `angle`, as far as it can: the inner leg pushes less.

    At full power, it stops pushing for about 57 degrees, and pushes backwards for more.
    """
    rate = player.effort * player.type.dash_power_rate
    inner = power - math.radians(abs(angle)) * 2.0 * parameters.player_size / rate
    way = 0.0 if inner >= 0.0 else 180.0
    inner = inner if inner >= 0.0 else min(-inner / parameters.back_dash_rate, power)
    if angle > 0.0:
        return Command(Verb.DASH.value, power, 0.0, inner, way, 0j)
    return Command(Verb.DASH.value, inner, way, power, 0.0, 0j)


@kernel
def kick(power: float, angle: float) -> Command:
    return Command(Verb.KICK.value, power, angle, 0.0, 0.0, 0j)


@kernel
def tackle(angle: float, is_foul: bool) -> Command:
    return Command(Verb.TACKLE.value, 1.0 * is_foul, angle, 0.0, 0.0, 0j)


@kernel
def catch(angle: float) -> Command:
    return Command(Verb.CATCH.value, 0.0, angle, 0.0, 0.0, 0j)


@kernel
def move(target: complex) -> Command:
    """`target` is as the player's side sees the pitch: attacking towards +x."""
    return Command(Verb.MOVE.value, 0.0, 0.0, 0.0, 0.0, target)


@inline
def obey(pitch: Pitch, index: int, command: Command, stream: Stream) -> None:
    parameters, play, player = pitch.parameters, pitch.play, pitch.players[index]
    if player.frozen or is_sent_off(player):
        return
    if command.verb == Verb.TURN:
        _turn(parameters, player, command.angle, stream)
    elif command.verb == Verb.DASH:
        _dash(parameters, player, command, stream)
    elif command.verb == Verb.KICK:
        player.kicking = _SHOWS_FOR
        if not is_dead(play.mode):
            _kick(parameters, player, pitch.ball, command.power, command.angle, stream)
    elif command.verb == Verb.TACKLE:
        player.frozen = player.tackling = parameters.tackle_cycles
        if not is_dead(play.mode):
            is_foul = command.power != 0.0 and _has_victim(pitch, player.side)
            _tackle(parameters, player, pitch.ball, command.angle, is_foul, stream)
    elif command.verb == Verb.CATCH and play.mode == Mode.PLAY_ON:
        _catch(parameters, player, pitch.ball, command.angle, stream)
        if player.touch == Touch.CAUGHT:
            resolve_collisions(pitch, stream)
    elif command.verb == Verb.MOVE and _may_move(parameters, play, index):
        player.position = command.target if player.side == LEFT else -command.target
        resolve_collisions(pitch, stream)


@kernel
def _may_move(parameters: Parameters, play: Play, index: int) -> bool:
    if index != play.holder:
        return play.mode in (Mode.BEFORE_KICK_OFF.value, Mode.GOAL.value)
    play.holder_moves += 1
    return play.holder_moves <= parameters.goalie_max_moves


@kernel
def inertia(player: Footballer) -> float:
    """What a turn's moment is divided by."""
    return 1.0 + player.type.inertia_moment * length(player.velocity)


@kernel
def _turn_noise(parameters: Parameters, stream: Stream) -> float:
    return 1.0 + between(stream, -parameters.player_rand, parameters.player_rand)


@kernel
def _turn(parameters: Parameters, player: Footballer, moment: float, stream: Stream) -> None:
    moment = clamp(moment, -180.0, 180.0) * _turn_noise(parameters, stream)
    player.turn = moment / inertia(player)


@kernel
def _dash(parameters: Parameters, player: Footballer, command: Command, stream: Stream) -> None:
    left_power = clamp(command.power, parameters.min_dash_power, parameters.max_dash_power)
    right_power = clamp(command.right_power, parameters.min_dash_power, parameters.max_dash_power)
    player.dashed, player.dashing = True, _SHOWS_FOR
    left_cost, right_cost = _leg_cost(left_power), _leg_cost(right_power)
    available = player.stamina + player.type.extra_stamina
    player.stamina = max(0.0, player.stamina - left_cost - right_cost)
    if left_cost + right_cost > available:
        # The right leg's share is taken against the left's reduced one, so a tired player veers.
        left_share = available / (left_cost + right_cost)
        left_power *= left_share
        right_power *= available / (left_cost * left_share + right_cost)

    left = _leg_push(parameters, player, left_power, command.angle)
    right = _leg_push(parameters, player, right_power, command.right_angle)
    player.acceleration = player.facing * (left + right) * 0.5
    if left.real != right.real:
        player.turn = _spin(parameters, left, right) * _turn_noise(parameters, stream)


@kernel
def turn_of(parameters: Parameters, player: Footballer, command: Command) -> float:
    """The degrees by which a command turns the body, but for noise and a lack of stamina."""
    if command.verb == Verb.TURN:
        return clamp(command.angle, -180.0, 180.0) / inertia(player)
    if command.verb != Verb.DASH or (command.power, command.angle) == (
        command.right_power,
        command.right_angle,
    ):
        return 0.0
    left = _leg_push(parameters, player, command.power, command.angle)
    return _spin(
        parameters, left, _leg_push(parameters, player, command.right_power, command.right_angle)
    )


@kernel
def _spin(parameters: Parameters, left: complex, right: complex) -> float:
    return math.degrees((left.real - right.real) / (2.0 * parameters.player_size))


@kernel
def _leg_cost(power: float) -> float:
    return power / 2.0 if power >= 0.0 else -power


@kernel
def _leg_push(parameters: Parameters, player: Footballer, power: float, angle: float) -> complex:
    """A leg's acceleration, in the body's frame."""
    push = power * player.effort * player.type.dash_power_rate
    if angle == 0.0:
        return complex(push, 0.0)
    angle = clamp(angle, -180.0, 180.0)
    if parameters.dash_angle_step > 0.0:
        angle = parameters.dash_angle_step * np.rint(angle / parameters.dash_angle_step)
    return unit(angle) * (push * dash_rate(parameters, angle))


@kernel
def dash_rate(parameters: Parameters, angle: float) -> float:
    """The share of a dash's power that is left at this angle from the body."""
    side, quarters = parameters.side_dash_rate, abs(angle) / 90.0
    if quarters <= 1.0:
        return clamp(1.0 + (side - 1.0) * quarters, 0.0, 1.0)
    return clamp(side + (parameters.back_dash_rate - side) * (quarters - 1.0), 0.0, 1.0)


@kernel
def kick_loss(parameters: Parameters, player: Footballer, ball: Body) -> float:
    """The share of a kick's power that is lost to where the ball lies."""
    offset = seen_from(player.facing, ball.position - player.position)
    gap = (length(offset) - contact(parameters)) / player.type.kickable_margin
    return 0.25 * abs(angle_of(offset)) / 180.0 + 0.25 * gap


@kernel
def kick_push(
    parameters: Parameters, player: Footballer, ball: Body, power: float, angle: float
) -> complex:
    """The acceleration that a kick gives the ball, noise aside."""
    rate = parameters.kick_power_rate * (1.0 - kick_loss(parameters, player, ball))
    return player.facing * unit(clamp(angle, -180.0, 180.0)) * (power * rate)


@kernel
def _speed_rate(parameters: Parameters, ball: Body) -> float:
    return 0.5 * length(ball.velocity) / (parameters.ball_speed_max * parameters.ball_decay)


@kernel
def _kick(
    parameters: Parameters,
    player: Footballer,
    ball: Body,
    power: float,
    angle: float,
    stream: Stream,
) -> None:
    player.touch = Touch.MISSED.value
    if length(ball.position - player.position) > reach(parameters, player):
        return
    power = clamp(power, parameters.minpower, parameters.maxpower)
    loss = kick_loss(parameters, player, ball)
    spread = player.type.kick_rand * power / parameters.maxpower
    _push(player, ball, kick_push(parameters, player, ball, power, angle))
    ball.acceleration += noise(stream, spread * (1.0 + loss + _speed_rate(parameters, ball)))


@kernel
def _push(player: Footballer, ball: Body, acceleration: complex) -> None:
    ball.acceleration += acceleration
    player.touch, player.push = Touch.KICKED.value, length(acceleration)


@kernel
def _has_victim(pitch: Pitch, side: int) -> bool:
    found = False
    for other in pitch.players:
        found |= other.side != side and can_reach(pitch.parameters, other, pitch.ball.position)
    return found


@kernel
def tackle_risk(parameters: Parameters, offset: complex, is_foul: bool) -> float:
    """The probability that it fails, with the ball at `offset` in the body's frame."""
    ahead, aside = offset.real / parameters.tackle_dist, abs(offset.imag) / parameters.tackle_width
    if not 0.0 < ahead < 1.0 or aside >= 1.0:  # and the powers could overflow
        return 1.0
    exponent = parameters.foul_exponent if is_foul else parameters.tackle_exponent
    return min(float(ahead**exponent + aside**exponent), 1.0)


@kernel
def _tackle(
    parameters: Parameters,
    player: Footballer,
    ball: Body,
    angle: float,
    is_foul: bool,
    stream: Stream,
) -> None:
    player.touch = Touch.MISSED.value
    offset = seen_from(player.facing, ball.position - player.position)
    risk = tackle_risk(parameters, offset, is_foul)
    if risk == 1.0 or (0.5 if parameters.likelier_outcome else uniform(stream)) < risk:
        return
    angle = clamp(angle, -180.0, 180.0)
    push = parameters.max_tackle_power * parameters.tackle_power_rate * (1.0 - abs(angle) / 180.0)
    push *= 1.0 - 0.5 * abs(angle_of(offset)) / 180.0
    spread = player.type.kick_rand * parameters.tackle_rand_factor
    _push(player, ball, player.facing * unit(angle) * push)
    ball.acceleration += noise(stream, spread * (1.5 - 0.5 * risk + _speed_rate(parameters, ball)))
    player.touch = Touch.FOULED.value if is_foul else Touch.TACKLED.value
    if is_foul:
        player.frozen = player.tackling = 0


@kernel
def _catch(
    parameters: Parameters, player: Footballer, ball: Body, angle: float, stream: Stream
) -> None:
    """A type that reaches further is less sure, from as much short of the usual reach."""
    if not player.goalie or player.catch_ban:
        return
    player.catch_ban = parameters.catch_ban_cycle
    gap, hands = ball.position - player.position, player.facing * unit(clamp(angle, -90.0, 90.0))
    offset, usual = seen_from(hands, gap), parameters.catchable_area_l
    stretch = usual * (player.type.catchable_area_l_stretch - 1.0)
    if not 0.0 <= offset.real <= usual + stretch:
        return
    if abs(offset.imag) > parameters.catchable_area_w / 2.0:
        return
    if offset.real > usual - stretch:
        luck = 0.5 if parameters.likelier_outcome else uniform(stream)
        if offset.real > usual + stretch * (1.0 - 2.0 * luck):
            ball.acceleration -= hands * (2.0 * dot(hands, ball.velocity))
            player.touch = Touch.PUNCHED.value
            return
    slide = with_length(gap, length(gap) - contact(parameters))
    player.position += slide
    player.velocity, player.touch = 0j, Touch.CAUGHT.value
    player.turn = angle_of(slide) - player.angle
