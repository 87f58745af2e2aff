"""Rows of values for the states met so far. States are kept whole, so no two share a row."""

from typing import NamedTuple, Self

import numpy as np

from sandlot.core.player import Tensors
from sandlot.core.tensors import checked
from sandlot.errors import SandlotError, check_memory
from sandlot.jit.decorators import compiled, natural
from sandlot.jit.records import Floats, Integers
from sandlot.maths.streams import STRIDE, quick_hash

INDEX = ("counts", "states")
"""The saved arrays that only say where the values belong."""
_EMPTY = -1


@compiled
class StateTable(NamedTuple):
    """A hash table for each member, or one for all. They grow between episodes, in Python."""

    states: Integers
    """[table, slot]"""
    rows: Floats
    """[table * slots + slot, column]"""
    counts: Integers
    headroom: int
    """The most states that one episode can add to a table."""

    @classmethod
    def holding(cls, tensors: Tensors | None, tables: int, width: int, headroom: int) -> Self:
        if tensors is None:
            counts, states = np.zeros(tables, np.int64), np.zeros(0, np.int64)
            values = np.zeros((0, width), np.float32)
        else:
            counts = checked(tensors, "counts", np.int64, tables)
            states = checked(tensors, "states", np.int64, int(counts.sum()))
            values = checked(tensors, "values", np.float32, len(states), width)
            if (counts < 0).any() or (states < 0).any():
                raise SandlotError("The saved table is damaged.")
        slots = 1 << int(3 * (counts.max() + headroom)).bit_length()
        remedy = "Use fewer states, shorter episodes, or learner.shared=true."
        check_memory("The tables", tables * slots * (8 + 4 * width), remedy)
        table = cls(
            np.full((tables, slots), _EMPTY),
            np.zeros((tables * slots, width), np.float32),
            counts,
            headroom,
        )
        table._fill(np.repeat(np.arange(tables), counts), states, values)
        return table

    def _fill(self, owners: Integers, states: Integers, values: Floats) -> None:
        """Insert all at once: in each round, every free slot goes to one of its claimants."""
        flat, slots = self.states.reshape(-1), self.states.shape[1]
        probes = (states.view(np.uint64) * np.uint64(STRIDE) >> np.uint64(32)).astype(np.int64)
        waiting = np.arange(len(states))
        while len(waiting):
            rows = owners[waiting] * slots + probes[waiting] % slots
            rows, first = np.unique(rows, return_index=True)
            free = flat[rows] == _EMPTY
            seated = waiting[first[free]]
            flat[rows[free]], self.rows[rows[free]] = states[seated], values[seated]
            waiting = np.delete(waiting, first[free])
            probes[waiting] += 1

    def find(self, member: int, state: int) -> int:
        """The state's row. For a state never met, that is a free row, and all zeros."""
        table, slots = member if len(self.counts) > 1 else 0, self.states.shape[1]
        slot = quick_hash(state) & (slots - 1)
        while self.states[table, slot] != state and self.states[table, slot] != _EMPTY:
            slot = natural((slot + 1) & (slots - 1))
        return natural(table * slots + slot)

    def claim(self, member: int, state: int) -> int:
        """Like `find`, and the row is the state's from now on."""
        row, table = self.find(member, state), member if len(self.counts) > 1 else 0
        slot = natural(row & (self.states.shape[1] - 1))
        if self.states[table, slot] == _EMPTY:
            if state < 0:
                raise ValueError("A world's states cannot be negative.")
            self.states[table, slot] = state
            self.counts[table] += 1
        return row

    def has_room(self) -> bool:
        for count in self.counts:
            if 2 * (count + self.headroom) > self.states.shape[1]:
                return False
        return True


def contents(table: StateTable) -> Tensors:
    """The tables one after another, each in order of state: the same whatever their size."""
    owners, slots = np.nonzero(table.states != _EMPTY)
    order = np.lexsort((table.states[owners, slots], owners))
    rows = (owners * table.states.shape[1] + slots)[order]
    states = table.states.reshape(-1)[rows]
    return {"counts": table.counts.copy(), "states": states, "values": table.rows[rows]}


def dense(table: StateTable, member: int, states: int) -> Floats:
    """[state, column], with zeros for the states never met."""
    own = member if len(table.counts) > 1 else 0
    met = (table.states[own] >= 0) & (table.states[own] < states)
    values = np.zeros((states, table.rows.shape[1]), np.float32)
    values[table.states[own, met]] = np.split(table.rows, len(table.counts))[own][met]
    return values


def grown(table: StateTable) -> StateTable:
    if table.has_room():
        return table
    return StateTable.holding(
        contents(table), len(table.counts), table.rows.shape[1], table.headroom
    )
