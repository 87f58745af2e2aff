"""The one loop that plays any world with any players."""

from enum import IntEnum
from typing import NamedTuple

from sandlot.core.player import NO_ACTION
from sandlot.errors import SandlotError
from sandlot.jit.decorators import compiled, inline, natural
from sandlot.jit.program import Link, call
from sandlot.jit.records import Doubles, Flags, Integers, Records
from sandlot.maths.streams import below, subkey
from sandlot.runtime.buffers import Ask, Buffers


class PlayerLink(Link):
    """A `Player`, as the loop sees it."""

    external: bool
    scripted: bool
    script: int
    learns: bool
    gamma: float
    reads_features: bool
    reads_everyone: bool
    reads_state: bool


class Pause(IntEnum):
    """Why the loop returned."""

    ENOUGH = 0
    """The episodes or ticks asked for have been played, or the results are full."""
    UPDATE = 1
    """A policy cannot begin the next episode without help from Python."""
    OUTSIDE = 2
    """An external seat must decide, or has ended."""
    TICK = 3
    """A tick has passed, and the caller wants to see each."""


@compiled
class Table(NamedTuple):
    """Who sits where, and the results so far."""

    rules: Link
    occupants: Records[PlayerLink]
    lineups: Integers
    """[lineup, seat, (occupant, member)]. Each episode draws one lineup."""
    time_limit: int
    tick_by_tick: bool
    episode_ticks: Integers
    episode_truncations: Flags
    episode_rewards: Doubles
    episode_metrics: Doubles


@inline
def play(until_episode: int, until_tick: int, table: Table, buffers: Buffers) -> int:
    """Play on, but begin no episode once either count is reached. Returns a `Pause`."""
    clock = buffers.clock
    while True:
        if clock.playing:
            _tick(table, buffers)
        elif clock.episode >= until_episode or clock.total_ticks >= until_tick:  # noqa: SIM114
            return Pause.ENOUGH.value
        elif clock.logged == len(table.episode_ticks):
            return Pause.ENOUGH.value
        elif _learners_are_ready(table):
            _begin_episode(table, buffers)
        else:
            return Pause.UPDATE.value

        wanted_outside = anyone_left = clock.all_sensed = False
        for seat in range(len(buffers.seats)):
            if not buffers.seat_states[seat].done:
                wanted_outside |= _attend(table, buffers, seat)
                anyone_left |= not buffers.seat_states[seat].done
        if not anyone_left:
            _end_episode(table, buffers)
        if wanted_outside:
            return Pause.OUTSIDE.value
        if table.tick_by_tick:
            return Pause.TICK.value


@inline
def _learners_are_ready(table: Table) -> bool:
    ready = True
    for occupant in table.occupants:
        if occupant.learns and not call(occupant, Ask.BEGIN.value, 0):
            ready = False
    return ready


@inline
def _begin_episode(table: Table, buffers: Buffers) -> None:
    clock = buffers.clock
    key = subkey(clock.key, clock.episode)
    buffers.world_stream.position = subkey(key, 0)
    lineup = below(buffers.world_stream, len(table.lineups))
    for index in range(len(buffers.seats)):
        seat, state = buffers.seats[index], buffers.seat_states[index]
        seat.action, seat.reward = 0, 0.0
        seat.deciding = seat.terminated = seat.truncated = state.done = False
        state.player = table.lineups[lineup, index, 0]
        state.member = table.lineups[lineup, index, 1]
        state.script = table.occupants[natural(state.player)].script
        state.last_action, state.earned = NO_ACTION, 0.0
        state.reward, state.discount, state.ticks = 0.0, 1.0, 0
        buffers.streams[index].position = subkey(key, index + 1)
        for action in range(buffers.legal.shape[1]):
            buffers.legal[index, action] = action < state.action_count
    clock.tick, clock.playing = 0, True
    call(table.rules, Ask.RESET.value, 0)


@inline
def _tick(table: Table, buffers: Buffers) -> None:
    for seat in buffers.seats:
        seat.reward, seat.deciding, seat.cut = 0.0, False, False
    call(table.rules, Ask.STEP.value, 0)
    buffers.clock.tick += 1
    buffers.clock.total_ticks += 1
    for index in range(len(buffers.seats)):
        seat, state = buffers.seats[index], buffers.seat_states[index]
        if not state.done:
            state.earned += seat.reward
            state.reward += state.discount * seat.reward
            state.discount *= 0.0 if seat.cut else table.occupants[natural(state.player)].gamma
            state.ticks += 1
            if buffers.clock.tick >= table.time_limit and not seat.terminated:
                seat.truncated = True


@inline
def _attend(table: Table, buffers: Buffers, index: int) -> bool:
    """Get the seat's decision, or close its state. True if that is Python's to do."""
    seat, state = buffers.seats[index], buffers.seat_states[index]
    occupant = table.occupants[natural(state.player)]
    if seat.terminated or seat.truncated:
        state.done, seat.deciding = True, False
        if occupant.learns and state.last_action != NO_ACTION:
            _consult(table, buffers, index)
        return occupant.external
    if not seat.deciding:
        return False
    if occupant.scripted:
        seat.action = call(table.rules, Ask.SCRIPT.value, index)
    elif not occupant.external:
        action = _consult(table, buffers, index)
        if not (0 <= action < state.action_count and buffers.legal[index, action]):
            raise SandlotError("A player chose an action that is not legal.")
        seat.action = state.last_action = action
        state.last_state = state.state
        state.reward, state.discount, state.ticks = 0.0, 1.0, 0
        if occupant.learns and occupant.reads_features:
            for feature in range(state.feature_count):
                buffers.last_features[index, feature] = buffers.features[index, feature]
    return occupant.external


@inline
def _consult(table: Table, buffers: Buffers, seat: int) -> int:
    state = buffers.seat_states[seat]
    occupant = table.occupants[natural(state.player)]
    if occupant.reads_everyone:
        if not buffers.clock.all_sensed:
            for anyone in range(len(buffers.seats)):
                call(table.rules, Ask.SENSE.value, anyone)
        buffers.clock.all_sensed = True
    elif occupant.reads_features:
        call(table.rules, Ask.SENSE.value, seat)
    if occupant.reads_state:
        state.state = call(table.rules, Ask.STATE.value, seat)
    return call(occupant, Ask.CHOOSE.value, seat)


@inline
def _end_episode(table: Table, buffers: Buffers) -> None:
    clock = buffers.clock
    table.episode_ticks[clock.logged] = clock.tick
    for seat in range(len(buffers.seats)):
        call(table.rules, Ask.MEASURE.value, seat)
        table.episode_truncations[clock.logged, seat] = buffers.seats[seat].truncated
        table.episode_rewards[clock.logged, seat] = buffers.seat_states[seat].earned
        for metric in range(buffers.metrics.shape[1]):
            table.episode_metrics[clock.logged, seat, metric] = buffers.metrics[seat, metric]
    clock.logged += 1
    clock.episode += 1
    clock.playing = False
