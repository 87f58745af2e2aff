import csv
import json
from pathlib import Path

import numpy as np
import pytest

import sandlot
from helpers import command
from sandlot.files.tables import csv_text


def test_each_episode_has_a_row_and_the_rows_give_the_result():
    arguments = ["keepaway", "random", "--episodes", 60, "--set", "world.time_limit=50"]
    result = json.loads(command("eval", *arguments, "--per-episode", "each.csv", "--json").stdout)
    rows = list(csv.DictReader(Path("each.csv").read_text().splitlines()))
    columns = {name: np.array([float(row[name]) for row in rows]) for name in rows[0]}
    assert columns["episode"].tolist() == list(range(60))
    assert columns["ticks"].sum() == result["ticks"]
    assert 0 < columns["cut_short"].sum() == result["cut_short"] < 60
    assert columns["reward"].tolist() == columns["ticks"].tolist()  # a keeper gets 1 a tick
    for name, estimate in result["metrics"].items():
        assert columns[name].mean() == pytest.approx(estimate["mean"])
    assert result["wall_seconds"] > 0


def test_only_an_earlier_table_of_episodes_is_replaced():
    Path("mine.csv").write_text("a,b\n")
    for name in ("mine.csv", "nowhere/each.csv", "each.txt"):
        with pytest.raises(sandlot.SandlotError, match=name):
            sandlot.evaluate("keepaway", "hold", per_episode=name)
    for episodes in (5, 2):
        sandlot.evaluate("keepaway", "hold", episodes=episodes, per_episode="each.csv")
    assert len(Path("each.csv").read_text().splitlines()) == 3
    assert Path("mine.csv").read_text() == "a,b\n"


def test_text_is_never_a_formula_and_numbers_stay_numbers():
    assert csv_text(["=x", "y"], [["-a", -1.5]]) == "'=x,y\n'-a,-1.5\n"
