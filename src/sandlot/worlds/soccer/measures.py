"""The measures that a player's observation and the critic's state share, and their ranges."""

import math

from sandlot.core.spaces import Feature
from sandlot.engines.rcss.areas import HALF_LENGTH, HALF_WIDTH, attack
from sandlot.jit.decorators import inline, kernel
from sandlot.maths.geometry import clamp, dot, square, with_length
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.football.units import Pair, metres
from sandlot.worlds.soccer.teams import opponents
from sandlot.worlds.soccer.worth import is_in_range, shot_margin_from

NEAR, FAR, MARGIN = 12.0, 30.0, 6.0


def place_features(name: str) -> tuple[Feature, Feature]:
    x, y = (
        metres(f"{name} x", -HALF_LENGTH, HALF_LENGTH),
        metres(f"{name} y", -HALF_WIDTH, HALF_WIDTH),
    )
    return x, y


def offset_features(name: str) -> tuple[Feature, Feature]:
    return metres(f"{name} ahead", -FAR, FAR), metres(f"{name} outwards", -FAR, FAR)


@inline
def frame_of(side: int, ball: complex) -> complex:
    """The signs for x and for y."""
    return complex(attack(side), math.copysign(1.0, ball.imag))


@inline
def place_in(frame: complex, place: complex) -> Pair:
    x, y = frame.real * place.real, frame.imag * place.imag
    return clamp(x, -HALF_LENGTH, HALF_LENGTH), clamp(y, -HALF_WIDTH, HALF_WIDTH)


@inline
def offset_in(frame: complex, gap: complex) -> Pair:
    return clamp(frame.real * gap.real, -FAR, FAR), clamp(frame.imag * gap.imag, -FAR, FAR)


@kernel
def shot_margin_within_range(known: Snapshot, place: complex) -> float:
    is_possible = is_in_range(known, place)
    return clamp(shot_margin_from(known, place), -MARGIN, MARGIN) if is_possible else -MARGIN


@kernel
def space_ahead(known: Snapshot, place: complex) -> float:
    """Within 60 degrees of the way to the goal."""
    goal = attack(known.players[known.me].side) * HALF_LENGTH
    way, least = with_length(goal - place, 1.0), (2.0 * NEAR) ** 2
    for other in opponents(known):
        gap = other.position - place
        along = dot(way, gap)
        least = min(least, square(gap)) if 4.0 * along * abs(along) > square(gap) else least
    return math.sqrt(least)
