"""Ways of choosing among legal actions."""

import math

import numpy as np

from sandlot.jit.decorators import inline, kernel, natural
from sandlot.jit.records import Doubles, Flags, Floats
from sandlot.maths.streams import Stream, below, uniform

_NEVER = np.float32(-math.inf)
_BANDS = 256
_LOG_ODDS = np.array([-math.inf, *(math.log(n / (_BANDS - n)) for n in range(1, _BANDS)), math.inf])
_LOG_RIVALS = np.log(np.maximum(np.arange(_BANDS + 1) - 1, 1))
_STEPS, _WIDEST_GAP = 32, 40.0
_DECAYS = np.exp(-np.arange(_STEPS * _WIDEST_GAP + 1) / _STEPS)


@inline
def any_legal(legal: Flags, stream: Stream) -> int:
    count = 0
    for allowed in legal:
        count += allowed
    skips, action = below(stream, count), 0
    for allowed in legal:  # with no branch, which chance would make unpredictable
        skips -= allowed
        action += skips >= 0
    return action if count else -1


@inline
def by_odds(odds: Doubles, stream: Stream) -> int:
    total = 0.0
    for each in odds:
        total += each
    left, last = uniform(stream) * total, 0
    for index in range(len(odds)):
        if odds[index] > 0.0 and left >= 0.0:
            left, last = left - odds[index], index
    return last


@inline
def best_legal(values: Floats, legal: Flags, stream: Stream) -> int:
    """The action of greatest value. Ties are drawn at random, so that a blank policy is random."""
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
    """An action, with a probability in proportion to exp(value / temperature)."""
    best, greatest, second = -1, _NEVER, _NEVER
    for action in range(len(legal)):
        value = values[action] if legal[action] else _NEVER
        best = action if value > greatest else best
        greatest, second = max(greatest, value), max(second, min(greatest, value))
    # The best comes first in the draw. Its lead mostly settles the draw, with no exponential.
    draw, lead = uniform(stream), greatest - second
    band = natural(int(draw * _BANDS))
    wins = lead > temperature * (_LOG_ODDS[band + 1] + _LOG_RIVALS[min(len(legal), _BANDS)])
    if len(legal) == 2:
        if wins != (lead <= temperature * _LOG_ODDS[band]):
            return best ^ int(not wins)
    elif wins and len(legal) <= _BANDS:
        return best
    return _draw(values, legal, temperature, best, draw)


@kernel
def _draw(values: Floats, legal: Flags, temperature: float, best: int, draw: float) -> int:
    total, greatest, scale = 0.0, values[natural(best)], 1.0 / temperature
    for action in range(len(legal)):
        total += _decay((greatest - values[action]) * scale) if legal[action] else 0.0
    left = draw * total - 1.0
    for action in range(len(legal) if left >= 0.0 else 0):
        if legal[action] and action != best:
            left -= _decay((greatest - values[action]) * scale)
            if left < 0.0:
                return action
    return best


@inline
def _decay(gap: float) -> float:
    """exp(-gap) to within 1e-12, from a table and a series, in a third of the library's time."""
    gap = gap if 0.0 <= gap < _WIDEST_GAP else _WIDEST_GAP
    steps = natural(int(gap * _STEPS + 0.5))
    rest = steps * (1.0 / _STEPS) - gap
    square = rest * rest
    series = 1.0 + rest + square * (1 / 2 + rest * (1 / 6) + square * (1 / 24 + rest * (1 / 120)))
    return float(_DECAYS[steps]) * series
