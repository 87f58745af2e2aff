"""`report` and `watch` on the server's logs. The recorded one has 125 cycles that end in a goal."""

import gzip
import json
from pathlib import Path

import pytest

import sandlot
from helpers import RECORDINGS, command
from sandlot.engines.rcss.match_log import read_log
from sandlot.evaluation.match_events import events

LOG = RECORDINGS / "goal.rcg.gz"
TEXT = gzip.decompress(LOG.read_bytes()).decode()


def test_the_moves_that_led_to_a_goal_are_read():
    log = read_log(LOG)
    assert (log.teams, log.score, log.is_finished) == (("Sandlot", "Rivals"), (0, 1), False)
    told = [(it.side, it.shirt, it.outcome.value) for it in events(log)]
    assert told[-6:] == [
        (0, 3, "pass"),
        (0, 7, "loss"),
        (1, 5, "pass"),
        (1, 10, "pass"),
        (1, 11, "pass"),
        (1, 7, "goal"),
    ]
    assert events(log)[-1].place == pytest.approx(40 + 1j, abs=1)


def test_the_commands_take_a_log():
    figures = json.loads(command("report", LOG, "--json").stdout)
    assert figures["matches"][0]["score"] == [0, 1]
    assert (figures["teams"]["Rivals"]["passes"], figures["teams"]["Rivals"]["shots"]) == (3, 1)
    assert "before the end" in figures["notes"][0]
    assert "The log ends at cycle" in command("watch", LOG).stdout
    assert "Sandlot 0:1 Rivals" in Path("replay.html").read_text()


def test_a_simulated_matchs_log_gives_its_score():
    options = {"vs": "random", "team_size": 3, "half_seconds": 200}
    sandlot.watch("soccer", "hand-coded", out="match.rcg", **options)
    metrics = sandlot.evaluate("soccer", "hand-coded", episodes=1, **options).metrics
    left, right = sandlot.report("match.rcg", "match.rcg").teams.values()
    assert left["goals"] - right["goals"] == metrics["goal_difference"].mean
    assert left["goals"] + right["goals"] == metrics["goals"].mean > 0
    assert left["passes"] > 2


@pytest.mark.parametrize(
    "saved",
    [
        lambda it: it.replace("\n", "\r\n"),
        lambda it: f"\ufeff{it}\n\n",
        lambda it: it + "(show 1850 ((b) 1",
    ],
)
def test_a_log_as_it_may_be_saved_reads_as_the_clean_one(saved):
    Path("copy.RCG").write_bytes(saved(TEXT).encode())
    assert sandlot.report("copy.RCG", "copy.RCG").teams == sandlot.report(LOG, LOG).teams


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.rcg", b"", "not an .rcg log"),
        ("a.rcg", b"ULG\x03\xff\xfe", "rcg2rcg"),
        ("a.rcg", b"ULG5\n", "no play"),
        ("a.rcg", TEXT.replace("((b) ", "((b) x", 1).encode(), "damaged at line 4"),
        ("a.rcg.gz", LOG.read_bytes()[:999], "not a whole"),
    ],
    ids=range(5),
)
def test_a_bad_log_is_refused(name, content, message):
    Path(name).write_bytes(content)
    for verb in (sandlot.watch, sandlot.report):
        with pytest.raises(sandlot.SandlotError, match=message):
            verb(name)


def test_a_teams_name_stays_text():
    Path("a.rcg").write_text(TEXT.replace("Rivals", "</script><b>$^{"))
    assert "<b>" not in sandlot.report("a.rcg").path.read_text()


def test_a_log_takes_no_player_and_a_world_needs_one():
    for arguments, message in (
        ((LOG, "random"), "takes no player"),
        (("soccer",), "Name a PLAYER"),
    ):
        with pytest.raises(sandlot.SandlotError, match=message):
            sandlot.watch(*arguments)
