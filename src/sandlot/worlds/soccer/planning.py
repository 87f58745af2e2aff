"""A search over chains of actions, which is how most teams of the league attack.

An action is either safe or ruled out, and a chain is worth the place where it leaves the ball.
After Akiyama, Aramaki and Nakashima, Online cooperative behavior planning using a tree search
method in the RoboCup soccer simulation (2012).
"""

import math

from sandlot.engines.rcss.areas import HALF_LENGTH, attack
from sandlot.jit.decorators import kernel, routine
from sandlot.jit.records import Records
from sandlot.maths.geometry import length, square
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.candidates import Candidate, Kind
from sandlot.worlds.soccer.margins import lane_margin
from sandlot.worlds.soccer.mind import Attack
from sandlot.worlds.soccer.reading import Reading
from sandlot.worlds.soccer.teams import seats_of
from sandlot.worlds.soccer.worth import is_in_range, shot_margin_from

_SAFE_SHOT, _SAFE_PASS, _SAFE_DRIBBLE, _SAFE_LATER = 0.3, 0.9, 0.9, 2.0
"""Margins. The opponents will have moved before a chain's second action."""
_A_CHANCE, _CHANCE_MARGIN, _AN_ACTION = 100.0, 0.0, 8.0
_DRAWS_WITHIN, _SHORTEST, _LONGEST = 35.0, 5.0, 25.0


@routine
def best_chain(known: Snapshot, reading: Reading, offered: Records[Candidate]) -> int:
    """The candidate that begins it. With nothing safe, a forward pass or a clearance."""
    if offered[Attack.SHOOT.value].margin > _SAFE_SHOT:
        return Attack.SHOOT.value
    best, highest = Attack.PASS_OR_CLEAR.value, -math.inf
    for number in range(0 if known.players[known.me].goalie else len(offered)):
        first = offered[number]
        is_pass = first.kind == Kind.PASS and first.margin > _SAFE_PASS
        if is_pass or (first.kind == Kind.DRIBBLE and first.margin > _SAFE_DRIBBLE):
            merit = _after_another_pass(known, reading, first.place, _merit(known, first.place))
            best, highest = (number, merit) if merit > highest else (best, highest)
    return best


@kernel
def _after_another_pass(known: Snapshot, reading: Reading, start: complex, merit: float) -> float:
    side, highest = known.players[known.me].side, merit
    for index in seats_of(known, side):
        place = known.players[index].position
        is_onside = attack(side) * place.real < reading.ours.offside
        if is_onside and _SHORTEST**2 < square(place - start) < _LONGEST**2:
            later = _merit(known, place) - _AN_ACTION
            if later > highest and lane_margin(known, start, place) > _SAFE_LATER:
                highest = later
    return highest + 0.1 * merit  # of two ways to one end, the one that begins better


@kernel
def _merit(known: Snapshot, place: complex) -> float:
    forward = attack(known.players[known.me].side)
    nearness = max(0.0, _DRAWS_WITHIN - length(place - forward * HALF_LENGTH))
    has_chance = is_in_range(known, place) and shot_margin_from(known, place) > _CHANCE_MARGIN
    return forward * place.real + nearness + _A_CHANCE * has_chance
