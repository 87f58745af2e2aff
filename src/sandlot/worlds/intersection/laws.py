"""Measures of a traffic law. They read where the cars were, and nothing of what they chose."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from sandlot.jit.records import Doubles, Points, column
from sandlot.maths.geometry import cross
from sandlot.runtime.game import Game
from sandlot.worlds.intersection.cars import TICK, TOP_SPEED
from sandlot.worlds.intersection.road import ARM, ARMS, HALF_WIDTH, arm_of
from sandlot.worlds.intersection.rules import IntersectionRules

MARK = HALF_WIDTH + 10.0
"""An approach begins this far from the centre."""
_APPROACH_TICKS = 10


class Trip(NamedTuple):
    start: int
    """The tick of its first position, on a clock that all trips share."""
    positions: Points

    @property
    def arm(self) -> complex:
        return arm_of(complex(self.positions[0]))

    def reaches(self, distance: float) -> int | None:
        """The tick at which it first came within `distance` of the centre, along its own arm."""
        within = np.flatnonzero((self.positions / self.arm).real <= distance)
        return self.start + int(within[0]) if len(within) else None


class Laws(NamedTuple):
    """A measure for which the trips hold no case is NaN."""

    left_share: float
    firmness: float
    """The share of driving that is on the commoner side."""
    slowing: float
    """How much slower, in m/s, an approach with a conflict is than a matched one with none."""
    first_come_first: float
    """Of two cars on their approach at once: the one that began it first enters first."""
    right_first: float
    """Of two such cars at right angles: the one that comes from the other's right enters first."""


def record_trips(game: Game, episodes: int) -> list[Trip]:
    """Play `episodes` of a `tick_by_tick` game."""
    assert isinstance(game.rules, IntersectionRules)
    positions, on_road = column(game.rules.cars, "position"), column(game.rules.cars, "on_road")
    rows, end = [], game.buffers.clock.episode + episodes
    while game.buffers.clock.episode < end:
        game.play()
        game.buffers.clock.logged = 0
        rows.append(np.where(on_road & game.buffers.clock.playing, positions, np.nan))
    return trips_in(np.array(rows))


def trips_in(positions: Points) -> list[Trip]:
    """`positions` is [tick, car], NaN while a car is off the road. A jump begins a new trip."""
    trips = []
    for track in positions.T:
        breaks = np.flatnonzero(~(np.abs(np.diff(track)) <= 1.01 * TOP_SPEED * TICK)) + 1
        for start, part in zip([0, *breaks], np.split(track, breaks)):
            if len(part) > 1:
                trips.append(Trip(int(start), part))
    return sorted(trips, key=lambda trip: trip.start)


def measure_laws(trips: list[Trip]) -> Laws:
    left = _left_share(trips)
    approaches = [
        _Approach(trip, mark, trip.reaches(HALF_WIDTH) or math.inf)
        for trip in trips
        if (mark := trip.reaches(MARK)) is not None
    ]
    pairs = list(_rivals(sorted(approaches, key=lambda it: it.marked)))
    in_order = [first.entered < second.entered for first, second in pairs]
    from_the_right = [
        (cross(first.trip.arm, second.trip.arm) > 0.0) == won
        for (first, second), won in zip(pairs, in_order)
        if first.trip.arm != -second.trip.arm
    ]
    return Laws(
        left, max(left, 1.0 - left), _slowing(approaches), _mean(in_order), _mean(from_the_right)
    )


def density_by_direction(trips: list[Trip], bins: int) -> Doubles:
    """[direction, y, x]: metres driven, in the direction nearest to each of `ARMS`."""
    places, moves = _moves(trips)
    directions = np.argmax([(moves / arm).real for arm in ARMS], axis=0)
    span = [(-0.5, len(ARMS) - 0.5), (-ARM, ARM), (-ARM, ARM)]
    samples = (directions, places.imag, places.real)
    return np.histogramdd(samples, (len(ARMS), bins, bins), span, weights=np.abs(moves))[0]


class _Approach(NamedTuple):
    trip: Trip
    marked: int
    entered: float
    """Infinite, if it never entered the square."""


def _moves(trips: list[Trip]) -> tuple[Points, Points]:
    places = np.concatenate([trip.positions[1:] for trip in trips])
    return places, np.concatenate([np.diff(trip.positions) for trip in trips])


def _left_share(trips: list[Trip]) -> float:
    places, moves = _moves(trips)
    along_x, along_y = np.abs(places.real) > HALF_WIDTH, np.abs(places.imag) > HALF_WIDTH
    to_the_right = np.where(along_x, places.imag * moves.real, -places.real * moves.imag)
    metres = np.abs(moves) * (along_x | along_y)
    return float(metres[to_the_right < 0.0].sum() / metres[to_the_right != 0.0].sum())


def _slowing(approaches: list[_Approach]) -> float:
    """Approaches are matched on their speed at the mark, to the nearest m/s."""
    ends = max((it.trip.start + len(it.trip.positions) for it in approaches), default=0)
    near = {arm: np.zeros(ends, np.bool_) for arm in ARMS}
    for trip, _, _ in approaches:  # from its own mark until it has left the square
        inbound = (trip.positions / trip.arm).real
        in_play = (inbound <= MARK) & (
            np.abs(trip.positions) <= np.maximum(inbound, 0) + HALF_WIDTH
        )
        near[trip.arm][trip.start + np.flatnonzero(in_play)] = True
    speeds: dict[int, tuple[list[float], list[float]]] = {}
    for trip, marked, _ in approaches:
        paces = np.abs(np.diff(trip.positions[marked - trip.start - 1 :])) / TICK
        if len(paces) > 1:
            conflict = any(near[arm][marked] for arm in ARMS if arm != trip.arm)
            matched = speeds.setdefault(round(paces[0]), ([], []))
            matched[conflict].append(float(paces[1 : 1 + _APPROACH_TICKS].mean()))
    both = [(free, met) for free, met in speeds.values() if free and met]
    if not both:
        return math.nan
    gaps = [_mean(free) - _mean(met) for free, met in both]
    return float(np.average(gaps, weights=[min(len(free), len(met)) for free, met in both]))


def _rivals(approaches: list[_Approach]) -> Iterator[tuple[_Approach, _Approach]]:
    """Pairs from different arms that were both between mark and square, the earlier first."""
    entering = [it for it in approaches if it.entered < math.inf]
    for index, first in enumerate(entering):
        for second in islice(entering, index + 1, None):
            if second.marked >= first.entered:
                break
            tied = first.marked == second.marked or first.entered == second.entered
            if first.trip.arm != second.trip.arm and not tied:
                yield first, second


def _mean(values: Sequence[float]) -> float:
    return float(np.mean(values)) if len(values) else math.nan
