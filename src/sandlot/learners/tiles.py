"""Tile coding with one-dimensional tilings, as in the keepaway benchmark.

A feature has `tilings` copies of one row of tiles, each shifted by 1/`tilings` of a tile's width.
Listed by their left edges, the tiles that hold a value are `tilings` consecutive ones. So a state
is one *window* of weights a feature, and sums and updates run over adjacent memory.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from sandlot.core.errors import SandlotError
from sandlot.core.geometry import clamp
from sandlot.core.jit import compiled
from sandlot.core.records import Doubles, Floats, Integers
from sandlot.core.world import Feature

MOST_TILES = 1_000_000


def grid_for(features: Sequence[Feature], tilings: int, width_scale: float) -> Doubles:
    """For each feature: its lowest value, its highest, and the shift from one tiling to the next."""
    return np.array(
        [(f.low, f.high, f.tile_width * width_scale / tilings) for f in features], float
    )


@compiled
class Tiles(NamedTuple):
    grid: Doubles
    starts: Integers
    """Where each feature's tiles begin, and last of all how many there are."""
    lanes: Floats
    """Room for one partial sum a tiling."""

    @classmethod
    def on(cls, grid: Doubles, tilings: int) -> Self:
        low, high, shift = grid.T
        if (shift <= 0).any() or (high < low).any():
            raise SandlotError("Tiles need a positive width, and a range from low to high.")
        counts = np.floor((high - low) / shift) + tilings
        if counts.sum() > MOST_TILES:
            raise SandlotError(f"That needs over {MOST_TILES:,} tiles. Use fewer, or wider ones.")
        starts = np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)
        return cls(grid, starts, np.zeros(tilings, np.float32))

    def locate(self, features: Floats, windows: Integers) -> None:
        """Write each feature's first active tile. Values out of range count as the nearest in it."""
        for index in range(len(windows)):
            low, high, shift = self.grid[index, 0], self.grid[index, 1], self.grid[index, 2]
            steps = (clamp(float(features[index]), low, high) - low) / shift
            windows[index] = self.starts[index] + (int(steps) if steps > 0.0 else 0)

    def total(self, weights: Floats, windows: Integers) -> float:
        """The sum of the active tiles' weights."""
        lanes = self.lanes
        for lane in range(len(lanes)):
            lanes[lane] = 0.0
        for first in windows:
            window = weights[first:]
            for lane in range(len(lanes)):
                lanes[lane] += window[lane]
        total = np.float32(0.0)
        for part in lanes:
            total += part
        return float(total)

    def shift(self, weights: Floats, windows: Integers, change: float) -> None:
        """Move the `total` of these windows by `change`, spread evenly over their tiles."""
        share = np.float32(change / (len(windows) * len(self.lanes)))
        for first in windows:
            window = weights[first:]
            for lane in range(len(self.lanes)):
                window[lane] += share
