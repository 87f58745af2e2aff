from pathlib import Path

import pytest

import sandlot
from helpers import command, resume, train
from sandlot.training import recipes

RECIPE = """
seed = 3
world.time_limit = 200

[[stage]]
name = "first"
ticks = 3000

[[stage]]
name = "rival"
init = false
role = "taker"
ticks = 1000

[[stage]]
init = "first"
vs = "rival"
ticks = 4000
learner.alpha = 0.05
"""


@pytest.fixture
def recipe():
    Path("plan.toml").write_text(RECIPE)
    return "plan.toml"


def policy_of(run):
    return Path(run, "policy.safetensors").read_bytes()


def test_the_stages_are_the_runs_that_the_commands_would_make(recipe):
    done = command("train", "keepaway", "--recipe", recipe, "--out", "made")
    assert done.returncode == 0, done.stderr
    common = {"seed": 3, "time_limit": 200}
    first, rival = (
        train("keepaway", ticks=3000, **common),
        train("keepaway", role="taker", ticks=1000, **common),
    )
    last = train(
        "keepaway", ticks=4000, init=first, vs=rival, settings={"learner.alpha": 0.05}, **common
    )
    assert policy_of("made") == policy_of("made/stages/stage-3") == policy_of(last)
    assert resume("made", ticks=500).history.ticks >= 4500


@pytest.mark.parametrize("stage", ["first", "rival", "stage-3"])
def test_it_resumes_from_any_stage(recipe, stage):
    def stop(progress):
        if progress.task.endswith(stage):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt, match="sandlot resume broken`"):
        train("keepaway", recipe=recipe, out="broken", watcher=stop)
    whole = train("keepaway", recipe=recipe)
    Path(recipe).unlink()
    with pytest.raises(sandlot.SandlotError, match="stages left to train"):
        sandlot.evaluate("keepaway", "broken")
    with pytest.raises(sandlot.SandlotError, match="already holds a run"):
        train("keepaway", out="broken")
    assert policy_of(resume("broken")) == policy_of(whole)


def test_a_stage_may_override_what_holds_for_all_and_all_may_start_afresh():
    stages = '[[stage]]\nlearner.name = "q"\n[[stage]]\n'
    Path("plan.toml").write_text(f'init = false\nticks = 100\nlearner.name = "sarsa"\n{stages}')
    last = train("keepaway", recipe="plan.toml")
    first = sandlot.load(last.path / "stages" / "stage-1")
    assert (first.plan.learner.name, last.plan.learner.name) == ("q", "sarsa")
    assert last.plan.setup.init is None


def test_the_command_to_resume_trusts_the_code_of_every_stage():
    def stop(progress):
        raise KeyboardInterrupt

    Path("idle_taker.py").write_text("def play(features):\n    return 0\n")
    stages = '[[stage]]\n[[stage]]\nvs = "idle_taker.py:play"\n[[stage]]\n'
    Path("plan.toml").write_text(f"ticks = 100\n{stages}")
    with pytest.raises(KeyboardInterrupt, match=r"resume own --trust \S*idle_taker\.py"):
        train("keepaway", recipe="plan.toml", out="own", watcher=stop)


def test_options_hold_for_every_stage_and_ticks_are_shared_out(recipe):
    run = train("keepaway", recipe=recipe, ticks=800, seed=9, size=25)
    plans = [sandlot.load(it).plan for it in sorted((run.path / "stages").iterdir())]
    assert [(it.setup.ticks, it.setup.seed, it.world.size) for it in plans] == [
        (300, 9, 25),
        (100, 9, 25),
        (400, 9, 25),
    ]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("learner.alpha", "learner.alfa", "Stage stage-3 is at fault.*learner.alpha"),
        ('vs = "rival"', 'vs = "first"', "first trained a keeper, not a taker"),
        ('vs = "rival"', 'vs = "rivals"', "no run folder or scripted taker 'rivals'"),
        ('name = "rival"', 'name = "../up"', "cannot be named"),
        ('name = "rival"', 'name = "first"', "cannot be named"),
        ("[[stage]]", "[[stages]]", "no recipe"),
        ("seed = 3", 'world.name = "tanks"', "two worlds"),
    ],
)
def test_a_mistake_in_any_stage_is_named_before_anything_is_written(old, new, said):
    Path("plan.toml").write_text(RECIPE.replace(old, new))
    with pytest.raises(sandlot.SandlotError, match=said):
        train("keepaway", recipe="plan.toml")
    assert not Path("runs").exists()


def test_a_shipped_recipe_is_found_by_name():
    pytest.importorskip("torch")
    with pytest.raises(sandlot.SandlotError, match="Did you mean 'imitation'"):
        train("keepaway", recipe="imitatoin")
    for world in sandlot.catalogue()["worlds"]:
        for name in recipes.shipped(world):
            is_duel = (world, name) == ("tanks", "best")
            short = {"half_seconds": 10} if world == "soccer" else {}
            short |= {"time_limit": 50, "rounds": 1} if is_duel else {}
            run = train(world, recipe=name, ticks=100, **short)
            assert run.plan.learner.name == ("hindsight" if is_duel else "ppo")
