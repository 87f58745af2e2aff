"""Many games in compiled code, on all cores, behind two calls: `recv` and `send`."""

import secrets
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sandlot.core.player import Player
from sandlot.core.role import Role
from sandlot.core.world import World
from sandlot.errors import SandlotError, checked_count, unknown
from sandlot.jit.decorators import ENABLED
from sandlot.jit.program import Link, Program
from sandlot.jit.records import Doubles, Floats, Integers, column
from sandlot.maths.streams import subkey
from sandlot.runtime.batch_kernels import (
    AT_RANDOM,
    NOBODY,
    Games,
    Options,
    Phase,
    Row,
    Sheets,
    Slot,
    Task,
    serve_chunk,
)
from sandlot.runtime.game import FOREVER, LARGEST_SEED, Lineup, Purpose
from sandlot.runtime.game_copies import GameCopies
from sandlot.runtime.loop import Episodes
from sandlot.runtime.pacing import cores
from sandlot.runtime.rows import Rows
from sandlot.runtime.threads import Threads

MOST_GAMES = 16_384
LATER_EPISODES = 2**20
"""Game n plays episode n, then n plus this, and so on. `eval` never comes as far."""
_CHUNKS_A_THREAD, _GAMES_A_THREAD = 8, 16
_MOST_SLACK = 3
"""Rows that the caller keeps may hold this many times the memory that they need."""
_LINKED = {
    "_games",
    "_program",
    "_threads",
    "_run",
    "_roomy",
    "_global_states",
    "_phases",
    "_actions",
}
"""What holds addresses or is a view, and so is made anew in a copy."""
_PACKED, _ROOMY = 1, 2
"""Among the values of `serve_chunk`."""
_TAKE_ACTIONS, _ADVANCE, _PACK, _ADVISE, _SENSE_GLOBALLY = map(int, Task)
"""An enum's value takes as long to look up as a small game takes to step."""


class Batch:
    """Each game runs on until a seat that the caller plays must decide, or has ended.

    A `dense` batch is for adapters. Each of the caller's seats has a row whenever its game has
    any, `send` takes an action for every seat of every game, and only `restart` begins an episode.
    If it `lends_rows`, they are good only until the next. With `reviews`, the world's verdicts
    take the place of the global state.
    """

    def __init__(
        self,
        world: World,
        new_players: Callable[[], Sequence[Player]],
        lineups: Sequence[Lineup],
        count: int,
        *,
        threads: int = 1,
        episodes: int | None = None,
        global_state: bool = False,
        reviews: bool = False,
        dense: bool = False,
        keeps_idle_episodes: bool = False,
        senses_waiting: bool = True,
        tabular: bool = False,
        lends_rows: bool = False,
    ) -> None:
        self.world, self.num_envs, self.seed = world, count, 0
        self._copies = GameCopies(world, new_players, lineups, count, threads)
        self._is_remote = not world.is_compiled
        can_share = ENABLED and self._copies.is_compiled and world.is_compiled
        self.threads = min(threads, count) if can_share else 1
        self.seats = self._copies.outside_seats
        """Those that the caller plays."""
        places = world.places()
        self.roles = {seat: places[seat].role for seat in self.seats}
        assert not (global_state and reviews)
        self._reviews, global_state = reviews, global_state or reviews
        self._offers_state, self._dense, self._lends_rows = global_state, dense, lends_rows
        self._options = Options.one(
            dense=dense,
            skips_idle_episodes=dense and not keeps_idle_episodes,
            senses_waiting=senses_waiting,
            tabular=tabular,
            senses_globally=global_state,
            plays_out=world.measured_at_the_end,
            chunk_size=-(-count // (self.threads * _CHUNKS_A_THREAD if self.threads > 1 else 1)),
            episode_stride=LATER_EPISODES if episodes is None else count,
            episodes=FOREVER if episodes is None else episodes,
        )
        self._slots = Slot.many(count)
        self._unanswered = 0
        self._games: Games
        self._advisor: str | None
        self._roomy: Any
        self._global_states: Any
        self._row_counts = np.zeros((-(-count // self._options.chunk_size), 8), np.int64)
        self._link()

    def reset(self, seed: int | None = None) -> None:
        """Begin every game again. With no seed, one is drawn, and kept in `seed`."""
        drawn = secrets.randbelow(LARGEST_SEED) if seed is None else seed
        self.seed = checked_count("seed", drawn, 0, LARGEST_SEED)
        self._options.key = subkey(self.seed, Purpose.EVALUATION.value)
        column(self._slots, "next_episode")[:] = np.arange(self.num_envs)
        self._phases[:] = Phase.STOPPED if self._dense else Phase.STARTING
        self._unanswered = 0

    def play_once(self, seed: int, purpose: Purpose, episodes: range, odds: Doubles) -> None:
        """Each game is to play one of these episodes, to its end, and then stop."""
        options, count = self._options, len(episodes)
        options.key, options.plays_out = subkey(seed, purpose.value), True
        options.episodes, options.episode_stride = episodes.stop, self.num_envs
        options.chunk_size = -(-count // len(self._row_counts))  # every thread gets its share
        column(self._slots, "next_episode")[:] = episodes.start + np.arange(self.num_envs)
        self._phases[:], self._copies.odds[:], self._unanswered = Phase.STARTING, odds, 0

    def results(self, count: int) -> Episodes:
        """Of the episode that each of the first `count` games has played out."""
        return Episodes._make(np.array(it[:count, 0]) for it in self._copies.logs)

    def recv(self) -> Rows:
        """Play on. A game whose rows were all endings begins its next episode now."""
        if self._unanswered:
            raise SandlotError("The last rows have not been answered. Call send() first.")
        if self._is_remote and not self._options.only_starts:
            self._copies.begin_steps(self._phases)
        count, sheets, room = self._run(_ADVANCE), self._roomy, len(self._actions)
        if count < room and (len(self._row_counts) > 1 or count * _MOST_SLACK < room):
            sheets = self._new_sheets(_PACKED, count)
            self._run(_PACK)
        elif not self._lends_rows:  # there are no gaps, so the caller can have these
            self._roomy = self._new_sheets(_ROOMY, room)
            if count < room:
                sheets = Sheets(*(it[:count] for it in sheets))
        self._unanswered = 0 if self._dense else count
        states = self._global_states[sheets.rows["game"]] if self._offers_state else None
        return Rows(sheets.rows, sheets.observations, sheets.masks, states)

    def send(self, actions: ArrayLike) -> None:
        """One action for each row. That of an ended seat is ignored. A bad one changes nothing."""
        given, room = np.asarray(actions), self._room()
        if given.shape != room.shape or given.dtype.kind not in self._action_kinds:
            if given.size == room.size == 0:
                return
            if room.size == 0:
                raise SandlotError("There are no rows to answer. Call recv() first.")
            kind = "numbers" if "f" in self._action_kinds else "integers"
            raise SandlotError(
                f"Actions must be {kind} of shape {room.shape}, one for each row of recv(), "
                f"and these are {given.dtype} of shape {given.shape}."
            )
        room[...] = given
        self._take_actions(given)

    def answer(self, actions: Floats) -> None:
        """`send`, for a trainer: its actions are [row, control], whatever the roles."""
        self._games.actions[: len(actions)] = actions
        self._take_actions(actions)

    def _take_actions(self, given: NDArray[Any]) -> None:
        if self._run(_TAKE_ACTIONS):
            raise self._bad_action(given)
        self._unanswered = 0

    def ask(self, script: str) -> NDArray[Any]:
        """What a script would answer to the last rows. Asking has no effect on the games."""
        if not isinstance(script, str):
            raise SandlotError(f"Give the name of a scripted player, not {script!r}.")
        if script != self._advisor:
            self._advisor = None
            self._games.scripts[self.seats] = [script_of(it, script) for it in self.roles.values()]
            self._advisor = script
        room = self._advise(has_effects=script != "random")
        return room.astype(np.float32 if room.ndim > 1 else np.int64)

    def appoint(self, seats: Sequence[int], advisor: int, members: Sequence[int]) -> None:
        """Make the player with this index, who needs no seat, the source of `advice`."""
        script = self._copies.player_links[0, advisor]
        if script.scripted:
            self._games.scripts[seats] = script.script
        else:
            self._games.advisors[seats] = [(advisor, member) for member in members]

    def advice(self) -> Floats:
        """[row, control], for the last rows. Ask once for each, since a policy may remember."""
        scripted = (self._games.advisors[self.seats, 0] == NOBODY).any()
        return np.array(self._advise(has_effects=bool(scripted)).reshape(self._unanswered, -1))

    def _advise(self, *, has_effects: bool) -> Floats:
        """A world's script may note things in the rules."""
        if self._room().size:
            with self._copies.restored() if has_effects else nullcontext():
                self._run(_ADVISE)
        return self._room()

    def restart(self, games: ArrayLike | slice = slice(None)) -> Rows:
        """For a dense batch: begin the next episode of these games, and give only their rows."""
        self._phases[games] = Phase.STARTING  # type: ignore[index]
        self._options.only_starts = True
        try:
            return self.recv()
        finally:
            self._options.only_starts = False

    def stop(self) -> None:
        """For a dense batch: drop every game, until it is restarted."""
        self._phases[:] = Phase.STOPPED

    @property
    def metrics(self) -> dict[str, Doubles]:
        """[game, seat], as of each seat's latest ending. NaN if the rest of the game decides it."""
        values = np.moveaxis(self._copies.stacked.metrics, -1, 0).copy()
        return {metric.name: it for metric, it in zip(self.world.metrics, values)}

    @property
    def earned(self) -> Doubles:
        """[game, seat]: the rewards of the episode so far, undiscounted."""
        return column(self._copies.stacked.seat_states, "earned")

    @property
    def occupants(self) -> Integers:
        """[game, seat]: the index of its player."""
        return column(self._copies.stacked.seat_states, "player")

    @property
    def stream_positions(self) -> Integers:
        """[game, seat], as a view."""
        return column(self._copies.stacked.streams, "position")

    def mean_metrics(self, game: int, seats: Sequence[int]) -> dict[str, float]:
        means = self._copies.stacked.metrics[game, seats].mean(axis=0).tolist()
        return {metric.name: it for metric, it in zip(self.world.metrics, means)}

    @property
    def decisions(self) -> int:
        """How many have been asked of the caller, in all."""
        return int(column(self._slots, "decisions").sum())

    def global_states(self) -> Floats:
        """[game, feature]: the world's global state, or else what all its seats sense."""
        if self._global_states is None:
            self._global_states = self._copies.link_global_senses(self._games.global_senses)
        self._run(_SENSE_GLOBALLY)
        return np.array(self._global_states)

    def rules(self, game: int) -> Any:
        """For drawing."""
        return self._copies.rules(game)

    def close(self) -> None:
        """End the helper threads. Any later call does its work on the caller's."""
        if self._threads:
            self._threads.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _new_sheets(self, place: int, rows: int) -> Any:
        records: Any = np.empty(rows, Row.dtype)
        observations = np.empty((rows, self._features), np.float32)
        sheets = Sheets(records, observations, np.empty((rows, self._action_count), np.bool_))
        self._program.rebind(place, sheets)
        return sheets

    def _room(self) -> Floats:
        return self._actions if self._dense else self._actions[: self._unanswered]

    def _bad_action(self, given: NDArray[Any]) -> SandlotError:
        game = int(np.argmax(column(self._slots, "bad_seat") >= 0))
        seat, stacked = int(self._slots[game].bad_seat), self._copies.stacked
        has_row = (
            stacked.seat_states.has_row & (self._phases != Phase.STOPPED)[:, None] | self._dense
        )
        row = (
            has_row[:game, self.seats].sum()
            + has_row[game, self.seats[: self.seats.index(seat)]].sum()
        )
        legal = np.flatnonzero(stacked.legal[game, seat]).tolist()
        remedy = (
            "Give finite numbers, and legal choices" if given.ndim > 1 else f"Choose from {legal}"
        )
        name, place = self.world.places()[seat].name, f"In game {game}, " * (self.num_envs > 1)
        return SandlotError(f"{place}{name} cannot play {given[row].tolist()}. {remedy}.")

    def _link(self) -> None:
        roles, copies, count = self.roles.values(), self._copies, self.num_envs
        self._features = max(len(role.features) for role in roles)
        self._action_count = max(len(role.actions) for role in roles)
        controls = max(len(role.controls()) for role in roles)
        actions = np.zeros((count * len(self.seats), max(1, controls)), np.float32)
        self._actions, self._action_kinds = (actions, "iuf") if controls else (actions[:, 0], "iu")
        self.controls, self._advisor = max(1, controls), None
        self._phases = column(self._slots, "phase")
        self._games = Games(
            options=self._options,
            slots=self._slots,
            loops=copies.loops,
            rules=copies.rules_links,
            global_senses=Link.many(count),
            stacked=copies.stacked,
            outside=np.array(self.seats, np.int64),
            scripts=np.zeros(len(self.world.places()), np.int64),
            advisors=np.full((len(self.world.places()), 2), NOBODY),
            players=copies.player_links,
            row_counts=self._row_counts,
            actions=actions,
        )
        nothing = Sheets(
            Row.many(0),
            np.empty((0, self._features), np.float32),
            np.empty((0, self._action_count), np.bool_),
        )
        self._program = Program("a batch of games", serve_chunk, self._games, nothing, nothing)
        self._roomy = self._new_sheets(_ROOMY, len(actions))
        link = copies.link_reviews if self._reviews else copies.link_global_senses
        self._global_states = link(self._games.global_senses) if self._offers_state else None
        chunks = len(self._row_counts)
        self._threads = Threads(self._program, chunks, self.threads) if self.threads > 1 else None
        self._run: Callable[[int], int] = self._threads.run if self._threads else self._program

    def __getstate__(self) -> dict[str, Any]:
        return {name: it for name, it in vars(self).items() if name not in _LINKED}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._link()


def usual_threads(world: World, games: int, most: int | None = None) -> int:
    """Compiled games are too quick for a few of them to be worth a thread."""
    return max(1, min(most or cores(), games // _GAMES_A_THREAD if world.is_compiled else games))


def script_of(role: Role, name: str) -> int:
    if name in role.autopilots:
        raise SandlotError(f"{name} takes the controls itself, and chooses no action.")
    if name not in role.scripts and name != "random":
        offered = (it for it in role.scripts if it not in role.autopilots)
        raise unknown(f"scripted {role.name}", name, ["random", *offered])
    return AT_RANDOM if name == "random" else role.scripts[name]
