"""A run is what it says it is, and a command that fails changes nothing."""

import errno
import re
import shlex
import shutil
from pathlib import Path

import pytest

import sandlot
from helpers import EXAMPLES, command, resume, train
from sandlot import SandlotError


def quick(out, **options):
    return train("corridor", "q", out=out, **{"episodes": 50, "time_limit": 20} | options)


def disk():
    return {it: it.is_file() and it.read_bytes() for it in Path().rglob("*")}


def judged(player, world="corridor", **options):
    return sandlot.evaluate(world, player, episodes=20, **options)


@pytest.fixture
def unfinished():
    path = quick("half").path / "run.toml"
    path.write_text(path.read_text().replace("episodes = 50", "episodes = 100"))
    return "half"


def test_whatever_uses_an_unfinished_run_says_so(unfinished, caplog):
    said = "half: It is unfinished: training stopped at 50%."
    assert said in judged(unfinished).as_json()["notes"]
    assert said in judged("random", vs=unfinished).notes
    assert said in sandlot.tournament("corridor", [unfinished, "random"], episodes=2).notes
    assert said in sandlot.watch("corridor", unfinished).page().html()
    caplog.clear()
    quick("next", init=unfinished)
    assert said in caplog.text
    page = sandlot.report(unfinished, quick("whole", episodes=100, seed=1)).path.read_text()
    assert said in page
    assert "1 more, over seeds" not in page
    assert not judged(resume(unfinished)).notes


def test_a_run_that_learned_nothing_says_so_ever_after():
    run = train("soccer", "q", out="run", episodes=1, team_size=2, half_seconds=1, reward="goals")
    assert not run.squads["player"].tensors["values"].any()
    assert "run: Nothing was learned." in judged(run, "soccer").notes
    assert "run is not clearly better than random" in sandlot.report(run).path.read_text()
    assert resume(run, ticks=100).caveat() == "Nothing was learned."
    assert quick("other").caveat() is None


@pytest.mark.parametrize("how", ["replaced", "trained further"])
def test_a_change_to_a_run_that_another_depends_on_is_noticed(how):
    quick("rival")
    run = quick("run", vs="rival")
    resume(resume(run, ticks=20), ticks=20)
    if how == "replaced":
        shutil.rmtree("rival")
    quick("rival", seed=1) if how == "replaced" else resume("rival", ticks=100)
    before = disk()
    with pytest.raises(SandlotError, match="rival has changed"):
        resume(run, ticks=20)
    assert disk() == before
    assert "rival has changed since run trained with it." in judged(run).notes


def test_eval_keeps_the_line_up_of_training_unless_told_otherwise():
    run = quick("run", vs="random", seats={0: "hand-coded"}, time_limit=200)
    assert judged(run) == judged(run, vs="random", seats={0: "hand-coded"})
    assert judged(run) != judged(run, seats={0: run}) != judged(run, vs="hand-coded")
    keepers = train("keepaway", episodes=5, vs="slides", out="keepers")
    assert judged(keepers, "keepaway") == judged(keepers, "keepaway", vs="hand-coded")
    assert "trained against slides, not hand-coded" in judged(keepers, "keepaway").notes[0]


@pytest.mark.parametrize("name", ["hand-coded", "random", "self", "q"])
def test_a_run_is_never_taken_for_another_player_of_its_name(name):
    run, twin = quick(name), quick("twin")
    assert judged(run) == judged(Path(name)) == judged(twin)
    assert judged("random", vs=run) == judged("random", vs=twin)
    assert (
        quick("a", vs=run).curve()["laps"].tolist() == quick("b", vs=twin).curve()["laps"].tolist()
    )
    assert len(sandlot.tournament("corridor", ["hand-coded", run], episodes=2).ratings) == 2


def test_a_failed_command_leaves_the_disk_as_it_was():
    action = [0]

    def partner(features):
        return action[0]

    run = quick("run", seats={0: partner})
    sandlot.report(run)
    Path("try.toml").write_text("world.name = 'corridor'")
    action[0], before = 9, disk()
    for fail in (
        lambda: resume(run, ticks=500),
        lambda: quick("deep/down", seats={0: partner}),
        lambda: quick(None, seats={0: partner}),
        lambda: quick(".", seats={0: partner}),
        lambda: sandlot.sweep("try.toml", scheduler="nonsense://"),
        lambda: sandlot.reproduce("keepaway", scheduler="nonsense://"),
    ):
        with pytest.raises(SandlotError):
            fail()
        assert disk() == before


def test_a_printed_command_can_be_pasted():
    pytest.importorskip("torch")
    world = f"{EXAMPLES / 'own_world.py'}:Hunt"
    said = command("train", world, "--learner", "ppo", "--episodes", 2, "--out=-it's my run").stderr
    (suggestion,) = re.findall(r"`sandlot (.*)`", said)
    assert command(*shlex.split(suggestion)).returncode == 0


def test_the_seed_that_a_report_names_repeats_its_figures():
    written = sandlot.report(run := quick("run", seed=5))
    assert "(seed 5)" in written.path.read_text()
    assert written.learned["run"] == sandlot.evaluate("corridor", run, seed=5)


def test_episodes_that_the_time_limit_stopped_are_counted():
    whole, short = (judged("random", "keepaway", time_limit=it) for it in (3000, 10))
    assert (whole.cut_short, short.cut_short, judged("random").cut_short) == (0, 20, 0)
    assert short.remarks() == ["The time limit cut short 20 of 20 episodes."]
    assert "cut short" in sandlot.watch("keepaway", "random", time_limit=10).footage.ending
    assert sandlot.tournament("tanks", ["walls", "crazy"], episodes=2, time_limit=9).cut_short == 4


def test_takers_never_tire_for_good():
    assert (
        sandlot.evaluate(
            "keepaway", "hand-coded", episodes=60, size=30, time_limit=20_000
        ).cut_short
        == 0
    )


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_will_do(monkeypatch, code):
    def refuse(*arguments):
        raise OSError(code, "No locks")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    assert resume(quick("run"), ticks=20).curve()["episodes"][-1] == 51
