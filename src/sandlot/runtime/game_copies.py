"""Many copies of one game, each with programs of its own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

import numpy as np

from sandlot.core.player import Player
from sandlot.core.world import PlainRules, World
from sandlot.errors import check_memory
from sandlot.jit.copies import Copies
from sandlot.jit.decorators import is_compiled
from sandlot.jit.program import Link, Program
from sandlot.jit.records import Floats, Integers, Records
from sandlot.runtime.batch_kernels import Phase, review_seats, sense_every_seat, sense_globally
from sandlot.runtime.buffers import serve_rules
from sandlot.runtime.game import Game, Lineup, policy_program


class GameCopies:
    """They share what the world and the players call constant."""

    def __init__(
        self,
        world: World,
        new_players: Callable[[], Sequence[Player]],
        lineups: Sequence[Lineup],
        count: int,
        processes: int,
    ) -> None:
        """`processes` is for `PlainRules`."""
        self._processes = processes
        self._world, self._lineups, self._count = world, lineups, count
        players = new_players()
        self.is_compiled = all(it.policy is None or is_compiled(it.policy) for it in players)
        # A player in plain Python may have a memory that is not in arrays.
        self._players = [
            players,
            *(new_players() for _ in range(0 if self.is_compiled else count - 1)),
        ]
        self.outside_seats = sorted(
            {
                seat
                for it in lineups
                for seat, (index, _) in enumerate(it)
                if players[index].is_outside
            }
        )
        self._allocate()
        self._link()

    def rules(self, game: int) -> Any:
        return self._plain[game] if self._plain else self._copies.one(self._game.rules, game)

    def begin_steps(self, phases: Integers) -> None:
        """Set the games in other processes going, before any is waited for."""
        for game in np.flatnonzero(phases == Phase.PLAYING).tolist():
            self._plain[game].begin_step(self._plain_seats[game])

    @contextmanager
    def restored(self) -> Iterator[None]:
        """Whatever the block does to the games is undone."""
        saved = self._copies.memory.copy()
        try:
            yield
        finally:
            self._copies.memory[:] = saved

    def link_global_senses(self, links: Records[Link]) -> Floats:
        """Returns [game, feature], which the linked programs fill."""
        game, state = self._game, self._global_state
        if self._world.global_features():
            program = Program(self._world.name, sense_globally, game.rules, state)
        else:
            program = Program(
                "the global state", sense_every_seat, game.setup.rules, game.buffers, state
            )
        self._attach(program, links)
        states: Floats = self._copies.stacked(state)
        return states

    def link_reviews(self, links: Records[Link]) -> Floats:
        """Like `link_global_senses`, for what `review_seats` writes."""
        values = self._game.rules, np.array(self.outside_seats), self._reviews
        program = Program(self._world.name, review_seats, *values)
        self._attach(program, links)
        reviews: Floats = self._copies.stacked(self._reviews).reshape(self._count, -1)
        return reviews

    def _allocate(self) -> None:
        players, world = self._players[0], self._world
        self._game = game = Game(world, players, self._lineups, results_kept=1)
        self._global_state = np.zeros(len(world.state_features()), np.float32)
        seats, actions = game.buffers.legal.shape
        self._reviews = np.zeros((seats * bool(world.hindsight_ticks()), 1 + actions), np.float32)
        policies = tuple(it.policy for it in players if is_compiled(it.policy))
        sheets = self._global_state, self._reviews
        prototype = (game.rules, game.buffers, game.setup, game.log, sheets, policies)
        constants = (
            world.constants(game.rules),
            tuple(it.constants for it in players),
            (
                game.setup.lineups,
                game.setup.odds,
                game.buffers.controls,
                game.buffers.last_features,
            ),
        )
        size = self._count * Copies.bytes_each(prototype, constants)
        check_memory("These worlds", size, "Use fewer.")
        self._copies = Copies(prototype, constants, self._count)
        self.stacked, self.logs = self._copies.stacked((game.buffers, game.log))
        self.odds = game.setup.odds

    def _link(self) -> None:
        game, self._programs = self._game, list[object]()
        setups = self._copies.stacked(game.setup)
        self.loops, self.rules_links = Link.many(self._count), setups.rules
        self.player_links = setups.players
        if self._world.is_compiled:
            self._plain: list[PlainRules] = []
            self._attach(game.rules_program, setups.rules)
        else:
            self._link_plain_rules(setups.rules)
        self._attach(game.loop_program, self.loops)
        for index, program in game.player_programs.items():
            if is_compiled(game.players[index].policy):
                self._attach(program, setups.players[:, index])
                continue
            for number, players in enumerate(self._players):
                own = policy_program(players[index], self._copies.one(game.buffers, number))
                own.attach(setups.players[number, index])
                self._programs.append(own)

    def _link_plain_rules(self, links: Records[Link]) -> None:
        first = cast("PlainRules", self._game.rules)
        self._plain = [first.twin(game % self._processes) for game in range(self._count)]
        buffers = [self._copies.one(self._game.buffers, game) for game in range(self._count)]
        self._plain_seats = [it.seats for it in buffers]
        for rules, own, link in zip(self._plain, buffers, links):
            program = Program(self._world.name, serve_rules, rules, own, compiled=False)
            program.attach(link)
            self._programs.append(program)

    def _attach(self, program: Program, links: Records[Link]) -> None:
        self._programs.append(program.attach_copies(self._copies, links))

    def __getstate__(self) -> dict[str, Any]:
        kept = (
            "_world",
            "_lineups",
            "_count",
            "_players",
            "is_compiled",
            "outside_seats",
            "_plain",
        )
        return {name: vars(self)[name] for name in kept} | {"memory": self._copies.memory}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: it for name, it in state.items() if name != "memory"})
        self._allocate()
        self._copies.memory[:] = state["memory"]
        self._link()
