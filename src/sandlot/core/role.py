"""A role: what its seats observe and choose."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandlot.core.spaces import (
    MOST_CONTROLS,
    Block,
    Candidates,
    Continuous,
    Entities,
    Feature,
    Head,
    checked,
)
from sandlot.errors import SandlotError
from sandlot.jit.records import Record, Records

CONTINUOUS = -1


class Control(Record):
    """One number of an action that has several, or a continuous one."""

    low: float
    high: float
    first_action: int
    """Where a choice's actions begin among the role's, or `CONTINUOUS`."""


class Role(NamedTuple):
    """Most have one vector of features and one choice of action. `Role.of` makes any other."""

    name: str
    features: tuple[Feature, ...]
    actions: tuple[str, ...]
    """Those of each discrete head in turn: the columns of `legal`."""
    states: int
    """How many values `Rules.state` can take."""
    scripts: Mapping[str, int]
    """The scripted players, each with the number that `Rules.script` knows it by."""
    blocks: tuple[Block, ...] = ()
    heads: tuple[Head, ...] = ()
    autopilots: tuple[str, ...] = ()
    """The scripts that take the controls themselves, and choose none of the role's actions."""

    @classmethod
    def of(
        cls,
        name: str,
        blocks: Sequence[Block],
        heads: Sequence[Head],
        *,
        states: int = 1,
        scripts: Mapping[str, int] = MappingProxyType({}),
    ) -> "Role":
        blocks, heads = [checked(it) for it in blocks], [checked(it) for it in heads]
        described = (*blocks, *(it for it in heads if isinstance(it, Candidates)))
        choices = (it for it in heads if not isinstance(it, Continuous))
        actions = tuple(action for head in choices for action in head.actions)
        role = cls(name, _flat(described), actions, states, dict(scripts), described, tuple(heads))
        masks = [f"{it.name}_mask" for it in blocks if isinstance(it, Entities)]
        names = [*masks, *(it.name for it in described)], [it.name for it in heads]
        if any(len(set(it)) < len(it) for it in names):
            raise SandlotError(f"Two blocks or two heads of the role {name} share a name.")
        if not heads or len(role.controls()) > MOST_CONTROLS:
            raise SandlotError(f"An action of the role {name} needs 1 to {MOST_CONTROLS} numbers.")
        return role

    def controls(self) -> list[tuple[float, float, int]]:
        """The fields of each `Control`. A role that makes one discrete choice has none."""
        controls, first = list[tuple[float, float, int]](), 0
        for head in self.heads:
            if isinstance(head, Continuous):
                controls += [(*it, CONTINUOUS) for it in zip(head.low, head.high, strict=True)]
            else:
                controls.append((0, len(head.actions) - 1, first))
                first += len(head.actions)
        return [] if len(controls) == 1 and self.actions else controls

    def choices(self) -> dict[int, slice]:
        """Each choosing head's part of `actions`, by its place in an action."""
        controls = enumerate(self.controls() or [(0, len(self.actions) - 1, 0)])
        return {
            n: slice(first, first + int(high) + 1)
            for n, (_, high, first) in controls
            if first != CONTINUOUS
        }

    def split(self, observations: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """Each block by its name, as a view of one observation or of many."""
        parts = dict[str, NDArray[Any]]()
        for block, start in self.placed_blocks():
            parts |= block.split(observations[..., start : start + block.width])
        return parts or {"features": observations[..., : len(self.features)]}

    def joined(self, parts: Mapping[str, Any]) -> NDArray[np.float32]:
        """The opposite of `split`."""
        name, shape = next(
            (key, it.shape) for key, it in self.split(np.empty(len(self.features))).items()
        )
        flat = np.zeros((*np.shape(parts[name])[: -len(shape)], len(self.features)), np.float32)
        for name, view in self.split(flat).items():
            view[...] = parts[name]
        return flat

    def placed_blocks(self) -> Iterator[tuple[Block, int]]:
        """Each with the number of its first feature."""
        return zip(self.blocks, accumulate((it.width for it in self.blocks), initial=0))

    def control_ranges(self) -> Records[Control]:
        fields = dict(zip(("low", "high", "first_action"), zip(*self.controls())))
        return Control.many(len(self.controls()), **fields)


@lru_cache(16)  # an image has thousands, and a world is often asked for its roles
def _flat(blocks: tuple[Block, ...]) -> tuple[Feature, ...]:
    return tuple(feature for block in blocks for feature in block.flat_features())
