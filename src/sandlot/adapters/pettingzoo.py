"""Any world as a PettingZoo `ParallelEnv`."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import Space
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from sandlot.adapters import spaces
from sandlot.adapters.camera import Camera
from sandlot.adapters.outside import OutsideSeating
from sandlot.errors import SandlotError, unknown
from sandlot.files.own_code import Nameable, table_of
from sandlot.jit.records import Floats
from sandlot.runs.catalogue import world_class
from sandlot.runtime.batch import Batch
from sandlot.runtime.rows import Rows

Observations: TypeAlias = dict[str, Any]
Infos: TypeAlias = dict[str, dict[str, Any]]
Step: TypeAlias = tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]


def parallel_env(
    world: Nameable, render_mode: str | None = None, **settings: Any
) -> "SandlotParallelEnv":
    """`world` with every seat an agent. Other keywords are the world's settings."""
    table = table_of(world, settings)
    seating = OutsideSeating(world_class(table.pop("name")).parse(table), "all")
    return SandlotParallelEnv(seating.batch(1, dense=True, keeps_idle_episodes=True), render_mode)


class SandlotParallelEnv(ParallelEnv):  # type: ignore[misc]
    """A step runs on to the next tick at which any agent must decide, or ends.

    The action of an agent that is not deciding is ignored, and may be left out. Each info has
    `deciding`, `action_mask` and the step's `ticks`. `metrics` has those of each agent that has
    ended: TorchRL could not take them in an info, whose keys it needs to stay the same.
    """

    def __init__(self, batch: Batch, render_mode: str | None = None) -> None:
        world, self._batch, self._camera = batch.world, batch, Camera(batch, render_mode)
        places = world.places()
        self.metadata = {"name": f"sandlot_{world.name}", **self._camera.metadata}
        self.render_mode = render_mode
        self.possible_agents = [place.name for place in places]
        self.agents: list[str] = []
        self.metrics: dict[str, dict[str, float]] = {}
        self.observation_spaces = {it.name: spaces.observation_space(it.role) for it in places}
        self.action_spaces = {it.name: spaces.action_space(it.role) for it in places}
        self.state_space = spaces.box_of(world.state_features())
        self._seats = {place.name: seat for seat, place in enumerate(places)}
        self._actions, self._is_seeded, self._tick = spaces.Actions(batch), False, 0
        self._deciding: list[bool] = []
        self._ending: Rows | None = None
        """Of an episode that was over before anyone had to decide. The first step reports it."""

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Begin the first episode of `seed`, or with no seed the next episode."""
        if seed is not None or not self._is_seeded:
            self._batch.reset(seed)
        self.agents, self.metrics = list(self.possible_agents), {}
        self._is_seeded, self._tick = True, 0
        rows = self._batch.restart()
        self._ending = rows if rows.game_over[0] else None
        observations, *_, infos = self._by_agent(rows)
        return observations, infos

    def step(self, actions: Mapping[str, Any]) -> Step:
        if not self.agents:
            raise SandlotError("No episode is in progress. Call reset() first.")
        if not hasattr(actions, "keys"):
            raise SandlotError("Actions must be a dict, from each agent's name to its action.")
        if not actions.keys() <= self._seats.keys():
            raise unknown("agent", str(next(iter(actions.keys() - self._seats))), self._seats)
        for agent in self.agents:
            seat, action = self._seats[agent], actions.get(agent)
            if action is not None or (agent in actions and self._deciding[seat]):
                self._actions.set(seat, action)
            elif self._deciding[seat]:
                raise SandlotError(f"{agent} must decide, and was given no action.")
        self._batch.send(self._actions.array)
        step = _, _, terminations, truncations, _ = self._by_agent(
            self._ending or self._batch.recv()
        )
        if True in terminations.values() or True in truncations.values():
            self.agents = [it for it in self.agents if not (terminations[it] or truncations[it])]
            metrics = self._batch.metrics.items()
            self.metrics = {
                agent: {name: float(values[0, seat]) for name, values in metrics}
                for agent, seat in self._seats.items()
                if agent not in self.agents
            }
        return step

    def state(self) -> Floats:
        """For a central critic: the world's global state, or else what every seat senses."""
        state: Floats = self._batch.global_states()[0]
        return state

    def render(self) -> NDArray[np.uint8]:
        return self._camera.shoot()

    def _by_agent(self, rows: Rows) -> Step:
        ticks = rows.tick.item(0) - self._tick
        self._tick, self._deciding = self._tick + ticks, rows.deciding.tolist()
        paid = rows.reward.tolist()
        ended, stopped = rows.terminated.tolist(), rows.truncated.tolist()
        features, masks, roles = rows.observation, rows.mask.view(np.int8), self._batch.roles
        observations, rewards, terminations, truncations, infos = {}, {}, {}, {}, {}
        for agent in self.agents:
            seat = self._seats[agent]
            role = roles[seat]
            observations[agent] = spaces.observed(role, features[seat, : len(role.features)])
            rewards[agent] = paid[seat]
            terminations[agent], truncations[agent] = ended[seat], stopped[seat]
            infos[agent] = info = {"deciding": self._deciding[seat], "ticks": ticks}
            spaces.add_mask(info, role, masks[seat, : len(role.actions)])
        return observations, rewards, terminations, truncations, infos
