"""The one loop that plays any world with any players."""

from enum import IntEnum
from typing import NamedTuple

from sandlot.core.board import Ask, Board
from sandlot.core.errors import SandlotError
from sandlot.core.jit import compiled, inline, natural
from sandlot.core.player import NO_ACTION
from sandlot.core.program import Link, call
from sandlot.core.records import Doubles, Flags, Integers, Records
from sandlot.core.streams import below, subkey


class Occupant(Link):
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
    TEND = 1
    """A pupil cannot begin the next episode without help from Python."""
    EXTERNAL = 2
    """An external seat must decide, or has ended."""
    TICK = 3
    """A tick has passed, and the caller wants to see each."""


@compiled
class Table(NamedTuple):
    """Who sits where, and the results so far."""

    rules: Link
    occupants: Records[Occupant]
    lineups: Integers
    """[lineup, seat, (occupant, member)]. Each episode draws one lineup."""
    time_limit: int
    tick_by_tick: bool
    episode_ticks: Integers
    episode_truncations: Flags
    episode_rewards: Doubles
    episode_metrics: Doubles


@inline
def play(until_episode: int, until_tick: int, table: Table, board: Board) -> int:
    """Play on, but begin no episode once either count is reached. Returns a `Pause`."""
    clock = board.clock
    while True:
        if clock.playing:
            _tick(table, board)
        elif clock.episode >= until_episode or clock.total_ticks >= until_tick:  # noqa: SIM114
            return Pause.ENOUGH.value
        elif clock.logged == len(table.episode_ticks):
            return Pause.ENOUGH.value
        elif _pupils_are_ready(table):
            _begin_episode(table, board)
        else:
            return Pause.TEND.value

        wanted_outside = anyone_left = clock.all_sensed = False
        for seat in range(len(board.seats)):
            if not board.accounts[seat].done:
                wanted_outside |= _attend(table, board, seat)
                anyone_left |= not board.accounts[seat].done
        if not anyone_left:
            _end_episode(table, board)
        if wanted_outside:
            return Pause.EXTERNAL.value
        if table.tick_by_tick:
            return Pause.TICK.value


@inline
def _pupils_are_ready(table: Table) -> bool:
    ready = True
    for occupant in table.occupants:
        if occupant.learns and not call(occupant, Ask.BEGIN.value, 0):
            ready = False
    return ready


@inline
def _begin_episode(table: Table, board: Board) -> None:
    clock = board.clock
    key = subkey(clock.key, clock.episode)
    board.world_stream.position = subkey(key, 0)
    lineup = below(board.world_stream, len(table.lineups))
    for index in range(len(board.seats)):
        seat, account = board.seats[index], board.accounts[index]
        seat.action, seat.reward = 0, 0.0
        seat.deciding = seat.terminated = seat.truncated = account.done = False
        account.player = table.lineups[lineup, index, 0]
        account.member = table.lineups[lineup, index, 1]
        account.script = table.occupants[natural(account.player)].script
        account.last_action, account.earned = NO_ACTION, 0.0
        account.reward, account.discount, account.ticks = 0.0, 1.0, 0
        board.streams[index].position = subkey(key, index + 1)
        for action in range(board.legal.shape[1]):
            board.legal[index, action] = action < account.action_count
    clock.tick, clock.playing = 0, True
    call(table.rules, Ask.RESET.value, 0)


@inline
def _tick(table: Table, board: Board) -> None:
    for seat in board.seats:
        seat.reward, seat.deciding, seat.cut = 0.0, False, False
    call(table.rules, Ask.STEP.value, 0)
    board.clock.tick += 1
    board.clock.total_ticks += 1
    for index in range(len(board.seats)):
        seat, account = board.seats[index], board.accounts[index]
        if not account.done:
            account.earned += seat.reward
            account.reward += account.discount * seat.reward
            account.discount *= 0.0 if seat.cut else table.occupants[natural(account.player)].gamma
            account.ticks += 1
            if board.clock.tick >= table.time_limit and not seat.terminated:
                seat.truncated = True


@inline
def _attend(table: Table, board: Board, index: int) -> bool:
    """Get the seat's decision, or close its account. True if that is Python's to do."""
    seat, account = board.seats[index], board.accounts[index]
    occupant = table.occupants[natural(account.player)]
    if seat.terminated or seat.truncated:
        account.done, seat.deciding = True, False
        if occupant.learns and account.last_action != NO_ACTION:
            _consult(table, board, index)
        return occupant.external
    if not seat.deciding:
        return False
    if occupant.scripted:
        seat.action = call(table.rules, Ask.SCRIPT.value, index)
    elif not occupant.external:
        action = _consult(table, board, index)
        if not (0 <= action < account.action_count and board.legal[index, action]):
            raise SandlotError("A player chose an action that is not legal.")
        seat.action = account.last_action = action
        account.last_state = account.state
        account.reward, account.discount, account.ticks = 0.0, 1.0, 0
        if occupant.learns and occupant.reads_features:
            for feature in range(account.feature_count):
                board.last_features[index, feature] = board.features[index, feature]
    return occupant.external


@inline
def _consult(table: Table, board: Board, seat: int) -> int:
    account = board.accounts[seat]
    occupant = table.occupants[natural(account.player)]
    if occupant.reads_everyone:
        if not board.clock.all_sensed:
            for anyone in range(len(board.seats)):
                call(table.rules, Ask.SENSE.value, anyone)
        board.clock.all_sensed = True
    elif occupant.reads_features:
        call(table.rules, Ask.SENSE.value, seat)
    if occupant.reads_state:
        account.state = call(table.rules, Ask.STATE.value, seat)
    return call(occupant, Ask.CHOOSE.value, seat)


@inline
def _end_episode(table: Table, board: Board) -> None:
    clock = board.clock
    table.episode_ticks[clock.logged] = clock.tick
    for seat in range(len(board.seats)):
        call(table.rules, Ask.MEASURE.value, seat)
        table.episode_truncations[clock.logged, seat] = board.seats[seat].truncated
        table.episode_rewards[clock.logged, seat] = board.accounts[seat].earned
        for metric in range(board.metrics.shape[1]):
            table.episode_metrics[clock.logged, seat, metric] = board.metrics[seat, metric]
    clock.logged += 1
    clock.episode += 1
    clock.playing = False
