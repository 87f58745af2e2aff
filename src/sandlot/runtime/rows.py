"""What a batch hands to its caller."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandlot.jit.records import Doubles, Flags, Floats, Integers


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

    def with_games(self, newer: "Rows", agents: int) -> "Rows":
        """For a dense batch: a copy of all games' rows, in which `newer` replace their games'."""
        replaced = newer.game * agents + np.arange(len(newer)) % agents
        whole = np.dtype((np.void, self.records.itemsize))  # NumPy copies fields one by one
        records = self.records.view(whole).copy()
        observation, mask = self.observation.copy(), self.mask.copy()
        records[replaced] = newer.records.view(whole)
        observation[replaced], mask[replaced] = newer.observation, newer.mask
        return Rows(records.view(self.records.dtype), observation, mask, None)
