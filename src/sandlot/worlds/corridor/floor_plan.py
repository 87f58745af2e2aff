"""Reads and checks a drawing of the corridor."""

import cmath
import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sandlot.core.settings import text_or_file
from sandlot.worlds.corridor.drawings import rows_in
from sandlot.worlds.corridor.random_maps import random_drawing

PAPER = """\
++...........a.++
++...#.....#...++
..#############..
c.#############..
..#############..
.###############.
..#############..
..#############..
..#############.c
..#############..
..#############..
.###############.
..#############..
a.#############.a
..#############..
++...#.....#...++
++.c...........++
"""
WALL, FLOOR, CORNER, CLOCKWISE_START, ANTICLOCKWISE_START = "#.+ca"
LONGEST_SIDE = 100
MOST_AGENTS = 32
COMPASS = (1, 1j, -1, -1j)
"""East, south, west, north: each is a right turn from the one before."""

_CORNER_NAMES = ("top left", "top right", "bottom right", "bottom left")


class FloorPlan(NamedTuple):
    """A square's place is column + row * 1j."""

    squares: dict[complex, str]
    """All but the walls."""
    top_left: complex
    bottom_right: complex

    @property
    def centre(self) -> complex:
        return (self.top_left + self.bottom_right) / 2.0

    def starts(self, symbol: str) -> list[complex]:
        return [place for place, it in self.squares.items() if it == symbol]

    def bearing(self, place: complex) -> float:
        """Clockwise round the centre, in laps."""
        return cmath.phase(place - self.centre) / math.tau

    def depths(self, place: complex) -> list[float]:
        """Squares from the top, right, bottom and left edges."""
        before, after = place - self.top_left, self.bottom_right - place
        return [before.imag, after.real, after.imag, before.real]

    def corner(self, place: complex) -> int:
        """The quarter that holds `place`, clockwise from the top left."""
        return int((self.bearing(place) + 0.5) * 4.0) % 4


def drawing_from(text_or_path: str) -> str:
    """The checked drawing, given one, the path of a file that holds one, "paper" or "random N"."""
    if text_or_path == "paper":
        return PAPER
    if numbered := re.fullmatch(r"random[ -]?(\d{1,18})", text_or_path):
        return _checked(random_drawing(int(numbered[1])))
    return _checked(text_or_file(text_or_path))


@lru_cache(8)  # a world's settings are checked again whenever one of them changes
def _checked(text: str) -> str:
    rows = rows_in(text)
    read_plan(list(rows.values()), list(rows))
    return "".join(f"{row}\n" for row in rows.values())


@lru_cache(8)  # checking a plan takes longer than a short episode
def plan_of(drawing: str) -> FloorPlan:
    return read_plan(drawing.splitlines())


def read_plan(rows: list[str], numbers: Sequence[int] = range(1, LONGEST_SIDE + 1)) -> FloorPlan:
    """Raises a ValueError that names the line at fault, by the rows' `numbers` in their file."""
    squares = dict(_squares(rows, numbers))
    for symbol, group in ((CLOCKWISE_START, "clockwise"), (ANTICLOCKWISE_START, "anticlockwise")):
        if not 1 <= list(squares.values()).count(symbol) <= MOST_AGENTS // 2:
            raise ValueError(f"it needs 1 to {MOST_AGENTS // 2} {group} starts ({symbol!r})")
    columns, lines = [it.real for it in squares], [it.imag for it in squares]
    plan = FloorPlan(squares, complex(min(columns), min(lines)), complex(max(columns), max(lines)))
    for place in squares:
        if abs(place - plan.centre) < 1.0:
            raise ValueError(f"{_where(place, numbers)} must be a wall: agents go round the centre")
    starts = [*plan.starts(CLOCKWISE_START), *plan.starts(ANTICLOCKWISE_START)]
    for start in starts:
        if (dead_end := _dead_end(plan, start, set(squares))) is not None:
            origin, end = _where(start, numbers), _where(dead_end, numbers)
            raise ValueError(f"there is no way round from {origin}: it ends at {end}")
    for number, name in enumerate(_CORNER_NAMES):
        marked = {it for it in plan.starts(CORNER) if plan.corner(it) == number}
        if _dead_end(plan, starts[0], squares.keys() - marked) is None:
            raise ValueError(f"the {name} corner needs {CORNER!r} across the corridor's full width")
    return plan


def _squares(rows: list[str], numbers: Sequence[int]) -> Iterator[tuple[complex, str]]:
    if len(rows) > LONGEST_SIDE or any(len(row) > LONGEST_SIDE for row in rows):
        raise ValueError(f"a map has at most {LONGEST_SIDE} rows and columns")
    widths = [len(row) for row in rows]
    usual = max(widths, key=widths.count, default=0)
    for index, row in enumerate(rows):
        for column, symbol in enumerate(row):
            place = complex(column, index)
            if symbol not in (WALL, FLOOR, CORNER, CLOCKWISE_START, ANTICLOCKWISE_START):
                where = _where(place, numbers)
                raise ValueError(f"{where} has {symbol!r}, and the symbols are # . + c a")
            if symbol != WALL:
                yield place, symbol
        if len(row) != usual:
            raise ValueError(f"line {numbers[index]} has {len(row)} squares, and most have {usual}")


def _dead_end(plan: FloorPlan, start: complex, floor: set[complex]) -> complex | None:
    """The farthest square clockwise from `start`; or None, if one can go right round."""
    laps, waiting, bearings = (
        {start: 0.0},
        [start],
        {it: plan.bearing(it) for it in floor | {start}},
    )
    for place in waiting:
        for step in COMPASS:
            if (beside := place + step) not in floor:
                continue
            gone = laps[place] + math.remainder(bearings[beside] - bearings[place], 1.0)
            if beside not in laps:
                laps[beside] = gone
                waiting.append(beside)
            elif abs(gone - laps[beside]) > 0.5:
                return None
    return max(laps, key=laps.__getitem__)


def _where(place: complex, numbers: Sequence[int]) -> str:
    return f"line {numbers[int(place.imag)]}, column {int(place.real) + 1}"
