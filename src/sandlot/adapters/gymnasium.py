"""One seat, or one side, of any world as a Gymnasium `Env`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sandlot.adapters.outside import (
    Camera,
    SeatChoice,
    Table,
    checked_action,
    checked_seed,
    feature_space,
    lay_table,
    seat_info,
)
from sandlot.errors import SandlotError
from sandlot.jit.records import column
from sandlot.runs.own_code import Nameable
from sandlot.runtime.game import Game, Purpose

_MOST_IDLE_EPISODES = 1000


def gym_env(
    world: Nameable,
    seat: SeatChoice = 0,
    *,
    discrete: bool = False,
    render_mode: str | None = None,
    **options: Any,
) -> "SandlotEnv":
    """Play `seat` of `world`, or with "side" all of a role's seats, one decision at a time.

    With `discrete`, an observation is the state's number, for a table. `options` are `partners`,
    `vs`, `role` and the world's settings.
    """
    return SandlotEnv(lay_table(world, seat, **options), discrete, render_mode)


class SandlotEnv(gymnasium.Env[Any, Any]):
    """A step runs on to the next decision. The reward is the mean of the seats' since the last.

    The info's `seat` is the one that must decide. Episodes in which none ever does are skipped.
    """

    def __init__(self, table: Table, discrete: bool, render_mode: str | None) -> None:
        seating = table.seating()
        self._camera = Camera(table.world, render_mode)
        self.metadata, self.render_mode = dict(self._camera.metadata), render_mode
        self._seats, self._discrete = seating.own_seats, discrete
        role = table.world.places()[self._seats[0]].role
        self.observation_space = spaces.Discrete(role.states) if discrete else feature_space(role)
        self.action_space = spaces.Discrete(len(role.actions))
        self._game = Game(table.world, seating.players, seating.lineups)
        self._seed, self._episode = checked_seed(None), 0
        self._waiting: list[int] = []
        self._paid = 0.0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if seed is not None:
            self._seed, self._episode = checked_seed(seed), 0
        super().reset(seed=seed)
        for _ in range(_MOST_IDLE_EPISODES):
            self._game.start(self._seed, Purpose.TRAINING, self._episode)
            self._episode += 1
            self._play_on()
            if self._waiting:
                self._paid = 0.0
                return self._report(self._waiting[0], int(self._game.buffers.clock.tick))
        raise SandlotError(f"In {_MOST_IDLE_EPISODES:,} episodes, the seat never had to decide.")

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._waiting:
            raise SandlotError("No episode is in progress. Call reset() first.")
        buffers, seat = self._game.buffers, self._waiting[0]
        buffers.seats[seat].action = checked_action(self._game, seat, action)
        began = int(buffers.clock.tick)
        self._waiting.pop(0)
        if not self._waiting:
            self._play_on()
        reward, self._paid = self._earned() - self._paid, self._earned()
        ended = not self._waiting
        truncated = ended and bool(column(buffers.seats, "truncated")[self._seats].any())
        shown = seat if ended else self._waiting[0]
        observation, info = self._report(shown, int(buffers.clock.tick) - began)
        return observation, reward, ended and not truncated, truncated, info

    def render(self) -> NDArray[np.uint8]:
        return self._camera.shoot(self._game)

    def _play_on(self) -> None:
        buffers = self._game.buffers
        while True:
            self._game.play()
            self._waiting = [seat for seat in self._seats if buffers.seats[seat].deciding]
            if self._waiting or all(buffers.seat_states[seat].done for seat in self._seats):
                return

    def _earned(self) -> float:
        return float(column(self._game.buffers.seat_states, "earned")[self._seats].mean())

    def _report(self, seat: int, ticks: int) -> tuple[Any, dict[str, Any]]:
        observation = self._game.state(seat) if self._discrete else self._game.sense(seat)
        return observation, {"seat": seat, **seat_info(self._game, seat, ticks)}
