"""A density over a wave's factors by each view, and the mass that any span of them holds."""

from typing import Annotated

import numpy as np

from sandlot.engines.robocode.arena import Parameters
from sandlot.engines.robocode.collisions import within_walls
from sandlot.engines.robocode.compass import along
from sandlot.jit.decorators import kernel, natural, routine
from sandlot.jit.records import Floats, Record
from sandlot.maths.geometry import clamp, cross, scaled, square
from sandlot.worlds.tanks.duel.memories import (
    NEIGHBOURS,
    Memory,
    Neighbours,
    find_neighbours,
    neighbour,
)
from sandlot.worlds.tanks.duel.tracks import Pose
from sandlot.worlds.tanks.duel.views import VIEWS, Basis, View
from sandlot.worlds.tanks.duel.waves import Wave, factor_along

BINS, WIDEST = 64, 1.15
BLEND = VIEWS
"""The column that has all views together, each as far as it is trusted."""
_NEAREST = 0.25
"""Added to each neighbour's distance, so that no one of them takes all the weight."""
_TRACE = 1e-4


class Forecast(Record):
    densities: Annotated[Floats, VIEWS, BINS]
    exposed: Annotated[Floats, BINS]
    """The share of each bin that lies in no shadow."""
    masses: Annotated[Floats, VIEWS + 1, BINS + 1]
    """Of all that is exposed, up to each edge of a bin."""


@kernel
def position(factor: float) -> float:
    """In bins."""
    return clamp((factor + WIDEST) * (BINS / (2.0 * WIDEST)), 0.0, BINS - 1e-9)


@kernel
def mass(forecast: Forecast, view: int, low: float, high: float) -> float:
    if low >= high:
        return 0.0
    return max(_mass_below(forecast, view, high) - _mass_below(forecast, view, low), 0.0)


@kernel
def _mass_below(forecast: Forecast, view: int, factor: float) -> float:
    place = position(factor)
    edge, row = natural(int(place)), natural(view)
    below, above = forecast.masses[row, edge], forecast.masses[row, edge + 1]
    return float(below + (place - edge) * (above - below))


@routine
def accumulate(forecast: Forecast, trust: Floats) -> None:
    for edge in range(BINS + 1):
        forecast.masses[BLEND, edge] = 0.0
    for view in range(VIEWS):
        weight, total = trust[view], np.float32(0.0)
        if weight == 0.0:
            continue
        for edge in range(BINS):
            total += forecast.densities[view, edge] * forecast.exposed[edge]
            forecast.masses[view, edge + 1] = total
            forecast.masses[BLEND, edge + 1] += weight * total


@routine
def guess(basis: int, wave: Wave, field: Parameters, target: Pose) -> float:
    """The factor at which a gun with no memory would fire."""
    if basis == Basis.HEAD_ON:
        return 0.0
    step = scaled(target.facing, target.velocity)
    if basis == Basis.LATERAL:
        return cross(wave.line, step) / (wave.speed * wave.escape)
    turning = along(target.spin if basis == Basis.CIRCULAR else 0.0) * -1j
    eye = target.place - scaled(wave.line, wave.distance)
    place, flown = target.place, 0.0
    while flown * flown < square(place - eye):
        step *= turning
        place, flown = within_walls(field, place + step), flown + wave.speed
    return factor_along(wave, place - eye)


@routine
def recall(density: Floats, view: View, wave: Wave, memory: Memory, found: Neighbours) -> None:
    """Add the factors of the waves that were most like this one."""
    find_neighbours(memory, wave, view.weights, view.is_segmented, found)
    for hand in range(min(memory.count, NEIGHBOURS)):
        place, distance = neighbour(found, hand)
        nearness, weight = (found.nearest + _NEAREST) / (distance + _NEAREST), 1.0
        for _ in range(view.focus):
            weight *= nearness
        factor = float(memory.room_factors[place] if view.by_room else memory.factors[place])
        room = wave.room_on if factor > 0.0 else wave.room_back
        add(density, factor * room if view.by_room else factor, weight)


@kernel
def add(density: Floats, factor: float, weight: float) -> None:
    place = clamp(position(factor) - 0.5, 0.0, BINS - 1.000001)
    below = natural(int(place))
    density[below] += weight * (below + 1.0 - place)
    density[below + 1] += weight * (place - below)


@kernel
def finish(density: Floats, view: View) -> None:
    """Blur it, and scale it to a total of 1. With nothing in it, it is even."""
    carried = total = 0.0
    for index in range(BINS):
        density[index] = carried = density[index] + view.blur * carried
    carried = 0.0
    for index in range(BINS - 1, -1, -1):
        carried = density[index] + view.blur * carried
        value = carried + _TRACE
        density[index] = value = value * value * value * value if view.is_peaked else value
        total += value
    for index in range(BINS):
        density[index] *= 1.0 / total
