"""Whole episodes, as the rows that a batch gave and the actions that answered them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sandlot.core.player import Tensors
from sandlot.core.tensors import checked
from sandlot.jit.decorators import kernel
from sandlot.jit.program import Program
from sandlot.jit.records import Flags, Floats, Integers
from sandlot.runtime.rows import Rows


class Experience(NamedTuple):
    """In order of episode, seat and time. Each decision is followed by its seat's next row."""

    episodes: Integers
    members: Integers
    ticks: Integers
    rewards: Floats
    discounts: Floats
    """Like `rewards`, since the row before."""
    first: Flags
    deciding: Flags
    """False for a seat's last row, which has its last observation."""
    terminated: Flags
    observations: Floats
    legal: Flags
    states: Floats
    actions: Floats
    notes: Floats

    @classmethod
    def of(cls, steps: Sequence[tuple[Rows, Floats, Floats]], members: Integers) -> Self:
        """`steps` are rows, actions and notes, as they came. `members` is by seat."""
        given, actions, notes = zip(*steps)
        rows = Rows.joined(given)
        order = np.argsort(rows.episode * len(members) + rows.seat, kind="stable")
        rows = rows.take(order)
        return cls(
            episodes=rows.episode.copy(),
            members=members[rows.seat],
            ticks=rows.tick.copy(),
            rewards=rows.reward.astype(np.float32),
            discounts=rows.discount.astype(np.float32),
            first=rows.first.copy(),
            deciding=rows.deciding.copy(),
            terminated=rows.terminated.copy(),
            observations=rows.observation,
            legal=rows.mask,
            states=np.empty((len(rows), 0), np.float32) if rows.state is None else rows.state,
            actions=np.concatenate(actions).take(order, 0),
            notes=np.concatenate(notes).take(order, 0),
        )

    def take(self, rows: NDArray[Any] | slice) -> Self:
        return type(self)._make(column[rows] for column in self)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return parts[0] if len(parts) == 1 else cls._make(map(np.concatenate, zip(*parts)))


def lambda_returns(
    values: Floats, rewards: Floats, discounts: Floats, goes_on: Flags, decay: float
) -> Floats:
    """Less `values`, these are GAE's advantages (Schulman and others, 2016).

    A row's reward and discount are those on the way to it. A last row's return is its value.
    """
    returns = values.copy()
    Program("returns", _look_back, values, rewards, discounts, goes_on, float(decay), returns)()
    return returns


@kernel
def _look_back(
    unused: int,
    also_unused: int,
    values: Floats,
    rewards: Floats,
    discounts: Floats,
    goes_on: Flags,
    decay: float,
    returns: Floats,
) -> int:
    for row in range(len(values) - 1, 0, -1):
        if goes_on[row - 1]:
            ahead = (1.0 - decay) * values[row] + decay * returns[row]
            returns[row - 1] = rewards[row] + discounts[row] * ahead
    return 0


class Replay:
    """The latest whole episodes that fit in `size` rows, and always the latest round."""

    def __init__(self, size: int) -> None:
        self.size, self._kept = size, list[Experience]()

    def add(self, experience: Experience) -> None:
        whole = Experience.joined([*self._kept, experience])
        oldest = whole.episodes[-min(len(whole.first), max(self.size, len(experience.first)))]
        self._kept = [whole.take(slice(np.searchsorted(whole.episodes, oldest), None))]

    def sample(self, rows: int, rng: np.random.Generator) -> Experience:
        """Episodes drawn at random, until they have so many rows or none is left."""
        (whole,) = self._kept
        _, lengths = np.unique(whole.episodes, return_counts=True)
        order, is_drawn = rng.permutation(len(lengths)), np.zeros(len(lengths), np.bool_)
        is_drawn[order[: np.searchsorted(lengths[order].cumsum(), rows) + 1]] = True
        return whole.take(np.flatnonzero(is_drawn.repeat(lengths)))

    def saved(self) -> Tensors:
        return {
            f"replay.{name}": it for whole in self._kept for name, it in whole._asdict().items()
        }

    def restore(self, tensors: Tensors) -> None:
        names = [f"replay.{name}" for name in Experience._fields]
        if names[0] in tensors:
            columns = (
                checked(tensors, it, tensors[it].dtype.type, *tensors[it].shape) for it in names
            )
            self._kept = [Experience._make(columns)]
