"""A world with its players seated: the Python handle on the loop."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sandlot.core.player import Player
from sandlot.core.world import Rules, Seat, World
from sandlot.errors import SandlotError
from sandlot.jit.decorators import is_compiled
from sandlot.jit.program import Link, Program
from sandlot.jit.records import Doubles, Flags, Floats, Integers
from sandlot.maths.streams import Stream, subkey
from sandlot.runtime import loop
from sandlot.runtime.buffers import (
    Ask,
    Buffers,
    Clock,
    SeatState,
    serve_learning_policy,
    serve_policy,
    serve_rules,
)
from sandlot.runtime.loop import Pause, PlayerLink, Table
from sandlot.runtime.plain import Plain

Lineup: TypeAlias = Sequence[tuple[int, int]]
"""For each seat: the index of its player, and which of that player's members it is."""

FOREVER = 2**62
LARGEST_SEED = 2**63 - 1


class Purpose(IntEnum):
    """Part of every key, so that evaluation never meets training's episodes, whatever the seed."""

    TRAINING = 0
    EVALUATION = 1


class Episodes(NamedTuple):
    ticks: Integers
    rewards: Doubles
    """[episode, seat]"""
    metrics: Doubles
    """[episode, seat, metric]"""
    truncations: Flags
    """[episode, seat]"""

    def cut_short(self, world: World, seats: Sequence[int]) -> int:
        """In how many the time limit stopped one of `seats` before its time."""
        stopped = self.truncations[:, list(seats)].any(axis=1)
        return 0 if world.plays_to_the_limit else int(stopped.sum())


class Game:
    """All its state is in `rules`, `buffers` and the players, so a copy plays on identically."""

    def __init__(
        self,
        world: World,
        players: Sequence[Player],
        lineups: Sequence[Lineup],
        *,
        tick_by_tick: bool = False,
        results_kept: int = 1024,
        rules: Rules | None = None,
        compiled: bool = True,
    ) -> None:
        """With `compiled` false, the rules run as plain Python."""
        self.world, self.players, self._compiled = world, list(players), compiled
        self.rules, self.buffers = rules or world.new_rules(), _empty_buffers(world)
        self._table = Table(
            rules=Link.one(),
            occupants=PlayerLink.many(len(players)),
            lineups=np.array(lineups, np.int64),
            time_limit=world.longest_episode(),
            tick_by_tick=tick_by_tick,
            episode_ticks=np.zeros(results_kept, np.int64),
            episode_truncations=np.zeros((results_kept, len(self.buffers.seats)), np.bool_),
            episode_rewards=np.zeros((results_kept, len(self.buffers.seats))),
            episode_metrics=np.zeros((results_kept, *self.buffers.metrics.shape)),
        )
        self._link()

    def start(self, seed: int, purpose: Purpose, episode: int = 0, total_ticks: int = 0) -> None:
        """Drop any episode in progress, and make `episode` of this seed the next."""
        clock = self.buffers.clock
        clock.key = subkey(seed, purpose.value)
        clock.episode, clock.total_ticks = episode, total_ticks
        clock.playing, clock.logged = False, 0

    def play(self, until_episode: int = FOREVER, until_tick: int = FOREVER) -> Pause:
        """Play until a `Pause`. The limits are looked at between episodes."""
        return Pause(self._loop(until_episode, until_tick))

    def collect(self) -> Episodes:
        """The episodes that have ended since the last call."""
        count, self.buffers.clock.logged = self.buffers.clock.logged, 0
        return Episodes(
            self._table.episode_ticks[:count].copy(),
            self._table.episode_rewards[:count].copy(),
            self._table.episode_metrics[:count].copy(),
            self._table.episode_truncations[:count].copy(),
        )

    def sense(self, seat: int) -> Floats:
        self._rules(Ask.SENSE.value, seat)
        return self.buffers.features[seat, : self.buffers.seat_states[seat].feature_count].copy()

    def state(self, seat: int) -> int:
        return self._rules(Ask.STATE.value, seat)

    def measure(self, seat: int) -> dict[str, float]:
        """The metrics of a seat that has ended."""
        self._rules(Ask.MEASURE.value, seat)
        return dict(
            zip((it.name for it in self.world.metrics), self.buffers.metrics[seat].tolist())
        )

    def links(self) -> tuple[Link, Link]:
        """The loop and the rules, for compiled code to call. Good while the game lives."""
        loop_link = Link.one()
        self._loop.attach(loop_link)
        return loop_link, self._table.rules

    def seat(self, index: int, player: Player) -> None:
        """Put `player` in the place of the one at `index`."""
        self.players[index] = player
        occupant = self._table.occupants[index]
        occupant.external = player.policy is None and player.script is None
        occupant.scripted, occupant.script = player.script is not None, player.script or 0
        occupant.learns = player.gamma is not None
        occupant.gamma = 1.0 if player.gamma is None else player.gamma
        occupant.reads_features, occupant.reads_state = player.reads_features, player.reads_state
        occupant.reads_everyone = player.reads_everyone
        if player.policy is not None:
            serve = serve_learning_policy if occupant.learns else serve_policy
            fast = is_compiled(player.policy)
            policy = player.policy if fast else Plain(player.policy, player.label)
            self._programs[index] = Program(
                player.label, serve, policy, self.buffers, compiled=fast
            )
            self._programs[index].attach(occupant)

    def _link(self) -> None:
        if not is_compiled(self.rules):
            raise SandlotError(f"The rules of {self.world.name} must be a @compiled NamedTuple.")
        values = (self.rules, self.buffers)
        self._rules = Program(self.world.name, serve_rules, *values, compiled=self._compiled)
        self._rules.attach(self._table.rules)
        self._programs: dict[int, Program] = {}
        for index, player in enumerate(self.players):
            self.seat(index, player)
        self._loop = Program("the loop", loop.play, self._table, self.buffers)

    def __getstate__(self) -> dict[str, Any]:
        kept = ("world", "players", "rules", "buffers", "_table", "_compiled")
        return {name: vars(self)[name] for name in kept}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._link()


def _empty_buffers(world: World) -> Buffers:
    roles = [place.role for place in world.places()]
    feature_counts = [len(role.features) for role in roles]
    action_counts = [len(role.actions) for role in roles]
    count = len(roles)
    return Buffers(
        clock=Clock.one(),
        seats=Seat.many(count),
        seat_states=SeatState.many(count, feature_count=feature_counts, action_count=action_counts),
        world_stream=Stream.one(),
        streams=Stream.many(count),
        legal=np.zeros((count, max(action_counts)), np.bool_),
        features=np.zeros((count, max(feature_counts)), np.float32),
        last_features=np.zeros((count, max(feature_counts)), np.float32),
        metrics=np.zeros((count, len(world.metrics))),
    )
