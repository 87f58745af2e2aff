"""A map as people type or save it is the clean one, or is refused with the cause."""

import pytest

from sandlot.worlds.corridor.floor_plan import drawing_from

RING = ["++.c..++", "++....++", "..####..", "..####..", "++....++", "++..a.++"]
CELLS = [",".join(row) for row in RING]
SAVED = {
    "capitals": [row.upper() for row in RING],
    "titles": ["Small ring", "==========", "v1.2", "# by A. N. Other", "2024-05-01", *RING],
    "a title as wide as the map": ["Ring no.", *RING],
    "a title among walls": ["##### My map #####", *RING],
    "a legend": [*RING, "", "# wall, . floor, + corner"],
    "indentation": [RING[0], *(f"\t  {row}" for row in RING[1:])],
    "empty lines": [*RING[:2], "", *RING[2:]],
    "spaces": [" ".join(row) for row in RING],
    "quotes": [f'"{row}"' for row in RING],
    "one column of a sheet": [f"'{row};;" for row in RING],
    "commas": CELLS,
    "tabs": ["\t".join(row) for row in RING],
    "quoted cells": ["sep=;", *(";".join(f'"{it}"' for it in row) for row in RING)],
    "empty rows and columns": [",,,", *(f",{row.replace(',', ',,', 1)},," for row in CELLS)],
    "headings": [",A,B,C,D,E,F,G,H", *(f"{n},{row}" for n, row in enumerate(CELLS, 1))],
    "numbered lines": ["  01234567", *(f"{n} {row}" for n, row in enumerate(RING))],
}
REFUSED = {
    "line 2, column 3 has 'x'": ["Ring", "++xxxx++", *RING],
    "line 1, column 3 has 'x'": ["++xy.c++", *RING],
    "line 7, column 1 has 'o'": [*RING, "oooooooo"],
    "line 5 has 7 squares": ["Ring", "", *RING[:2], "..###..", *RING[3:]],
    "line 3, column 3 has ' '": [*RING[:2], "..    ..", *RING[3:]],
    "line 1, column 3 is empty": [CELLS[0].replace(".", "", 1), *CELLS[1:]],
    "line 4 has 5 squares": [*RING[:3], "#####", *RING[3:]],
    "line 1, column 9 has 'start'": [f"{CELLS[0]},start", *CELLS[1:]],
    "must count up": [f"{n},{row}" for n, row in zip((0, 2, 1, 3, 4, 5), CELLS)],
}


@pytest.mark.parametrize("name", SAVED)
def test_a_map_reads_as_the_clean_one(name):
    assert drawing_from("\n".join(SAVED[name])).splitlines() == RING


@pytest.mark.parametrize("message", REFUSED)
def test_a_doubtful_map_is_refused_with_the_place(message):
    with pytest.raises(ValueError, match=message):
        drawing_from("\n".join(REFUSED[message]))
