"""The compiled side of PPO: playing the policy, keeping what happened, and advantages."""

import math
from typing import NamedTuple

from sandlot.core.jit import compiled, inline, kernel
from sandlot.core.player import Situation, Transition
from sandlot.core.records import Flags, Floats, Integers, Record, Records
from sandlot.core.streams import Stream
from sandlot.learners.chance import best_legal, softmax
from sandlot.learners.network import Network

NO_STEP = -1


@compiled
class NetworkPolicy(NamedTuple):
    network: Network
    logits: Floats
    greedy: bool

    def choose(self, situation: Situation, stream: Stream) -> int:
        self.network.forward(situation.features, self.logits)
        if self.greedy:
            return best_legal(self.logits, situation.legal, stream)
        return softmax(self.logits, situation.legal, 1.0, stream)


class Step(Record):
    action: int
    log_chance: float
    played: bool
    """False at a time limit: that step is kept only for its value."""
    reward: float
    discount: float
    next: int


class Fill(Record):
    count: int
    wanted: int


@compiled
class Batch(NamedTuple):
    """Decisions in the order that they were made, whoever made them."""

    fill: Fill
    steps: Records[Step]
    inputs: Floats
    """The seat's features, and for a central critic every seat's after them."""
    legal: Flags


@compiled
class Collector(NamedTuple):
    policy: NetworkPolicy
    batch: Batch
    recent_steps: Integers
    """[seat]: its latest step and the one before."""

    def begin(self, episode: int, tick: int) -> bool:
        return self.batch.fill.count < self.batch.fill.wanted

    def choose(self, situation: Situation, stream: Stream) -> int:
        action, batch = self.policy.choose(situation, stream), self.batch
        index, recent = batch.fill.count, self.recent_steps[situation.seat]
        batch.fill.count += 1
        recent[0], recent[1] = index, recent[0]
        step = batch.steps[index]
        step.action, step.played, step.next = action, False, NO_STEP
        step.reward = step.discount = 0.0
        step.log_chance = _log_chance(self.policy.logits, situation.legal, action)
        _keep_inputs(situation, batch.inputs[index], batch.legal[index])
        return action

    def learn(self, transition: Transition) -> None:
        recent = self.recent_steps[transition.after.seat]
        step = self.batch.steps[recent[1] if transition.chose_again() else recent[0]]
        step.played, step.reward, step.discount = True, transition.reward, transition.discount
        step.next = recent[0] if transition.chose_again() else NO_STEP


@inline
def _log_chance(logits: Floats, legal: Flags, action: int) -> float:
    odds = 0.0
    for other in range(len(legal)):
        odds += math.exp(logits[other] - logits[action]) if legal[other] else 0.0
    return -math.log(odds)


@inline
def _keep_inputs(situation: Situation, inputs: Floats, legal: Flags) -> None:
    own, (seats, width) = len(situation.features), situation.everyone.shape
    for index in range(own):
        inputs[index] = situation.features[index]
    if len(inputs) > own:
        for seat in range(seats):
            for index in range(width):
                inputs[own + seat * width + index] = situation.everyone[seat, index]
    for action in range(len(legal)):
        legal[action] = situation.legal[action]


@kernel
def estimate_advantages(
    count: int, unused: int, steps: Records[Step], values: Floats, decay: float, advantages: Floats
) -> int:
    """GAE (Schulman and others, 2016). `decay` is lambda, and applies once a decision."""
    for index in range(count - 1, -1, -1):
        step, advantage = steps[index], 0.0
        if step.played:
            advantage = step.reward - values[index]
        if step.next != NO_STEP:
            advantage += step.discount * (values[step.next] + decay * advantages[step.next])
        advantages[index] = advantage
    return 0
