"""A multi-layer perceptron that plays in the compiled loop, with no PyTorch."""

from importlib.util import find_spec
from itertools import pairwise
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field

from sandlot.core.player import Tensors
from sandlot.core.tensors import checked
from sandlot.errors import MissingExtraError, check_memory
from sandlot.jit.decorators import compiled, inline, natural
from sandlot.jit.records import Floats, Integers

Layers = Annotated[tuple[Annotated[int, Field(ge=1, le=4096)], ...], Field(max_length=8)]

_COPIES = 8
"""Of each weight: itself, its gradient, Adam's two moments, and those made to play and save."""
_AT_ONCE = 4
_ONE = np.float32(1.0)


def check_trainable(rows: int, *networks: list[int]) -> None:
    """`networks` are their widths, and `rows` the most that pass through one at a time."""
    weights = sum(n * m for widths in networks for n, m in pairwise(widths))
    floats = _COPIES * weights + 2 * rows * sum(map(sum, networks))
    check_memory("The networks", 4 * floats, "Use smaller layers or batches.")


def require_pytorch(learner: str) -> None:
    if find_spec("torch") is None:
        raise MissingExtraError(
            f'Training with {learner} needs PyTorch. In Sandlot\'s folder: pip install ".[deep]"'
        )


@compiled
class Network(NamedTuple):
    widths: Integers
    """Of the input, each hidden layer and the output."""
    sigmoid: bool
    """Its hidden units are sigmoids, not ReLUs."""
    weights: Floats
    """Layer after layer: a row of biases, then a row for each input."""
    mean: Floats
    scale: Floats
    """An input is (feature - mean) * scale."""
    activations: Floats
    """Room for two layers."""
    active: Integers
    """Room for the numbers of a layer's inputs that are not zero."""

    @classmethod
    def holding(cls, tensors: Tensors, widths: list[int], *, sigmoid: bool = False) -> Self:
        """`tensors` has the mean as `centre`, `scale`, `weight.N` [out, in] and `bias.N`."""
        layers = [
            part.ravel()
            for n, (inputs, outputs) in enumerate(pairwise(widths))
            for part in (
                checked(tensors, f"bias.{n}", np.float32, outputs),
                checked(tensors, f"weight.{n}", np.float32, outputs, inputs).T,
            )
        ]
        mean, scale = (checked(tensors, it, np.float32, widths[0]) for it in ("centre", "scale"))
        room = max(widths) + _AT_ONCE
        scratch = (np.zeros((2, room), np.float32), np.zeros(room, np.int64))
        return cls(
            np.array(widths, np.int64), sigmoid, np.concatenate(layers), mean, scale, *scratch
        )

    def forward(self, features: Floats, outputs: Floats) -> None:
        depth, start = len(self.widths) - 1, 0
        for index in range(len(features)):
            self.activations[0, index] = (features[index] - self.mean[index]) * self.scale[index]
        for layer in range(depth):
            inputs = self.activations[layer & 1, : natural(self.widths[layer])]
            sums = self.activations[~layer & 1, : natural(self.widths[layer + 1])]
            if layer > 0 and self.sigmoid:
                for index in range(len(inputs)):
                    inputs[index] = _ONE / (_ONE + np.exp(-inputs[index]))
            _layer(inputs, layer > 0, self.weights[natural(start) :], self.active, sums)
            start += (len(inputs) + 1) * len(sums)
        for index in range(len(outputs)):
            outputs[index] = self.activations[depth & 1, index]


@inline
def _layer(
    inputs: Floats, rectified: bool, weights: Floats, active: Integers, sums: Floats
) -> None:
    """Most units are off behind a ReLU, so only the others' rows are read, four in a pass."""
    count, width = 0, len(sums)
    for index in range(len(inputs)):
        active[natural(count)] = index
        count += (inputs[index] > 0.0) | (not rectified)
    for unit in range(width):
        sums[unit] = weights[unit]
    whole = count - count % _AT_ONCE
    for first in range(0, whole, _AT_ONCE):
        i, j, k, m = active[first], active[first + 1], active[first + 2], active[first + 3]
        a, b, c, d = inputs[i], inputs[j], inputs[k], inputs[m]
        row_a, row_b = weights[natural((i + 1) * width) :], weights[natural((j + 1) * width) :]
        row_c, row_d = weights[natural((k + 1) * width) :], weights[natural((m + 1) * width) :]
        for unit in range(width):
            sums[unit] += (a * row_a[unit] + b * row_b[unit]) + (c * row_c[unit] + d * row_d[unit])
    for index in active[whole:count]:
        value, row = inputs[index], weights[natural((index + 1) * width) :]
        for unit in range(width):
            sums[unit] += value * row[unit]
