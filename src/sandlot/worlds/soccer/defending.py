"""Tackling, and blocking a dribbler."""

import math

from sandlot.engines.rcss.areas import HALF_LENGTH, attack
from sandlot.engines.rcss.commands import Command, tackle, tackle_risk
from sandlot.engines.rcss.pitch import NOBODY, Footballer
from sandlot.engines.rcss.player_types import top_speed
from sandlot.jit.decorators import kernel, routine
from sandlot.maths.geometry import angle_of, clamp, length, seen_from, square, with_length
from sandlot.worlds.football.snapshot import Snapshot, can_kick
from sandlot.worlds.soccer.tactics import Tactics
from sandlot.worlds.soccer.teams import seats_of

_DRIBBLE_SPEED, _LONGEST_DRIBBLE = 0.75, 40
_CUTS_IN_FROM = 28.0


@kernel
def tackle_probability(known: Snapshot, is_foul: bool) -> float:
    me = known.players[known.me]
    offset = seen_from(me.facing, known.ball.position - me.position)
    return 1.0 - tackle_risk(known.parameters, offset, is_foul)


@kernel
def may_foul(known: Snapshot, tactics: Tactics, holder: int) -> bool:
    """A foul is surer and quicker than a fair tackle, and is called only half of the time."""
    me = known.players[known.me]
    to_goal = length(me.position + attack(me.side) * HALF_LENGTH)
    is_safe = me.cards == 0 and to_goal > tactics.fouls_beyond
    return is_safe and holder != NOBODY and can_kick(known, holder)


@kernel
def tackle_away(known: Snapshot, is_foul: bool) -> Command:
    """Up the pitch if it faces that way; else to the side, and never towards the own goal."""
    me = known.players[known.me]
    angle = angle_of(seen_from(me.facing, complex(attack(me.side), 0.0)))
    if abs(angle) > 100.0:
        outwards = complex(0.2 * attack(me.side), 1.0 if me.position.imag > 0.0 else -1.0)
        angle = angle_of(seen_from(me.facing, outwards))
    return tackle(clamp(0.8 * angle, -120.0, 120.0), is_foul)


@kernel
def block(player: Footballer, start: complex, wait: int, most: float) -> tuple[int, complex]:
    """When and where it can first stand in the way of one who, in `wait` cycles, sets off.

    Beyond `most` cycles, the answer is only some larger number.
    """
    goal, point = -attack(player.side) * (HALF_LENGTH - 3.0), start
    speed, cycles = top_speed(player.type), 0
    course = with_length(complex(goal, 0.0) - start, _DRIBBLE_SPEED)
    if -attack(player.side) * start.real < _CUTS_IN_FROM:
        course = with_length(complex(goal, 0.5 * start.imag) - start, _DRIBBLE_SPEED)
    while cycles < min(most, _LONGEST_DRIBBLE) and abs(point.real) < HALF_LENGTH - 2.5:
        if square(point - player.position) < (speed * max(cycles + wait - 0.5, 0.0) + 0.9) ** 2:
            return cycles, point
        point, cycles = point + course, cycles + 1
    return _LONGEST_DRIBBLE + int(length(point - player.position)), point


@routine
def best_blocker(known: Snapshot, side: int, start: complex, wait: int, but: int) -> int:
    best, least = NOBODY, math.inf
    for index in seats_of(known, side):
        player = known.players[index]
        distance = length(player.position - start)
        if index != but and not player.goalie and distance < 2.0 * (least + wait) + 2.0:
            cycles = (
                block(player, start, wait, least - 0.1 * distance)[0]
                + 0.1 * distance
                + player.frozen
            )
            best, least = (index, cycles) if cycles < least else (best, least)
    return best


@kernel
def nearest_receiver(known: Snapshot, passer: int, place: complex) -> complex:
    side, best, least = known.players[known.me].side, place, 1e9
    for index in seats_of(known, 1 - side):
        other = known.players[index]
        if index != passer and square(other.position - place) < least:
            best, least = other.position, square(other.position - place)
    return best


@kernel
def needs_help(tactics: Tactics, side: int, ball: complex) -> bool:
    is_near = square(ball + attack(side) * HALF_LENGTH) < tactics.helps_within**2
    return is_near and abs(ball.imag) < tactics.helps_aside
