"""Any world as a PettingZoo `ParallelEnv`."""

import secrets
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from sandlot.core.errors import SandlotError, unknown
from sandlot.core.game import LARGEST_SEED, Game, Purpose
from sandlot.core.player import EXTERNAL
from sandlot.core.records import Floats, column
from sandlot.core.world import Role, World
from sandlot.lab.catalogue import world_class
from sandlot.lab.plan import Terms
from sandlot.views.pictures import Painter

Observations: TypeAlias = dict[str, Floats]
Infos: TypeAlias = dict[str, dict[str, Any]]
Step: TypeAlias = tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]


def parallel_env(
    world: str, render_mode: str | None = None, **settings: Any
) -> "SandlotParallelEnv":
    """`world` with every seat an agent. Other keywords are the world's settings."""
    return SandlotParallelEnv(world_class(world).parse(settings), render_mode)


def feature_space(role: Role) -> spaces.Box:
    low = np.array([feature.low for feature in role.features], np.float32)
    high = np.array([feature.high for feature in role.features], np.float32)
    return spaces.Box(low, high, dtype=np.float32)


class SandlotParallelEnv(ParallelEnv):  # type: ignore[misc]
    """A step runs on to the next tick at which any agent must decide, or ends.

    The action of an agent that is not deciding is ignored, and may be left out. Each info has
    `deciding`, `action_mask` and the step's `ticks`; an episode's last has `metrics` too.
    """

    def __init__(self, world: World, render_mode: str | None = None) -> None:
        if render_mode not in (None, "rgb_array"):
            raise unknown("render_mode", str(render_mode), ["rgb_array"])
        places = world.places()
        self.metadata = {
            "name": f"sandlot_{world.name}",
            "render_modes": ["rgb_array"],
            "render_fps": world.backdrop().ticks_a_second,
        }
        self.render_mode = render_mode
        self._painter = Painter(world.backdrop()) if render_mode else None
        self.possible_agents = [place.name for place in places]
        self.agents: list[str] = []
        self.observation_spaces = {place.name: feature_space(place.role) for place in places}
        self.action_spaces: dict[str, spaces.Discrete[np.int64]] = {
            place.name: spaces.Discrete(len(place.role.actions)) for place in places
        }
        self._seats = {place.name: seat for seat, place in enumerate(places)}
        self._game = Game(world, [EXTERNAL], [[(0, 0)] * len(places)])
        self._seed, self._episode = secrets.randbelow(LARGEST_SEED), 0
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
            self._seed, self._episode = Terms.parse({"seed": seed}).seed, 0
        self._game.start(self._seed, Purpose.TRAINING, self._episode)
        self._episode += 1
        self._paid[:] = 0.0
        self.agents = list(self.possible_agents)
        self._game.play()
        return self._observations(), self._infos(int(self._game.board.clock.tick))

    def step(self, actions: Mapping[str, Any]) -> Step:
        if not self.agents:
            raise SandlotError("No episode is in progress. Call reset() first.")
        board = self._game.board
        for seat, action in self._checked(actions).items():
            board.seats[seat].action = action
        began = int(board.clock.tick)
        self._game.play()

        earned = column(board.accounts, "earned").copy()
        unpaid, self._paid = earned - self._paid, earned
        live = {agent: self._seats[agent] for agent in self.agents}
        rewards = {agent: float(unpaid[seat]) for agent, seat in live.items()}
        terminations = {agent: bool(board.seats[seat].terminated) for agent, seat in live.items()}
        truncations = {agent: bool(board.seats[seat].truncated) for agent, seat in live.items()}
        observations, infos = self._observations(), self._infos(int(board.clock.tick) - began)
        self.agents = [agent for agent in live if not (terminations[agent] or truncations[agent])]
        return observations, rewards, terminations, truncations, infos

    def render(self) -> NDArray[np.uint8]:
        """The world as it stands, [row, column, (red, green, blue)]."""
        if self._painter is None:
            raise SandlotError('To render, make the environment with render_mode="rgb_array".')
        return np.array(self._painter.paint(self._game.world.figures(self._game.rules)))

    def _checked(self, actions: Mapping[str, Any]) -> dict[int, int]:
        """The deciding seats' actions. Nothing is played unless all of them are good."""
        for agent in actions:
            if agent not in self._seats:
                raise unknown("agent", str(agent), self._seats)
        board, chosen = self._game.board, {}
        for agent in self.agents:
            seat = self._seats[agent]
            deciding, count = board.seats[seat].deciding, self.action_spaces[agent].n
            if actions.get(agent) is None and not deciding:
                continue
            if agent not in actions:
                raise SandlotError(f"{agent} must decide, and was given no action.")
            action = np.asarray(actions[agent])
            legal = [n for n in range(count) if board.legal[seat, n] or not deciding]
            if action.size != 1 or action.dtype.kind not in "iu" or action.item() not in legal:
                raise SandlotError(f"{agent} cannot play {actions[agent]!r}. Choose from {legal}.")
            if deciding:
                chosen[seat] = action.item()
        return chosen

    def _observations(self) -> Observations:
        return {agent: self._game.sense(self._seats[agent]) for agent in self.agents}

    def _infos(self, ticks: int) -> Infos:
        board, infos = self._game.board, {}
        for agent in self.agents:
            seat = self._seats[agent]
            mask = board.legal[seat, : self.action_spaces[agent].n].astype(np.int8)
            deciding = bool(board.seats[seat].deciding)
            infos[agent] = {"deciding": deciding, "action_mask": mask, "ticks": ticks}
            if not board.clock.playing:
                names = (metric.name for metric in self._game.world.metrics)
                infos[agent]["metrics"] = dict(zip(names, board.metrics[seat].tolist()))
        return infos
