import json
import math
import sys
from pathlib import Path

import numpy as np
import pytest

import sandlot
from helpers import command
from sandlot.evaluation.statistics import Estimate
from sandlot.experiments.studies.study import Arm, Claim, Study, Verdict, figure
from sandlot.runs.catalogue import STUDIES
from sandlot.worlds import VERSIONS

ran, failing = [], set()


def first(trial):
    ran.append(("first", trial.seed))
    return {"x": np.array([10.0 + trial.seed])}


def second(trial):
    if trial.seed in failing:
        raise KeyboardInterrupt
    ran.append(("second", trial.seed))
    return {"x": trial.earlier["x"] * 2}


def measure(results):
    return results["second"]["x"][0]


TOY = Study(
    title="Toy",
    source="Nobody",
    world="corridor",
    seeds=3,
    arms=[Arm("first", first), Arm("second", second, after="first")],
    claims={"All": [figure(name, it, 9, measure) for name, it in zip("abc", (22, 25, 45))]},
    illustrate=lambda seeds: [],
)


@pytest.fixture
def _toy(monkeypatch):
    monkeypatch.setitem(sys.modules, "toy", sys.modules[__name__])
    monkeypatch.setitem(STUDIES, "toy", "toy:TOY")
    ran.clear()
    failing.clear()


@pytest.mark.usefixtures("_toy")
def test_verdicts_come_from_the_interval_over_seeds():
    findings = sandlot.reproduce("toy").findings()
    assert findings[0].ours == pytest.approx((22, 22 - 8.073, 22 + 8.073), abs=1e-3)
    assert [it.verdict for it in findings] == ["reproduced", "inconclusive", "not reproduced"]
    saved = json.loads(Path("runs/toy/verdicts.json").read_text())
    assert [claim["verdict"] for claim in saved["claims"]] == [it.verdict for it in findings]


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [
        ((2, 1, 3), Verdict.REPRODUCED),
        ((1, -1, 3), Verdict.INCONCLUSIVE),
        ((-2, -3, -1), Verdict.NOT_REPRODUCED),
        ((0, 0, 0), Verdict.NOT_REPRODUCED),
        ((math.nan,) * 3, Verdict.INCONCLUSIVE),
    ],
)
def test_a_lead_must_be_above_zero(ours, verdict):
    assert Claim("", "", measure, low=0.0).verdict(Estimate(*ours)) == verdict


@pytest.mark.usefixtures("_toy")
def test_a_stopped_study_goes_on_and_runs_no_trial_twice():
    failing.add(2)
    with pytest.raises(KeyboardInterrupt, match="same command"):
        sandlot.reproduce("toy")
    failing.clear()
    sandlot.reproduce("toy")
    sandlot.reproduce("toy", seeds=4)
    assert sorted(ran) == [(arm, seed) for arm in ("first", "second") for seed in range(4)]


@pytest.mark.usefixtures("_toy")
def test_quick_trials_never_mix_with_full_ones_nor_overwrite_a_run(small_run):
    sandlot.reproduce("toy", quick=True, out="both")
    with pytest.raises(sandlot.SandlotError, match="quick = True"):
        sandlot.reproduce("toy", out="both")
    with pytest.raises(sandlot.SandlotError, match="other results"):
        sandlot.reproduce("toy", out=small_run.path)


@pytest.mark.usefixtures("_toy")
def test_a_damaged_trial_is_named():
    sandlot.reproduce("toy")
    Path("runs/toy/trials/second.1.safetensors").write_text("")
    with pytest.raises(sandlot.SandlotError, match=r"second\.1\.safetensors is damaged"):
        sandlot.reproduce("toy")


@pytest.mark.usefixtures("_toy")
def test_trials_of_an_earlier_world_are_reported_on_but_not_added_to(monkeypatch):
    sandlot.reproduce("toy")
    Path("runs/toy/study.toml").write_text('format = 1\nstudy = "toy"\nquick = false\n')
    monkeypatch.setitem(VERSIONS, "corridor", 1)
    assert sandlot.reproduce("toy").findings()[0].ours.mean == 22
    with pytest.raises(sandlot.SandlotError, match="world_version = 0"):
        sandlot.reproduce("toy", seeds=4)


@pytest.mark.parametrize("study", STUDIES)
def test_every_study_runs_quick_and_gives_no_verdict(study):
    if study in ("social-laws", "robocode"):
        pytest.importorskip("torch")
    done = command("reproduce", study, "--quick", "--json")
    assert done.returncode == 0, done.stderr
    answer = json.loads(done.stdout)
    assert "no verdict" in answer["note"]
    assert {claim["verdict"] for claim in answer["claims"]} == {"no verdict"}
    assert np.mean([claim["ours"]["mean"] is not None for claim in answer["claims"]]) > 0.7
    assert any("within the learner's pre-training" in it for it in answer["notes"]) == (
        study == "social-laws"
    )
    assert Path(answer["report"]).stat().st_size > 20_000
