"""The compiled side: a network that rates actions, played greedily or with exploration."""

from typing import NamedTuple

from sandlot.core.player import Situation, Transition
from sandlot.jit.decorators import compiled
from sandlot.jit.records import Floats
from sandlot.learners.deep.rollout_buffer import RolloutBuffer
from sandlot.maths.sampling import best_legal, epsilon_greedy
from sandlot.maths.streams import Stream
from sandlot.nn.compiled import Network


@compiled
class Rater(NamedTuple):
    """The network has an output for each action; or an input for each, and one output."""

    network: Network
    inputs: Floats
    values: Floats

    def rate(self, situation: Situation) -> None:
        own = len(situation.features)
        if len(self.inputs) == own:
            self.network.forward(situation.features, self.values)
            return
        for feature in range(own):
            self.inputs[feature] = situation.features[feature]
        for action in range(len(self.values)):
            if situation.legal[action]:
                self.inputs[own + action] = 1.0
                self.network.forward(self.inputs, self.values[action : action + 1])
                self.inputs[own + action] = 0.0

    def choose(self, situation: Situation, stream: Stream) -> int:
        self.rate(situation)
        return best_legal(self.values, situation.legal, stream)


@compiled
class Explorer(NamedTuple):
    rater: Rater
    epsilon: float
    batch: RolloutBuffer

    def begin(self, episode: int, tick: int) -> bool:
        return self.batch.has_room()

    def choose(self, situation: Situation, stream: Stream) -> int:
        self.rater.rate(situation)
        action = epsilon_greedy(self.rater.values, situation.legal, self.epsilon, stream)
        self.batch.keep(situation, action, 0.0)
        return action

    def learn(self, transition: Transition) -> None:
        self.batch.close(transition)
