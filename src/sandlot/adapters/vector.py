"""Many copies of a world, stepped in one compiled call a thread."""

from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from sandlot.adapters.outside import SeatChoice, Table, checked_seed, feature_space, lay_table
from sandlot.adapters.vector_kernels import Sheets, Slot, Task, serve_share, serve_slot
from sandlot.errors import MissingExtraError, SandlotError, check_memory, checked_count
from sandlot.evaluation.seating import Seating
from sandlot.jit.packing import size_of
from sandlot.jit.program import Link, Program
from sandlot.jit.records import Flags, Floats, Integers
from sandlot.maths.streams import subkey
from sandlot.runs.own_code import Nameable
from sandlot.runtime.game import Game, Purpose
from sandlot.runtime.pacing import cores

MOST_WORLDS = 16_384
_WORLDS_A_THREAD = 64
"""With fewer, waking a thread takes longer than its work."""


def vector_env(
    world: Nameable,
    num_envs: int = 64,
    *,
    seat: SeatChoice = "side",
    threads: int | None = None,
    **options: Any,
) -> "SandlotVectorEnv":
    """`num_envs` games of `world`. `options` are `partners`, `vs`, `role` and its settings."""
    num_envs = checked_count("num_envs", num_envs, 1, MOST_WORLDS)
    if threads is None:
        threads = max(1, min(cores(), num_envs // _WORLDS_A_THREAD))
    threads = checked_count("threads", threads, 1, 1024)
    return SandlotVectorEnv(lay_table(world, seat, **options), num_envs, min(threads, num_envs))


def sb3_env(world: Nameable, num_worlds: int = 8, **options: Any) -> Any:
    """`vector_env` as a Stable-Baselines3 `VecEnv`, for one policy that plays every agent."""
    if find_spec("stable_baselines3") is None:
        raise MissingExtraError("sb3_env needs Stable-Baselines3: pip install stable-baselines3")
    if "num_envs" in options:
        raise SandlotError("Give num_worlds: Stable-Baselines3 counts each agent as an env.")
    from sandlot.adapters.stable_baselines import SandlotVecEnv

    return SandlotVecEnv(vector_env(world, num_worlds, **options))


def _seatings(table: Table, bounds: Integers) -> list[Seating]:
    """One for each world. A thread's worlds share their players, unless one has a memory."""
    seatings = []
    for count in np.diff(bounds):
        shared = table.seating()
        remembers = any(player.remembers for player in shared.players)
        each = size_of(table.world.new_rules()) + remembers * size_of(tuple(shared.players))
        check_memory("These worlds", int(bounds[-1]) * each, "Use fewer.")
        seatings += [table.seating() if remembers else shared for _ in range(count)]
    return seatings


class SandlotVectorEnv(VectorEnv[Any, Any, Any]):
    """Arrays start [world, agent]. Each world runs on to its own next decision.

    The same arrays are returned every time, overwritten: copy what you keep. A world whose agents
    have all ended begins again within that step. Until then, an ended agent's flag stays set.
    """

    def __init__(self, table: Table, num_envs: int, threads: int) -> None:
        bounds = np.linspace(0, num_envs, threads + 1).astype(np.int64)
        world, seatings = table.world, _seatings(table, bounds)
        seats, places = np.array(seatings[0].own_seats, np.int64), world.places()
        self.role, self.agents = places[seats[0]].role, [places[seat].name for seat in seats]
        self.num_envs, self.metadata = num_envs, {"autoreset_mode": AutoresetMode.SAME_STEP}
        self.single_observation_space = batch_space(feature_space(self.role), len(seats))
        self.single_action_space = spaces.MultiDiscrete([len(self.role.actions)] * len(seats))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

        each, features = (num_envs, len(seats)), len(self.role.features)
        self._sheets = sheets = Sheets(
            actions=np.zeros(each, np.int64),
            observations=np.zeros((*each, features), np.float32),
            final_observations=np.zeros((*each, features), np.float32),
            rewards=np.zeros(each, np.float32),
            terminations=np.zeros(each, np.bool_),
            truncations=np.zeros(each, np.bool_),
            deciding=np.zeros(each, np.bool_),
            action_masks=np.zeros((*each, len(self.role.actions)), np.bool_),
            ticks=np.zeros((num_envs, 1), np.int64),
            ended=np.zeros((num_envs, 1), np.bool_),
            metrics=np.zeros((*each, len(world.metrics))),
            paid=np.zeros(each),
        )
        self._infos = {
            "deciding": sheets.deciding,
            "action_mask": sheets.action_masks,
            "ticks": sheets.ticks[:, 0],
            "ended": sheets.ended[:, 0],
            "final_obs": sheets.final_observations,
            "metrics": {it.name: sheets.metrics[:, :, n] for n, it in enumerate(world.metrics)},
        }
        self._games = [Game(world, it.players, it.lineups, results_kept=1) for it in seatings]
        self._slots = [
            Program("many worlds", serve_slot, Slot(n, *game.links(), seats, game.buffers), sheets)
            for n, game in enumerate(self._games)
        ]
        links = Link.many(num_envs)
        for slot, link in zip(self._slots, links):
            slot.attach(link)
        self._serve = Program("many worlds", serve_share, links, bounds, len(seats))
        self._threads, self._pool = threads, ThreadPoolExecutor(max(1, threads - 1))
        self._seeded = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """World n plays the same games for a seed, however many worlds and threads there are."""
        if seed is not None or not self._seeded:
            key = checked_seed(seed)
            for number, game in enumerate(self._games):
                game.start(subkey(key, number), Purpose.TRAINING)
        self._seeded = True
        self._sheets.ticks[:], self._sheets.ended[:] = 0, False
        self._on_all_threads(Task.RESET)
        return self._sheets.observations, self._infos

    def step(self, actions: Any) -> tuple[Floats, Floats, Flags, Flags, dict[str, Any]]:
        if not self._seeded:
            raise SandlotError("No episode is in progress. Call reset() first.")
        sheets, given = self._sheets, np.asarray(actions)
        if given.shape != sheets.actions.shape or given.dtype.kind not in "iu":
            raise SandlotError(
                f"Actions must be integers of shape {sheets.actions.shape}, "
                f"and these are {given.dtype} of shape {given.shape}."
            )
        sheets.actions[:] = given
        for share in range(self._threads):
            if fault := self._serve(Task.CHECK.value, share):
                world, agent = divmod(fault - 1, len(self.agents))
                legal = np.flatnonzero(sheets.action_masks[world, agent]).tolist()
                raise SandlotError(
                    f"In world {world}, {self.agents[agent]} cannot play {given[world, agent]}. "
                    f"Choose from {legal}."
                )
        self._on_all_threads(Task.STEP)
        flags = (sheets.terminations, sheets.truncations)
        return sheets.observations, sheets.rewards, *flags, self._infos

    def close_extras(self, **kwargs: Any) -> None:
        self._pool.shutdown()

    def _on_all_threads(self, task: Task) -> None:
        others = [self._pool.submit(self._serve, task.value, n) for n in range(1, self._threads)]
        try:
            self._serve(task.value, 0)
        finally:
            for other in others:
                other.result()
