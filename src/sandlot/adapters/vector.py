"""Many games as a Gymnasium `VectorEnv`."""

from importlib.util import find_spec
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from sandlot.adapters import spaces
from sandlot.adapters.camera import Camera
from sandlot.adapters.outside import OutsideSeating, SeatChoice
from sandlot.errors import MissingExtraError, SandlotError, checked_count, unknown
from sandlot.files.own_code import Nameable
from sandlot.jit.records import Doubles, Flags
from sandlot.runtime.batch import MOST_GAMES, Batch, usual_threads
from sandlot.runtime.rows import Rows

Infos = dict[str, Any]


def vector_env(
    world: Nameable,
    num_envs: int = 64,
    *,
    seat: SeatChoice = "side",
    threads: int | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
    render_mode: str | None = None,
    **options: Any,
) -> "SandlotVectorEnv":
    """`num_envs` games of `world`. `options` are `partners`, `vs`, `role` and its settings."""
    modes = {name: mode for mode in AutoresetMode for name in (mode, mode.value)}
    if autoreset_mode not in modes:
        raise unknown("autoreset_mode", str(autoreset_mode), (it.value for it in AutoresetMode))
    batch = OutsideSeating(world, seat, **options).batch(num_envs, threads, dense=True)
    return SandlotVectorEnv(batch, isinstance(seat, str), modes[autoreset_mode], render_mode)


class SandlotVectorEnv(VectorEnv[Any, Any, Any]):
    """Each game is one environment, and runs on to its own next decision.

    With several seats, observations and actions have an axis for the agent after the game's. The
    reward is their mean, and the game ends when all have. The infos have each agent's own.
    """

    def __init__(
        self, batch: Batch, has_agents: bool, mode: AutoresetMode, render_mode: str | None
    ) -> None:
        places, count = batch.world.places(), len(batch.seats)
        self._batch, self._camera, self._mode = batch, Camera(batch, render_mode), mode
        self.role, self.agents = spaces.only_role(batch), [places[it].name for it in batch.seats]
        self.num_envs, self.render_mode = batch.num_envs, render_mode
        self.metadata = {"autoreset_mode": mode, **self._camera.metadata}
        self.single_observation_space, self.single_action_space = (
            batch_space(space, count) if has_agents else space
            for space in (spaces.observation_space(self.role), spaces.action_space(self.role))
        )
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._shape = (self.num_envs, count) if has_agents else (self.num_envs,)
        self._rows: Rows | None = None
        """The latest of every game."""
        self._ended = np.zeros(self.num_envs, np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Infos]:
        """Game n is the same for a seed, however many games and threads there are."""
        chosen = (options or {}).get("reset_mask")
        if chosen is not None:
            chosen = self._checked_mask(chosen, seed)
        elif seed is not None or self._rows is None:
            self._batch.reset(seed)
            super().reset(seed=self._batch.seed)
        rows = self._batch.restart() if chosen is None else self._restarted(self._latest(), chosen)
        self._rows, self._ended = rows, self._ended & (False if chosen is None else ~chosen)
        return self._observations(rows), self._infos(rows, self._ticks(rows), chosen)

    def step(self, actions: Any) -> tuple[Any, Doubles, Flags, Flags, Infos]:
        before, restarting = self._latest(), self._ended
        given = spaces.checked_controls(self.role, actions, self._shape)
        if self._mode == AutoresetMode.DISABLED and restarting.any():
            raise SandlotError("Some games have ended. Call reset() with their reset_mask first.")
        self._batch.send(given)
        rows = self._batch.recv()
        if restarting.any():
            rows = self._restarted(before.with_games(rows, len(self.agents)), restarting)
        by_game = (self.num_envs, len(self.agents))
        rewards = rows.reward.reshape(by_game) * ~restarting[:, None]
        terminated, truncated = (
            it.reshape(by_game).copy() for it in (rows.terminated, rows.truncated)
        )
        ended: Any = (terminated | truncated).all(axis=1)
        stopped = ended & truncated.any(axis=1)
        ticks = self._ticks(rows) - self._ticks(before) * ~restarting
        about: Infos = {"ended": ended.copy()}
        if len(self._shape) > 1:
            about |= {"rewards": rewards, "terminations": terminated, "truncations": truncated}
        finals = self._finals(rows, ticks, ended) if ended.any() else {}
        if self._mode != AutoresetMode.SAME_STEP:
            self._ended = ended.copy()
        elif finals:
            rows = self._restarted(rows, ended)
        self._rows = rows
        infos = self._infos(rows, ticks) | self._marked(about) | finals
        return self._observations(rows), rewards.mean(axis=1), ended & ~stopped, stopped, infos

    def render(self) -> tuple[NDArray[np.uint8], ...]:
        return tuple(map(self._camera.shoot, range(self.num_envs)))

    def close_extras(self, **kwargs: Any) -> None:
        self._batch.close()

    def _latest(self) -> Rows:
        if self._rows is None:
            raise SandlotError("No episode is in progress. Call reset() first.")
        return self._rows

    def _checked_mask(self, chosen: Any, seed: int | None) -> Flags:
        mask = np.asarray(chosen)
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise SandlotError(f"reset_mask must be {self.num_envs} booleans, one for each game.")
        if seed is not None:
            raise SandlotError("A seed begins every game again. Give it without a reset_mask.")
        return mask

    def _restarted(self, rows: Rows, games: Flags) -> Rows:
        return rows.with_games(self._batch.restart(games), len(self.agents))

    def _finals(self, rows: Rows, ticks: NDArray[Any], ended: Flags) -> Infos:
        seats = self._batch.seats
        metrics = {
            name: it[:, seats].reshape(self._shape) for name, it in self._batch.metrics.items()
        }
        measured = self._marked({"metrics": self._marked(metrics, ended)}, ended)
        if self._mode != AutoresetMode.SAME_STEP:
            return measured
        info = self._infos(rows, ticks, ended) | measured
        last = self._observations(rows)
        if self.role.blocks:
            last = np.array([{name: it[n] for name, it in last.items()} for n in range(len(ended))])
        return measured | self._marked({"final_obs": last, "final_info": info}, ended)

    def _observations(self, rows: Rows) -> Any:
        return spaces.observed(self.role, rows.observation.reshape(*self._shape, -1))

    def _ticks(self, rows: Rows) -> NDArray[Any]:
        return rows.tick[:: len(self.agents)].copy()

    def _infos(self, rows: Rows, ticks: NDArray[Any], games: Flags | None = None) -> Infos:
        masks = rows.mask.reshape(*self._shape, len(self.role.actions))
        infos = {
            "deciding": rows.deciding.reshape(self._shape).copy(),
            "action_mask": masks,
            "ticks": ticks,
        }
        return self._marked(infos, games)

    def _marked(self, infos: Infos, games: Flags | None = None) -> Infos:
        """Gymnasium wants beside each key a mask of the games that it holds for."""
        mask = np.ones(self.num_envs, np.bool_) if games is None else games.copy()
        return infos | {f"_{key}": mask for key in infos}


def sb3_env(
    world: Nameable,
    num_worlds: int = 8,
    *,
    seat: SeatChoice = "side",
    threads: int | None = None,
    render_mode: str | None = None,
    **options: Any,
) -> Any:
    """A Stable-Baselines3 `VecEnv`, for one policy that plays every agent of `num_worlds` games."""
    if find_spec("stable_baselines3") is None:
        raise MissingExtraError("sb3_env needs Stable-Baselines3: pip install stable-baselines3")
    if "num_envs" in options:
        raise SandlotError("Give num_worlds: Stable-Baselines3 counts each agent as an env.")
    from sandlot.adapters.stable_baselines import SandlotVecEnv

    seating = OutsideSeating(world, seat, **options)
    side = len(seating.seats)
    num_envs = checked_count("num_worlds", num_worlds, 1, MOST_GAMES // side) * side
    threads = usual_threads(seating.world, num_worlds) if threads is None else threads
    # Each env may come to be the last agent of a game of its own.
    return SandlotVecEnv(seating.batch(num_envs, threads, dense=True), num_envs, render_mode)
