"""The floor plan as tables, so that a tick is a few look-ups.

Squares are numbered row by row, with a border of wall so that no view reaches past the edge.
"""

from typing import NamedTuple

import numpy as np

from sandlot.jit.decorators import compiled
from sandlot.jit.records import Flags, Integers, Record, Records
from sandlot.worlds.corridor.floor_plan import (
    ANTICLOCKWISE_START,
    CLOCKWISE_START,
    COMPASS,
    CORNER,
    FloorPlan,
)
from sandlot.worlds.corridor.senses import OWN_DIGITS, Seen

CLOCKWISE, ANTICLOCKWISE = 0, 1
NO_CORNER = -1
_BORDER = 2


class Square(Record):
    place: complex
    wall: bool = True
    inner: bool
    corner: int = NO_CORNER
    edge: int
    """The nearest, clockwise from the top."""
    bearing: float


@compiled
class Grid(NamedTuple):
    squares: Records[Square]
    starts: Integers
    """Clockwise agents first."""
    steps: Integers
    """[facing]: what a step forward adds to a square's number."""
    walls_seen: Integers
    """[square, facing]: the walls' part of the state."""
    digits: Integers
    """[facing, squares + other's square - own]: the other's place value in the state, or 0."""
    in_conflict_range: Flags
    """Indexed like `digits`."""


def new_grid(plan: FloorPlan, view: list[complex], conflict_range: list[complex]) -> Grid:
    width = int(plan.bottom_right.real) + 1 + 2 * _BORDER
    count = width * (int(plan.bottom_right.imag) + 1 + 2 * _BORDER)

    def offset(vector: complex) -> int:
        return int(vector.imag) * width + int(vector.real)

    def number(place: complex) -> int:
        return offset(place + complex(_BORDER, _BORDER))

    squares, walls_seen = Square.many(count), np.zeros((count, len(COMPASS)), np.int64)
    place_values = [4**digit for digit in range(OWN_DIGITS, OWN_DIGITS + len(view))]
    for place, symbol in plan.squares.items():
        square, depths = squares[number(place)], plan.depths(place)
        square.place, square.wall, square.bearing = place, False, plan.bearing(place)
        square.inner, square.edge = min(depths) > 0, depths.index(min(depths))
        square.corner = plan.corner(place) if symbol == CORNER else NO_CORNER
        for facing, ahead in enumerate(COMPASS):
            walls = [place + ahead * seen not in plan.squares for seen in view]
            walls_seen[number(place), facing] = Seen.WALL * np.dot(walls, place_values)

    digits = np.zeros((len(COMPASS), 2 * count), np.int64)
    in_range = np.zeros(digits.shape, np.bool_)
    for facing, ahead in enumerate(COMPASS):
        digits[facing, [count + offset(ahead * seen) for seen in view]] = place_values
        in_range[facing, [count + offset(ahead * seen) for seen in conflict_range]] = True
    starts = [*plan.starts(CLOCKWISE_START), *plan.starts(ANTICLOCKWISE_START)]
    return Grid(
        squares=squares,
        starts=np.array([number(start) for start in starts], np.int64),
        steps=np.array([offset(ahead) for ahead in COMPASS], np.int64),
        walls_seen=walls_seen,
        digits=digits,
        in_conflict_range=in_range,
    )
