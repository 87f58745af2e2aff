"""Lets a deep learner learn from a single game that calls it back, as on a real server."""

from typing import Any

import numpy as np

from sandlot.core.player import Player, Situation, Tensors, Trainer, Transition
from sandlot.core.world import World
from sandlot.jit.records import Floats
from sandlot.learners.deep.acting import member_numbers
from sandlot.learners.deep.experience import Experience
from sandlot.learners.deep.settings import BatchTrainer
from sandlot.maths.streams import Stream
from sandlot.runtime.batch_kernels import Row
from sandlot.runtime.rows import Rows


class InLoop(Trainer):
    """It makes a batch's rows out of the loop's calls."""

    def __init__(
        self, trainer: BatchTrainer, world: World, seats: list[int], batch: int, key: int
    ) -> None:
        self._trainer, self._seats, self._batch, self._key = trainer, seats, batch, key
        self._widths = [len(place.role.features) for place in world.places()]
        self._steps: list[tuple[Rows, Floats, Floats]] = []
        self._latest: dict[int, Any] = {}
        """By seat: the record of its last row in this episode."""
        self._episode = 0
        self._actor = trainer.actor(None, seats, key, 0.0)

    def player(self) -> Player:
        gamma, sees_all = self._trainer.player().gamma, self._trainer.needs_state
        return Player(self, gamma=gamma, reads_features=True, reads_everyone=sees_all)

    def policy(self) -> Tensors:
        return self._trainer.policy()

    def checkpoint(self) -> Tensors:
        return self._trainer.checkpoint()

    def update(self, share_done: float = 0.0) -> None:
        if len(self._steps) >= self._batch:
            members = member_numbers(self._seats, len(self._widths))
            self._trainer.learn(Experience.of(self._steps, members), share_done)
            self._steps, self._actor = (
                [],
                self._trainer.actor(None, self._seats, self._key, share_done),
            )

    def begin(self, episode: int, tick: int) -> bool:
        for record in self._latest.values():  # an episode that was broken off ends there
            record["deciding"] = False
        self._episode, self._latest = self._episode + 1, {}
        return len(self._steps) < self._batch

    def choose(self, situation: Situation, stream: Stream) -> int:
        return int(self._add_row(situation, deciding=True)[0, 0])

    def learn(self, transition: Transition) -> None:
        if not transition.chose_again():
            self._add_row(transition.after, deciding=False)
        record = self._latest[transition.after.seat]
        record["reward"], record["discount"] = transition.reward, transition.discount

    def _add_row(self, situation: Situation, *, deciding: bool) -> Floats:
        seat, first = situation.seat, situation.first
        fields = {"episode": self._episode, "tick": len(self._steps), "terminated": not deciding}
        records = np.asarray(Row.many(1, seat=seat, first=first, deciding=deciding, **fields))
        senses = [it[:width] for it, width in zip(situation.everyone, self._widths)]
        state = np.concatenate(senses)[None] if self._trainer.needs_state else None
        rows = Rows(records.view(Row.dtype), situation.features[None], situation.legal[None], state)
        self._steps.append((rows, *self._actor(rows)))
        self._latest[seat] = records[0]
        return self._steps[-1][1]
