"""Whom a defender marks, and where it stands to do so."""

import math

from sandlot.engines.rcss.areas import HALF_LENGTH, HALF_WIDTH, attack
from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.decorators import kernel, routine
from sandlot.maths.geometry import scaled, square, with_length
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.mind import Line, Mind
from sandlot.worlds.soccer.tactics import Tactics
from sandlot.worlds.soccer.teams import bit_of, seats_of

_FORESIGHT = 4.5
"""Times a runner's velocity."""
_OWN_SHARE = 0.88
"""Of its own cost. Players' beliefs differ, and two markers are better than none."""


@routine
def man_to_mark(known: Snapshot, tactics: Tactics, home: complex, busy: int) -> int:
    """From the most dangerous on, each opponent gets the nearest player who is left.

    `busy` has a bit for each player who is out of the reckoning.
    """
    side = known.players[known.me].side
    goal, near = complex(-attack(side) * HALF_LENGTH, 0.0), 0
    for index in seats_of(known, 1 - side):
        near |= bit_of(index) * (square(known.players[index].position - home) < tactics.marking**2)
    while near & ~busy:
        rival = _nearest_free(known, 1 - side, goal, busy, 0.5)
        place = known.players[rival].position
        marker = _nearest_free(known, side, place + with_length(goal - place, 3.0), busy, 1.0)
        if marker == known.me and near & bit_of(rival):
            return rival
        busy |= bit_of(rival) | (bit_of(marker) & ~bit_of(known.me))
    return NOBODY


@kernel
def _nearest_free(known: Snapshot, side: int, place: complex, busy: int, sideways: float) -> int:
    best, least = NOBODY, math.inf
    for index in seats_of(known, side):
        gap = known.players[index].position - place
        cost = gap.real * gap.real + sideways * gap.imag * gap.imag
        cost *= _OWN_SHARE if index == known.me else 1.0
        cost = math.inf if busy >> index & 1 else cost
        best, least = index if cost < least else best, min(cost, least)
    return best


@kernel
def marking_spot(
    known: Snapshot, tactics: Tactics, mind: Mind, man: int, ball: complex, keeps_line: bool
) -> complex:
    forward, rival = attack(known.players[known.me].side), known.players[man]
    place, goal = rival.position + scaled(rival.velocity, _FORESIGHT), -forward * HALF_LENGTH
    spot = place + with_length(goal - place, tactics.goal_side)
    spot += with_length(ball - place, tactics.ball_side)
    if keeps_line and mind.line == Line.DEFENCE and square(place - goal) > tactics.danger**2:
        depth = min(forward * mind.home.real, forward * spot.real + tactics.trap)
        return complex(forward * depth, spot.imag)
    return spot


@kernel
def covering(known: Snapshot, spot: complex) -> complex:
    """`spot`, moved back until no opponent is behind it."""
    side = known.players[known.me].side
    depth = attack(side) * spot.real
    for index in seats_of(known, 1 - side):
        if abs(known.players[index].position.imag) < HALF_WIDTH:
            depth = min(depth, attack(side) * known.players[index].position.real - 2.0)
    return complex(attack(side) * max(depth, 4.0 - HALF_LENGTH), spot.imag)
