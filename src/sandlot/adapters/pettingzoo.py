"""Any world as a PettingZoo `ParallelEnv`."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from sandlot.adapters.outside import Camera, checked_action, checked_seed, feature_space, seat_info
from sandlot.core.player import OUTSIDE
from sandlot.core.world import World
from sandlot.errors import SandlotError, unknown
from sandlot.jit.records import Floats, column
from sandlot.runs import idle
from sandlot.runs.catalogue import world_class
from sandlot.runs.own_code import Nameable, table_of
from sandlot.runtime.game import Game, Purpose

Observations: TypeAlias = dict[str, Floats]
Infos: TypeAlias = dict[str, dict[str, Any]]
Step: TypeAlias = tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]


def parallel_env(
    world: Nameable, render_mode: str | None = None, **settings: Any
) -> "SandlotParallelEnv":
    """`world` with every seat an agent. Other keywords are the world's settings."""
    table = table_of(world, settings)
    return SandlotParallelEnv(world_class(table.pop("name")).parse(table), render_mode)


class SandlotParallelEnv(ParallelEnv):  # type: ignore[misc]
    """A step runs on to the next tick at which any agent must decide, or ends.

    The action of an agent that is not deciding is ignored, and may be left out. Each info has
    `deciding`, `action_mask` and the step's `ticks`. `metrics` has those of each agent that has
    ended: TorchRL could not take them in an info, whose keys it needs to stay the same.
    """

    def __init__(self, world: World, render_mode: str | None = None) -> None:
        idle.refuse(idle.idle_in_play(world, {}, [OUTSIDE]))
        places, self._camera = world.places(), Camera(world, render_mode)
        self.metadata = {"name": f"sandlot_{world.name}", **self._camera.metadata}
        self.render_mode = render_mode
        self.possible_agents = [place.name for place in places]
        self.agents: list[str] = []
        self.metrics: dict[str, dict[str, float]] = {}
        self.observation_spaces = {place.name: feature_space(place.role) for place in places}
        self.action_spaces: dict[str, spaces.Discrete[np.int64]] = {
            place.name: spaces.Discrete(len(place.role.actions)) for place in places
        }
        bounds = [(it.low, it.high) for it in self.observation_spaces.values()]
        low, high = map(np.concatenate, zip(*bounds))
        self.state_space = spaces.Box(low, high, dtype=np.float32)
        self._seats = {place.name: seat for seat, place in enumerate(places)}
        self._game = Game(world, [OUTSIDE], [[(0, 0)] * len(places)])
        self._seed, self._episode = checked_seed(None), 0
        self._paid = np.zeros(len(places))

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Begin the first episode of `seed`, or with no seed the next episode."""
        if seed is not None:
            self._seed, self._episode = checked_seed(seed), 0
        self._game.start(self._seed, Purpose.TRAINING, self._episode)
        self._episode += 1
        self._paid[:] = 0.0
        self.agents, self.metrics = list(self.possible_agents), {}
        self._game.play()
        return self._observations(), self._infos(int(self._game.buffers.clock.tick))

    def step(self, actions: Mapping[str, Any]) -> Step:
        if not self.agents:
            raise SandlotError("No episode is in progress. Call reset() first.")
        buffers = self._game.buffers
        for seat, action in self._checked(actions).items():
            buffers.seats[seat].action = action
        began = int(buffers.clock.tick)
        self._game.play()

        earned = column(buffers.seat_states, "earned").copy()
        unpaid, self._paid = earned - self._paid, earned
        live = {agent: self._seats[agent] for agent in self.agents}
        rewards = {agent: float(unpaid[seat]) for agent, seat in live.items()}
        terminations = {agent: bool(buffers.seats[seat].terminated) for agent, seat in live.items()}
        truncations = {agent: bool(buffers.seats[seat].truncated) for agent, seat in live.items()}
        observations, infos = self._observations(), self._infos(int(buffers.clock.tick) - began)
        self.metrics |= {agent: it.pop("metrics") for agent, it in infos.items() if "metrics" in it}
        self.agents = [agent for agent in live if agent not in self.metrics]
        return observations, rewards, terminations, truncations, infos

    def state(self) -> Floats:
        """What every seat senses, one after another: for a central critic."""
        return np.concatenate([self._game.sense(seat) for seat in self._seats.values()])

    def render(self) -> NDArray[np.uint8]:
        return self._camera.shoot(self._game)

    def _checked(self, actions: Mapping[str, Any]) -> dict[int, int]:
        """The deciding seats' actions. Nothing is played unless all of them are good."""
        for agent in actions:
            if agent not in self._seats:
                raise unknown("agent", str(agent), self._seats)
        chosen = {}
        for agent in self.agents:
            seat = self._seats[agent]
            if self._game.buffers.seats[seat].deciding:
                if agent not in actions:
                    raise SandlotError(f"{agent} must decide, and was given no action.")
                chosen[seat] = checked_action(self._game, seat, actions[agent])
            elif actions.get(agent) is not None:
                checked_action(self._game, seat, actions[agent])
        return chosen

    def _observations(self) -> Observations:
        return {agent: self._game.sense(self._seats[agent]) for agent in self.agents}

    def _infos(self, ticks: int) -> Infos:
        return {agent: seat_info(self._game, self._seats[agent], ticks) for agent in self.agents}
