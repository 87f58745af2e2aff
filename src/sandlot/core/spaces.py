"""What a role observes, as blocks, and what it chooses, as heads.

An observation is always one vector of features: its blocks lie in it one after another.
"""

import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias, get_type_hints

import numpy as np
from numpy.typing import NDArray

from sandlot.errors import SandlotError

MOST_CONTROLS = 10
"""Numbers in one action."""


class Feature(NamedTuple):
    name: str
    unit: str
    low: float
    high: float
    tile_width: float
    """How far a tile coder should generalise along this feature."""


def features_of(fields: type) -> tuple[Feature, ...]:
    """Those of a NamedTuple whose fields are `Annotated` with theirs: one each, or several."""
    hints = get_type_hints(fields, include_extras=True).values()
    return tuple(feature for hint in hints for feature in hint.__metadata__)


class Vector(NamedTuple):
    name: str
    features: tuple[Feature, ...]

    def flat_features(self) -> Iterator[Feature]:
        return iter(self.features)

    def split(self, flat: NDArray[Any]) -> dict[str, NDArray[Any]]:
        return {self.name: flat}

    @property
    def width(self) -> int:
        return len(self.features)

    @property
    def table_shape(self) -> tuple[int, int]:
        """Its numbers as rows that are alike in kind."""
        return 1, len(self.features)


class Entities(NamedTuple):
    """Up to `most` things of one kind. Each has 1 if it is there, else 0, and then its features."""

    name: str
    most: int
    features: tuple[Feature, ...]

    def flat_features(self) -> Iterator[Feature]:
        present = Feature("present", "0 or 1", 0, 1, 0.5)
        return _numbered(self.name, self.most, (present, *self.features))

    def split(self, flat: NDArray[Any]) -> dict[str, NDArray[Any]]:
        rows = flat.reshape(*flat.shape[:-1], self.most, 1 + len(self.features))
        return {self.name: rows[..., 1:], f"{self.name}_mask": rows[..., 0]}

    @property
    def width(self) -> int:
        return math.prod(self.table_shape)

    @property
    def table_shape(self) -> tuple[int, int]:
        return self.most, 1 + len(self.features)


class Image(NamedTuple):
    """Intensities from 0 to 1, row after row, with each pixel's channels together."""

    name: str
    rows: int
    columns: int
    channels: int = 1

    def flat_features(self) -> Iterator[Feature]:
        for pixel in np.ndindex(self[1:]):
            yield Feature(f"{self.name}{list(pixel)}", "intensity", 0, 1, 0.5)

    def split(self, flat: NDArray[Any]) -> dict[str, NDArray[Any]]:
        return {self.name: flat.reshape(*flat.shape[:-1], *self[1:])}

    @property
    def width(self) -> int:
        return math.prod(self.table_shape)

    @property
    def table_shape(self) -> tuple[int, int]:
        return self.rows * self.columns, self.channels


class Discrete(NamedTuple):
    name: str
    actions: tuple[str, ...]


class Continuous(NamedTuple):
    """A number for each of `low`. One that is out of range counts as the nearest within it."""

    name: str
    low: tuple[float, ...]
    high: tuple[float, ...]


class Candidates(NamedTuple):
    """A choice among up to `most` options, such as passes. `legal` says which are on offer.

    It is a block too, after the role's own, in which the world describes each option.
    """

    name: str
    most: int
    features: tuple[Feature, ...]

    @property
    def actions(self) -> tuple[str, ...]:
        return tuple(f"{self.name} {number}" for number in range(self.most))

    def flat_features(self) -> Iterator[Feature]:
        return _numbered(self.name, self.most, self.features)

    def split(self, flat: NDArray[Any]) -> dict[str, NDArray[Any]]:
        return {self.name: flat.reshape(*flat.shape[:-1], self.most, len(self.features))}

    @property
    def width(self) -> int:
        return math.prod(self.table_shape)

    @property
    def table_shape(self) -> tuple[int, int]:
        return self.most, len(self.features)


Block: TypeAlias = Vector | Entities | Image | Candidates
Head: TypeAlias = Discrete | Continuous | Candidates


def checked(part: Any) -> Any:
    """With tuples in place of lists, and a lone bound as a tuple of one."""
    if isinstance(part, Continuous):
        low, high = (tuple(np.ravel(it).astype(float).tolist()) for it in (part.low, part.high))
        if len(low) != len(high) or not all(map(operator.lt, low, high)):
            raise SandlotError(f"The head {part.name} needs a low below each high.")
        return Continuous(part.name, low, high)
    return part._make(tuple(it) if isinstance(it, list) else it for it in part)


def _numbered(name: str, count: int, features: Sequence[Feature]) -> Iterator[Feature]:
    return (it._replace(name=f"{name} {n}: {it.name}") for n in range(count) for it in features)
