"""Brings a network's inputs to a common scale, once and for the whole run."""

from collections.abc import Sequence

import numpy as np

from sandlot.core.player import Tensors
from sandlot.core.role import Role
from sandlot.core.spaces import Entities, Feature, Vector
from sandlot.core.tensors import checked
from sandlot.jit.records import Floats


class Standardiser:
    """For a role's features, and any global state after them. A scale of 0 is yet to be set."""

    def __init__(self, role: Role, state: Sequence[Feature] = ()) -> None:
        self._role = role
        features = (*role.features, *state)
        self._low, self._high = np.array([(it.low, it.high) for it in features], np.float32).T
        self.mean, self.scale = np.zeros((2, len(features)), np.float32)

    def fit_once(self, parts: Sequence[Floats]) -> None:
        """Set what is unset, from these inputs side by side."""
        if not self.scale.all():
            self._fit(np.hstack(parts))

    def span_ranges(self, span: float) -> None:
        """Make each stated range that is finite so long, and centre it."""
        finite = np.isfinite(self._low) & np.isfinite(self._high)
        low, high = self._low[finite], self._high[finite]
        self.mean[finite], self.scale[finite] = (
            (low + high) / 2,
            span / np.maximum(high - low, 1e-6),
        )

    def _fit(self, inputs: Floats) -> None:
        mean, std, greatest = _statistics(inputs)
        flags = np.zeros(len(mean), np.bool_)
        for block, start in self._role.placed_blocks():
            if not isinstance(block, Vector):  # like things must stay alike
                (rows, width), own = block.table_shape, slice(start, start + block.width)
                pooled = _statistics(inputs[:, own].reshape(-1, width))
                mean[own], std[own], greatest[own] = np.tile(pooled, rows)
                flags[own][::width] = isinstance(block, Entities)
        # A feature that early play hardly varies must not be blown up for the rest of the run.
        span = self._high.astype(float) - self._low
        floor = np.where(span < 1e9, span / 8.0, np.maximum(greatest / 10.0, 0.25))
        std = np.maximum(std, np.where(floor > 0.0, floor, 1.0))
        mean[flags], std[flags], unset = 0.0, 1.0, self.scale == 0.0
        self.mean[unset], self.scale[unset] = mean[unset], 1.0 / std[unset]

    def for_policy(self) -> Tensors:
        own = slice(len(self._role.features))
        return {"centre": self.mean[own], "scale": self.scale[own]}

    def saved(self) -> Tensors:
        return {"standard": np.stack([self.mean, self.scale])}

    def restore(self, tensors: Tensors) -> None:
        """From a checkpoint or a policy."""
        if "standard" in tensors:
            self.mean, self.scale = checked(tensors, "standard", np.float32, 2, len(self.mean))
        elif "centre" in tensors:
            for name, array in self.for_policy().items():
                array[:] = checked(tensors, name, np.float32, len(array))


def _statistics(inputs: Floats) -> Floats:
    return np.array([inputs.mean(axis=0), inputs.std(axis=0), np.abs(inputs).max(axis=0)])
