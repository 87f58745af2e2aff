import copy
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest

import sandlot
from helpers import command, train
from sandlot.deploy.robocode.installation import find_robocode
from sandlot.deploy.robocode.jars import JAVA
from sandlot.engines.robocode.arena import Kind
from sandlot.engines.robocode.recording import EVENT_FIELDS
from sandlot.evaluation.evaluation import arrange_match
from sandlot.maths.streams import subkey
from sandlot.runtime.game import Game, Purpose
from sandlot.worlds.tanks import piloting
from sandlot.worlds.tanks.helm import cockpit_of

GAUGES = ("heading", "gun_heading", "radar_heading", "velocity", "energy", "gun_heat", "gun_turn")
ORDERS = ("distance", "body_turn", "gun_turn", "radar_turn", "fire")
SMALL = {"batch": 300, "minibatch": 100}


@pytest.fixture
def robocode():
    try:
        return find_robocode()
    except sandlot.SandlotError:
        pytest.skip("Robocode is not installed")


@pytest.fixture(scope="module")
def rehearsal(tmp_path_factory):
    if not shutil.which("javac"):
        pytest.skip("There is no javac")
    folder, source = tmp_path_factory.mktemp("classes"), Path(__file__).with_name("java")
    shutil.copytree(JAVA, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.java"))
    subprocess.run(
        ["javac", "-cp", folder, "-d", folder, *source.rglob("Rehearsal.java")], check=True
    )
    return ["java", "-XX:TieredStopAtLevel=1", "-cp", folder, "sandlot.Rehearsal"]


def test_the_packaged_classes_come_from_the_source(robocode):
    if not shutil.which("javac"):
        pytest.skip("There is no javac")
    if not subprocess.check_output(["javac", "-version"], text=True).startswith("javac 17"):
        pytest.skip("The classes were made by javac 17, and another gives other bytes")
    options = ["--release", "8", "-g:none", "-cp", robocode.library, "-d", "."]
    subprocess.run(["javac", *options, *JAVA.rglob("*.java")], check=True)
    built, packaged = (
        {it.name: it.read_bytes() for it in Path(top).rglob("*.class")} for top in (".", JAVA)
    )
    assert built == packaged


def played(run, seat, rounds):
    """What a robot in `seat` would be told each turn, and what the Python player does then."""
    match = arrange_match("tanks", run, vs="crazy")
    seating, told, done = match.seating(), [], []
    game = Game(match.world, seating.players, seating.lineups, tick_by_tick=True)
    arena, me = game.rules.arena, game.rules.arena.robots[seat]
    for episode in range(rounds):
        game.start(0, Purpose.EVALUATION, episode)
        game.play()
        told.append(f"round {subkey(subkey(game.buffers.clock.key, episode), seat + 1)}")
        told += [f"mate {mate}" for mate in seating.own_seats]
        while game.buffers.clock.playing and me.alive and arena.round.turn < 400:
            others = sum(robot.alive for robot in arena.robots) - 1
            gauges = (others, me.position.real, me.position.imag, *(me[it] for it in GAUGES))
            told.append(f"gauges {arena.round.turn} {' '.join(map(str, gauges))}")
            for event in arena.events[: arena.round.events]:
                if event.robot == seat and EVENT_FIELDS[event.kind][:1] == ("other",):
                    values = (event[it] * 1 for it in EVENT_FIELDS[event.kind])
                    told.append(f"{Kind(event.kind).name.lower()} {' '.join(map(str, values))}")
            told.append("command 0")
            place, cockpit = (
                game.buffers.seats[seat],
                copy.deepcopy(cockpit_of(game.rules.helm, arena, seat)),
            )
            piloting.command(cockpit, match.world.controls == "fine", place.action)
            done.append(
                [place.action if place.deciding else -1, *(cockpit.me[it] for it in ORDERS)]
            )
            game.play()
    return "\n".join(told), np.array(done)


@pytest.mark.parametrize(
    ("learner", "settings", "controls", "team_size"),
    [
        ("q", {}, "chapter", 1),
        ("q", {"shared": False, "exploration": "softmax"}, "fine", 3),
        ("meta", {"exploration": "softmax"}, "chapter", 2),
        ("sarsa", {}, "fine", 1),
        ("sarsa", {"joint_tilings": 0, "shared": False}, "chapter", 2),
        ("q-net", SMALL, "chapter", 1),
        ("autoencoder", {**SMALL, "pretraining_steps": 200, "epochs": 10}, "fine", 1),
        ("ppo", SMALL, "fine", 5),
        ("ppo", {**SMALL, "greedy": False}, "fine", 1),
    ],
)
def test_given_the_same_scans_java_chooses_and_commands_as_python_does(
    rehearsal, learner, settings, controls, team_size
):
    if "batch" in settings:
        pytest.importorskip("torch")
    world = {"controls": controls, "team_size": team_size}
    ticks = 200_000 if learner == "autoencoder" else 40_000  # at first it has one action for all
    run = train("tanks", learner, ticks=ticks, settings={"learner": settings}, **world)
    seat, is_team = team_size - 1, team_size > 1
    with zipfile.ZipFile(sandlot.export(run, "robocode", name="Ace", team=is_team)) as jar:
        policy = jar.extract(f"sandlot/Ace{team_size if is_team else ''}.data/policy.bin")
    told, python = played(run, seat, rounds=3)
    answer = subprocess.check_output([*rehearsal, policy], input=told, text=True)
    java = np.loadtxt(answer.splitlines())
    assert java[:, 0].tolist() == python[:, 0].tolist()
    assert java == pytest.approx(python, abs=1e-6)
    assert len(set(python[:, 0])) > 2
    assert python[:, -1].any()


@pytest.mark.usefixtures("robocode")
def test_an_exported_robot_fights_in_robocode_as_it_does_in_sandlot():
    run = train("tanks", ticks=200_000, vs="fire")
    done = command("export", run, "--to", "robocode", "--name", "me.bots.Ace", "--out", "jars")
    assert done.stdout.strip() == f"Wrote {Path('jars', 'me.bots.Ace_1.0.jar')}."
    real = sandlot.battle("fire", "jars/me.bots.Ace_1.0.jar", rounds=12).metrics
    simulated = sandlot.evaluate("tanks", "fire", vs=run, episodes=300).metrics
    assert real["win_rate"].mean < 0.5
    assert (
        real["score_share"].low - 0.1
        < simulated["score_share"].mean
        < real["score_share"].high + 0.1
    )


@pytest.mark.usefixtures("robocode")
def test_an_exported_team_knows_its_mates_even_when_listed_second():
    jar = sandlot.export(train("tanks", ticks=200_000), "robocode", team=True)
    result = sandlot.battle("sittingduck", jar, rounds=2)
    assert result.metrics["win_rate"].mean == 0
    assert result.metrics["score"].mean < 500  # ducks score only by outliving their enemies


@pytest.mark.parametrize(
    "name", ["2fast", "my robot", "me..Ace", "class", "Ünal", "java.Ace", "A" * 40, ""]
)
def test_a_name_that_java_cannot_take_is_refused(name):
    with pytest.raises(sandlot.SandlotError, match="A robot cannot be named"):
        sandlot.export(train("tanks", ticks=1), "robocode", name=name)
    assert not list(Path().glob("*.jar"))


@pytest.mark.parametrize("version", ["", "1 0", "1_0", "1,0", "1" * 11])
def test_a_version_that_robocode_would_misread_is_refused(version):
    with pytest.raises(sandlot.SandlotError, match="version cannot be"):
        sandlot.export(train("tanks", ticks=1), "robocode", version=version)


def test_the_default_name_comes_from_the_folder():
    run = train("tanks", ticks=1, out="2nd try-ä")
    assert sandlot.export(run, "robocode").name == "sandlot.Run2ndTry_1.0.jar"
    assert sandlot.export(run, "robocode", team=True).name == "sandlot.Run2ndTryTeam_1.0.jar"


def test_a_run_of_another_world_is_refused(small_run):
    done = command("export", small_run, "--to", "robocode")
    assert (done.returncode, "trained in keepaway" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("robot", "message"),
    [("spinbott", "Did you mean 'spinbot'"), ("bad.jar", "is no jar"), ("none.jar", "Cannot read")],
)
def test_a_robot_that_is_none_is_refused(robot, message):
    Path("bad.jar").write_text("text")
    with pytest.raises(sandlot.SandlotError, match=message):
        sandlot.battle(robot, "walls")


def test_a_folder_without_robocode_is_refused():
    with pytest.raises(sandlot.SandlotError, match=r"no libs/robocode\.jar"):
        sandlot.battle("spinbot", "walls", robocode=".")
