"""The compiled side of a batch: each task, for a chunk of games."""

import math
from enum import IntEnum
from typing import Any, NamedTuple

from sandlot.errors import SandlotError
from sandlot.jit.decorators import compiled, inline, macro, natural
from sandlot.jit.fields import copy_rows
from sandlot.jit.program import Link, call
from sandlot.jit.records import Flags, Floats, Integers, Record, Records
from sandlot.maths.sampling import any_legal
from sandlot.maths.streams import below
from sandlot.runtime.buffers import Ask, Buffers, accept, discount_of, serve_policy, settle
from sandlot.runtime.game import FOREVER
from sandlot.runtime.loop import consult
from sandlot.runtime.random_player import RandomPolicy

AT_RANDOM = -(2**62)
"""In place of a script's number."""
NOBODY = -1
_MOST_IDLE_EPISODES = 1000


class Task(IntEnum):
    TAKE_ACTIONS = 0
    """Returns how many games were given a bad one."""
    ADVANCE = 1
    """Returns how many rows there are to report."""
    PACK = 2
    """Closes the gaps between the chunks' rows."""
    ADVISE = 3
    SENSE_GLOBALLY = 4


class Phase(IntEnum):
    STOPPED = 0
    STARTING = 1
    PLAYING = 2
    """Its rows are with the caller."""
    OVER = 3


class Slot(Record):
    """The place of one game, in which episodes follow one another."""

    phase: int
    next_episode: int
    bad_seat: int
    decisions: int


class Options(Record):
    dense: bool
    """Every outside seat has a row whenever its game has any, and a fixed place for its action."""
    skips_idle_episodes: bool
    """Those with no decision for the caller: Gymnasium cannot begin with an ending."""
    senses_waiting: bool
    tabular: bool
    senses_globally: bool
    plays_out: bool
    """Metrics need the episode's end, even if no outside seat lasts until then."""
    chunk_size: int
    key: int
    episode_stride: int
    episodes: int
    """No episode with this number or a higher one is played."""
    only_starts: bool
    """The next `ADVANCE` leaves the games in progress where they are."""


class Row(Record):
    game: int
    seat: int
    episode: int
    tick: int
    table_state: int
    reward: float
    discount: float
    first: bool
    game_over: bool
    deciding: bool
    terminated: bool
    truncated: bool


class Sheets(NamedTuple):
    rows: Records[Row]
    observations: Floats
    masks: Flags


@compiled
class Games(NamedTuple):
    options: Options
    slots: Records[Slot]
    loops: Records[Link]
    rules: Records[Link]
    global_senses: Records[Link]
    stacked: Any
    """`Buffers` whose arrays have the game as their first axis."""
    outside: Integers
    """The seats that the caller plays."""
    scripts: Integers
    """For each seat, the one that `ADVISE` asks."""
    advisors: Integers
    """[seat, (player, member)]: a policy that it asks in place of a script, or `NOBODY`."""
    players: Any
    """[game, player]: records of the kind `PlayerLink`."""
    row_counts: Integers
    """[chunk, padding]: each has a cache line to itself."""
    actions: Floats
    """[row, control]"""


@inline
def serve_chunk(task: int, chunk: int, games: Games, packed: Sheets, roomy: Sheets) -> int:
    """`roomy` has a row for every outside seat, so that each chunk knows where its own begin."""
    size, agents, dense = games.options.chunk_size, len(games.outside), games.options.dense
    first, last = natural(chunk * size), min((chunk + 1) * size, len(games.slots))
    row, faults = first * agents, 0
    if task == Task.ADVANCE:
        for game in range(first, last):
            row = _advance(games, natural(game), row, roomy)
        games.row_counts[chunk, 0] = row - first * agents
        return row - first * agents
    row = 0
    for earlier in range(chunk):
        row += games.row_counts[earlier, 0]
    if task == Task.PACK:
        _pack(roomy, first * agents, games.row_counts[chunk, 0], packed, row)
        return 0
    for game in range(first, last):
        if task == Task.SENSE_GLOBALLY:
            call(games.global_senses[game], 0, 0)
        elif task == Task.ADVISE:
            row = _advise(games, natural(game), game * agents if dense else row)
        else:
            row = _take(games, natural(game), game * agents if dense else row)
            faults += games.slots[game].bad_seat >= 0
    return faults


@inline
def _advance(games: Games, game: int, first: int, sheets: Sheets) -> int:
    """Play on until an outside seat must decide or has ended. Returns the row after its own."""
    slot, options, clock = games.slots[game], games.options, games.stacked.clock[game]
    begins = slot.phase == Phase.STARTING or (slot.phase == Phase.OVER and not options.dense)
    if begins and slot.next_episode >= options.episodes:
        slot.phase = Phase.STOPPED.value
        return first
    if begins:
        _begin(games, game)
    elif slot.phase == Phase.PLAYING and not options.only_starts:
        call(games.loops[game], FOREVER, FOREVER)
    else:
        return first
    # Gymnasium's reset pays nothing, so in a dense batch that reward waits for the next row.
    after = _report(games, game, first, sheets, not (begins and options.dense))
    if options.senses_globally:
        call(games.global_senses[game], 0, 0)
    if _is_over(games, game):
        slot.phase = Phase.OVER.value
        for row in range(first, after):
            sheets.rows[row].game_over = True
        if options.plays_out and clock.playing:
            call(games.loops[game], clock.episode + 1, FOREVER)
    return after


@inline
def _begin(games: Games, game: int) -> None:
    slot, options, clock = games.slots[game], games.options, games.stacked.clock[game]
    for _ in range(_MOST_IDLE_EPISODES):
        clock.key, clock.episode = options.key, slot.next_episode
        clock.playing, clock.logged = False, 0
        slot.phase = Phase.PLAYING.value
        slot.next_episode += options.episode_stride
        call(games.loops[game], FOREVER, FOREVER)
        if not (options.skips_idle_episodes and _is_over(games, game)):
            return
    raise SandlotError("In 1,000 episodes, the seat never had to decide.")


@inline
def _report(games: Games, game: int, first: int, sheets: Sheets, pays: bool) -> int:
    options, buffers, rules = games.options, _buffers_of(games, game), games.rules[game]
    index, episode = natural(first), games.slots[game].next_episode - options.episode_stride
    for agent in range(len(games.outside)):
        number = natural(games.outside[agent])
        seat, state = buffers.seats[number], buffers.seat_states[number]
        just_ended = state.outside & state.done & (not state.told_of_end)
        state.awaited = state.outside & seat.deciding & (not state.done)
        state.has_row = options.dense | state.awaited | just_ended
        games.slots[game].decisions += state.awaited
        if not state.has_row:
            continue
        row, observation = sheets.rows[index], sheets.observations[index]
        row.game, row.seat, row.episode, row.tick = game, number, episode, buffers.clock.tick
        row.first, row.deciding, row.game_over = not state.has_had_row, state.awaited, False
        row.terminated, row.truncated = seat.terminated, seat.truncated
        row.reward, row.discount, row.table_state = state.reward, discount_of(seat, state), 0
        if pays:
            settle(state)
        if options.tabular:
            row.table_state = call(rules, Ask.STATE.value, number)
        elif state.awaited | state.done | options.senses_waiting:
            buffers.clock.target = observation.ctypes.data
            call(rules, Ask.SENSE_INTO.value, number)
        for padding in range(state.feature_count, len(observation)):
            observation[padding] = 0.0
        _copy(buffers.legal[number], sheets.masks[index])
        if just_ended:
            _measure(buffers, rules, number, options.plays_out & buffers.clock.playing)
        state.has_had_row, state.told_of_end = True, state.done
        index += 1
    return index


@inline
def _measure(buffers: Buffers, rules: Link, seat: int, is_too_early: bool) -> None:
    if is_too_early:  # the loop measures every seat when the episode ends
        for metric in range(buffers.metrics.shape[1]):
            buffers.metrics[seat, metric] = math.nan
    else:
        call(rules, Ask.MEASURE.value, seat)


@inline
def _pack(source: Sheets, start: int, count: int, target: Sheets, row: int) -> None:
    copy_rows(source.rows[start : start + count], target.rows[row:])
    copy_rows(source.observations[start : start + count], target.observations[row:])
    copy_rows(source.masks[start : start + count], target.masks[row:])


@inline
def _take(games: Games, game: int, first: int) -> int:
    """Hand the seats their actions, which begin at `first`. Returns the next row."""
    slot, buffers, index = games.slots[game], _buffers_of(games, game), natural(first)
    slot.bad_seat = -1
    for agent in range(0 if slot.phase == Phase.STOPPED else len(games.outside)):
        number = natural(games.outside[agent])
        seat, state = buffers.seats[number], buffers.seat_states[number]
        if not state.has_row:
            continue
        value, is_fine = games.actions[index, 0], True
        if state.control_count:
            if state.awaited:
                _copy(games.actions[index], seat.controls[: state.control_count])
                is_fine = accept(buffers, number, 0)
        elif state.awaited:
            choice = int(min(value, state.action_count))
            is_fine = (choice == value) & accept(buffers, number, choice)
        elif games.options.dense:
            is_fine = 0 <= value < state.action_count
        slot.bad_seat = slot.bad_seat if is_fine else number
        index += 1
    return index


@inline
def _advise(games: Games, game: int, first: int) -> int:
    """Write what a script would do, from row `first` on. Returns the next row."""
    buffers, index = _buffers_of(games, game), natural(first)
    for agent in range(0 if games.slots[game].phase == Phase.STOPPED else len(games.outside)):
        number = natural(games.outside[agent])
        state, stream = buffers.seat_states[number], buffers.streams[number]
        if state.awaited:
            position, state.script = stream.position, games.scripts[number]
            stream.position = position + buffers.clock.tick  # the seat's own never moves
            if games.advisors[number, 0] != NOBODY:
                action = _ask_policy(games, game, number)
            elif state.script != AT_RANDOM:
                action = call(games.rules[game], Ask.SCRIPT.value, number)
            elif state.control_count:
                action = serve_policy(Ask.CHOOSE.value, number, RandomPolicy(), buffers)
            else:
                action = below(stream, state.action_count)
                if not buffers.legal[number, natural(action)]:  # a second draw keeps it uniform
                    action = any_legal(buffers.legal[number], stream)
            stream.position, games.actions[index, 0] = position, action
            for control in range(state.control_count):
                games.actions[index, control] = buffers.seats[number].controls[control]
        elif state.has_row:
            games.actions[index, 0] = 0.0
        index += state.has_row
    return index


@inline
def _ask_policy(games: Games, game: int, seat: int) -> int:
    buffers, player = _buffers_of(games, game), games.players[game, games.advisors[seat, 0]]
    state = buffers.seat_states[seat]
    own, state.member, buffers.clock.all_sensed = state.member, games.advisors[seat, 1], False
    action = consult(games.rules[game], player, buffers, seat)
    state.member, state.last_action = own, action
    if not accept(buffers, seat, action):
        raise SandlotError("A teacher chose an action that is not legal.")
    return action


@inline
def _is_over(games: Games, game: int) -> bool:
    for seat in games.outside:
        state = games.stacked.seat_states[game, natural(seat)]
        if state.outside and not state.done:
            return False
    return True


@inline
def _copy(source: Any, target: Any) -> None:
    for index in range(len(target)):
        target[index] = source[index]


@macro
def _buffers_of(games: Games, game: int) -> Buffers:
    every = games.stacked
    return Buffers(
        every.clock[game],
        every.seats[game],
        every.seat_states[game],
        every.controls,
        every.world_stream[game],
        every.streams[game],
        every.legal[game],
        every.features[game],
        every.last_features,
        every.metrics[game],
    )


@inline
def sense_globally(unused: int, also_unused: int, rules: Any, state: Floats) -> int:
    rules.sense_globally(state)
    return 0


@inline
def review_seats(unused: int, also_unused: int, rules: Any, seats: Integers, sheet: Floats) -> int:
    """`sheet` is [seat, 1 + action]: the age of a decision, and each action's worth or NaN."""
    for seat in seats:
        own = sheet[natural(seat)]
        own[:] = math.nan
        own[0] = rules.review(natural(seat), own[1:])
    return 0


@inline
def sense_every_seat(
    unused: int, also_unused: int, rules: Link, buffers: Buffers, state: Floats
) -> int:
    """The global state of a world that offers none of its own."""
    start = 0
    for seat in range(len(buffers.seats)):
        call(rules, Ask.SENSE.value, seat)
        end = start + buffers.seat_states[seat].feature_count
        _copy(buffers.features[seat], state[start:end])
        start = end
    return 0
