"""Numbers as spreadsheets write them, with either decimal mark and with grouped thousands."""

import re
from collections.abc import Iterable
from contextlib import suppress

_MINUS = str.maketrans("\N{MINUS SIGN}\N{EN DASH}", "--")
_FORMS = {
    mark: re.compile(
        rf"[-+]?(\d*|[1-9]\d{{0,2}}([{group}\s'\u2019]\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}


def readings(cell: str) -> dict[str, float]:
    """Its value under each decimal mark with which it is a number."""
    cell, found = cell.translate(_MINUS), {}
    for mark, form in _FORMS.items():
        if form.fullmatch(cell):
            with suppress(ValueError):
                found[mark] = float(re.sub(rf"[^-+\deE{mark}]", "", cell).replace(",", "."))
    return found


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The one that tells what 1,234 or 1.234 means among these cells, if they settle it."""
    cells = set(cells)
    marks = {mark for cell in cells if len(found := readings(cell)) == 1 for mark in found}
    if not marks and not any("," in cell for cell in cells):
        return "."
    return marks.pop() if len(marks) == 1 else None
