"""Splits text into lines of cells, as a spreadsheet saves it or a person types it."""

import csv
import re
from typing import NamedTuple

_DECLARATION = re.compile(r'\W*sep=(.)["\s,;]*', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_SPACED_NUMBERS = re.compile(r"\d\s+[-+.\N{MINUS SIGN}]?\d")
_PADDING = " \t\N{NO-BREAK SPACE}\"'"


class Line(NamedTuple):
    number: int
    cells: list[str]
    """The first and the last are not empty."""
    separator: str
    text: str


def read_lines(text: str) -> list[Line]:
    """Those that hold something, without the columns that hold nothing."""
    lines, separators = [], "|;\t,"
    for number, line in enumerate(text.splitlines(), 1):
        if declared := _DECLARATION.fullmatch(line):
            separators = declared[1]
            continue
        try:
            cells, separator = _split(line, separators)
        except csv.Error:
            raise ValueError(f"line {number} is too long") from None
        if any(cells):
            lines.append(Line(number, cells, separator, line))
    used = {
        (line.separator, column) for line in lines for column, cell in enumerate(line.cells) if cell
    }
    return [line._replace(cells=_trimmed(line, used)) for line in lines]


def _split(line: str, separators: str) -> tuple[list[str], str]:
    bare = _QUOTED.sub('""', line).strip()
    strays = int(len(separators) > 1 and bare.count(",") > 2)  # a lone ; or tab is then in a cell
    separator = next((it for it in separators if bare.count(it) > strays), " ")
    if separator == "," and len(separators) > 1 and _SPACED_NUMBERS.search(bare):
        separator = " "  # and the commas are within numbers
    text = " ".join(line.split()) if separator == " " else line
    (row,) = csv.reader([text], delimiter=separator, skipinitialspace=True)
    cells = [cell.strip(_PADDING).removesuffix(",") for cell in row]
    filled = [cell for cell in cells if cell]
    if len(filled) == 1 and filled[0] != line:  # a whole row, pasted into one cell
        return _split(filled[0], "|;\t,")
    return (filled if separator.isspace() else cells), separator


def _trimmed(line: Line, used: set[tuple[str, int]]) -> list[str]:
    cells = [cell for column, cell in enumerate(line.cells) if (line.separator, column) in used]
    filled = [column for column, cell in enumerate(cells) if cell]
    return cells[filled[0] : filled[-1] + 1]
