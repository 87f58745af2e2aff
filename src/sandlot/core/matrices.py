"""Small tables of numbers as text: a row for each state, and a column for each action."""

import math
import re

import numpy as np
from numpy.typing import ArrayLike

from sandlot.core.records import Doubles

LARGEST = 1e9
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/A)")
"""Not a spreadsheet's error, such as #DIV/0!."""


def parse_matrix(text: str, states: int, actions: int) -> Doubles:
    """Blank lines, and those that begin with #, are passed over. A ValueError names the place."""
    rows = []
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip(" \t,;") or _COMMENT.match(line):
            continue
        cells = re.split(r"\s*[,;]\s*|\s+", line.strip().rstrip(",;"))
        if re.search(r"\d,\d", line) and re.search(r"\d\s*[;\s]\s*[-\d]", line.strip()):
            raise ValueError(f"line {number} has a comma within a number: write 0.5, not 0,5")
        if len(cells) != actions:
            raise ValueError(f"line {number} has {len(cells)} values, and needs {actions}")
        rows.append([_number(cell, number, column) for column, cell in enumerate(cells, 1)])
    if len(rows) != states:
        raise ValueError(f"it has {len(rows)} rows, and needs {states:,}, one for each state")
    return np.array(rows)


def matrix_text(matrix: ArrayLike) -> str:
    return "".join(" ".join(f"{value:.9g}" for value in row) + "\n" for row in np.asarray(matrix))


def _number(cell: str, line: int, column: int) -> float:
    try:
        value = float(cell.strip('"').replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    if not abs(value) <= LARGEST:
        raise ValueError(
            f"line {line}, value {column}, is {cell!r}: not a number up to {LARGEST:g}"
        )
    return value
