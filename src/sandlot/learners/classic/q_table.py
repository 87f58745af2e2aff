"""Tabular Q-learning (Watkins, 1989), for decisions that last any number of ticks."""

import math
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from sandlot.core.player import Learner, Player, Situation, Team, Tensors, Trainer, Transition
from sandlot.core.settings import idle_if
from sandlot.core.world import World
from sandlot.jit.decorators import compiled, inline, kernel
from sandlot.jit.records import Flags, Floats, Integers, Record
from sandlot.learners.classic.state_table import StateTable, contents, grown
from sandlot.maths.sampling import epsilon_greedy, softmax
from sandlot.maths.streams import Stream


class Exploration(Record):
    """With a temperature, softmax; at a temperature of 0, epsilon-greedy."""

    first_temperature: float
    last_temperature: float
    cooling_episodes: int
    temperature: float
    epsilon: float


@kernel
def cool(exploration: Exploration, episode: int) -> None:
    left = (
        max(0.0, 1.0 - episode / exploration.cooling_episodes)
        if exploration.cooling_episodes
        else 0.0
    )
    span = exploration.first_temperature - exploration.last_temperature
    exploration.temperature = exploration.last_temperature + span * left


@inline
def explore(exploration: Exploration, values: Floats, legal: Flags, stream: Stream) -> int:
    if exploration.temperature > 0.0:
        return softmax(values, legal, exploration.temperature, stream)
    return epsilon_greedy(values, legal, exploration.epsilon, stream)


@inline
def q_target(reward: float, discount: float, next_values: Floats, next_legal: Flags) -> float:
    if discount == 0.0:
        return reward
    greatest = np.float32(-math.inf)
    for action in range(len(next_legal)):
        if next_legal[action]:
            greatest = max(greatest, next_values[action])
    return reward + discount * float(greatest)


@compiled
class QPolicy(NamedTuple):
    table: StateTable
    exploration: Exploration

    def rate(self, situation: Situation, values: Floats) -> bool:
        """Write each action's logit. Returns whether the best is chosen, and none is drawn."""
        row, temperature = (
            self.table.find(situation.member, situation.state),
            self.exploration.temperature,
        )
        for action in range(len(values)):
            values[action] = self.table.rows[row, action] / (temperature if temperature else 1.0)
        return temperature == 0.0

    def choose(self, situation: Situation, stream: Stream) -> int:
        values = self.table.rows[self.table.find(situation.member, situation.state)]
        return explore(self.exploration, values, situation.legal, stream)


class Rates(Record):
    first_alpha: float
    halving_ticks: float
    alpha: float
    decision_gamma: float


@compiled
class QLearningPolicy(NamedTuple):
    table: StateTable
    exploration: Exploration
    rates: Rates
    recent_rows: Integers
    """[seat]: the rows of its latest decision and the one before."""

    def begin(self, episode: int, tick: int) -> bool:
        cool(self.exploration, episode)
        self.rates.alpha = self.rates.first_alpha / (1.0 + tick / self.rates.halving_ticks)
        return self.table.has_room()

    def choose(self, situation: Situation, stream: Stream) -> int:
        recent = self.recent_rows[situation.seat]
        row = self.table.claim(situation.member, situation.state)
        recent[0], recent[1] = row, recent[0]
        return explore(self.exploration, self.table.rows[row], situation.legal, stream)

    def learn(self, transition: Transition) -> None:
        recent, rows = self.recent_rows[transition.after.seat], self.table.rows
        values = rows[recent[1] if transition.chose_again() else recent[0]]
        discount = transition.discount * self.rates.decision_gamma
        target = q_target(transition.reward, discount, rows[recent[0]], transition.after.legal)
        values[transition.action] += self.rates.alpha * (target - values[transition.action])


class TableLearner(Learner):
    """The settings that the tabular learners have in common."""

    reads_features = False

    alpha: float = Field(0.05, gt=0.0, le=1.0)
    """The step size."""
    gamma: float = Field(0.99, ge=0.0, le=1.0)
    """The discount a tick."""
    shared: bool = False
    """All seats learn one table. If false, each has its own."""
    exploration: Literal["softmax", "epsilon-greedy"] = "softmax"
    """How actions are chosen. A saved policy plays at the last temperature, or greedily."""
    first_temperature: float = Field(5.0, gt=0.0)
    """Softmax's temperature at first."""
    last_temperature: float = Field(0.1, gt=0.0)
    """Softmax's temperature in the end."""
    cooling_episodes: int = Field(500, ge=0, le=2**40)
    """Over this many episodes the temperature falls, in a straight line."""
    epsilon: float = Field(0.1, ge=0.0, le=1.0)
    """Epsilon-greedy's share of random actions."""

    def continued(self) -> Self:
        return self.changed({"cooling_episodes": 0})

    def idle_settings(self, world: World, team: Team, *, continued: bool) -> dict[str, str]:
        warm, level = self.exploration == "softmax", self.first_temperature == self.last_temperature
        cooling = ("first_temperature", "last_temperature", "cooling_episodes")
        return {
            **idle_if(team.members == 1, "only one seat learns", "shared"),
            **idle_if(not self.cooling_episodes, "learner.cooling_episodes is 0", cooling[0]),
            **idle_if(level and self.cooling_episodes > 0, "the temperature is level", cooling[2]),
            **idle_if(not warm, "it is for learner.exploration=softmax", *cooling),
            **idle_if(warm, "it is for learner.exploration=epsilon-greedy", "epsilon"),
        }

    def _exploration(self, *, learning: bool) -> Exploration:
        warm = self.exploration == "softmax"
        return Exploration.one(
            first_temperature=self.first_temperature * warm,
            last_temperature=self.last_temperature * warm,
            temperature=self.last_temperature * warm,
            cooling_episodes=self.cooling_episodes,
            epsilon=self.epsilon * learning,
        )

    def _table(
        self, team: Team, tensors: Tensors | None, width: int, *, learning: bool
    ) -> StateTable:
        tables = 1 if self.shared else team.members
        decisions = (team.time_limit + 1) * (team.members // tables)
        headroom = min(decisions, team.role.states) if learning else 1
        return StateTable.holding(tensors, tables, width, headroom)


class QLearning(TableLearner):
    """Q-learning in a table that grows with the states met."""

    name = "q"

    alpha_halving_ticks: int = Field(0, ge=0)
    """The step size is alpha / (1 + ticks / this). With 0 it stays as it is."""
    decision_gamma: float = Field(1.0, ge=0.0, le=1.0)
    """A further discount a decision, however long it lasts."""

    def idle_settings(self, world: World, team: Team, *, continued: bool) -> dict[str, str]:
        return {
            **super().idle_settings(world, team, continued=continued),
            **idle_if(self.gamma == 0.0, "learner.gamma is 0", "decision_gamma"),
            **idle_if(self.decision_gamma == 0.0 < self.gamma, "decision_gamma is 0", "gamma"),
        }

    def trainer(self, team: Team, seed: int, tensors: Tensors | None) -> Trainer:
        table = self._table(team, tensors, len(team.role.actions), learning=True)
        recent_rows = np.zeros((team.seats, 2), np.int64)
        rates = Rates.one(
            first_alpha=self.alpha,
            halving_ticks=self.alpha_halving_ticks or math.inf,
            alpha=self.alpha,
            decision_gamma=self.decision_gamma,
        )
        policy = QLearningPolicy(table, self._exploration(learning=True), rates, recent_rows)
        return TableTrainer(policy, self.gamma, "Q-learning")

    def frozen(self, team: Team, policy: Tensors) -> Player:
        table = self._table(team, policy, len(team.role.actions), learning=False)
        exploration = self._exploration(learning=False)
        return Player(
            QPolicy(table, exploration), reads_state=True, constants=table, label="a Q-table"
        )


class TableTrainer(Trainer):
    """Updates a policy that keeps its values in a field called `table`."""

    def __init__(self, policy: Any, gamma: float, label: str) -> None:
        self.learning, self._gamma, self._label = policy, gamma, label

    def player(self) -> Player:
        return Player(self.learning, gamma=self._gamma, reads_state=True, label=self._label)

    def policy(self) -> Tensors:
        return contents(self.learning.table)

    def update(self, share_done: float = 0.0) -> None:
        self.learning = self.learning._replace(table=grown(self.learning.table))
