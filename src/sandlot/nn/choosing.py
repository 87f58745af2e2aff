"""From a network's outputs to an action, in compiled code."""

import math
from typing import NamedTuple

from sandlot.core.player import Situation
from sandlot.core.role import CONTINUOUS, Control
from sandlot.jit.decorators import compiled, inline, natural
from sandlot.jit.records import Flags, Floats, Records
from sandlot.maths.sampling import epsilon_greedy, softmax
from sandlot.maths.streams import Stream, normal
from sandlot.nn.compiled import Network

LEAST_LOG_STD, MOST_LOG_STD = -5.0, 2.0


@compiled
class Chooser(NamedTuple):
    greedy: bool
    """It takes the best action, or a continuous number's mean. If false, it draws."""
    epsilon: float = 0.0
    """The share of a greedy one's choices that are random."""

    def act(
        self,
        outputs: Floats,
        legal: Flags,
        ranges: Records[Control],
        controls: Floats,
        stream: Stream,
    ) -> int:
        """Returns a single choice. Any other action is written to `controls`."""
        if len(ranges) == 0:
            return _choice(self, outputs, legal, stream)
        mean, numbers = len(legal), (len(outputs) - len(legal)) // 2
        for index in range(len(ranges)):
            control = ranges[index]
            if control.first_action == CONTINUOUS:
                log_std = min(max(outputs[mean + numbers], LEAST_LOG_STD), MOST_LOG_STD)
                value = outputs[mean] + (0.0 if self.greedy else math.exp(log_std) * normal(stream))
                controls[index] = control.low + (control.high - control.low) * (value + 1.0) / 2.0
                mean += 1
            else:
                first = natural(control.first_action)
                own = legal[first : first + int(control.high) + 1]
                controls[index] = _choice(self, outputs[first:], own, stream)
        return 0


@inline
def _choice(chooser: Chooser, logits: Floats, legal: Flags, stream: Stream) -> int:
    if chooser.greedy:
        return epsilon_greedy(logits, legal, chooser.epsilon, stream)
    return softmax(logits, legal, 1.0, stream)


@compiled
class NetworkPolicy(NamedTuple):
    """One of Sandlot's own networks, as a player inside the loop."""

    network: Network
    chooser: Chooser
    memory: Floats
    """[seat, unit]"""
    outputs: Floats

    def choose(self, situation: Situation, stream: Stream) -> int:
        memory = self.memory[situation.seat]
        if situation.first:
            memory[:] = 0.0
        self.network.forward(situation.member, situation.features, memory, self.outputs)
        return self.chooser.act(
            self.outputs, situation.legal, situation.control_ranges, situation.controls, stream
        )
