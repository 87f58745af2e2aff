"""The corridor's settings, seats and metrics."""

from types import MappingProxyType
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from sandlot.core.role import Role
from sandlot.core.scene import Backdrop, Shape
from sandlot.core.settings import idle_if
from sandlot.core.world import LONGEST_EPISODE, Lesson, Metric, Place, Readers, World
from sandlot.worlds.corridor import scene, senses
from sandlot.worlds.corridor.agents import Action, Agent
from sandlot.worlds.corridor.floor_plan import (
    ANTICLOCKWISE_START,
    CLOCKWISE_START,
    PAPER,
    FloorPlan,
    drawing_from,
    plan_of,
)
from sandlot.worlds.corridor.grid import ANTICLOCKWISE, CLOCKWISE, new_grid
from sandlot.worlds.corridor.rules import CorridorRules

_GROUP_NAMES = ("clockwise", "anticlockwise")
_TABLES = {
    "shared": True,
    "gamma": 0.88,
    "first_temperature": 1.5,
    "last_temperature": 0.01,
}


class Corridor(World):
    """Two groups circle a narrow ring in opposite directions, and must get past each other."""

    name = "corridor"
    metrics = (
        Metric("laps", "How far round it got, in its own direction"),
        Metric(
            "forward_moves", "Times that it chose to go forward, blocked or not", is_amount=True
        ),
        Metric("cooperative_reward", "The part of its reward that came from resolving conflicts"),
        Metric("given_way", "Times that it was given way", is_amount=True),
    )
    sides_compete = False
    plays_to_the_limit = True
    default_learner = "meta"
    default_ticks = 16_000_000
    learner_defaults = MappingProxyType(
        {
            "q": {**_TABLES, "alpha": 0.01},
            "meta": {
                **_TABLES,
                "alpha": 0.03,
                "strategy_alpha": 0.0005,
            },
            "ppo": {
                "critic_hidden": (64, 64),
                "gamma": 0.9,
                "learning_rate": 1e-3,
                "ticks": 500_000,
            },
        }
    )
    learner_schedules = MappingProxyType(
        {
            "q": {"cooling_episodes": 5 / 8},
            "meta": {"guided_episodes": 1 / 4, "cooling_episodes": 7 / 32},
        }
    )

    map: str = PAPER
    """A drawing (# wall, . floor, + corner, c and a starts), a file of one, or `random N`."""
    field_of_view: senses.FieldOfView = "rectangle"
    """The shape of the squares that an agent sees."""
    compass: bool = False
    """An agent also senses which way it should go."""
    conflict: Literal["in view", "ahead"] = "in view"
    """Where an agent of the other group, in the same lane, must be for the two to conflict."""
    active_reward: float = Field(2.0, ge=-1000.0, le=1000.0)
    """For being given way."""
    passive_reward: float = Field(1.0, ge=-1000.0, le=1000.0)
    """For giving way."""
    right_of_way: Literal["either", "clockwise", "anticlockwise"] = "either"
    """A named group is paid only for being given way, and the other only for giving it."""
    time_limit: int = Field(500, ge=1, le=LONGEST_EPISODE)
    """Ticks in an episode."""

    _read_map = field_validator("map")(drawing_from)

    def places(self) -> tuple[Place, ...]:
        features = senses.features(self.field_of_view, self.compass)
        actions = tuple(action.name.lower() for action in Action)
        role = Role("agent", features, actions, 4 ** len(features), {"hand-coded": 0})
        groups = self._groups()
        return tuple(
            Place(f"{_GROUP_NAMES[group]}_{groups[:seat].count(group)}", role, group)
            for seat, group in enumerate(groups)
        )

    def new_rules(self) -> CorridorRules:
        view = senses.squares_in_view(self.field_of_view)
        grid = new_grid(self._plan(), view, view if self.conflict == "in view" else [1, 2])
        groups = self._groups()
        agents = Agent.many(len(groups), group=groups)
        for agent in agents:
            goes_first = self.right_of_way in ("either", _GROUP_NAMES[agent.group])
            gives_way = self.right_of_way != _GROUP_NAMES[agent.group]
            agent.active_reward = self.active_reward * goes_first
            agent.passive_reward = self.passive_reward * gives_way
        blocked, order = np.zeros(len(grid.squares), np.bool_), np.zeros(len(groups), np.int64)
        return CorridorRules(grid, self.compass, agents, blocked, order)

    def constants(self, rules: CorridorRules) -> tuple[Any, ...]:
        return rules.grid

    def lessons(self) -> tuple[Lesson, ...]:
        """Clockwise agents are active and the others passive; and then the reverse."""
        unguided = self.changed({"active_reward": 0.0, "passive_reward": 0.0})
        paid = {"active_reward": 2.0, "passive_reward": 1.0}
        return tuple(
            Lesson(self.changed({**paid, "right_of_way": name}), unguided) for name in _GROUP_NAMES
        )

    def idle_settings(self, readers: Readers) -> dict[str, str]:
        unpaid = self.active_reward == self.passive_reward == 0.0
        return {
            **idle_if(unpaid, "neither giving way nor being given it is paid", "right_of_way"),
            **idle_if(not (readers.features or readers.states), "no player senses it", "compass"),
        }

    def backdrop(self) -> Backdrop:
        return scene.backdrop(self._plan())

    def figures(self, rules: CorridorRules) -> list[Shape]:
        return scene.figures(rules)

    def _plan(self) -> FloorPlan:
        return plan_of(self.map)

    def _groups(self) -> list[int]:
        starts = {CLOCKWISE: CLOCKWISE_START, ANTICLOCKWISE: ANTICLOCKWISE_START}
        return [group for group, symbol in starts.items() for _ in range(self.map.count(symbol))]
