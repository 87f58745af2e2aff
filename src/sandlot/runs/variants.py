"""Variants of a run's set-up, among which its training episodes are shared out."""

import math
from collections.abc import Callable
from itertools import product
from typing import Any, Self

from pydantic import field_validator

from sandlot.core.settings import Settings
from sandlot.core.world import World
from sandlot.errors import SandlotError

MOST_VARIANTS = 64
_MOST_WORLDS = 256


class Variant(Settings):
    """What it leaves out is as in the run."""

    world: dict[str, Any] = {}  # noqa: RUF012
    """Changes to the world's settings. Of a list, each value is drawn as often."""
    role: str | None = None
    vs: tuple[str, ...] | None = None
    seats: dict[int, str] | None = None

    @field_validator("vs", mode="before")
    @classmethod
    def _take_one_for_a_list(cls, names: object) -> object:
        return [names] if isinstance(names, str) else names

    def others(self) -> list[str]:
        return [*(self.vs or ()), *(self.seats or {}).values()]

    def with_players(self, renamed: Callable[[str], str]) -> Self:
        vs = self.vs and list(map(renamed, self.vs))
        seats = self.seats and {seat: renamed(name) for seat, name in self.seats.items()}
        return self.changed({"vs": vs, "seats": seats})

    def worlds(self, usual: World) -> list[World]:
        lists = self._lists()
        if not 1 <= math.prod(map(len, lists.values())) <= _MOST_WORLDS:
            raise SandlotError(f"Its lists must make 1 to {_MOST_WORLDS} combinations.")
        return [usual.changed(dict(zip(lists, it)), "world.") for it in product(*lists.values())]

    def settled(self, usual: World) -> Self:
        """With each value as the world holds it, so that a run keeps its own copy of a file."""
        dumps = [it.model_dump(mode="json") for it in self.worlds(usual)]
        values, stride = dict[str, Any](), len(dumps)
        for name, given in self._lists().items():
            stride //= len(given)
            values[name] = [it[name] for it in dumps[::stride][: len(given)]]
        return self.changed({"world": values})

    def _lists(self) -> dict[str, list[Any]]:
        return {name: it if isinstance(it, list) else [it] for name, it in self.world.items()}
