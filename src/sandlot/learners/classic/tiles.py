"""Tile coding: many tilings of each feature alone, and some of several features together.

The single tilings are the keepaway benchmark's: copies of one row of tiles, each shifted by
1/`tilings` of a tile. They cut a feature into steps of that size, and two steps share fewer tiles
the farther apart they are. So it is enough to keep each step's sum: it is read at once, and an
update adds a tent to its neighbourhood.

A sum of one-feature terms cannot say "pass if the taker is near *and* the lane is free". The joint
tilings can.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from sandlot.core.spaces import Feature
from sandlot.errors import SandlotError
from sandlot.jit.decorators import compiled, natural
from sandlot.jit.records import Doubles, Floats, Integers
from sandlot.maths.geometry import clamp
from sandlot.maths.streams import Stream, uniform

MOST_TILES = 20_000_000


def axes_for(features: Sequence[Feature], width_scale: float) -> Doubles:
    """For each feature: its lowest value, its highest, and its tiles' width."""
    return np.array([(it.low, it.high, it.tile_width * width_scale) for it in features], float)


def draw_joints(features: int, count: int, span: int) -> Doubles:
    """[tiling, axis]: a feature's number, plus the share of a tile by which it is shifted.

    The draw is always the same: it is part of the method, and no source of variation.
    """
    stream, joints = Stream.one(), np.zeros((count, min(span, features)))
    for joint in joints:
        draws = [uniform(stream) for _ in range(features)]
        joint[:] = [feature + uniform(stream) for feature in np.argsort(draws)[: len(joint)]]
    return joints


@compiled
class Tiles(NamedTuple):
    """A state's *code* has the step of each feature, then each joint tiling's tile."""

    axes: Doubles
    joint_features: Integers
    joint_shifts: Doubles
    joint_strides: Integers
    starts: Integers
    """Where the tiles of each entry of a code begin, and last of all how many there are."""
    places: Doubles
    """Room for each feature's value, in tiles from its lowest."""
    tilings: int
    """Of each feature alone."""
    tent: Floats
    """The share of its tiles that a step has in common with each, from `tilings` below it."""

    @classmethod
    def on(cls, axes: Doubles, joints: Doubles, tilings: int) -> Self:
        low, high, width = axes.T
        features = np.floor(joints).astype(np.int64)
        if (
            (width <= 0).any()
            or (high < low).any()
            or not np.isin(features, range(len(axes))).all()
        ):
            raise SandlotError("Tiles need features that exist, a range and a positive width.")
        spans = (high - low) / width
        sides = np.floor(spans[features]) + 2.0
        counts = np.concatenate([[0], np.floor(spans * tilings) + 2 * tilings, sides.prod(axis=1)])
        if counts.sum() > MOST_TILES:
            raise SandlotError(f"That needs over {MOST_TILES:,} tiles. Use fewer, or wider ones.")
        return cls(
            axes=axes,
            joint_features=features,
            joint_shifts=joints - features,
            joint_strides=(sides.cumprod(axis=1) / sides).astype(np.int64),
            starts=counts.cumsum().astype(np.int64),
            places=np.zeros(len(axes)),
            tilings=tilings,
            tent=(1.0 - abs(np.arange(-tilings, tilings)) / tilings).astype(np.float32),
        )

    def encode(self, features: Floats, code: Integers) -> None:
        """A value outside its range counts as the nearest within it."""
        singles = len(self.axes)
        for index in range(singles):
            low, high, width = self.axes[index, 0], self.axes[index, 1], self.axes[index, 2]
            place = (clamp(float(features[index]), low, high) - low) / width
            self.places[index] = place if place > 0.0 else 0.0  # NaN too
            code[index] = self.starts[index] + self.tilings + int(self.places[index] * self.tilings)
        for joint in range(len(self.joint_features)):
            tile = self.starts[singles + joint]
            for axis in range(self.joint_features.shape[1]):
                place = self.places[natural(self.joint_features[joint, axis])]
                tile += (
                    int(place + self.joint_shifts[joint, axis]) * self.joint_strides[joint, axis]
                )
            code[singles + joint] = tile

    def total(self, weights: Floats, code: Integers) -> float:
        """The sum of the active tiles' weights."""
        total = np.float32(0.0)
        for entry in range(len(code)):
            total += weights[natural(code[entry])]
        return float(total)

    def shift(self, weights: Floats, code: Integers, change: float) -> None:
        """Move the code's `total` by `change`, in equal parts for each of its entries."""
        singles, part = len(self.axes), np.float32(change / len(code))
        for step in code[:singles]:
            near = weights[natural(step - self.tilings) :]
            for offset in range(len(self.tent)):
                near[offset] += part * self.tent[offset]
        for tile in code[singles:]:
            weights[natural(tile)] += part
