"""The compiled side of PPO: playing the policy, keeping what happened, and advantages."""

import math
from typing import NamedTuple

from sandlot.core.player import Situation, Transition
from sandlot.jit.decorators import compiled, inline, kernel
from sandlot.jit.records import Flags, Floats, Records
from sandlot.learners.deep.rollout_buffer import NO_STEP, RolloutBuffer, Step
from sandlot.maths.sampling import best_legal, softmax
from sandlot.maths.streams import Stream
from sandlot.nn.compiled import Network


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


@compiled
class Collector(NamedTuple):
    policy: NetworkPolicy
    batch: RolloutBuffer

    def begin(self, episode: int, tick: int) -> bool:
        return self.batch.has_room()

    def choose(self, situation: Situation, stream: Stream) -> int:
        action = self.policy.choose(situation, stream)
        self.batch.keep(situation, action, _log_prob(self.policy.logits, situation.legal, action))
        return action

    def learn(self, transition: Transition) -> None:
        self.batch.close(transition)


@inline
def _log_prob(logits: Floats, legal: Flags, action: int) -> float:
    odds = 0.0
    for other in range(len(legal)):
        odds += math.exp(logits[other] - logits[action]) if legal[other] else 0.0
    return -math.log(odds)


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
