"""The goalkeeper, while it has not the ball."""

import math

from sandlot.engines.rcss.areas import HALF_LENGTH, attack, in_penalty_area
from sandlot.engines.rcss.commands import WAIT, Command, Verb, catch
from sandlot.engines.rcss.pitch import NOBODY, Footballer, Mode, Play
from sandlot.jit.decorators import kernel
from sandlot.maths.geometry import angle_of, clamp, dot, length, seen_from, with_length
from sandlot.worlds.football.intercepting import intercept, last_steps, run, shuffle
from sandlot.worlds.football.running import turn_towards
from sandlot.worlds.football.snapshot import Snapshot, can_kick
from sandlot.worlds.soccer.defending import tackle_away, tackle_probability
from sandlot.worlds.soccer.reading import Reading
from sandlot.worlds.soccer.tactics import Tactics

_POST = 7.0j
_ASIDE = 0.42
"""Metres. A catch is a rectangle, so it reaches farthest with the ball near a corner."""


@kernel
def can_catch(known: Snapshot, play: Play) -> bool:
    me, ball = known.players[known.me], known.ball
    if not me.goalie or me.catch_ban or play.mode != Mode.PLAY_ON:
        return False
    is_back_pass = play.last_kicker != NOBODY and known.players[play.last_kicker].side == me.side
    if is_back_pass or not in_penalty_area(me.side, ball.position, -0.4):
        return False
    offset = seen_from(me.facing, ball.position - me.position)
    depth = math.sqrt(max(length(offset) ** 2 - _ASIDE**2, 0.0))
    stretch = known.parameters.catchable_area_l * (me.type.catchable_area_l_stretch - 1.0)
    if depth < known.parameters.catchable_area_l - stretch - 0.03:
        return offset.real > -0.45
    # At full stretch it may only punch the ball, so it waits for one that is coming nearer.
    is_leaving = length(ball.position + ball.velocity - me.position - me.velocity) > length(offset)
    is_needed = is_leaving and not can_kick(known, known.me)
    return is_needed and depth < known.parameters.catchable_area_l + stretch and offset.real > -0.45


@kernel
def catch_ball(known: Snapshot) -> Command:
    me = known.players[known.me]
    offset = seen_from(me.facing, known.ball.position - me.position)
    angle, aside = angle_of(offset), math.degrees(math.asin(_ASIDE / max(length(offset), _ASIDE)))
    angle -= math.copysign(aside, angle) * (length(offset) > 0.8)
    return catch(clamp(angle, -90.0, 90.0))


@kernel
def keep_goal(known: Snapshot, reading: Reading, tactics: Tactics, in_play: bool) -> Command:
    parameters, me, ball = known.parameters, known.players[known.me], known.ball
    goal = complex(-attack(me.side) * HALF_LENGTH, 0.0)
    if in_play and reading.theirs.cycles > 0 and _is_on_target(known, goal):
        return _save(known, reading)
    if in_play and reading.theirs.cycles == 0 and tackle_probability(known, False) > 0.8:
        return tackle_away(known, False)
    is_first = reading.ours.first == known.me and reading.ours.cycles <= reading.theirs.cycles
    if in_play and is_first:
        return intercept(known, reading.ours.point, reading.ours.cycles)
    spot = _station(
        me, goal, reading.focus() if reading.theirs.cycles < 8 else ball.position, tactics
    )
    if length(spot - me.position) > 2.5:
        return run(known, spot, 1.0, 100.0)
    if length(spot - me.position - me.velocity) > 0.3 + 0.015 * length(ball.position - spot):
        return shuffle(parameters, me, spot)
    # Side on, it covers the goal's width fastest. Its neck can still find the ball.
    way = tactics.keeper_facing * (ball.position - me.position).imag
    across = complex(0.2 * attack(me.side), math.copysign(0.98, way))
    if abs((ball.position - me.position).imag) < 4.0 and abs(me.facing.imag) > 0.9:
        return WAIT
    return WAIT if dot(me.facing, across) > 0.97 else turn_towards(me, me.position + 10.0 * across)


@kernel
def _station(me: Footballer, goal: complex, ball: complex, tactics: Tactics) -> complex:
    """On the line that halves the angle which the ball has to the posts."""
    one, other = length(ball - goal - _POST), length(ball - goal + _POST)
    foot = goal + _POST * ((other - one) / (one + other))
    # It comes out to narrow the angle, except for a ball on the wing, which may be crossed.
    squareness = abs(with_length(ball - foot, 1.0).real)
    out = max(tactics.keeper_out * squareness**2, tactics.keeper_least_out)
    spot = foot + with_length(ball - foot, min(out, 0.6 * length(ball - foot)))
    depth = max(attack(me.side) * (spot.real - goal.real), 0.7)
    widest = 7.7 - clamp(0.3 * (length(ball - spot) - 9.0), 0.0, 1.9)
    across = clamp(spot.imag + tactics.keeper_lean * ball.imag, -widest, widest)
    return complex(goal.real + attack(me.side) * depth, across)


@kernel
def _save(known: Snapshot, reading: Reading) -> Command:
    parameters, me, ball = known.parameters, known.players[known.me], known.ball
    step = last_steps(known, 6, parameters.catchable_area_l + 0.15)
    coming = seen_from(me.facing, ball.position + ball.velocity - me.position - me.velocity)
    if coming.real < -0.3 and length(coming) < parameters.catchable_area_l:
        return turn_towards(me, ball.position + ball.velocity)  # it cannot catch behind itself
    if step.verb == Verb.DASH:
        return step
    if step.verb == Verb.TURN:
        return turn_towards(me, ball.position + ball.velocity)
    aim = with_length(ball.velocity, 1.0)
    if tackle_probability(known, False) > 0.4 and dot(aim, ball.position - me.position) > -1.5:
        return tackle_away(known, False)
    if reading.ours.first == known.me and reading.ours.cycles > 6:
        return intercept(known, reading.ours.point, reading.ours.cycles)
    return shuffle(
        parameters, me, ball.position + aim * (dot(aim, me.position - ball.position) + 0.5)
    )


@kernel
def _is_on_target(known: Snapshot, goal: complex) -> bool:
    ball = known.ball
    roll = ball.velocity * (1.0 / (1.0 - known.parameters.ball_decay))
    share = (goal.real - ball.position.real) / roll.real if roll.real != 0.0 else -1.0
    return 0.0 < share < 1.0 and abs(ball.position.imag + share * roll.imag) < 8.5
