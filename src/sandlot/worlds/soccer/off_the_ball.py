"""Chasing, defending, and finding room."""

import math

import numpy as np

from sandlot.engines.rcss.areas import HALF_LENGTH, attack, within
from sandlot.engines.rcss.commands import WAIT, Command, dash, tackle
from sandlot.engines.rcss.parameters import Parameters, reach
from sandlot.engines.rcss.pitch import NOBODY, Footballer, Mode, Play
from sandlot.jit.decorators import inline, kernel
from sandlot.maths.geometry import (
    angle_of,
    clamp,
    dot,
    length,
    scaled,
    seen_from,
    square,
    with_length,
)
from sandlot.worlds.football.running import turn_towards
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.formation import home
from sandlot.worlds.soccer.mind import Defence, Line, Mind, Tactics
from sandlot.worlds.soccer.options import worth
from sandlot.worlds.soccer.reading import Reading
from sandlot.worlds.soccer.teams import opponents, seats_of

_SURE_TACKLE, _LUNGE = 0.85, 0.45
_JOG, _SPRINT = 55.0, 100.0
_ROOM_WANTED = 6.0
_OFFERS_WITHIN = 32.0
_SHIFTS = np.array([0, 5, -5, 4j, -4j, 4 + 7j, 4 - 7j, -4 + 7j, -4 - 7j])
_LONG_KICK_FROM = 24.0
_DANGER = 18.0


@kernel
def run(
    parameters: Parameters, me: Footballer, point: complex, slack: float, power: float
) -> Command:
    """Turn until the runner's line passes within `slack` of `point`, then dash."""
    drift = me.position + me.velocity * (1.0 / (1.0 - parameters.player_decay))
    offset = seen_from(me.facing, point - drift)
    if offset.real <= 0.0 or abs(offset.imag) > max(slack, 0.22 * offset.real):
        return turn_towards(parameters, me, point)
    # Below this, a player's recovery is harmed for the rest of the half.
    spare = me.stamina - parameters.recover_dec_thr * parameters.stamina_max - 50.0
    needed = offset.real * (1.0 - parameters.player_decay) / parameters.dash_power_rate
    return dash(clamp(min(power, spare, 2.5 * needed), 0.0, _SPRINT), 0.0)


@kernel
def chase(known: Snapshot, point: complex) -> Command:
    parameters, me = known.parameters, known.players[known.me]
    if length(point - me.position - me.velocity) < 0.55 * reach(parameters):
        return turn_towards(parameters, me, me.position + 10.0 * attack(me.side))
    return run(parameters, me, point, 0.7 * reach(parameters), _SPRINT)


@kernel
def tackle_probability(known: Snapshot) -> float:
    parameters, me = known.parameters, known.players[known.me]
    offset = seen_from(me.facing, known.ball.position - me.position)
    ahead, aside = offset.real / parameters.tackle_dist, abs(offset.imag) / parameters.tackle_width
    if not 0.0 < ahead < 1.0 or aside >= 1.0:
        return 0.0
    return max(0.0, 1.0 - ahead**parameters.tackle_exponent - aside**parameters.tackle_exponent)


@kernel
def tackle_away(known: Snapshot) -> Command:
    """Up the pitch as far as a tackle can send the ball, and never towards the own goal."""
    me = known.players[known.me]
    return tackle(
        clamp(angle_of(seen_from(me.facing, complex(attack(me.side), 0.0))), -110.0, 110.0)
    )


@kernel
def defend(known: Snapshot, reading: Reading, mind: Mind) -> Command:
    me, ball = known.players[known.me], reading.theirs.point
    stance, goal = mind.stance, -attack(me.side) * HALF_LENGTH
    if tackle_probability(known) > (_LUNGE if stance == Defence.PRESS_AND_LUNGE else _SURE_TACKLE):
        return tackle_away(known)
    if stance <= Defence.PRESS_AND_LUNGE:
        # From afar, aim between ball and goal, or a dribbler would run past.
        lead = clamp(0.6 * (length(ball - me.position) - 2.5), 0.0, 8.0)
        return chase(known, ball + with_length(goal - ball, lead))
    if stance == Defence.CONTAIN:
        spot = ball + with_length(goal - ball, 3.0 + 0.3 * length(ball - me.position))
    elif stance == Defence.HOLD_POSITION:
        spot = mind.spot
    else:
        marked = _nearest_receiver(known, reading.theirs.first, me.position)
        spot = marked + with_length((ball if stance == Defence.BLOCK_PASS else goal) - marked, 2.0)
    return take_up(known, spot, stance != Defence.HOLD_POSITION)


@kernel
def _nearest_receiver(known: Snapshot, passer: int, place: complex) -> complex:
    side, best, least = known.players[known.me].side, place, 1e9
    for index in seats_of(known, 1 - side):
        other = known.players[index]
        if index != passer and square(other.position - place) < least:
            best, least = other.position, square(other.position - place)
    return best


@kernel
def choose_spot(
    known: Snapshot, play: Play, reading: Reading, mind: Mind, tactics: Tactics, attacking: bool
) -> None:
    """The formation's place, moved away from an opponent in attack, and up to one in defence."""
    forward, ball = attack(known.players[known.me].side), reading.focus()
    if play.mode == Mode.GOAL_KICK or play.holder != NOBODY:  # nobody waits in the penalty area
        ball = complex(clamp(ball.real, -_LONG_KICK_FROM, _LONG_KICK_FROM), 0.0)
    spot = forward * home(mind, tactics, forward * ball, reading.ours.offside, attacking)
    if attacking and mind.line != Line.DEFENCE:
        spot = _open_spot(known, spot, ball, reading.ours.offside)
    elif not attacking and mind.line != Line.FORWARD:
        rival, goal = _nearest_receiver(known, reading.theirs.first, spot), -forward * HALF_LENGTH
        # Further out, leaving the zone costs more than it saves.
        if length(rival - spot) < tactics.marking and length(rival - goal) < _DANGER:
            spot = rival + with_length(goal - rival, 1.2) + with_length(ball - rival, 1.2)
    mind.spot = spot


@kernel
def _open_spot(known: Snapshot, place: complex, ball: complex, offside: float) -> complex:
    """Near `place`: onside, with room round it and along the lane from the ball."""
    me, best, highest = known.players[known.me], place, -1e9
    forward = attack(me.side)
    for shift in _SHIFTS if square(place - ball) < _OFFERS_WITHIN**2 else _SHIFTS[:1]:
        own = forward * place + shift
        spot = forward * within(complex(min(own.real, offside - 0.7), own.imag), 49.0, 32.0)
        merit = 0.12 * (worth(forward * spot) - length(spot - me.position))
        merit -= 0.5 * max(0.0, 8.0 - length(spot - ball))
        if merit + _ROOM_WANTED > highest:
            merit += _room_along(known, ball, spot - ball)
            best, highest = (spot, merit) if merit > highest else (best, highest)
    return best


@kernel
def _room_along(known: Snapshot, start: complex, lane: complex) -> float:
    """To the nearest opponent. One near the start has less time, and so counts as farther."""
    room = _ROOM_WANTED**2
    per_metre = scaled(lane, 1.0 / (square(lane) + 1e-9))
    for other in opponents(known):
        share = clamp(dot(other.position - start, per_metre), 0.3, 1.0)
        room = min(room, square(other.position - start - scaled(lane, share)) / share)
    return math.sqrt(room)


@kernel
def take_up(known: Snapshot, spot: complex, urgent: bool) -> Command:
    parameters, me, ball = known.parameters, known.players[known.me], known.ball.position
    tolerance = 0.8 + 0.05 * length(ball - me.position)
    if square(spot - me.position) > tolerance**2:
        fresh = me.stamina > 0.7 * parameters.stamina_max
        return run(parameters, me, spot, tolerance, _SPRINT if urgent else _JOG if fresh else 35.0)
    seen = seen_from(me.facing, ball - me.position)
    return WAIT if seen.real > 3.0 * abs(seen.imag) else turn_towards(parameters, me, ball)


@inline
def is_urgent(known: Snapshot, reading: Reading, mind: Mind) -> bool:
    """Getting back behind the ball, getting onside, or joining an attack nearby."""
    me = known.players[known.me]
    depth, ball = attack(me.side) * me.position.real, attack(me.side) * reading.focus().real
    if not reading.possession():
        return mind.line != Line.FORWARD and depth > ball - 12.0 and ball < 10.0
    near = square(me.position - reading.focus()) < 30.0**2
    return near and ball > 0.0 and mind.line != Line.DEFENCE and me.stamina > 4000.0
