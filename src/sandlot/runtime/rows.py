"""What a batch hands to its caller."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandlot.core.role import Role
from sandlot.jit.records import Doubles, Flags, Floats, Integers
from sandlot.runtime.batch_kernels import Row

_WHOLE = np.dtype((np.void, Row.dtype.itemsize))


class Rows:
    """One row for each seat that must decide or has ended, in order of game and then of seat.

    The arrays are the caller's to keep. Where roles differ, the narrower are padded with zeros.
    """

    __slots__ = ("mask", "observation", "records", "state")

    def __init__(
        self, records: NDArray[Any], observation: Floats, mask: Flags, state: Floats | None
    ) -> None:
        self.records = records
        self.observation = observation
        """[row, feature]. After an ending, it is the seat's last."""
        self.mask = mask
        """[row, action]: which are legal."""
        self.state = state
        """[row, feature]: the game's global state, if that was asked for."""

    def __len__(self) -> int:
        return len(self.records)

    def __repr__(self) -> str:
        return f"Rows({len(self)} seats in {len(np.unique(self.game))} games)"

    @property
    def game(self) -> Integers:
        return self.records["game"]

    @property
    def seat(self) -> Integers:
        return self.records["seat"]

    @property
    def episode(self) -> Integers:
        """Its number, as `eval` counts them."""
        return self.records["episode"]

    @property
    def tick(self) -> Integers:
        """Within the episode."""
        return self.records["tick"]

    @property
    def reward(self) -> Doubles:
        """Since the seat's last row, or the episode's start, discounted to then."""
        return self.records["reward"]

    @property
    def discount(self) -> Doubles:
        """What this observation's value is worth to the seat's last decision."""
        return self.records["discount"]

    @property
    def first(self) -> Flags:
        """The seat's first row in the episode."""
        return self.records["first"]

    @property
    def game_over(self) -> Flags:
        """All of the caller's seats in this game have ended, and their metrics are known."""
        return self.records["game_over"]

    @property
    def deciding(self) -> Flags:
        """Its action will be played."""
        return self.records["deciding"]

    @property
    def terminated(self) -> Flags:
        return self.records["terminated"]

    @property
    def truncated(self) -> Flags:
        return self.records["truncated"]

    def take(self, rows: Integers) -> "Rows":
        records = self._whole_records().take(rows)
        observation, mask = self.observation.take(rows, 0), self.mask.take(rows, 0)
        state = None if self.state is None else self.state.take(rows, 0)
        return Rows(records.view(self.records.dtype), observation, mask, state)

    def put(self, places: Integers, rows: "Rows") -> None:
        self._whole_records()[places] = rows._whole_records()
        self.observation[places], self.mask[places] = rows.observation, rows.mask

    def narrowed(self, role: Role) -> "Rows":
        """Without the padding, for rows of this role."""
        parts = self.observation[:, : len(role.features)], self.mask[:, : len(role.actions)]
        return Rows(self.records, parts[0].copy(), parts[1].copy(), self.state)

    @staticmethod
    def joined(parts: Sequence["Rows"]) -> "Rows":
        records = np.concatenate([it._whole_records() for it in parts]).view(Row.dtype)
        states = [it.state for it in parts if it.state is not None]
        observation, mask = (
            np.concatenate([getattr(it, name) for it in parts]) for name in ("observation", "mask")
        )
        return Rows(records, observation, mask, np.concatenate(states) if states else None)

    def with_games(self, newer: "Rows", agents: int) -> "Rows":
        """For a dense batch: a copy of all games' rows, in which `newer` replace their games'."""
        replaced = newer.game * agents + np.arange(len(newer)) % agents
        records = self._whole_records().copy()
        observation, mask = self.observation.copy(), self.mask.copy()
        records[replaced] = newer._whole_records()
        observation[replaced], mask[replaced] = newer.observation, newer.mask
        return Rows(records.view(self.records.dtype), observation, mask, None)

    def _whole_records(self) -> NDArray[Any]:
        """NumPy would copy their fields one by one."""
        return self.records.view(_WHOLE)
