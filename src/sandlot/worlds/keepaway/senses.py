"""The state variables of Stone, Sutton and Kuhlmann, for any numbers of keepers and takers.

K1 is the keeper nearest the ball, C the centre, and K2... and T1... are ordered by their distance
from K1. For a taker, T1 is itself. Each list below is in the order in which its kernel writes.
"""

import math

from sandlot.core.spaces import Feature
from sandlot.engines.rcss.pitch import LEFT
from sandlot.jit.decorators import inline, kernel
from sandlot.jit.records import Floats, Integers
from sandlot.maths.geometry import angle_of, dot, length, seen_from, square
from sandlot.worlds.football.snapshot import Snapshot, can_kick, nearest

_ANGLE_WIDTH = 10.0
_PRESSURE_BANDS = (2.5, 5.0, 8.0)
_LANE_BANDS = (15.0, 30.0, 50.0)
_BANDS = 4


@kernel
def farthest(size: float) -> float:
    """The largest distance reported: beyond the diagonal, since players may leave the region."""
    return 2.0 * size


def keeper_features(keepers: int, takers: int, size: float) -> tuple[Feature, ...]:
    mates, rivals = _labels("K", 2, keepers), _labels("T", 1, takers)
    return (
        _distance("K1,C", 2.0, size),
        *(_distance(f"K1,{k}", 2.0 if k == "K2" else 3.0, size) for k in mates),
        *(_distance(f"K1,{t}", 2.0 if t == "T1" else 3.0, size) for t in rivals),
        *(_distance(f"{k},C", 2.0 if k == "K2" else 3.0, size) for k in mates),
        *(_distance(f"{t},C", 3.0, size) for t in rivals),
        *(_distance(f"{k},nearest T", 4.0, size) for k in mates),
        *(Feature(f"angle({k},K1,nearest T)", "degrees", 0, 180, _ANGLE_WIDTH) for k in mates),
    )


def taker_features(keepers: int, takers: int, size: float) -> tuple[Feature, ...]:
    mates, rivals = _labels("K", 2, keepers), _labels("T", 1, takers)
    covered = mates if takers > 1 else []
    return (
        *(_distance(f"{player},C", 3.0, size) for player in ["K1", *mates, *rivals]),
        *(_distance(f"K1,{player}", 3.0, size) for player in [*mates, *rivals]),
        *(_distance(f"T1,{k}mid", 3.0, size) for k in mates),
        *(_distance(f"{k}mid,nearest other T", 3.0, size) for k in covered),
        *(Feature(f"angle({k},K1,other T)", "degrees", 0, 180, _ANGLE_WIDTH) for k in covered),
        Feature("keepers nearer the ball than T1", "count", 0, keepers, 1.0),
    )


def state_count(keepers: int) -> int:
    return int(_BANDS**keepers)


def _labels(letter: str, first: int, last: int) -> list[str]:
    return [f"{letter}{number}" for number in range(first, last + 1)]


def _distance(ends: str, tile_width: float, size: float) -> Feature:
    return Feature(f"distance({ends})", "m", 0, farthest(size), tile_width)


@kernel
def rank_players(known: Snapshot, keepers: int, order: Integers) -> None:
    """Write the players' numbers in the order K1, K2, ..., T1, T2, ..."""
    has_ball = known.me < keepers and can_kick(known, known.me)
    first = known.me if has_ball else nearest(known, LEFT, known.ball.position)
    rank_players_from(known, keepers, first, order)


@kernel
def rank_players_from(known: Snapshot, keepers: int, first: int, order: Integers) -> None:
    players = known.players
    origin = players[first].position
    for index in range(len(players)):
        order[index] = index
    order[0], order[first] = first, 0
    _sort_by_distance(known, origin, order[1:keepers])
    if known.me < keepers:
        _sort_by_distance(known, origin, order[keepers:])
    else:
        order[keepers], order[known.me] = known.me, keepers
        _sort_by_distance(known, origin, order[keepers + 1 :])


@kernel
def _sort_by_distance(known: Snapshot, origin: complex, order: Integers) -> None:
    for place in range(1, len(order)):
        index = order[place]
        distance = square(known.players[index].position - origin)
        while place > 0 and square(known.players[order[place - 1]].position - origin) > distance:
            order[place] = order[place - 1]
            place -= 1
        order[place] = index


@kernel
def sense_as_keeper(known: Snapshot, keepers: int, order: Integers, features: Floats) -> None:
    holder, others, takers = _at(known, order[0]), order[1:], order[keepers:]
    features[0] = length(holder)
    for place in range(len(others)):
        features[1 + place] = length(_at(known, others[place]) - holder)
        features[len(order) + place] = length(_at(known, others[place]))
    gaps = 2 * len(order) - 1
    angles = gaps + keepers - 1
    for place in range(keepers - 1):
        mate = _at(known, others[place])
        features[gaps + place] = least_distance(known, mate, takers)
        features[angles + place] = least_angle(known, holder, mate, takers)
    _cap_distances(known, features[:angles])


@kernel
def sense_as_taker(known: Snapshot, keepers: int, order: Integers, features: Floats) -> None:
    holder, me, partners = _at(known, order[0]), _at(known, known.me), order[keepers + 1 :]
    for place in range(len(order)):
        features[place] = length(_at(known, order[place]))
    for place in range(1, len(order)):
        features[len(order) + place - 1] = length(_at(known, order[place]) - holder)
    lanes, mates = 2 * len(order) - 1, keepers - 1
    for place in range(mates):
        mate = _at(known, order[1 + place])
        middle = (holder + mate) * 0.5
        features[lanes + place] = length(middle - me)
        if len(partners):
            features[lanes + mates + place] = least_distance(known, middle, partners)
            features[lanes + 2 * mates + place] = least_angle(known, holder, mate, partners)
    _cap_distances(known, features[: lanes + (2 * mates if len(partners) else mates)])
    features[-1] = nearer_the_ball(known, order[:keepers])


@kernel
def table_state(known: Snapshot, keepers: int, order: Integers) -> int:
    """How near T1 is to K1, and how open each passing lane is, in four bands each."""
    holder, takers = _at(known, order[0]), order[keepers:]
    state = _band(length(_at(known, takers[0]) - holder), _PRESSURE_BANDS)
    for mate in order[1:keepers]:
        angle = least_angle(known, holder, _at(known, mate), takers)
        state = state * _BANDS + _band(angle, _LANE_BANDS)
    return state


@kernel
def _band(value: float, edges: tuple[float, float, float]) -> int:
    return int(value > edges[0]) + int(value > edges[1]) + int(value > edges[2])


@inline
def _at(known: Snapshot, index: int) -> complex:
    return known.players[index].position


@inline
def _cap_distances(known: Snapshot, distances: Floats) -> None:
    for index in range(len(distances)):
        distances[index] = min(distances[index], farthest(known.parameters.keepaway_length))


@kernel
def least_distance(known: Snapshot, point: complex, players: Integers) -> float:
    least = math.inf
    for index in players:
        least = min(least, square(_at(known, index) - point))
    return math.sqrt(least)


@kernel
def least_angle(known: Snapshot, vertex: complex, point: complex, players: Integers) -> float:
    """The smallest angle at `vertex` between `point` and any of `players`."""
    lane, closest, greatest = point - vertex, 0j, -math.inf
    for index in players:
        gap = _at(known, index) - vertex
        alignment = dot(lane, gap) / math.sqrt(square(gap) + 1e-12)
        if alignment > greatest:
            closest, greatest = gap, alignment
    return abs(angle_of(seen_from(lane, closest)))


@kernel
def nearer_the_ball(known: Snapshot, players: Integers) -> int:
    """How many of `players` are nearer the ball than the viewer."""
    ball, count = known.ball.position, 0
    for index in players:
        count += square(_at(known, index) - ball) < square(_at(known, known.me) - ball)
    return count
