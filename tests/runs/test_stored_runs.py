"""Runs that a released Sandlot wrote. Never make them again: add others for a new format."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import sandlot
from helpers import resume, train

STORED = Path(__file__).parent / "format_1"


@pytest.mark.parametrize("learner", sorted(it.name for it in STORED.iterdir()))
def test_it_loads_plays_as_well_as_it_did_and_trains_on(learner):
    run = sandlot.load(shutil.copytree(STORED / learner, "copy"))
    then = json.loads((run.path / "evaluation.json").read_text())
    now = sandlot.evaluate(run.plan.world.name, run, episodes=then["episodes"])
    assert learner.startswith(run.plan.learner.name)
    if learner == "q":  # soccer's skills have changed since, so its table is checked instead
        stored = load_file(STORED / "q" / "policy.safetensors")["player/values"]
        assert np.loadtxt(sandlot.export(run, "q.txt")) == pytest.approx(stored)
        assert now == sandlot.evaluate(
            "soccer", "q.txt", episodes=then["episodes"], config=run.path / "run.toml"
        )
    for name, was in then["metrics"].items() if learner != "q" else ():
        assert was["low"] - 1e-9 <= now.metrics[name].mean <= was["high"] + 1e-9
    if run.plan.learner.name in ("ppo", "q-net", "autoencoder"):
        pytest.importorskip("torch")
    (header, first, *_), curve = (run.path / "metrics.csv").read_text().split(), run.curve()
    for name, value in zip(header.split(","), first.split(",")):
        assert curve[name][0] == pytest.approx(float(value), rel=1e-5), name
    assert (run.is_finished, run.caveat()) == (True, None)
    train(run.plan.world.name, config=run.path / "run.toml", episodes=1)
    ticks = run.curve()["ticks"][-1]
    assert resume(run, ticks=20_000).curve()["ticks"][-1] > ticks
