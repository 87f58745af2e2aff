"""Ways of choosing among legal actions, and the player that knows no other."""

import math
from typing import NamedTuple

import numpy as np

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


@inline
def softmax(values: Floats, legal: Flags, temperature: float, stream: Stream) -> int:
    """An action, with a chance in proportion to exp(value / temperature)."""
    best, greatest, second = -1, -math.inf, -math.inf
    for action in range(len(legal)):
        value = values[action] if legal[action] else -math.inf
        best = action if value > greatest else best
        greatest, second = max(greatest, value), max(second, min(greatest, value))
    # The best comes first among the lots, so one exponential mostly shows that it is drawn.
    lot, coldness = uniform(stream), 1.0 / temperature
    if lot * (1.0 + (len(legal) - 1) * _odds(second - greatest, coldness)) < 1.0:
        return best
    total = 0.0
    for action in range(len(legal)):
        total += _odds(values[action] - greatest, coldness) if legal[action] else 0.0
    left = lot * total - 1.0
    for action in range(len(legal)):
        if left >= 0.0 and legal[action] and action != best:
            left -= _odds(values[action] - greatest, coldness)
            if left < 0.0:
                return action
    return best


@inline
def _odds(shortfall: float, coldness: float) -> float:
    return float(np.exp(np.float32(max(shortfall * coldness, -80.0))))


@compiled
class RandomPolicy(NamedTuple):
    unused: int = 0  # Numba cannot type an empty NamedTuple

    def choose(self, situation: Situation, stream: Stream) -> int:
        return any_legal(situation.legal, stream)


RANDOM = Player(RandomPolicy(), label="random players")
