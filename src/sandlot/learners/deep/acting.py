"""A network answers the rows of a batch."""

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sandlot.core.role import Control, Role
from sandlot.jit.decorators import inline, natural
from sandlot.jit.program import Program
from sandlot.jit.records import Flags, Floats, Integers, Records
from sandlot.maths.streams import Stream, subkey
from sandlot.nn.architectures import output_count
from sandlot.nn.choosing import Chooser
from sandlot.nn.compiled import Network
from sandlot.runtime.batch_kernels import Row
from sandlot.runtime.rows import Rows

Forward: TypeAlias = Callable[[Floats, Integers, Floats, int], tuple[Floats, Floats]]
"""From features, members and memories, a row each, and a seed, to outputs and new memories."""
_KEYED = np.zeros(0, np.int64)


class _Sheet(NamedTuple):
    rows: Records[Row]
    observations: Floats
    legal: Flags
    outputs: Floats
    actions: Floats
    positions: Integers
    """Of each row's random stream. With none, the key decides."""


class _Dice(NamedTuple):
    chooser: Chooser
    ranges: Records[Control]
    stream: Stream
    key: int


class Actor:
    """A draw depends on `key`, the episode, the seat and the tick, and not on the other rows.

    Actors that share a `memory` may take turns.
    """

    def __init__(
        self,
        role: Role,
        network: Network | Forward,
        chooser: Chooser,
        key: int,
        members: Integers,
        memory: Floats,
    ) -> None:
        """`members` is by seat, and `memory` is [game, seat, unit]."""
        self._network, self._members, self._memory = network, members, memory
        self._seeds = count(key)
        self._outputs, self._controls = output_count(role), max(1, len(role.controls()))
        dice = _Dice(chooser, role.control_ranges(), Stream.one(), key)
        widths = len(role.features), self._outputs, self._controls
        features, outputs, actions = (np.zeros((0, it), np.float32) for it in widths)
        legal = np.zeros((0, len(role.actions)), np.bool_)
        sheet = _Sheet(Row.many(0), features, legal, outputs, actions, _KEYED)
        self._program = (
            Program("a network", _forward_and_draw, sheet, dice, network, members, memory)
            if isinstance(network, Network)
            else Program("the draws", _draw, sheet, dice)
        )

    def __call__(self, rows: Rows, positions: Integers = _KEYED) -> tuple[Floats, Floats]:
        """Actions [row, control], and the network's outputs. An ended seat's mean nothing.

        Given the `positions` of the rows' own streams, it draws from those, and moves them on.
        """
        actions = np.zeros((len(rows), self._controls), np.float32)
        if isinstance(self._network, Network) or not rows.deciding.any():
            outputs = np.zeros((len(rows), self._outputs), np.float32)
        else:
            outputs = self._outputs_of(self._network, rows)
        records: Any = rows.records
        sheet = _Sheet(records, rows.observation, rows.mask, outputs, actions, positions)
        self._program.rebind(0, sheet)
        self._program()
        return actions, outputs

    def _outputs_of(self, network: Forward, rows: Rows) -> Floats:
        given, seed = (rows.observation, self._members[rows.seat]), next(self._seeds)
        if not self._memory.size:
            return network(*given, rows.observation[:, :0], seed)[0]
        places = rows.game, rows.seat
        memory = self._memory[places] * ~rows.first[:, None]
        outputs, self._memory[places] = network(*given, memory, seed)
        return outputs


def member_numbers(seats: list[int], places: int) -> Integers:
    """For each of a world's `places`, its number among `seats`, or -1."""
    members = np.full(places, -1, np.int64)
    members[seats] = np.arange(len(seats))
    return members


@inline
def _forward_and_draw(
    unused: int,
    also_unused: int,
    sheet: _Sheet,
    dice: _Dice,
    network: Network,
    members: Integers,
    memory: Floats,
) -> int:
    for index in range(len(sheet.rows)):
        row = sheet.rows[index]
        if row.deciding:
            seat, features = natural(row.seat), sheet.observations[index]
            own_memory = memory[natural(row.game), seat]
            if row.first:
                own_memory[:] = 0.0
            network.forward(members[seat], features, own_memory, sheet.outputs[index])
    return _draw(0, 0, sheet, dice)


@inline
def _draw(unused: int, also_unused: int, sheet: _Sheet, dice: _Dice) -> int:
    for index in range(len(sheet.rows)):
        row, action = sheet.rows[index], sheet.actions[index]
        if row.deciding:
            keyed = subkey(subkey(subkey(dice.key, row.episode), row.seat), row.tick)
            dice.stream.position = sheet.positions[index] if len(sheet.positions) else keyed
            outputs, legal = sheet.outputs[index], sheet.legal[index]
            choice = dice.chooser.act(outputs, legal, dice.ranges, action, dice.stream)
            action[0] += choice
            if len(sheet.positions):
                sheet.positions[index] = dice.stream.position
    return 0
