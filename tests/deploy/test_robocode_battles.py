"""Battles that must not end in a result, and what a battle leaves behind."""

import os
import select
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import sandlot
from sandlot.deploy.robocode import referee
from sandlot.deploy.robocode.installation import find_robocode

SCAN = "while (true) turnGunRight(360);"
THROW = 'throw new IllegalStateException("oops");'
ROBOTS = {
    "Run": f"public void run() {{ {THROW} }}",
    "Last": f"public void run() {{ ahead(50); if (getRoundNum() == 1) {THROW} }}",
    "Constructor": f"public Constructor() {{ {THROW} }}",
    "Static": 'static int zero = 1 / Integer.parseInt("0");',
    "Handler": f"public void run() {{ {SCAN} }} "
    f"public void onScannedRobot(ScannedRobotEvent scan) {{ {THROW} }}",
    "Helper": "public void run() { new Missing(); }",
    "Future": "",
    "Loop": "public void run() { while (true) {} }",
    "Busy": "public void run() { while (true) getX(); }",
    "Writer": 'public void run() { new java.io.File("mine.txt").delete(); }',
    # It prints a trace, spends all its energy, and throws only when the round is over.
    "Sound": "public void run() { new Exception().printStackTrace(out); while (true) fire(3); } "
    f"public void onDeath(DeathEvent death) {{ {THROW} }} "
    f"public void onWin(WinEvent win) {{ {THROW} }}",
    "Mate": "",
}


@pytest.fixture(autouse=True)
def _quick_java(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")


@pytest.fixture(scope="module")
def robocode():
    try:
        return find_robocode()
    except sandlot.SandlotError:
        pytest.skip("Robocode is not installed")


@pytest.fixture(scope="module")
def classes(robocode, tmp_path_factory):
    if not shutil.which("javac"):
        pytest.skip("There is no javac")
    folder = tmp_path_factory.mktemp("robots")
    for name, body in {**ROBOTS, "Missing": ""}.items():
        source = f"package bad; import robocode.*; public class {name} extends TeamRobot {{{body}}}"
        (folder / f"{name}.java").write_text(source)
    options = ["--release", "8", "-cp", robocode.library, "-d", folder]
    subprocess.run(["javac", *options, *folder.glob("*.java")], check=True)
    built = {name: (folder / "bad" / f"{name}.class").read_bytes() for name in ROBOTS}
    return built | {"Future": built["Future"][:7] + b"\x7f" + built["Future"][8:]}  # the version


def jar(path, *robots, team=(), classes=None):
    version = "robocode.version=1.9.3.9\n"
    with zipfile.ZipFile(path, "w") as archive:
        archive.comment = path.encode()
        for name in robots:
            about = f"robot.classname=bad.{name}\nrobot.version=1\n{version}"
            archive.writestr(f"bad/{name}.properties", about)
            archive.writestr(f"bad/{name}.class", classes[name] if classes else b"")
        if team:
            members = ",".join(f"bad.{name} 1" for name in team)
            about = f"team.members={members}\nteam.version=1\n{version}"
            archive.writestr(f"bad/{Path(path).stem.title()}.team", about)
    return path


@pytest.mark.parametrize(
    ("robot", "message"),
    [
        ("Run", "round 1, .* crashed with java.lang.IllegalStateException: oops"),
        ("Last", "round 2, .* crashed with java.lang.IllegalStateException: oops"),
        ("Constructor", "could not start: java.lang.IllegalStateException: oops"),
        ("Static", "could not start: java.lang.ExceptionInInitializerError"),
        ("Handler", "IllegalStateException while handling a robocode.ScannedRobotEvent"),
        ("Helper", "cannot load bad.Helper 1, from it.jar.* bad.Missing"),
        ("Future", "cannot load bad.Future 1, from it.jar.* newer Java"),
        ("Busy", "disabled: Too many calls"),
        ("Writer", "banned for a security violation"),
        ("Loop", "endless loop"),
    ],
)
def test_a_broken_opponent_is_reported_and_not_beaten(classes, monkeypatch, robot, message):
    # Robocode waits out each turn of a loop. A duck has no turns to skip, however short they are.
    if robot == "Loop":
        monkeypatch.setattr(referee, "_NANOSECONDS_A_TURN", 500_000)
    with pytest.raises(sandlot.SandlotError, match=message) as error:
        sandlot.battle("sittingduck", jar("it.jar", robot, classes=classes), rounds=2)
    assert "it.jar" in str(error.value)


@pytest.mark.parametrize(
    ("member", "message"), [("Run", "ours.jar broke down"), ("Helper", "cannot load every member")]
)
def test_one_broken_member_of_our_own_team_is_reported(classes, member, message):
    ours = jar("ours.jar", "Mate", member, team=("Mate", member), classes=classes)
    with pytest.raises(sandlot.SandlotError, match=message):
        sandlot.battle(ours, "sittingduck", rounds=1)


def test_the_named_robots_of_one_jar_fight_and_a_weak_one_is_not_taken_for_broken(classes):
    jar("all.jar", "Run", "Sound", "Mate", classes=classes)
    result = sandlot.battle("all.jar:bad.Mate", "all.jar:bad.Sound", rounds=2)
    assert (result.episodes, result.sides()) == (2, "")
    assert result.ticks > 400


def test_teams_of_unlike_sizes_fight_it_out_and_the_result_says_so(classes):
    ducks = jar("ducks.jar", "Mate", team=["Mate"] * 2, classes=classes)
    result = sandlot.battle(ducks, "tracker", team_size=3, rounds=1)
    assert result.sides() == ", 2 against 3"
    assert result.ticks > 50  # either side may win: Trackers shoot one another too


@pytest.mark.parametrize(
    ("robot", "vs", "team_size", "message"),
    [
        ("two.jar", "walls", None, "Name one of them: two.jar:bad.A, two.jar:bad.B"),
        ("mixed.jar", "walls", None, "mixed.jar:bad.B, mixed.jar:bad.Mixed"),
        ("two.jar:bad.C", "walls", None, "Choose from: bad.A, bad.B"),
        ("two.jar:bad.A", "one.jar", None, "Both jars hold a bad.A"),
        ("one.jar", "team.jar", None, "one.jar is a lone robot, and team.jar a team of 3"),
        ("team.jar", "team.jar:bad.B", None, "team.jar:bad.B is a lone robot"),
        ("walls", "one.jar", 5, "one.jar is a lone robot, and walls a team of 5"),
        ("team.jar", "walls", 1, "walls is a lone robot"),
        ("one.jar", "two.jar:bad.B", 5, "--team-size cannot change a jar's team"),
    ],
)
def test_an_unclear_or_lopsided_line_up_is_refused(robot, vs, team_size, message):
    jar("one.jar", "A")
    jar("two.jar", "A", "B")
    jar("team.jar", "B", team="BBB")
    jar("mixed.jar", "A", "B", team="AA")
    with pytest.raises(sandlot.SandlotError, match=message):
        sandlot.battle(robot, vs, team_size=team_size)


def put_java_on_path(monkeypatch, script):
    Path("java").write_text(f"#!/bin/sh\n{script}\n")
    Path("java").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a shell")
@pytest.mark.usefixtures("robocode")
@pytest.mark.parametrize(
    ("version", "message"),
    [(24, "Java 24 is too new for Robocode 1.9.3.9"), (23, "stopped after 0 of 100 rounds")],
)
def test_a_java_that_is_too_new_is_named(monkeypatch, version, message):
    script = f"echo 'openjdk version \"{version}.0.1\"' >&2; echo sandlot version 1.9.3.9"
    put_java_on_path(monkeypatch, script)
    with pytest.raises(sandlot.SandlotError, match=message):
        sandlot.battle("spinbot", "walls")


@pytest.mark.skipif(sys.platform != "linux", reason="It waits on a pidfd")
@pytest.mark.usefixtures("robocode")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGKILL"])
def test_java_ends_with_sandlot_and_its_folder_goes(monkeypatch, name):
    put_java_on_path(monkeypatch, f'echo $$ > {Path.cwd()}/pid; exec {shutil.which("java")} "$@"')
    (temporary := Path("temporary").resolve()).mkdir()
    code = "import sandlot; sandlot.battle('fire', 'walls', rounds=100_000, watcher=print)"
    with subprocess.Popen(
        [sys.executable, "-u", "-c", code],
        env={**os.environ, "TMPDIR": str(temporary)},
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as python:
        assert b"Battling" in python.stdout.readline()
        java = os.pidfd_open(int(Path("pid").read_text()))
        assert list(temporary.iterdir())
        os.killpg(python.pid, signal.Signals[name])
    ended = select.select([java], [], [], 60)[0]
    if not ended:
        signal.pidfd_send_signal(java, signal.SIGKILL)
    os.close(java)
    assert ended
    assert not list(temporary.iterdir())
