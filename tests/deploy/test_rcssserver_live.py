"""Against the real server. It listens on every interface, so it gets a network of its own."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

import sandlot
from helpers import COMMAND

pytestmark = [
    pytest.mark.live,
    pytest.mark.skipif(
        not all(map(shutil.which, ("rcssserver", "unshare", "ip"))),
        reason="It needs rcssserver, unshare and ip on PATH",
    ),
]
KEEPAWAY = (
    "keepaway=true keepaway_start=10 half_time=-1 use_offside=false "
    "stamina_inc_max=3500 stamina_capacity=-1"
)
SOCCER = "auto_mode=true connect_wait=1000000"
MATCH = f"{SOCCER} half_time=100 nr_extra_halfs=0 penalty_shoot_outs=false"


def first_sides_result(settings, first, second):
    options = " ".join(f"server::{it}" for it in f"{settings} synch_mode=true".split())
    connect = f"{shlex.join(COMMAND)} connect"
    # With no server yet, a side compiles and leaves: so the two then join in order.
    script = f"""
        ip link set lo up; {connect} {first}
        HOME=. rcssserver {options} >&2 & server=$!
        sleep 1; {connect} {first} --json & first=$!
        sleep 5; {connect} {second} >&2 & second=$!
        wait $first; kill $server $second; true
    """
    arguments = ["unshare", "-rn", "sh", "-c", script]
    return json.loads(subprocess.check_output(arguments, timeout=900))


def test_keepers_hold_as_long_as_in_the_simulator():
    settings = f"{KEEPAWAY} forbid_kick_off_offside=false fullstate_l=true fullstate_r=true"
    takers = "keepaway hand-coded --role taker --episodes 1000"
    real = first_sides_result(settings, "keepaway random --episodes 200", takers)
    simulated = sandlot.evaluate("keepaway", "random").metrics["hold_seconds"].mean
    assert real["metrics"]["hold_seconds"]["mean"] == pytest.approx(simulated, rel=0.15)
    assert real["illegal_commands"] == 0


def test_a_match_is_played_from_see_to_its_end():
    real = first_sides_result(MATCH, "soccer hand-coded", "soccer random --team-name Other")
    assert (real["senses"], real["episodes"], real["illegal_commands"]) == ("see", 1, 0)
    assert real["ticks"] >= 2000
    assert real["missed_share"] < 0.01


def test_a_series_is_played_by_processes_with_coaches_through_extra_time_and_penalties():
    rules = ("half_time=10", "nr_extra_halfs=2", "extra_half_time=2", "penalty_shoot_outs=true")
    words = [
        "battle",
        "hand-coded",
        "--vs",
        "random",
        "--world",
        "soccer",
        "--matches",
        "1",
        "--json",
    ]
    words += [word for it in rules for word in ("--set", f"server.{it}")]
    script = f"ip link set lo up; {shlex.join([*COMMAND, *words])}"
    real = json.loads(subprocess.check_output(["unshare", "-rn", "sh", "-c", script], timeout=900))
    assert (real["episodes"], real["illegal_commands"], real["crashes"]) == (1, 0, [])
    (match,) = sandlot.report(*Path(real["logs"]).glob("*.rcg.gz")).matches
    assert list(match["score"]) == real["scores"][0]


def test_a_drawn_match_reports_the_shoot_out_that_the_server_logs():
    settings = f"{SOCCER} half_time=1 nr_extra_halfs=0"
    real = first_sides_result(settings, "soccer hand-coded", "soccer random --team-name Other")
    (log,) = Path().glob("*.rcg")
    *_, ours, _, theirs, _ = re.findall(r"\(team (.*)\)", log.read_text())[-1].split()
    assert real["shoot_out"]["score"] == [int(ours), int(theirs)]
    assert real["shoot_out"]["outcome"] != "unfinished"
