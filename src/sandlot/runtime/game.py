"""A world with its players seated: the Python handle on the loop."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np

from sandlot.core.player import Player
from sandlot.core.role import Control
from sandlot.core.spaces import MOST_CONTROLS
from sandlot.core.world import Rules, Seat, World
from sandlot.errors import SandlotError
from sandlot.jit.decorators import is_compiled
from sandlot.jit.program import Link, Program
from sandlot.jit.records import Flags, Floats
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
    serve_rules_with_controls,
)
from sandlot.runtime.loop import Episodes, LoopSetup, Pause, PlayerLink
from sandlot.runtime.plain import Plain

Lineup: TypeAlias = Sequence[tuple[int, int]]
"""For each seat: the index of its player, and which of that player's members it is."""

FOREVER = 2**62
LARGEST_SEED = 2**63 - 1


class Purpose(IntEnum):
    """Part of every key, so that evaluation never meets training's episodes, whatever the seed."""

    TRAINING = 0
    EVALUATION = 1


def are_cut_short(played: Episodes, world: World, seats: Sequence[int]) -> Flags:
    """The episodes in which the time limit stopped one of `seats` before its time."""
    stopped = played.truncations[:, list(seats)].any(axis=1)
    return np.asarray(stopped & (not world.plays_to_the_limit))


def count_cut_short(played: Episodes, world: World, seats: Sequence[int]) -> int:
    return int(are_cut_short(played, world, seats).sum())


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
        self.world, self.players, self._compiled = (
            world,
            list(players),
            compiled and world.is_compiled,
        )
        self.rules, self.buffers = rules or world.new_rules(), _empty_buffers(world)
        self.setup = LoopSetup(
            rules=Link.one(),
            players=PlayerLink.many(len(players)),
            lineups=np.array(lineups, np.int64),
            odds=np.ones(len(lineups)),
            time_limit=world.longest_episode(),
            tick_by_tick=tick_by_tick,
        )
        by_seat = (results_kept, len(self.buffers.seats))
        self.log = Episodes(
            ticks=np.zeros(results_kept, np.int64),
            rewards=np.zeros(by_seat),
            metrics=np.zeros((*by_seat, len(world.metrics))),
            truncations=np.zeros(by_seat, np.bool_),
            lineups=np.zeros(results_kept, np.int64),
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
        return Pause(self.loop_program(until_episode, until_tick))

    def collect(self) -> Episodes:
        """The episodes that have ended since the last call."""
        count, self.buffers.clock.logged = self.buffers.clock.logged, 0
        return Episodes._make(column[:count].copy() for column in self.log)

    def sense(self, seat: int) -> Floats:
        self.rules_program(Ask.SENSE.value, seat)
        return self.buffers.features[seat, : self.buffers.seat_states[seat].feature_count].copy()

    def state(self, seat: int) -> int:
        return self.rules_program(Ask.STATE.value, seat)

    def seat(self, index: int, player: Player) -> None:
        """Put `player` in the place of the one at `index`."""
        self.players[index], link = player, self.setup.players[index]
        link.outside, link.scripted = player.is_outside, player.script is not None
        link.script, link.gamma = player.script or 0, 1.0 if player.gamma is None else player.gamma
        link.learns = player.policy is not None and player.gamma is not None
        link.reads_features, link.reads_state = player.reads_features, player.reads_state
        link.reads_everyone, link.trains = player.reads_everyone, player.trains
        if player.policy is not None:
            self.player_programs[index] = policy_program(player, self.buffers)
            self.player_programs[index].attach(link)

    def _link(self) -> None:
        if self.world.is_compiled and not is_compiled(self.rules):
            raise SandlotError(f"The rules of {self.world.name} must be a @compiled NamedTuple.")
        steered = any(role.controls() and role.scripts for role in self.world.roles().values())
        serve, values = (
            serve_rules_with_controls if steered else serve_rules,
            (self.rules, self.buffers),
        )
        self.rules_program = Program(self.world.name, serve, *values, compiled=self._compiled)
        self.rules_program.attach(self.setup.rules)
        self.player_programs: dict[int, Program] = {}
        for index, player in enumerate(self.players):
            self.seat(index, player)
        self.loop_program = Program("the loop", loop.play, self.setup, self.log, self.buffers)

    def __getstate__(self) -> dict[str, Any]:
        kept = ("world", "players", "rules", "buffers", "setup", "log", "_compiled")
        return {name: vars(self)[name] for name in kept}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._link()


def policy_program(player: Player, buffers: Buffers) -> Program:
    serve = serve_policy if player.gamma is None else serve_learning_policy
    fast = is_compiled(player.policy)
    policy = player.policy if fast else Plain(player.policy, player.label)
    return Program(player.label, serve, policy, buffers, compiled=fast)


def _empty_buffers(world: World) -> Buffers:
    roles = [place.role for place in world.places()]
    feature_counts = [len(role.features) for role in roles]
    action_counts = [len(role.actions) for role in roles]
    count, control_counts = len(roles), [len(role.controls()) for role in roles]
    controls = np.asanyarray(Control.many(count * MOST_CONTROLS)).reshape(count, MOST_CONTROLS)
    for seat, role in enumerate(roles):
        controls[seat, : control_counts[seat]] = role.control_ranges()
    return Buffers(
        clock=Clock.one(),
        seats=Seat.many(count),
        seat_states=SeatState.many(
            count,
            feature_count=feature_counts,
            action_count=action_counts,
            control_count=control_counts,
        ),
        controls=controls,
        world_stream=Stream.one(),
        streams=Stream.many(count),
        legal=np.zeros((count, max(1, *action_counts)), np.bool_),
        features=np.zeros((count, max(feature_counts)), np.float32),
        last_features=np.zeros((count, max(feature_counts)), np.float32),
        metrics=np.zeros((count, len(world.metrics))),
    )
