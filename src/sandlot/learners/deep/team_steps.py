"""A team's experience as one line of steps, for learners that share its reward."""

from typing import NamedTuple, Self

import numpy as np

from sandlot.errors import SandlotError
from sandlot.jit.records import Flags, Floats, Integers
from sandlot.learners.deep.experience import Experience, lambda_returns
from sandlot.learners.deep.settings import Answer
from sandlot.runtime.batch import Batch
from sandlot.runtime.rows import Rows


def noting_earnings(actor: Answer, batch: Batch | None, seats: list[int], learner: str) -> Answer:
    """Each row's last note is then what a member has earned so far, on average."""
    if batch is None:
        raise SandlotError(f"{learner} learns only in the simulator.")

    def answer(rows: Rows) -> tuple[Floats, Floats]:
        (actions, notes), earned = actor(rows), batch.earned[rows.game[:, None], seats]
        return actions, np.hstack([notes, earned.mean(axis=1, keepdims=True, dtype=np.float32)])

    return answer


class TeamSteps(NamedTuple):
    """The ticks at which any member decides or ends. The others hold their latest decisions."""

    of_row: Integers
    any_row: Integers
    rows: Integers
    """[step, member]: its latest, like the next two."""
    is_new: Flags
    counts: Flags
    """It has had a row, and has not terminated."""
    rewards: Floats
    discounts: Floats
    """Like `rewards`, since the step before."""
    goes_on: Flags

    @classmethod
    def of(cls, experience: Experience, members: int, gamma: float) -> Self:
        """`experience` is from `noting_earnings`."""
        moments = experience.episodes * (experience.ticks.max() + 1) + experience.ticks
        _, any_row, steps = np.unique(moments, return_index=True, return_inverse=True)
        new = np.full((len(any_row), members), -1)
        new[steps, experience.members] = np.arange(len(steps))
        rows, episodes = np.maximum.accumulate(new), experience.episodes[any_row]
        has_row = (rows >= 0) & (experience.episodes[rows] == episodes[:, None])
        counts, ticks = has_row & ~experience.terminated[rows], experience.ticks[any_row]
        discounts = gamma ** np.diff(ticks, prepend=0).clip(0) * counts.any(axis=1)
        return cls(
            of_row=steps,
            any_row=any_row,
            rows=np.where(has_row, rows, any_row[:, None]),
            is_new=new >= 0,
            counts=counts,
            rewards=np.diff(experience.notes[any_row, -1], prepend=np.float32(0.0)),
            discounts=discounts.astype(np.float32),
            goes_on=np.diff(episodes, append=-1) == 0,
        )

    def returns(self, values: Floats, decay: float) -> Floats:
        """For each row, as `values` are. A step is worth the mean of its rows."""
        means = (np.bincount(self.of_row, values) / np.bincount(self.of_row)).astype(np.float32)
        return lambda_returns(means, self.rewards, self.discounts, self.goes_on, decay)[self.of_row]
