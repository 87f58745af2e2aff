"""Many worlds as a Stable-Baselines3 `VecEnv`, in which every agent of every world is one env."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from sandlot.adapters.outside import feature_space
from sandlot.errors import SandlotError


class SandlotVecEnv(VecEnv):  # type: ignore[misc]
    """An agent that ends before its world waits, and the wait counts towards its next episode."""

    def __init__(self, worlds: Any) -> None:
        self.worlds, self._shape = worlds, (worlds.num_envs, len(worlds.agents))
        self._was_done = np.zeros(self._shape, np.bool_)
        actions = spaces.Discrete(len(worlds.role.actions))
        super().__init__(self._was_done.size, feature_space(worlds.role), actions)

    def reset(self) -> NDArray[np.float32]:
        observations, _ = self.worlds.reset(seed=self._seeds[0])
        self._reset_seeds()
        self._was_done[:] = False
        return self._flat(observations)

    def step_async(self, actions: NDArray[np.int64]) -> None:
        self._actions = actions.reshape(self._shape)

    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        observations, rewards, terminations, truncations, all_infos = self.worlds.step(
            self._actions
        )
        is_done = terminations | truncations
        dones, self._was_done = is_done & ~self._was_done, is_done & ~all_infos["ended"][:, None]
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for world, agent in np.argwhere(dones):
            infos[world * self._shape[1] + agent] = {
                "terminal_observation": all_infos["final_obs"][world, agent].copy(),
                "TimeLimit.truncated": bool(truncations[world, agent]),
            }
        for world in np.flatnonzero(all_infos["ended"]):
            for agent in range(self._shape[1]):
                metrics = {
                    name: float(it[world, agent]) for name, it in all_infos["metrics"].items()
                }
                infos[world * self._shape[1] + agent]["metrics"] = metrics
        return self._flat(observations), self._flat(rewards), self._flat(dones), infos

    def close(self) -> None:
        self.worlds.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.worlds, attr_name)] * len(self._get_indices(indices))

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.worlds, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any
    ) -> list[Any]:
        raise SandlotError(f"The agents are not separate environments, so have no {method_name}().")

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False] * len(self._get_indices(indices))

    def _flat(self, array: NDArray[Any]) -> NDArray[Any]:
        return array.reshape(self.num_envs, *array.shape[2:]).copy()
