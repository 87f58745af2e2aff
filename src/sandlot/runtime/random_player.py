"""The player that takes any legal action."""

from typing import NamedTuple

from sandlot.core.player import Player, Situation
from sandlot.jit.decorators import compiled
from sandlot.maths.sampling import any_legal
from sandlot.maths.streams import Stream


@compiled
class RandomPolicy(NamedTuple):
    def choose(self, situation: Situation, stream: Stream) -> int:
        return any_legal(situation.legal, stream)


RANDOM = Player(RandomPolicy(), label="random players")
