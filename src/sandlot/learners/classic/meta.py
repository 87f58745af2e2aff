"""The meta-strategy learner of Miyamoto, Watanabe and Takefuji (2021).

Each sub-strategy is a Q-table over actions, and the meta-strategy a Q-table over sub-strategies.
A state's row holds the meta values, then how often each was chosen, then each one's action values.
"""

from typing import NamedTuple, Self

import numpy as np
from pydantic import Field

from sandlot.core.player import Player, Situation, Team, Tensors, Trainer, Transition
from sandlot.core.settings import idle_if
from sandlot.core.world import Lesson, World
from sandlot.jit.decorators import compiled, inline, natural
from sandlot.jit.records import Flags, Record, Records
from sandlot.learners.classic.q_table import (
    Exploration,
    TableLearner,
    TableTrainer,
    cool,
    explore,
    q_target,
)
from sandlot.learners.classic.state_table import StateTable
from sandlot.maths.streams import Stream, below, uniform

_FREE = -1


class Method(Record):
    meta_alpha: float
    strategy_alpha: float
    strategy_epsilon: float
    keeps_strategy: bool
    lesson_episodes: int
    learning: bool
    imposed: int = _FREE
    """The strategy in pre-training."""
    alpha: float
    """The sub-strategies' step size for now."""


class Mind(Record):
    """One seat's memory."""

    row: int
    strategy: int
    engaged: bool
    kept: bool
    """The latest decision kept its strategy, and was no choice of the meta-strategy."""
    earlier_row: int
    earlier_strategy: int
    chosen_in: int
    """The row in which the strategy that is being judged was chosen."""
    reward: float
    discount: float
    """Like `reward`, since then."""


@compiled
class MetaPolicy(NamedTuple):
    table: StateTable
    exploration: Exploration
    method: Method
    minds: Records[Mind]
    all_strategies: Flags

    def begin(self, episode: int, tick: int) -> bool:
        method = self.method
        pretraining = method.lesson_episodes * len(self.all_strategies)
        if episode < pretraining:
            method.imposed, method.alpha = episode // method.lesson_episodes, method.meta_alpha
            cool(self.exploration, episode % method.lesson_episodes)
        else:
            method.imposed, method.alpha = _FREE, method.strategy_alpha
            cool(self.exploration, episode - pretraining)
        return self.table.has_room()

    def choose(self, situation: Situation, stream: Stream) -> int:
        mind, method, count = self.minds[situation.seat], self.method, len(self.all_strategies)
        if method.learning:
            row = self.table.claim(situation.member, situation.state)
        else:
            row = self.table.find(situation.member, situation.state)
        values, strategy = self.table.rows[row], mind.strategy
        if situation.first:
            mind.engaged, mind.chosen_in, mind.reward, mind.discount = False, row, 0.0, 1.0
        mind.kept = method.keeps_strategy and mind.engaged and situation.engaged

        if method.imposed != _FREE:
            strategy = method.imposed
        elif not mind.kept:
            if method.strategy_epsilon > 0.0 and uniform(stream) < method.strategy_epsilon:
                strategy = below(stream, count)
            else:
                strategy = explore(self.exploration, values, self.all_strategies, stream)
        if method.learning and method.imposed == _FREE:
            values[natural(count + strategy)] += 1.0

        mind.earlier_row, mind.earlier_strategy = mind.row, mind.strategy
        mind.row, mind.strategy, mind.engaged = row, strategy, situation.engaged
        first = _first_column(self, strategy, situation)
        return explore(self.exploration, values[first:], situation.legal, stream)

    def learn(self, transition: Transition) -> None:
        mind, method, rows = self.minds[transition.after.seat], self.method, self.table.rows
        chose_again, after = transition.chose_again(), rows[natural(mind.row)]
        before = rows[natural(mind.earlier_row if chose_again else mind.row)]
        strategy = natural(mind.earlier_strategy if chose_again else mind.strategy)

        first, legal = _first_column(self, strategy, transition.after), transition.after.legal
        target = q_target(transition.reward, transition.discount, after[first:], legal)
        column = natural(first + transition.action)
        before[column] += method.alpha * (target - before[column])

        if method.imposed != _FREE:
            return
        mind.reward += mind.discount * transition.reward
        mind.discount *= transition.discount
        if transition.last or not mind.kept:
            target = q_target(mind.reward, mind.discount, after, self.all_strategies)
            judged = rows[natural(mind.chosen_in)]
            judged[strategy] += method.meta_alpha * (target - judged[strategy])
            mind.chosen_in, mind.reward, mind.discount = mind.row, 0.0, 1.0


@inline
def _first_column(policy: MetaPolicy, strategy: int, situation: Situation) -> int:
    return natural(2 * len(policy.all_strategies) + strategy * len(situation.legal))


class MetaStrategy(TableLearner):
    """Q-learning over sub-strategies, each a Q-table pre-trained in a lesson of its own."""

    name = "meta"

    strategies: int = Field(2, ge=1, le=16)
    """How many sub-strategies. They take the world's lessons in turn."""
    guided_episodes: int = Field(0, ge=0, le=2**40)
    """Each sub-strategy is pre-trained for this long under its lesson's rewards."""
    unguided_episodes: int = Field(0, ge=0, le=2**40)
    """And then for this long without them. Both count towards the run's length."""
    strategy_alpha: float = Field(0.05, ge=0.0, le=1.0)
    """The sub-strategies' step size after pre-training. All other steps are alpha."""
    strategy_epsilon: float = Field(0.0, ge=0.0, le=1.0)
    """The share of sub-strategies that are drawn at random while learning."""
    keep_strategy: bool = False
    """Keep a sub-strategy through an encounter, in worlds that mark them."""

    def continued(self) -> Self:
        return super().continued().changed({"guided_episodes": 0, "unguided_episodes": 0})

    def idle_settings(self, world: World, team: Team, *, continued: bool) -> dict[str, str]:
        lone, pretrains = self.strategies == 1, self.guided_episodes + self.unguided_episodes > 0
        return {
            **super().idle_settings(world, team, continued=continued),
            **idle_if(not world.has_encounters, "this world marks no encounters", "keep_strategy"),
            **idle_if(lone, "there is only one strategy", "keep_strategy", "strategy_epsilon"),
            **idle_if(lone and not pretrains, "a lone strategy learns by strategy_alpha", "alpha"),
        }

    def curriculum(self, world: World) -> list[tuple[World, int]]:
        lessons, stages = world.lessons() or (Lesson(world, world),), []
        for strategy in range(self.strategies):
            guided, unguided = lessons[strategy % len(lessons)]
            stages += [(guided, self.guided_episodes), (unguided, self.unguided_episodes)]
        return stages

    def trainer(self, team: Team, seed: int, tensors: Tensors | None) -> Trainer:
        return TableTrainer(
            self._policy(team, tensors, learning=True), self.gamma, "meta-strategies"
        )

    def frozen(self, team: Team, policy: Tensors) -> Player:
        frozen = self._policy(team, policy, learning=False)
        return Player(frozen, reads_state=True, constants=frozen.table, label="a meta-strategy")

    def sub_strategy(self, policy: Tensors, strategy: int) -> Tensors:
        """One sub-strategy, as a policy of the learner `q`."""
        actions = np.split(policy["values"][:, 2 * self.strategies :], self.strategies, axis=1)
        return {**policy, "values": actions[strategy]}

    def take_choices(self, trainer: Trainer) -> Tensors:
        """How often each sub-strategy was played in each state since the last call, as a table."""
        assert isinstance(trainer, TableTrainer)
        policy, tallies = trainer.policy(), slice(self.strategies, 2 * self.strategies)
        trainer.learning.table.rows[:, tallies] = 0.0
        return {**policy, "values": policy["values"][:, tallies]}

    def _policy(self, team: Team, tensors: Tensors | None, *, learning: bool) -> MetaPolicy:
        width = self.strategies * (2 + len(team.role.actions))
        method = Method.one(
            meta_alpha=self.alpha,
            strategy_alpha=self.strategy_alpha,
            strategy_epsilon=self.strategy_epsilon * learning,
            keeps_strategy=self.keep_strategy,
            lesson_episodes=self.guided_episodes + self.unguided_episodes,
            learning=learning,
        )
        return MetaPolicy(
            table=self._table(team, tensors, width, learning=learning),
            exploration=self._exploration(learning=learning),
            method=method,
            minds=Mind.many(team.seats),
            all_strategies=np.ones(self.strategies, np.bool_),
        )
