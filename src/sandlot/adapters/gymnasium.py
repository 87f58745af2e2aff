"""One seat, or one side, of any world as a Gymnasium `Env`."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from sandlot.adapters import spaces
from sandlot.adapters.camera import RENDER_MODES, Camera
from sandlot.adapters.outside import OutsideSeating, SeatChoice
from sandlot.errors import SandlotError
from sandlot.files.own_code import Nameable
from sandlot.runtime.rows import Rows


def gym_env(world: Nameable, seat: SeatChoice = 0, **options: Any) -> "SandlotEnv":
    """Play `seat` of `world`, or with "side" all of a role's seats, one decision at a time.

    With `discrete=True`, an observation is the state's number, for a table. Other `options` are
    `render_mode`, `partners`, `vs`, `role` and the world's settings.
    """
    return SandlotEnv(world, seat, **options)


class SandlotEnv(gymnasium.Env[Any, Any]):
    """A step runs on to the next decision. The reward is the mean of the seats' since the last.

    The info's `seat` is the one that must decide. Episodes in which none ever does are skipped.
    """

    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(
        self,
        world: Nameable,
        seat: SeatChoice = 0,
        *,
        discrete: bool = False,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        seating = OutsideSeating(world, seat, **options)
        self._batch = batch = seating.batch(
            1, dense=True, senses_waiting=False, tabular=discrete, lends_rows=True
        )
        self._camera, self._role = Camera(batch, render_mode), spaces.only_role(batch)
        self.metadata, self.render_mode = self._camera.metadata, render_mode
        states = gymnasium.spaces.Discrete(self._role.states)
        self.observation_space = states if discrete else spaces.observation_space(self._role)
        self.action_space = spaces.action_space(self._role)
        self._actions, self._discrete = spaces.Actions(batch), discrete
        self._is_seeded, self._tick = False, 0
        self._queue: list[int] = []
        """The agents that have yet to decide in this tick, the next one last."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if seed is not None or not self._is_seeded:
            self._batch.reset(seed)
            super().reset(seed=self._batch.seed)
        self._is_seeded, self._tick = True, 0
        ticks = self._take_in(self._batch.restart())[1]
        while not self._queue:  # one agent has ended before any had to decide
            ticks += self._play_on()[1]
        return self._report(self._queue[-1], ticks)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._queue:
            raise SandlotError("No episode is in progress. Call reset() first.")
        agent, reward, ticks = self._queue[-1], 0.0, 0
        self._actions.set(agent, action, self._rows.mask[agent])
        if len(self._queue) > 1:
            self._queue.pop()
        else:
            reward, ticks = self._play_on()
            while not (self._queue or self._is_over()):
                more_reward, more_ticks = self._play_on()
                reward, ticks = reward + more_reward, ticks + more_ticks
        if self._queue:
            observation, info = self._report(self._queue[-1], ticks)
            return observation, reward, False, False, info
        observation, info = self._report(agent, ticks)
        info["metrics"] = self._batch.mean_metrics(0, self._batch.seats)
        truncated = bool(self._rows.truncated.any())
        return observation, reward, not truncated, truncated, info

    def render(self) -> NDArray[np.uint8]:
        return self._camera.shoot()

    def _play_on(self) -> tuple[float, int]:
        self._batch.send(self._actions.array)
        return self._take_in(self._batch.recv())

    def _take_in(self, rows: Rows) -> tuple[float, int]:
        """Returns the reward and the ticks since the last rows."""
        deciding, began = rows.deciding.tolist(), self._tick
        self._queue = [agent for agent in range(len(deciding) - 1, -1, -1) if deciding[agent]]
        self._rows, self._tick = rows, rows.tick.item(0)
        return sum(rows.reward.tolist()) / len(deciding), self._tick - began

    def _is_over(self) -> bool:
        return bool(self._rows.game_over[0])

    def _report(self, agent: int, ticks: int) -> tuple[Any, dict[str, Any]]:
        rows = self._rows
        info = {
            "seat": self._batch.seats[agent],
            "deciding": bool(self._queue),
            "ticks": ticks,
        }
        spaces.add_mask(info, self._role, rows.mask[agent].astype(np.int8))
        if self._discrete:
            return rows.records["table_state"].item(agent), info
        return spaces.observed(self._role, rows.observation[agent].copy()), info
