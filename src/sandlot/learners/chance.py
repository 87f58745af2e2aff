"""Ways of choosing among legal actions, and the player that knows no other."""

import math
from typing import NamedTuple

from sandlot.core.jit import compiled, inline
from sandlot.core.player import Player, Situation
from sandlot.core.records import Flags, Floats
from sandlot.core.streams import Stream, below, uniform


@inline
def any_legal(legal: Flags, stream: Stream) -> int:
    count = 0
    for allowed in legal:
        count += allowed
    skips = below(stream, count)
    for action in range(len(legal)):
        skips -= legal[action]
        if skips < 0:
            return action
    return -1


@inline
def best_legal(values: Floats, legal: Flags, stream: Stream) -> int:
    """The action of greatest value. Ties are drawn by lot, so that a blank policy is random."""
    best, greatest, ties = -1, -math.inf, 0
    for action in range(len(legal)):
        if not legal[action] or values[action] < greatest:
            continue
        ties = ties + 1 if values[action] == greatest else 1
        if ties == 1 or below(stream, ties) == 0:
            best, greatest = action, values[action]
    return best


@inline
def epsilon_greedy(values: Floats, legal: Flags, epsilon: float, stream: Stream) -> int:
    if epsilon > 0.0 and uniform(stream) < epsilon:
        return any_legal(legal, stream)
    return best_legal(values, legal, stream)


@compiled
class RandomPolicy(NamedTuple):
    unused: int = 0  # Numba cannot type an empty NamedTuple

    def choose(self, situation: Situation, stream: Stream) -> int:
        return any_legal(situation.legal, stream)


RANDOM = Player(RandomPolicy(), label="random players")
