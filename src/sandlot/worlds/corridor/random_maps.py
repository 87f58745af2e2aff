"""Numbered maps, to train on many and to test on others."""

import numpy as np

from sandlot.maths.streams import Stream, below, subkey

_SHORTEST, _LONGEST = 11, 27
_MOST_NARROWS, _MOST_STARTS = 3, 5
_WIDE_ONE_IN = 4


def random_drawing(number: int) -> str:
    """A ring of any proportions, two or three squares wide, with narrow points and starts."""
    stream = Stream.one(position=subkey(number, 0))

    def drawn(low: int, high: int) -> int:
        return low + below(stream, high - low + 1)

    width = 2 + (drawn(1, _WIDE_ONE_IN) == 1)
    squares = np.full((drawn(_SHORTEST, _LONGEST), drawn(_SHORTEST, _LONGEST)), ".")
    squares[width:-width, width:-width] = "#"
    for turns in range(4):
        side = np.rot90(squares, turns)  # a view, with this side at the top
        side[:width, :width] = "+"
        for _ in range(drawn(0, _MOST_NARROWS)):
            side[1:width, drawn(width + 1, side.shape[1] - width - 2)] = "#"
    is_outer = np.pad(np.zeros(np.subtract(squares.shape, 2), np.bool_), 1, constant_values=True)
    for symbol in "c" * drawn(1, _MOST_STARTS) + "a" * drawn(1, _MOST_STARTS):
        free = np.flatnonzero(is_outer & (squares == "."))
        squares.flat[free[drawn(0, len(free) - 1)]] = symbol
    return "".join(f"{''.join(row)}\n" for row in squares)
