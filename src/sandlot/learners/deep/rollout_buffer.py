"""Decisions gathered in the compiled loop, for networks to learn from between episodes."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sandlot.core.player import Situation, Team, Tensors, Transition
from sandlot.core.tensors import checked
from sandlot.errors import SandlotError, check_memory
from sandlot.jit.decorators import compiled, natural
from sandlot.jit.records import Flags, Floats, Integers, Record, Records, column

NO_STEP = -1


class Step(Record):
    action: int
    log_prob: float
    played: bool
    """False at a time limit: that step is kept only for its value."""
    reward: float
    discount: float
    next: int


class Fill(Record):
    count: int
    wanted: int


@compiled
class RolloutBuffer(NamedTuple):
    """Decisions in the order that they were made, whoever made them."""

    fill: Fill
    steps: Records[Step]
    inputs: Floats
    """The seat's features, and for a central critic every seat's after them."""
    legal: Flags
    recent_steps: Integers
    """[seat]: its latest step and the one before."""

    @classmethod
    def with_room(cls, team: Team, wanted: int, inputs: int) -> Self:
        rows = most_rows(team, wanted)
        size = rows * (4 * inputs + Step.dtype.itemsize)
        check_memory("A batch", size, "Lower learner.batch or world.time_limit.")
        return cls(
            fill=Fill.one(wanted=wanted),
            steps=Step.many(rows),
            inputs=np.zeros((rows, inputs), np.float32),
            legal=np.zeros((rows, len(team.role.actions)), np.bool_),
            recent_steps=np.zeros((team.seats, 2), np.int64),
        )

    def has_room(self) -> bool:
        return self.fill.count < self.fill.wanted

    def keep(self, situation: Situation, action: int, log_prob: float) -> None:
        index, recent = natural(self.fill.count), self.recent_steps[situation.seat]
        self.fill.count += 1
        recent[0], recent[1] = index, recent[0]
        step, inputs = self.steps[index], self.inputs[index]
        step.action, step.log_prob, step.played, step.next = action, log_prob, False, NO_STEP
        step.reward = step.discount = 0.0
        own, (seats, width) = len(situation.features), situation.everyone.shape
        for feature in range(own):
            inputs[feature] = situation.features[feature]
        if len(inputs) > own:
            for seat in range(seats):
                for feature in range(width):
                    inputs[own + seat * width + feature] = situation.everyone[seat, feature]
        for choice in range(len(situation.legal)):
            self.legal[index, choice] = situation.legal[choice]

    def close(self, transition: Transition) -> None:
        recent = self.recent_steps[transition.after.seat]
        step = self.steps[recent[1] if transition.chose_again() else recent[0]]
        step.played, step.reward, step.discount = True, transition.reward, transition.discount
        step.next = recent[0] if transition.chose_again() else NO_STEP


def most_rows(team: Team, wanted: int) -> int:
    """A batch ends with an episode."""
    return wanted + team.members * (team.time_limit + 1)


def contents(batch: RolloutBuffer) -> Tensors:
    return {name: array[: batch.fill.count] for name, array in _columns(batch).items()}


def restore(batch: RolloutBuffer, tensors: Tensors) -> None:
    batch.fill.count = count = min(len(tensors.get("inputs", ())), len(batch.inputs))
    for name, array in _columns(batch).items():
        array[:count] = checked(tensors, name, array.dtype.type, count, *array.shape[1:])
    links = contents(batch)["next"]
    if ((links < NO_STEP) | (links >= count)).any():
        raise SandlotError("The checkpoint's batch is damaged.")


def _columns(batch: RolloutBuffer) -> dict[str, NDArray[Any]]:
    steps = {name: column(batch.steps, name) for name in Step.dtype.names or ()}
    return {"inputs": batch.inputs, "legal": batch.legal, **steps}
