"""The compiled side of `vector_env`: steps one game, and so each of many, into shared arrays."""

from enum import IntEnum
from typing import NamedTuple

from sandlot.core.board import Ask, Board
from sandlot.core.game import FOREVER
from sandlot.core.jit import compiled, inline
from sandlot.core.program import Link, call
from sandlot.core.records import Doubles, Flags, Floats, Integers, Records


class Task(IntEnum):
    RESET = 0
    STEP = 1
    CHECK = 2


@compiled
class Sheets(NamedTuple):
    """Everything that passes between the caller and the games. All start [world, agent]."""

    actions: Integers
    observations: Floats
    final_observations: Floats
    rewards: Floats
    terminations: Flags
    truncations: Flags
    deciding: Flags
    action_masks: Flags
    ticks: Integers
    ended: Flags
    metrics: Doubles
    paid: Doubles


@compiled
class Slot(NamedTuple):
    world: int
    loop: Link
    rules: Link
    seats: Integers
    """The seat of each agent."""
    board: Board


@inline
def serve_slot(task: int, unused: int, slot: Slot, sheets: Sheets) -> int:
    """For `CHECK`, returns one more than the first agent whose action is bad, or 0."""
    board, world = slot.board, slot.world
    if task == Task.CHECK:
        for agent in range(len(slot.seats)):
            seat, action = slot.seats[agent], sheets.actions[world, agent]
            if not 0 <= action < sheets.action_masks.shape[2]:
                return agent + 1
            if board.seats[seat].deciding and not board.legal[seat, action]:
                return agent + 1
        return 0
    if task == Task.STEP:
        _step(slot, sheets)
    if task == Task.RESET or sheets.ended[world, 0]:
        board.clock.episode += board.clock.playing  # one that is dropped is not met again
        board.clock.playing, board.clock.logged = False, 0
        for agent in range(len(slot.seats)):
            sheets.paid[world, agent] = 0.0
        call(slot.loop, FOREVER, FOREVER)
    _observe(slot, sheets.observations[world])
    for agent in range(len(slot.seats)):
        seat = slot.seats[agent]
        sheets.deciding[world, agent] = board.seats[seat].deciding and board.clock.playing
        for action in range(sheets.action_masks.shape[2]):
            sheets.action_masks[world, agent, action] = board.legal[seat, action]
    return 0


@inline
def _step(slot: Slot, sheets: Sheets) -> None:
    board, world, began = slot.board, slot.world, slot.board.clock.tick
    for agent in range(len(slot.seats)):
        if sheets.deciding[world, agent]:
            board.seats[slot.seats[agent]].action = sheets.actions[world, agent]
    if board.clock.playing:  # an episode can end before any agent has had to decide
        call(slot.loop, FOREVER, FOREVER)
    everyone_done, anyone_done = True, False
    for agent in range(len(slot.seats)):
        seat, account = board.seats[slot.seats[agent]], board.accounts[slot.seats[agent]]
        sheets.rewards[world, agent] = account.earned - sheets.paid[world, agent]
        sheets.paid[world, agent] = account.earned
        sheets.terminations[world, agent] = seat.terminated
        sheets.truncations[world, agent] = seat.truncated
        everyone_done, anyone_done = everyone_done & account.done, anyone_done | account.done
    sheets.ticks[world, 0], sheets.ended[world, 0] = board.clock.tick - began, everyone_done
    if anyone_done:
        _observe(slot, sheets.final_observations[world])
    if everyone_done:
        for agent in range(len(slot.seats)):
            call(slot.rules, Ask.MEASURE.value, slot.seats[agent])
            for metric in range(sheets.metrics.shape[2]):
                sheets.metrics[world, agent, metric] = board.metrics[slot.seats[agent], metric]


@inline
def _observe(slot: Slot, observations: Floats) -> None:
    for agent in range(len(slot.seats)):
        seat = slot.seats[agent]
        call(slot.rules, Ask.SENSE.value, seat)
        for feature in range(observations.shape[1]):
            observations[agent, feature] = slot.board.features[seat, feature]


@inline
def serve_share(task: int, share: int, slots: Records[Link], bounds: Integers, agents: int) -> int:
    """Do `task` in one thread's worlds. A bad action is returned as 1 + its flat index."""
    for world in range(bounds[share], bounds[share + 1]):
        fault = call(slots[world], task, 0)
        if fault:
            return world * agents + fault
    return 0
