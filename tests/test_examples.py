import re

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import sandlot
from forking import python
from helpers import EXAMPLES


def figures(text):
    """Each line's mean, low and high."""
    return [list(map(float, it)) for it in re.findall(r"([\d.]+) \(([\d.]+) to ([\d.]+)\)", text)]


def test_the_new_world_is_short_and_passes_the_checks():
    assert len((EXAMPLES / "own_world.py").read_text().splitlines()) < 100
    checks = sandlot.check(f"{EXAMPLES / 'own_world.py'}:Hunt")
    assert checks.passed, checks


def test_spread_is_short_and_steps_as_mpes_does():
    mpe = pytest.importorskip("mpe2.simple_spread_v4").parallel_env()
    assert len((EXAMPLES / "spread.py").read_text().splitlines()) < 100
    assert sandlot.check(f"{EXAMPLES / 'spread.py'}:Spread").passed
    ours, rng, bumps = (
        sandlot.parallel_env(f"{EXAMPLES / 'spread.py'}:Spread"),
        np.random.default_rng(0),
        0,
    )
    for seed in range(30):
        observations, _ = ours.reset(seed=seed)
        mpe.reset()
        world, first = mpe.unwrapped.world, observations["agent_0"].astype(float)
        for agent in world.agents:
            agent.state.p_pos = observations[agent.name][2:4].astype(float)
        for n, landmark in enumerate(world.landmarks):
            landmark.state.p_pos = first[2:4] + first[4 + 2 * n : 6 + 2 * n]
        while mpe.agents:
            actions = dict(zip(mpe.agents, rng.integers(5, size=3).tolist()))
            got, expected = ours.step(actions), mpe.step(actions)
            for agent in actions:
                assert got[0][agent] == pytest.approx(expected[0][agent], abs=1e-4)
                assert got[1][agent] == pytest.approx(expected[1][agent], abs=1e-4)
            assert got[2:4] == expected[2:4]
            bumps += np.ptp(list(expected[1].values())) > 0
    assert bumps > 10


def test_the_plain_player_beats_random():
    nervous = sandlot.evaluate("keepaway", f"{EXAMPLES / 'own_learner.py'}:Nervous", episodes=100)
    random = sandlot.evaluate("keepaway", "random", episodes=100)
    assert nervous.metrics["hold_seconds"].low > random.metrics["hold_seconds"].high


def test_the_sweep_runs():
    result = sandlot.sweep(EXAMPLES / "sweep.toml", workers=1)
    assert (len(result.rows), result.failures) == (4, [])


@pytest.mark.parametrize(
    ("script", "library", "length"),
    [("stable_baselines", "stable_baselines3", 40_000), ("torchrl", "torchrl", 40)],
)
def test_another_librarys_ppo_beats_random_and_is_filmed(
    tmp_path, monkeypatch, script, library, length
):
    pytest.importorskip(library)
    monkeypatch.syspath_prepend(EXAMPLES)
    done = python((EXAMPLES / f"with_{script}.py").read_text("utf-8"), length)
    assert done.returncode == 0, done.stderr
    (_, low, _), (_, _, high) = figures(done.stdout)
    assert low > high
    assert (tmp_path / f"{script}.html").exists()


def test_the_students_q_learning_beats_random_and_is_shown():
    notebook = NotebookClient(nbformat.read(EXAMPLES / "classroom.ipynb", 4)).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    (learned, *_), (random, *_) = figures("".join(it.get("text", "") for it in outputs))
    assert learned > random + 0.1
    assert outputs[-1]["data"]["text/html"].startswith("<iframe")
