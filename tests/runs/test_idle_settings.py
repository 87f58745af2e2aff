"""Every setting of every learner has an effect, or is refused. The worlds' are in conformance."""

from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest

import sandlot
from helpers import train
from sandlot.evaluation.evaluation import judge_seated
from sandlot.runs.catalogue import LEARNERS
from sandlot.runs.plan import Plan, layered
from sandlot.training.session import Session

SMALL = {"batch": 100, "minibatch": 20, "hidden": [8], "learning_rate": 0.05}
BASES = {
    "q": [{}, {"exploration": "epsilon-greedy"}, {"cooling_episodes": 0}, {"gamma": 0}],
    "meta": [{}, {"exploration": "epsilon-greedy"}, {"strategies": 1, "guided_episodes": 0}],
    "sarsa": [{}, {"joint_tilings": 0}, {"gamma": 0}],
    "q-net": [SMALL],
    "autoencoder": [
        {**SMALL, "encoders": []},
        {**SMALL, "pretraining_steps": 0},
        *({**SMALL, "pretraining_steps": 3, "sparsity_penalty": it} for it in (0, 0.1)),
    ],
    "ppo": [SMALL, {**SMALL, "gamma": 0, "network": "gru"}],
    "vdn": [{**SMALL, "replay": 200}],
    "qmix": [{**SMALL, "replay": 200, "gamma": 0, "epsilon": 1}],
    "imitate": [
        {**SMALL, "replay": 200, "teacher": "random", "dagger": it} for it in (True, False)
    ],
    "hindsight": [{**SMALL, "batch": 20, "minibatch": 10}],
}
OF_THE_MACHINE = ("threads", "device", "precision")
BIG_CHANGES = {
    "gradient_limit": 1e-3,
    "clip": 1e-3,
    "network": "attention",
    "sequence": 2,
    "teacher": "hand-coded",
    "epsilon": 0.9,
    "minibatch": 50,
    "first_temperature": 1e-3,
}


def other_value(name, field, value):
    if name in BIG_CHANGES:
        return BIG_CHANGES[name]
    if get_origin(field.annotation) is Literal:
        return next(it for it in get_args(field.annotation) if it != value)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value * 2 or 2
    return (value / 2 or 0.5) if isinstance(value, float) else [5]


def tree(learner, settings):
    base = {"world": {"name": "corridor", "time_limit": 15}, "episodes": 16}
    if "batch" in settings:  # a network's steps are slow, and eight episodes make several updates
        base["episodes"] = 8
    if learner == "hindsight":
        base = {"world": {"name": "tanks", "controls": "full", "time_limit": 120}, "episodes": 4}
    return layered(base, {"learner": {"name": learner, **settings}})


def course(learner, settings):
    session = Session(Plan.resolve(tree(learner, settings)))
    rewards = [it.rewards.tobytes() for it in session.play()]
    judged = judge_seated(session.plan.world, session.frozen_seating(), 0, 2)
    saved = session.checkpoint().squads["player"].tensors.values()
    return b"".join(rewards), judged.metrics, [it.tobytes() for it in saved]


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_setting_has_an_effect_or_is_refused(learner):
    if "batch" in BASES[learner][0]:
        pytest.importorskip("torch")
    for base in BASES[learner]:
        usual, settings = course(learner, base), Plan.resolve(tree(learner, base)).learner
        for name, field in type(settings).model_fields.items():
            changed = {**base, name: other_value(name, field, getattr(settings, name))}
            if name in OF_THE_MACHINE or course(learner, changed) != usual:
                continue
            with pytest.raises(sandlot.SandlotError, match=f"{name} would have no effect"):
                train((own := tree(learner, changed))["world"]["name"], settings=own)


@pytest.mark.parametrize(
    ("call", "options", "name"),
    [
        ("train keepaway", {"settings": {"copy_episodes": 9}}, "copy_episodes"),
        ("train keepaway", {"vs": "slides", "seats": {3: "random", 4: "random"}}, "--vs"),
        ("train keepaway meta", {"settings": {"learner.keep_strategy": True}}, "keep_strategy"),
        ("train tanks", {"settings": {"learner.shared": False}}, "shared"),
        ("train tanks ppo", {"settings": {"learner.lesson_episodes": 5}}, "lesson_episodes"),
        ("train intersection q", {"sensor_noise": 1}, "sensor_noise"),
        ("evaluate intersection hand-coded", {"sensor_noise": 1}, "sensor_noise"),
        ("evaluate corridor random", {"compass": True}, "compass"),
        ("evaluate tanks walls", {"controls": "fine"}, "controls"),
        ("watch keepaway hold", {"visible_angle": 30}, "visible_angle"),
        ("parallel_env keepaway", {"visible_angle": 30}, "visible_angle"),
        ("vector_env soccer", {"reward": "goals", "matrix": "1 2 3 4 5 6\n" * 6}, "matrix"),
    ],
)
def test_every_command_refuses(call, options, name):
    function, *arguments = call.split()
    if "ppo" in arguments:
        pytest.importorskip("torch")
    with pytest.raises(sandlot.SandlotError, match=f"{name} would have no effect"):
        getattr(sandlot, function)(*arguments, **options)


def test_what_a_run_brings_is_never_refused():
    warm = {"learner.first_temperature": 3, "learner.cooling_episodes": 2}
    run = train("keepaway", "q", episodes=4, sight="limited", visible_angle=200, settings=warm)
    switched = {"world.sight": "exact", "learner.exploration": "epsilon-greedy"}
    sandlot.evaluate("keepaway", run, episodes=1, sight="exact")
    again = train("keepaway", config=run.path / "run.toml", settings=switched)
    train("keepaway", config=again.path / "run.toml")
    train("keepaway", init=run, episodes=1, settings=switched)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[learner]", "[learner]\nepsilon = 0.9", "epsilon would have no effect"),
        ("[versions]", "[versions]\nalpha = 0.5", r"alpha under \[versions\]"),
    ],
)
def test_an_edit_to_a_runs_file_is_not_passed_over(old, new, message):
    text = (train("corridor", "q", episodes=2).path / "run.toml").read_text()
    Path("edited.toml").write_text(text.replace(old, new))
    with pytest.raises(sandlot.SandlotError, match=message):
        train("corridor", config="edited.toml")
