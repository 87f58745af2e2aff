"""Where deep learners play: a world, its line-ups, and a batch of its games."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sandlot.core.player import Player
from sandlot.core.world import World
from sandlot.evaluation.seating import Seating
from sandlot.jit.decorators import is_compiled
from sandlot.jit.records import Doubles, Floats, Integers
from sandlot.learners.deep.acting import member_numbers
from sandlot.learners.deep.experience import Experience
from sandlot.learners.deep.settings import Answer, BatchTrainer, DeepLearner
from sandlot.runs.plan import Plan
from sandlot.runtime.batch import Batch, usual_threads
from sandlot.runtime.game import Purpose
from sandlot.runtime.loop import Episodes
from sandlot.runtime.rows import Rows

Steps = list[tuple[Rows, Floats, Floats]]


class Side(NamedTuple):
    trainer: BatchTrainer
    seats: list[int]


class Advisor(NamedTuple):
    player: Player
    members: list[int]


class Venue:
    def __init__(
        self, plan: Plan, seating: Seating, sides: Sequence[Side], advisor: Advisor | None
    ) -> None:
        assert isinstance(plan.learner, DeepLearner)
        self.world, self.seating, self.sides = plan.world, seating, sides
        self._threads, self._seed, self._advisor = plan.learner.threads, plan.setup.seed, advisor
        self._batch: Batch | None = None

    def play(
        self, episodes: range, odds: Doubles, key: int, share_done: float
    ) -> tuple[Episodes, dict[BatchTrainer, Experience]]:
        """One episode in each game. The actors draw on `key`."""
        batch, sides = self.batch_for(len(episodes)), self.sides
        batch.play_once(self._seed, Purpose.TRAINING, episodes, odds)
        actors = [it.trainer.actor(batch, it.seats, key, share_done) for it in sides]
        members = [member_numbers(it.seats, len(self.world.places())) for it in sides]
        steps: list[Steps] = [[] for _ in sides]
        while rows := batch.recv():
            if len(actors) == 1:  # so the rows have no padding
                actions, notes = actors[0](rows)
                steps[0].append(sides[0].trainer.kept(rows, actions, notes))
            else:
                actions = self._answer_each_side(batch, rows, actors, members, steps)
            batch.answer(actions)
        gained = {
            side.trainer: Experience.of(own_steps, numbers)
            for side, own_steps, numbers in zip(sides, steps, members)
            if own_steps
        }
        return batch.results(len(episodes)), gained

    def move_to(self, world: World) -> None:
        """Its seats are the same."""
        if world is not self.world:
            self.close()
            self.world = world

    def batch_for(self, games: int) -> Batch:
        if not self._batch or self._batch.num_envs < games:
            self.close()
            count, first = min(games + games // 4, self.most_games()), self.sides[0]
            self._batch = Batch(
                self.world,
                lambda: list(map(_for_another_game, self._players())),
                self.seating.lineups,
                max(count, games),
                threads=usual_threads(self.world, count, self._threads),
                global_state=first.trainer.needs_state,
                reviews=first.trainer.needs_reviews,
            )
            if self._advisor:
                self._batch.appoint(first.seats, len(self.seating.players), self._advisor.members)
        return self._batch

    def most_games(self) -> int:
        """A player in plain Python may remember things, and so meets one game at a time."""
        policies = [it.policy for it in self._players() if it.policy is not None]
        can_multiply = all(is_compiled(it) or hasattr(it, "twin") for it in policies)
        return self.world.usual().most_games if can_multiply else 1

    def close(self) -> None:
        """The next wave makes its games anew, with the players as they then are."""
        if self._batch:
            self._batch.close()
        self._batch = None

    def _answer_each_side(
        self,
        batch: Batch,
        rows: Rows,
        actors: Sequence[Answer],
        members: Sequence[Integers],
        steps: Sequence[Steps],
    ) -> Floats:
        actions = np.zeros((len(rows), batch.controls), np.float32)
        for side, actor, numbers, own_steps in zip(self.sides, actors, members, steps):
            if len(own := np.flatnonzero(numbers[rows.seat] >= 0)):
                own_rows = rows.take(own).narrowed(batch.roles[side.seats[0]])
                own_actions, notes = actor(own_rows)
                own_steps.append(side.trainer.kept(own_rows, own_actions, notes))
                actions[own, : own_actions.shape[1]] = own_actions
        return actions

    def _players(self) -> list[Player]:
        return [*self.seating.players, *(self._advisor[:1] if self._advisor else ())]


def _for_another_game(player: Player) -> Player:
    policy: Any = player.policy
    return player._replace(policy=policy.twin()) if hasattr(policy, "twin") else player
