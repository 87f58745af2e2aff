"""`battle --world soccer`, with stand-ins for the server and the teams."""

import gzip
import re
import sys
from pathlib import Path

import pytest

import sandlot
from helpers import RECORDINGS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="rcssserver needs Unix")
LOG = (
    gzip.decompress((RECORDINGS / "goal.rcg.gz").read_bytes()).decode()
    + "(playmode 9999 time_over)\n"
)
SERVER = """#!{python} -S
import glob, shutil, socket, sys
options = dict(it.removeprefix("server::").split("=") for it in sys.argv[1:])
assert options["coach"] == options["coach_w_referee"] == "false"
udp, teams = socket.socket(type=socket.SOCK_DGRAM), 0
udp.bind(("127.0.0.1", int(options["port"])))
while teams < 2:
    word, sender = udp.recvfrom(99)
    udp.sendto(b"(error)", sender)
    if word == b"join":
        teams += 1
        print("A new (v19) player\\n" * 11, flush=True)
shutil.move(min(glob.glob("{folder}/*.rcg")), "match.rcg")
"""
TEAM = """#!/bin/bash
sleep 99 & echo $! >> pids
setsid sleep 99 & echo $! >> pids
printf join > /dev/udp/$2/$4
"""


def series(*logs, first=TEAM, **options):
    for number, log in enumerate(logs):
        Path(f"{number}.rcg").write_text(log)
    server = SERVER.format(python=sys.executable, folder=Path.cwd())
    for name, text in {"server": server, "a.sh": first, "b.sh": TEAM}.items():
        Path(name).write_text(text)
        Path(name).chmod(0o755)
    return sandlot.battle(
        "a.sh", "b.sh", world="soccer", server="./server", matches=len(logs), **options
    )


def without_player(log, name, cycles):
    lines = log.splitlines()
    lines[-cycles:] = [re.sub(rf"(\(\({name}\) \d+) \w+", r"\1 0", it) for it in lines[-cycles:]]
    return "\n".join(lines)


def survivors():
    files = (Path("/proc", pid, "cmdline") for pid in Path("pids").read_text().split())
    return [it for it in files if it.exists() and it.read_bytes()]


def test_the_teams_change_sides_the_logs_are_kept_and_no_process_is_left():
    result = series(LOG, LOG, LOG)
    assert result.scores == [(0, 1), (1, 0), (0, 1)]
    assert result.metrics["goal_difference"].mean == pytest.approx(-1 / 3)
    assert len(list(result.logs.glob("*.rcg.gz"))) == 3
    assert survivors() == []


def test_a_match_in_which_a_team_crashes_is_reported_and_not_counted():
    result = series(LOG, without_player(LOG, "l 4", 30), LOG.replace("time_over", "play_on"))
    assert result.scores == [(0, 1)]
    assert result.crashes[0].startswith("b.sh crashed in match 2: 1 of its players left")
    assert "Match 3 stopped" in result.crashes[1]
    with pytest.raises(sandlot.SandlotError, match=r"a\.sh crashed in match 1"):
        series(without_player(LOG, "l 4", 30))


def test_a_team_that_cannot_start_is_quoted():
    with pytest.raises(sandlot.SandlotError, match=r"a\.sh crashed or failed to start.*no library"):
        series(LOG, first=TEAM.replace("printf", "echo no library; exit 1 #"))
    assert survivors() == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"server": None}, "github.com/rcsoccersim"),
        ({"server": "nothing"}, "is not a program"),
        ({"settings": {"server.coach": True}}, "cannot be set"),
        ({"settings": {"world.sight": "exact"}}, "server.half_time"),
        ({"rounds": 3}, "--rounds is for --world tanks"),
        ({"matches": 0}, "matches"),
        ({"vs": "nobody"}, "nobody"),
        ({"vs": "no/start.sh"}, "There is no file"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(options, message, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(sandlot.SandlotError, match=message):
        sandlot.battle(
            "hand-coded", **{"vs": "random", "world": "soccer", "server": sys.executable, **options}
        )
    assert not list(Path().iterdir())
