"""Many games as a Stable-Baselines3 `VecEnv`, in which each env is one agent's episode."""

from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from sandlot.adapters import spaces
from sandlot.adapters.camera import Camera
from sandlot.errors import SandlotError
from sandlot.jit.records import Flags, Integers
from sandlot.runtime.batch import Batch
from sandlot.runtime.rows import Rows


class SandlotVecEnv(VecEnv):  # type: ignore[misc]
    """Every env must give a sample in every step, so one whose agent ends moves on to another.

    If there are too few free envs for a whole new game, a script stands in for the others until
    more come free. At most one game at a time has a stand-in.
    """

    def __init__(self, batch: Batch, num_envs: int, render_mode: str | None) -> None:
        self._batch, self._camera = batch, Camera(batch, render_mode)
        self.role, self.render_mode = spaces.only_role(batch), render_mode
        self._side = len(batch.seats)
        self._agents = np.zeros(num_envs, np.int64)
        """For each env, its agent: the game times the size of a side, plus its place in that."""
        self._vacant: list[int] = []
        self._is_seeded = False
        agents = batch.num_envs * self._side
        self._observations = np.zeros((agents, len(self.role.features)), np.float32)
        self._masks = np.zeros((agents, len(self.role.actions)), np.bool_)
        self._ended = np.ones(agents, np.bool_)
        self._played_throughout = np.zeros(agents, np.bool_)
        """No script has stood in for it."""
        super().__init__(
            num_envs, spaces.observation_space(self.role), spaces.action_space(self.role)
        )
        self.metadata = self._camera.metadata

    def reset(self) -> Any:
        if self._seeds[0] is not None or not self._is_seeded:
            self._batch.reset(self._seeds[0])
        self._reset_seeds()
        self._batch.stop()
        self._is_seeded, self._vacant, self._ended[:] = True, [], True
        self._find_agents(np.arange(self.num_envs))
        return spaces.observed(self.role, self._observations[self._agents])

    def step_async(self, actions: NDArray[Any]) -> None:
        if not self._is_seeded:
            raise SandlotError("No episode is in progress. Call reset() first.")
        self._actions = spaces.checked_controls(self.role, actions, (self.num_envs,))

    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        if self._vacant:
            actions = self._batch.ask(
                "hand-coded" if "hand-coded" in self.role.scripts else "random"
            )
        else:
            actions = np.zeros((len(self._ended), *self._actions.shape[1:]), self._actions.dtype)
        actions[self._agents] = self._actions
        self._batch.send(actions)
        rows = self._batch.recv()
        own = np.searchsorted(self._take_in(rows), self._agents)
        rewards, dones = rows.reward[own].astype(np.float32), self._ended[self._agents]
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if dones.any():
            self._describe_endings(infos, dones, rows.truncated[own])
            self._find_agents(np.flatnonzero(dones))
        return spaces.observed(self.role, self._observations[self._agents]), rewards, dones, infos

    def action_masks(self) -> Flags:
        """[env, action], as `MaskablePPO` asks for them."""
        return self._masks[self._agents]

    def get_images(self) -> list[NDArray[np.uint8]]:
        return [self._camera.shoot(game) for game in (self._agents // self._side).tolist()]

    def close(self) -> None:
        self._batch.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(self._get_indices(indices))

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise SandlotError(
                f"The agents are not separate environments, so have no {method_name}()."
            )
        return list(self.action_masks()[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False] * len(self._get_indices(indices))

    def _take_in(self, rows: Rows) -> Integers:
        """Returns each row's agent."""
        agents = rows.game * self._side + np.arange(len(rows)) % self._side
        self._observations[agents], self._masks[agents] = rows.observation, rows.mask
        self._ended[agents] = rows.terminated | rows.truncated
        return agents

    def _find_agents(self, envs: Integers) -> None:
        vacant = [agent for agent in self._vacant if not self._ended[agent]]
        while len(vacant) < len(envs):
            free = np.flatnonzero(self._ended.reshape(-1, self._side).all(axis=1))
            wanted = -(-(len(envs) - len(vacant)) // self._side)
            agents = self._take_in(self._batch.restart(free[:wanted]))
            self._played_throughout[agents] = True
            vacant += agents[~self._ended[agents]].tolist()
        self._agents[envs], self._vacant = vacant[: len(envs)], vacant[len(envs) :]
        self._played_throughout[self._vacant] = False

    def _describe_endings(
        self, infos: list[dict[str, Any]], dones: Flags, truncated: Flags
    ) -> None:
        """Each game's metrics are given once, or those with more survivors would count more."""
        unreported: Any = self._ended.reshape(-1, self._side).all(axis=1)
        for env in np.flatnonzero(dones):
            game = self._agents[env] // self._side
            last = spaces.observed(self.role, self._observations[self._agents[env]].copy())
            infos[env] = {"terminal_observation": last, "TimeLimit.truncated": bool(truncated[env])}
            if unreported[game]:
                seats = compress(
                    self._batch.seats, self._played_throughout.reshape(-1, self._side)[game]
                )
                infos[env]["metrics"] = self._batch.mean_metrics(game, list(seats))
                unreported[game] = False
