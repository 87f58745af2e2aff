"""Small tables of numbers as text: a row for each state, and a column for each action."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sandlot.files.cells import Line, read_lines
from sandlot.files.headings import Axis, counts_up
from sandlot.files.numerals import decimal_mark, readings
from sandlot.jit.records import Doubles

LARGEST = 1e9
_COMMENT = re.compile(r"^\s*#(?![A-Z/0]+[!?]|N/A|[,;\t]\S).*|(?<=\d)[,;]?\s+#\s.*")
"""Not a spreadsheet's error, such as #DIV/0!, nor the heading of an index column."""
_CORNER = re.compile(r"#|index|states?(\W+actions?)?", re.IGNORECASE)
_TRANSPOSED = "it needs a row for each state and a column for each action: transpose it"


class _Row(NamedTuple):
    line: Line
    label: str
    values: list[str]
    note: str = ""
    """Words to the right of the values."""


def parse_matrix(text: str, states: int | Sequence[str], actions: int | Sequence[str]) -> Doubles:
    """Given the names of the states or actions, it follows headings that have them in any order.

    A ValueError names the place.
    """
    down, across = _axis("state", states), _axis("action", actions)
    above, rows = _table(text, down, across)
    rows = _labelled(rows, down.size, across.size, has_heading=bool(above))
    values = _numbers(rows, across.size)
    if len(rows) != down.size:
        raise ValueError(f"it has {len(rows)} rows, and needs {down.size:,}, one for each state")
    matrix = np.empty_like(values)
    matrix[np.ix_(_row_order(rows, down, across), _column_order(above, down, across))] = values
    return matrix


def matrix_text(matrix: ArrayLike) -> str:
    return "".join(" ".join(f"{value:.9g}" for value in row) + "\n" for row in np.asarray(matrix))


def _axis(noun: str, given: int | Sequence[str]) -> Axis:
    return Axis(noun, given) if isinstance(given, int) else Axis(noun, len(given), given)


def _table(text: str, down: Axis, across: Axis) -> tuple[list[Line], list[_Row]]:
    """The titles and headings, and the rows of numbers. Notes beneath them are left out."""
    bare = (_COMMENT.sub("", line).strip("[]") for line in text.splitlines())
    rows = [_row(line, across.size) for line in read_lines("\n".join(bare))]
    numeric = [index for index, row in enumerate(rows) if _holds_numbers(row, across.size)]
    first, end = (numeric[0], numeric[-1] + 1) if numeric else (0, 0)
    if numeric and _has_numbered_heading(rows[first:end], down.size, across.size):
        first += 1
    return [row.line for row in rows[:first]], rows[first:end]


def _row(line: Line, width: int) -> _Row:
    cells = [part for cell in line.cells for part in _parts(cell)]
    note = ""
    if sum(bool(readings(cell)) for cell in cells) >= width and not readings(cells[-1]):
        *cells, note = cells
    # A label may follow an index, or have a number within it, as "zone 1 pressed" has.
    words = [index for index, cell in enumerate(cells[:-width]) if cell and not readings(cell)]
    start = words[-1] + 1 if words and words[0] <= 1 else 0
    return _Row(line, " ".join(cells[:start]), cells[start:], note)


def _parts(cell: str) -> list[str]:
    """One line may part its numbers in two ways, as by tabs and by spaces."""
    parts = re.split(r",?\s+", cell)
    return parts if not readings(cell) and all(map(readings, parts)) else [cell]


def _holds_numbers(row: _Row, width: int) -> bool:
    numbers = sum(bool(readings(cell)) for cell in row.values)
    return 2 * numbers > max(width, len(row.values))


def _has_numbered_heading(rows: list[_Row], height: int, width: int) -> bool:
    """A first row of 0, 1, 2 and so on could be one of rewards, unless the table is too long."""
    first, last = rows[0], rows[-1]
    if len(first.values) != width:
        return False
    if _CORNER.fullmatch(first.label):
        return True
    has_labels = bool(last.label) or len(last.values) > width
    return len(rows) > height and counts_up(first.values, in_any_order=has_labels)


def _labelled(rows: list[_Row], height: int, width: int, has_heading: bool) -> list[_Row]:
    """With a spare first column of numbers taken as labels, if it is one."""
    if not rows or any(len(row.values) != width + 1 for row in rows):
        return rows
    firsts = [row.values[0] for row in rows]
    if not counts_up(firsts, in_any_order=has_heading or bool(rows[0].label)):
        raise ValueError(
            f"each row has {width + 1} values, and needs {width}: "
            f"a first column that numbers the {height:,} states must count up from 0 or 1"
        )
    return [_Row(it.line, f"{it.label} {it.values[0]}".strip(), it.values[1:]) for it in rows]


def _numbers(rows: list[_Row], width: int) -> Doubles:
    mark = decimal_mark(cell for row in rows for cell in row.values)
    for row in rows:
        if len(row.values) != width:
            raise ValueError(_miscounted(row.line, len(row.values), width))
    return np.array([[_number(row, column, mark) for column in range(width)] for row in rows])


def _miscounted(line: Line, count: int, width: int) -> str:
    fault = f"{count} values, and needs {width}"
    if line.separator == " " and re.search(r"\d,\d", line.text):
        return f"line {line.number} has a comma within a number, and so {fault}"
    if line.separator == "," and count > width:
        return f"line {line.number} has {fault}: a number with a comma in it needs quotes"
    return f"line {line.number} has {fault}"


def _number(row: _Row, column: int, mark: str | None) -> float:
    cell = row.values[column]
    place = f"line {row.line.number}, value {column + 1}, is {cell!r}"
    found = readings(cell)
    if len(set(found.values())) > 1 and mark is None:
        either, other = sorted(found.values(), key=abs)
        raise ValueError(
            f"{place}, which is {either:g} or, with a thousands separator, {other:g}: write which"
        )
    value = found.get(mark or ".", next(iter(found.values()), math.nan))
    if not abs(value) <= LARGEST:
        raise ValueError(f"{place}: not a number up to {LARGEST:g}")
    return value


def _row_order(rows: list[_Row], down: Axis, across: Axis) -> list[int]:
    labels = [row.label for row in rows]
    if not any(labels) and all(row.note for row in rows):
        labels = [row.note for row in rows]
    if not any(labels):
        return list(range(down.size))
    if not all(labels):
        raise ValueError(f"line {rows[labels.index('')].line.number} has no label, as others have")
    with _at("the first column"):
        if across.is_named_by(labels):
            raise ValueError(_TRANSPOSED)
        return down.order(labels)


def _column_order(above: list[Line], down: Axis, across: Axis) -> list[int]:
    for line in reversed(above):
        with _at(f"line {line.number}"):
            headings = _headings(line, across)
            if len(headings) == across.size:
                if down.is_named_by(headings):
                    raise ValueError(_TRANSPOSED)
                if not re.fullmatch(r"[-:=]+", "".join(headings)):  # a rule beneath them
                    return across.order(headings)
            elif len(headings) == across.size - 1 > 2 and line.separator != " ":
                raise ValueError(f"it names {len(headings)} actions, and needs {across.size}")
            across.check_order_within(line.text)
    return list(range(across.size))


def _headings(line: Line, across: Axis) -> list[str]:
    """Without those over the labels and notes."""
    cells = line.cells
    if line.separator == " ":
        aligned = re.split(r"\s{2,}", line.text.strip())
        numbered = re.findall(r"[^\W\d]+ \d+", line.text)
        cells = next((it for it in (aligned, numbered) if len(it) >= across.size), cells)
        is_numbered = all(re.search(r"\d", cell) for cell in cells[1:])
        if len(cells) > across.size + 1 or not (is_numbered or across.is_named_by(cells)):
            return []
    cells = [cell for cell in cells if not _CORNER.fullmatch(cell)]
    return max(cells[-across.size :], cells[-across.size - 1 : -1], key=across.count_known)


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"in {place}, {error}") from None
