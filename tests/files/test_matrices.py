"""A table as people save it reads as the clean one, or is refused with the cause."""

from pathlib import Path

import numpy as np
import pytest

from sandlot.files.matrices import parse_matrix
from sandlot.runs.blackboards import read_table
from sandlot.worlds.soccer import headings, senses
from sandlot.worlds.soccer.world import Soccer

TABLE = np.arange(36).reshape(6, 6) * 62.5 - 100
ACTIONS = ["Fast dribble", "Slow dribble", "Safe pass", "Forward pass", "Pass back", "Shoot"]
SHORT = ["fast", "slow", "pass", "clear", "cut back", "shoot"]
STATES = list(senses.STATES)
SHUFFLE = [2, 0, 5, 1, 3, 4]


def sheet(separator=",", top=None, left=None, corner="", spell="{:g}".format, table=TABLE):
    rows = [[spell(value) for value in row] for row in table]
    if left:
        rows = [[f'"{it}"' if "," in str(it) else it, *row] for it, row in zip(left, rows)]
    if top:
        rows.insert(0, [corner, *top] if left else top)
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def shuffled(separator, top, left):
    top, left = ([names[it] for it in SHUFFLE] for names in (top, left))
    return sheet(separator, top, left, table=TABLE[np.ix_(SHUFFLE, SHUFFLE)])


def german(value):
    return f"{value:,}".removesuffix(".0").translate(str.maketrans(",.", ".,"))


def read(text):
    return parse_matrix(text, headings.STATES, headings.ACTIONS)


SAVED = {
    "decimal commas": sheet(";", spell=german),
    "decimal commas and tabs": sheet("\t", spell=german),
    "decimal commas and spaces": sheet(" ", spell=german),
    "decimal commas in quotes": sheet(spell=lambda it: f'"{german(it)}"'),
    "thousands": sheet(spell='"{:,g}"'.format),
    "thousands with spaces": sheet(";", spell=lambda it: german(it).replace(".", "\u202f")),
    "exponents": sheet(spell="{:.5E}".format),
    "a heading": sheet(top=SHORT),
    "a heading with spaces": sheet(" ", top=ACTIONS),
    "a foreign heading": sheet(top=["rápido", "lento", "passe", "lançar", "recuar", "chutar"]),
    "a numeric heading": sheet(top=range(6)),
    "an index": sheet(left=range(1, 7)),
    "both, from pandas": sheet(top=range(6), left=range(6)),
    "both, with a corner": sheet(";", ACTIONS, STATES, "State"),
    "both, numbered": sheet(top=range(1, 7), left=range(1, 7), corner="#"),
    "an index and labels": sheet(left=[f"{n};{it}" for n, it in enumerate("uvwxyz")]).replace(
        ",", ";"
    ),
    "labels with spaces": sheet(" ", left=[f"state {it}" for it in range(6)]),
    "names in another order": shuffled(",", ACTIONS, STATES),
    "short names in another order": shuffled("\t", SHORT, "ABCDEF"),
    "aligned names in another order": shuffled("   ", ACTIONS, [f"s{it}" for it in range(6)]),
    "numbers in another order": shuffled(",", range(6), range(6)),
    "titles and notes": f"Rewards, 2024\n2024-05-01\n\n{sheet(top=SHORT)}\nSource: page 3\n",
    "a title with six words": "Shoot more often than you do\n" + sheet(),
    "a sep= line": "sep=;\n" + sheet(";", spell=german),
    "empty rows and columns": ",,,\n,," + sheet(",,").replace("\n", ",\n,,,\n,,"),
    "each row in one cell": "".join(f'"{row}";;\n' for row in sheet().splitlines()),
    "a Markdown table": sheet(" | ", ACTIONS, STATES).replace(
        "\n", " |\n| --- " + "| --- " * 6 + "|\n", 1
    ),
    "remarks": sheet(top=[*SHORT, "remarks"]).replace("5\n", "5,checked\n"),
    "a semicolon in a label": sheet(left=[f"{it}; see above" for it in "uvwxyz"]),
    "columns from right to left": "\n".join(
        ";".join(line.split(";")[::-1]) for line in shuffled(";", ACTIONS, STATES).splitlines()
    ),
    "comments": "# shoot, pass, slow, fast\n" + sheet(" ").replace("\n", "  # why\n"),
    "spaces and tabs": sheet(" ").replace("0 ", "0\t"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_as_the_clean_one(name):
    assert read(SAVED[name]).tolist() == TABLE.tolist()


def test_numbers_that_count_up_are_values_when_none_is_spare():
    table = np.arange(36).reshape(6, 6)
    assert read(sheet(table=table)).tolist() == table.tolist()
    assert read(sheet(table=table.T)).tolist() == table.T.tolist()


def test_a_point_is_decimal_in_a_table_without_commas():
    assert read(sheet(";", table=np.full((6, 6), 1.125)))[0, 0] == 1.125


REFUSED = {
    "'1,000', which is 1 or, with a thousands separator, 1000": sheet(
        ";", spell="{:,}".format, table=np.full((6, 6), 1000)
    ),
    "a number with a comma in it needs quotes": sheet(spell=german),
    "line 1, value 2, is ''": sheet().replace("-37.5", ""),
    "line 2, value 1, is 'x'": sheet().replace("275", "x", 1),
    "line 1, the headings do not name each action once": sheet(top=[*SHORT[:5], "fast"]),
    "line 1, it names the actions in another order": sheet(" ", top=ACTIONS[::-1]),
    "do not name each state once": sheet(left=[f"s{it}" for it in (0, 1, 2, 3, 3, 5)]),
    "transpose it": sheet(top=[f'"{it}"' for it in STATES], left=ACTIONS),
    "must count up from 0 or 1": sheet(left=[7, 3, 9, 1, 4, 4]),
    "it has 7 rows": sheet(top=SHUFFLE),
    "it has 5 rows": sheet(top=range(6), left="ABCDE", corner="state"),
    "line 1 has no label": sheet(top=range(6), left="ABCDE"),
    "it names 5 actions": sheet(top=SHORT[:5], left=range(6), table=TABLE[:, :5]),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_doubtful_table_is_refused_with_the_cause(message):
    with pytest.raises(ValueError, match=message):
        read(REFUSED[message])


def test_a_q_table_follows_its_headings():
    Path("q.txt").write_text(shuffled(";", ACTIONS, STATES))
    assert read_table("q.txt", Soccer().places()[0].role)["values"].tolist() == TABLE.tolist()


def test_a_reward_matrix_follows_its_headings():
    assert Soccer(matrix=shuffled(",", ACTIONS, STATES)) == Soccer(matrix=sheet())
