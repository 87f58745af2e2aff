"""In a world of few states, most rows of a minibatch repeat others, and need no pass."""

import numpy as np
import torch
from torch import Tensor

from sandlot.jit.records import Floats, Integers
from sandlot.nn.modules import GraphModule, Members

_SAMPLE, _MOST_DISTINCT = 512, 0.75
_FEWEST_WEIGHTS = 2**14
"""With fewer, finding the repeats costs more than it saves."""
_ROUND_COUNT = 32
"""oneDNN compiles anew for each number of rows."""


def first_alike(network: Members, inputs: Tensor) -> Integers | None:
    """For each row, the first that equals it; or None, if that would not save time.

    A user's module is left out, since its rows may affect one another.
    """
    only, *others = network.networks
    if others or not isinstance(only, GraphModule) or only.memory_size or not inputs.is_cpu:
        return None
    if only.graph.weight_count < _FEWEST_WEIGHTS:
        return None
    sample = _firsts(inputs.numpy()[:: 1 + len(inputs) // _SAMPLE])
    return _firsts(inputs.numpy()) if len(set(sample)) < _MOST_DISTINCT * len(sample) else None


def distinct(firsts: Integers, rows: Tensor) -> tuple[Tensor, Tensor]:
    """Rows that stand for all of `rows`, and where each of those is among them."""
    own, places = np.unique(firsts[rows.numpy()], return_inverse=True)
    padded = np.resize(own, len(own) + -len(own) % _ROUND_COUNT)
    return torch.from_numpy(padded), torch.from_numpy(places)


def _firsts(inputs: Floats) -> Integers:
    keys = np.ascontiguousarray(inputs).view((np.void, inputs[0].nbytes))[:, 0]
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[kinds]
