"""The compiled side of `vector_env`: steps one game, and so each of many, into shared arrays."""

from enum import IntEnum
from typing import NamedTuple

from sandlot.jit.decorators import compiled, inline
from sandlot.jit.program import Link, call
from sandlot.jit.records import Doubles, Flags, Floats, Integers, Records
from sandlot.runtime.buffers import Ask, Buffers
from sandlot.runtime.game import FOREVER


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
    buffers: Buffers


@inline
def serve_slot(task: int, unused: int, slot: Slot, sheets: Sheets) -> int:
    """For `CHECK`, returns one more than the first agent whose action is bad, or 0."""
    buffers, world = slot.buffers, slot.world
    if task == Task.CHECK:
        for agent in range(len(slot.seats)):
            seat, action = slot.seats[agent], sheets.actions[world, agent]
            if not 0 <= action < sheets.action_masks.shape[2]:
                return agent + 1
            if buffers.seats[seat].deciding and not buffers.legal[seat, action]:
                return agent + 1
        return 0
    if task == Task.STEP:
        _step(slot, sheets)
    if task == Task.RESET or sheets.ended[world, 0]:
        buffers.clock.episode += buffers.clock.playing  # one that is dropped is not met again
        buffers.clock.playing, buffers.clock.logged = False, 0
        for agent in range(len(slot.seats)):
            sheets.paid[world, agent] = 0.0
        call(slot.loop, FOREVER, FOREVER)
    _observe(slot, sheets.observations[world])
    for agent in range(len(slot.seats)):
        seat = slot.seats[agent]
        sheets.deciding[world, agent] = buffers.seats[seat].deciding and buffers.clock.playing
        for action in range(sheets.action_masks.shape[2]):
            sheets.action_masks[world, agent, action] = buffers.legal[seat, action]
    return 0


@inline
def _step(slot: Slot, sheets: Sheets) -> None:
    buffers, world, began = slot.buffers, slot.world, slot.buffers.clock.tick
    for agent in range(len(slot.seats)):
        if sheets.deciding[world, agent]:
            buffers.seats[slot.seats[agent]].action = sheets.actions[world, agent]
    if buffers.clock.playing:  # an episode can end before any agent has had to decide
        call(slot.loop, FOREVER, FOREVER)
    everyone_done, anyone_done = True, False
    for agent in range(len(slot.seats)):
        seat, account = buffers.seats[slot.seats[agent]], buffers.seat_states[slot.seats[agent]]
        sheets.rewards[world, agent] = account.earned - sheets.paid[world, agent]
        sheets.paid[world, agent] = account.earned
        sheets.terminations[world, agent] = seat.terminated
        sheets.truncations[world, agent] = seat.truncated
        everyone_done, anyone_done = everyone_done & account.done, anyone_done | account.done
    sheets.ticks[world, 0], sheets.ended[world, 0] = buffers.clock.tick - began, everyone_done
    if anyone_done:
        _observe(slot, sheets.final_observations[world])
    if everyone_done:
        for agent in range(len(slot.seats)):
            call(slot.rules, Ask.MEASURE.value, slot.seats[agent])
            for metric in range(sheets.metrics.shape[2]):
                sheets.metrics[world, agent, metric] = buffers.metrics[slot.seats[agent], metric]


@inline
def _observe(slot: Slot, observations: Floats) -> None:
    for agent in range(len(slot.seats)):
        seat = slot.seats[agent]
        call(slot.rules, Ask.SENSE.value, seat)
        for feature in range(observations.shape[1]):
            observations[agent, feature] = slot.buffers.features[seat, feature]


@inline
def serve_share(task: int, share: int, slots: Records[Link], bounds: Integers, agents: int) -> int:
    """Do `task` in one thread's worlds. A bad action is returned as 1 + its flat index."""
    for world in range(bounds[share], bounds[share + 1]):
        fault = call(slots[world], task, 0)
        if fault:
            return world * agents + fault
    return 0
