"""Finds a map's rows in a file, whether it was typed or saved with a cell a square."""

import re

from sandlot.files.cells import Line, read_lines
from sandlot.files.headings import counts_up

_NUMBERING = re.compile(r"(?:row|r)? ?(\d+)[:)]?")
_WORD = re.compile(r"([bd-z])(?!\1)[a-z]|[ca][bd-z]")
"""Two unlike letters together that are not both starts."""


def rows_in(text: str) -> dict[int, str]:
    """By their line numbers, without titles, headings and notes."""
    lines = read_lines(text.lower())
    drawn = [index for index, line in enumerate(lines) if _is_drawn(line)]
    lines = lines[drawn[0] : drawn[-1] + 1] if drawn else []
    labels = [_NUMBERING.fullmatch(line.cells[0]) for line in lines]
    if lines and all(labels):
        if not counts_up([it[1] for it in labels if it]):
            raise ValueError("the numbers in its first column must count up from 0 or 1")
        lines = [line._replace(cells=line.cells[1:]) for line in lines]
    return {line.number: _joined(line) for line in lines}


def _is_drawn(line: Line) -> bool:
    """A row with a slip in it counts, so that it is refused and not taken for a title."""
    squares = "".join(line.cells)
    marks = sum(map(squares.count, "#.+"))
    if any(_WORD.search(cell) for cell in line.cells):
        is_phrase = line.separator == " " and len(line.cells) > 1
        return 2 * marks > len(squares) and not is_phrase
    is_one_letter = len(squares) > 2 and squares.isalpha() and len(set(squares) - set("ca")) <= 1
    return is_one_letter or (marks > 0 and not re.fullmatch(r"v?\d+(\.\d+)+|#\d+", squares))


def _joined(line: Line) -> str:
    if all(len(cell) == 1 for cell in line.cells):
        return "".join(line.cells)
    if line.separator == " " or len(line.cells) == 1:
        return " ".join(line.cells)
    column, cell = next(it for it in enumerate(line.cells, 1) if len(it[1]) != 1)
    fault = f"has {cell!r}" if cell else "is empty"
    raise ValueError(f"line {line.number}, column {column} {fault}, and needs one of # . + c a")
