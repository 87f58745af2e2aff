"""Deep learners' episodes, played many at a time in a batch of games.

A round is the episodes between two updates. It depends only on the networks, the league and its
`RoundStart`, so a checkpoint needs no game in progress and no half-gathered batch.
"""

import math
from collections.abc import Callable, Iterator, Sequence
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
from sandlot.maths.streams import subkey
from sandlot.runs.plan import Plan
from sandlot.runs.standings import RoundStart
from sandlot.runtime.batch import Batch, usual_threads
from sandlot.runtime.game import Purpose
from sandlot.runtime.loop import Episodes
from sandlot.runtime.rows import Rows

_GROWTH = 4
"""The first waves are small, since the length of an episode is not yet known."""


class Side(NamedTuple):
    trainer: BatchTrainer
    seats: list[int]


class Advisor(NamedTuple):
    player: Player
    members: list[int]


class Wave(NamedTuple):
    """Episodes that were played at once, one in each game."""

    first_episode: int
    played: Episodes
    ends_round: bool


class Rounds:
    def __init__(
        self, plan: Plan, seating: Seating, sides: Sequence[Side], advisor: Advisor | None
    ) -> None:
        assert isinstance(plan.learner, DeepLearner)
        self._learner, self._seed = plan.learner, plan.setup.seed
        self._seating, self._sides, self._advisor = seating, sides, advisor
        self._batch: Batch | None = None
        self._gathered: list[list[Experience]] = []
        self.decisions = 0
        """The busiest side's, so far in this round."""

    def play(
        self,
        start: RoundStart,
        stage_at: Callable[[int], tuple[World, int]],
        odds: Doubles,
        share_done: float,
    ) -> Iterator[Wave]:
        """`stage_at` gives an episode's world, and the episode at which that changes."""
        episode, length, wanted = start.episode, start.decisions_an_episode, self._learner.batch
        self._gathered, self.decisions, is_last = [[] for _ in self._sides], 0, False
        while not is_last:
            world, end = stage_at(episode)
            needed = math.ceil((wanted - self.decisions) / length) if length else 1
            even = math.ceil(needed / math.ceil(needed / self._most_games(world)))
            episodes = range(episode, min(episode + even, _GROWTH * episode + 1, end))
            played = self._play_wave(world, episodes, odds, share_done)
            episode = episodes.stop
            length = max(1, self.decisions) / (episode - start.episode)
            # A few more episodes would take nearly as long as the many did.
            is_last = self.decisions >= (wanted / 2 if len(episodes) == needed else wanted)
            yield Wave(episodes.start, played, is_last)

    def learn(self, share_done: float) -> list[float]:
        """Update every side from the round. Returns the diagnostics of the first that decided."""
        results = []
        for side, parts in zip(self._sides, self._gathered):
            if any(it.deciding.any() for it in parts):
                results.append(side.trainer.learn(Experience.joined(parts), share_done))
        self._gathered = []
        return results[0]

    def close(self) -> None:
        """The next wave makes its games anew, with the players as they then are."""
        if self._batch:
            self._batch.close()
        self._batch = None

    def batch_for(self, world: World, games: int) -> Batch:
        if not self._batch or self._batch.world is not world or self._batch.num_envs < games:
            self.close()
            count = min(games + games // 4, self._most_games(world))
            self._batch = Batch(
                world,
                lambda: list(map(_for_another_game, self._players())),
                self._seating.lineups,
                count,
                threads=usual_threads(world, count, self._learner.threads),
                global_state=self._sides[0].trainer.needs_state,
                reviews=self._sides[0].trainer.needs_reviews,
            )
            if self._advisor:
                index = len(self._seating.players)
                self._batch.appoint(self._sides[0].seats, index, self._advisor.members)
        return self._batch

    def _play_wave(self, world: World, episodes: range, odds: Doubles, share: float) -> Episodes:
        batch = self.batch_for(world, len(episodes))
        batch.play_once(self._seed, Purpose.TRAINING, episodes, odds)
        key = subkey(self._seed, -episodes.start - 2)  # no purpose has such a number
        actors = [it.trainer.actor(batch, it.seats, key, share) for it in self._sides]
        members = [member_numbers(it.seats, len(world.places())) for it in self._sides]
        steps: list[list[tuple[Rows, Floats, Floats]]] = [[] for _ in self._sides]
        while rows := batch.recv():
            if len(actors) == 1:  # so the rows have no padding
                actions, notes = actors[0](rows)
                steps[0].append(self._sides[0].trainer.kept(rows, actions, notes))
            else:
                actions = self._answer_each_side(batch, rows, actors, members, steps)
            batch.answer(actions)
        for gathered, own_steps, numbers in zip(self._gathered, steps, members):
            gathered += [Experience.of(own_steps, numbers)] if own_steps else []
        self.decisions = max(sum(int(it.deciding.sum()) for it in own) for own in self._gathered)
        return batch.results(len(episodes))

    def _answer_each_side(
        self,
        batch: Batch,
        rows: Rows,
        actors: Sequence[Answer],
        members: Sequence[Integers],
        steps: Sequence[list[tuple[Rows, Floats, Floats]]],
    ) -> Floats:
        actions = np.zeros((len(rows), batch.controls), np.float32)
        for side, actor, numbers, own_steps in zip(self._sides, actors, members, steps):
            if len(own := np.flatnonzero(numbers[rows.seat] >= 0)):
                own_rows = rows.take(own).narrowed(batch.roles[side.seats[0]])
                own_actions, notes = actor(own_rows)
                own_steps.append(side.trainer.kept(own_rows, own_actions, notes))
                actions[own, : own_actions.shape[1]] = own_actions
        return actions

    def _players(self) -> list[Player]:
        return [*self._seating.players, *(self._advisor[:1] if self._advisor else ())]

    def _most_games(self, world: World) -> int:
        """A player in plain Python may remember things, and so meets one game at a time."""
        policies = [it.policy for it in self._players() if it.policy is not None]
        can_multiply = all(is_compiled(it) or hasattr(it, "twin") for it in policies)
        return world.usual().most_games if can_multiply else 1


def _for_another_game(player: Player) -> Player:
    policy: Any = player.policy
    return player._replace(policy=policy.twin()) if hasattr(policy, "twin") else player
