"""Deep learners' episodes, played many at a time in a batch of games.

A round is the episodes between two updates. It depends only on the networks, the league and its
`RoundStart`, so a checkpoint needs no game in progress and no half-gathered batch.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sandlot.core.world import World
from sandlot.jit.records import Doubles
from sandlot.learners.deep.experience import Experience
from sandlot.learners.deep.settings import BatchTrainer, DeepLearner
from sandlot.maths.streams import subkey
from sandlot.runs.plan import Plan
from sandlot.runs.standings import RoundStart
from sandlot.runtime.loop import Episodes
from sandlot.training.tours import Tour, for_every_seat
from sandlot.training.venues import Venue

_GROWTH = 4
"""The first waves are small, since the length of an episode is not yet known."""


class Wave(NamedTuple):
    """Episodes that were played at once, one in each game."""

    first_episode: int
    played: Episodes
    ends_round: bool


class Rounds:
    def __init__(self, plan: Plan, home: Venue, tour: Tour | None) -> None:
        assert isinstance(plan.learner, DeepLearner)
        self._learner, self._seed = plan.learner, plan.setup.seed
        self._home, self._tour = home, tour
        self._gathered: dict[BatchTrainer, list[Experience]] = {}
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
        self._gathered = {it.trainer: [] for it in self._home.sides}
        self.decisions, is_last = 0, False
        while not is_last:
            world, end = stage_at(episode)
            self._home.move_to(world)
            needed = math.ceil((wanted - self.decisions) / length) if length else 1
            even = math.ceil(needed / math.ceil(needed / self._most_games()))
            episodes = range(episode, min(episode + even, _GROWTH * episode + 1, end))
            played = self._play_wave(episodes, odds, share_done)
            episode = episodes.stop
            length = max(1, self.decisions) / (episode - start.episode)
            # A few more episodes would take nearly as long as the many did.
            is_last = self.decisions >= (wanted / 2 if len(episodes) == needed else wanted)
            yield Wave(episodes.start, played, is_last)

    def learn(self, share_done: float) -> list[float]:
        """Update every side from the round. Returns the diagnostics of the first that decided."""
        results = []
        for trainer, parts in self._gathered.items():
            if any(it.deciding.any() for it in parts):
                results.append(trainer.learn(Experience.joined(parts), share_done))
        self._gathered = {}
        return results[0]

    def compile(self, world: World) -> None:
        self._home.move_to(world)
        self._home.batch_for(1)

    def close(self) -> None:
        """The next wave makes its games anew, with the players as they then are."""
        self._home.close()
        if self._tour:
            self._tour.close()

    def _play_wave(self, episodes: range, odds: Doubles, share: float) -> Episodes:
        key = subkey(self._seed, -episodes.start - 2)  # no purpose has such a number
        if not self._tour:
            return self._play_at(self._home, episodes, odds, key, share)
        world, parts = self._home.world, []
        for venue, part, own_odds in self._tour.stops(world, episodes, odds, key):
            played = self._play_at(venue, part, own_odds, key, share)
            parts.append(for_every_seat(played, venue.seating.own_seats, len(world.places())))
        return Episodes(*map(np.concatenate, zip(*parts)))

    def _play_at(
        self, venue: Venue, episodes: range, odds: Doubles, key: int, share: float
    ) -> Episodes:
        played, gained = venue.play(episodes, odds, key, share)
        for trainer, experience in gained.items():
            self._gathered[trainer].append(experience)
        gathered = self._gathered.values()
        self.decisions = max(sum(int(it.deciding.sum()) for it in own) for own in gathered)
        return played

    def _most_games(self) -> int:
        return 1 if self._tour and self._tour.has_plain_players else self._home.most_games()
