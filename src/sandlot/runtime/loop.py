"""The one loop that plays any world with any players."""

from enum import IntEnum
from typing import NamedTuple

from sandlot.core.player import NO_ACTION
from sandlot.errors import SandlotError
from sandlot.jit.decorators import compiled, inline, natural
from sandlot.jit.program import Link, call
from sandlot.jit.records import Doubles, Flags, Integers, Records
from sandlot.maths.sampling import by_odds
from sandlot.maths.streams import subkey
from sandlot.runtime.buffers import Ask, Buffers, accept, credit, settle


class PlayerLink(Link):
    """A `Player`, as the loop sees it."""

    outside: bool
    scripted: bool
    script: int
    learns: bool
    trains: bool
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
    """An outside seat must decide, or has ended."""
    TICK = 3
    """A tick has passed, and the caller wants to see each."""


@compiled
class LoopSetup(NamedTuple):
    """The rules, and who sits where."""

    rules: Link
    players: Records[PlayerLink]
    lineups: Integers
    """[lineup, seat, (player, member)]. Each episode draws one lineup."""
    odds: Doubles
    """Each lineup's."""
    time_limit: int
    tick_by_tick: bool


class Episodes(NamedTuple):
    ticks: Integers
    rewards: Doubles
    """[episode, seat]"""
    metrics: Doubles
    """[episode, seat, metric]"""
    truncations: Flags
    """[episode, seat]"""
    lineups: Integers

    def part(self, episodes: slice) -> "Episodes":
        return Episodes._make(column[episodes] for column in self)


@inline
def play(
    until_episode: int, until_tick: int, setup: LoopSetup, log: Episodes, buffers: Buffers
) -> int:
    """Play on, but begin no episode once either count is reached. Returns a `Pause`."""
    clock = buffers.clock
    while True:
        if clock.playing:
            while not (_tick(setup, buffers) or setup.tick_by_tick):
                pass
        elif clock.episode >= until_episode or clock.total_ticks >= until_tick:  # noqa: SIM114
            return Pause.ENOUGH.value
        elif clock.logged == len(log.ticks):
            return Pause.ENOUGH.value
        elif _learners_are_ready(setup):
            _begin_episode(setup, buffers)
        else:
            return Pause.UPDATE.value

        wanted_outside = anyone_left = clock.all_sensed = False
        for seat in range(len(buffers.seats)):
            if not buffers.seat_states[seat].done:
                wanted_outside |= _attend(setup, buffers, seat)
                anyone_left |= not buffers.seat_states[seat].done
        if not anyone_left:
            _end_episode(setup, log, buffers)
        if wanted_outside:
            return Pause.OUTSIDE.value
        if setup.tick_by_tick:
            return Pause.TICK.value


@inline
def _learners_are_ready(setup: LoopSetup) -> bool:
    ready = True
    for player in setup.players:
        if player.learns and not call(player, Ask.BEGIN.value, 0):
            ready = False
    return ready


@inline
def _begin_episode(setup: LoopSetup, buffers: Buffers) -> None:
    clock = buffers.clock
    key = subkey(clock.key, clock.episode)
    buffers.world_stream.position = subkey(key, 0)
    clock.lineup = lineup = by_odds(setup.odds, buffers.world_stream)
    for index in range(len(buffers.seats)):
        seat, state = buffers.seats[index], buffers.seat_states[index]
        seat.action, seat.reward = 0, 0.0
        seat.deciding = seat.terminated = seat.truncated = state.done = False
        state.player = setup.lineups[lineup, index, 0]
        state.member = setup.lineups[lineup, index, 1]
        player = setup.players[natural(state.player)]
        state.script, state.gamma, state.outside = player.script, player.gamma, player.outside
        state.learns = player.learns | player.trains
        state.has_had_row = state.told_of_end = False
        for number in range(state.control_count):
            seat.controls[number] = buffers.controls[index, number].low
        state.last_action, state.earned = NO_ACTION, 0.0
        settle(state)
        buffers.streams[index].position = subkey(key, index + 1)
        for action in range(buffers.legal.shape[1]):
            buffers.legal[index, action] = action < state.action_count
    clock.tick, clock.playing = 0, True
    call(setup.rules, Ask.RESET.value, 0)


@inline
def _tick(setup: LoopSetup, buffers: Buffers) -> bool:
    """True if a seat must now decide, or has ended."""
    for seat in buffers.seats:
        seat.reward, seat.deciding, seat.cut = 0.0, False, False
    call(setup.rules, Ask.STEP.value, 0)
    buffers.clock.tick += 1
    buffers.clock.total_ticks += 1
    is_time_up, is_eventful = buffers.clock.tick >= setup.time_limit, False
    for index in range(len(buffers.seats)):
        seat, state = buffers.seats[index], buffers.seat_states[index]
        if not state.done:
            credit(state, seat)
            if is_time_up and not seat.terminated:
                seat.truncated = True
            is_eventful |= seat.deciding | seat.terminated | seat.truncated
    return is_eventful


@inline
def _attend(setup: LoopSetup, buffers: Buffers, index: int) -> bool:
    """Get the seat's decision, or note its end. True if that is Python's to do."""
    seat, state = buffers.seats[index], buffers.seat_states[index]
    player = setup.players[natural(state.player)]
    if seat.terminated or seat.truncated:
        state.done, seat.deciding = True, False
        if player.learns and state.last_action != NO_ACTION:
            consult(setup.rules, player, buffers, index)
        return player.outside
    if not seat.deciding:
        return False
    if player.scripted:
        seat.action = call(setup.rules, Ask.SCRIPT.value, index)
        if state.control_count and not accept(buffers, index, 0):
            raise SandlotError("A script chose an action that is not legal.")
    elif not player.outside:
        action = consult(setup.rules, player, buffers, index)
        if not accept(buffers, index, action):
            raise SandlotError("A player chose an action that is not legal.")
        state.last_action = action
        state.last_state = state.state
        settle(state)
        if player.learns and player.reads_features:
            for feature in range(state.feature_count):
                buffers.last_features[index, feature] = buffers.features[index, feature]
    return player.outside


@inline
def consult(rules: Link, player: PlayerLink, buffers: Buffers, seat: int) -> int:
    """What a policy chooses in the seat."""
    state = buffers.seat_states[seat]
    if player.reads_everyone:
        if not buffers.clock.all_sensed:
            for anyone in range(len(buffers.seats)):
                call(rules, Ask.SENSE.value, anyone)
        buffers.clock.all_sensed = True
    elif player.reads_features:
        call(rules, Ask.SENSE.value, seat)
    if player.reads_state:
        state.state = call(rules, Ask.STATE.value, seat)
    return call(player, Ask.CHOOSE.value, seat)


@inline
def _end_episode(setup: LoopSetup, log: Episodes, buffers: Buffers) -> None:
    clock = buffers.clock
    log.ticks[clock.logged], log.lineups[clock.logged] = clock.tick, clock.lineup
    for seat in range(len(buffers.seats)):
        call(setup.rules, Ask.MEASURE.value, seat)
        log.truncations[clock.logged, seat] = buffers.seats[seat].truncated
        log.rewards[clock.logged, seat] = buffers.seat_states[seat].earned
        for metric in range(buffers.metrics.shape[1]):
            log.metrics[clock.logged, seat, metric] = buffers.metrics[seat, metric]
    clock.logged += 1
    clock.episode += 1
    clock.playing = False
