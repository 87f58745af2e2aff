"""A run as a plain function, and as an ONNX model."""

from pathlib import Path

import numpy as np
import pytest

import sandlot
from helpers import train
from tasks import Cue, Target

SMALL = {"hidden": [16], "batch": 300, "minibatch": 100, "learning_rate": 0.01, "threads": 1}


@pytest.mark.parametrize("learner", ["sarsa", "ppo", "q-net"])
def test_it_plays_the_runs_own_games(learner):
    if learner != "sarsa":
        pytest.importorskip("torch")
    run = train(
        "keepaway", learner, ticks=20_000, settings={"learner": {} if learner == "sarsa" else SMALL}
    )
    policy = run.policy()
    with sandlot.batch_env("keepaway", 10, seed=0, episodes=10) as env:
        while rows := env.recv():
            mask = rows.mask | ~rows.deciding[:, None]
            actions = policy(rows.observation, mask)
            assert (
                policy.probabilities(rows.observation, mask)[np.arange(len(rows)), actions] > 0
            ).all()
            env.send(actions)
        held = env.metrics["hold_seconds"][:, 0].mean()
    assert held == pytest.approx(
        sandlot.evaluate("keepaway", run, episodes=10).metrics["hold_seconds"].mean
    )


def test_a_table_takes_states_and_draws_by_its_probabilities():
    run = train("corridor", "q", episodes=3, settings={"learner.last_temperature": 0.3})
    policy, tensors = run.policy(seed=0), run.squads["player"].tensors
    row = int(tensors["values"][: tensors["counts"][0]].std(axis=1).argmax())
    odds = np.exp(tensors["values"][row] / 0.3)
    assert policy.probabilities(tensors["states"][row]) == pytest.approx(
        odds / odds.sum(), abs=1e-5
    )
    drawn = np.bincount(policy(np.full(4000, tensors["states"][row])), minlength=len(odds))
    assert drawn / 4000 == pytest.approx(odds / odds.sum(), abs=0.03)
    with pytest.raises(sandlot.SandlotError, match="discrete=True"):
        policy([0.5, 1.0])


@pytest.mark.parametrize(
    ("arguments", "options", "said"),
    [
        ([np.zeros(12)], {}, "13 finite numbers"),
        ([np.full(13, np.nan)], {}, "13 finite numbers"),
        (["text"], {}, "13 finite numbers"),
        ([np.zeros((2, 13)), [1, 1]], {}, r"mask must have the shape \(2, 3\)"),
        ([np.zeros(13), [0, 0, 0]], {}, "no action"),
        ([np.zeros(13)], {"seat": 4}, r"among \[0, 1, 2\]"),
    ],
)
def test_bad_input_is_named(small_run, arguments, options, said):
    with pytest.raises(sandlot.SandlotError, match=said):
        small_run.policy()(*arguments, **options)


def test_memory_is_each_rows_own_and_lasts_until_it_is_reset():
    pytest.importorskip("torch")
    policy = train(Cue, episodes=3000, settings={"learner": {**SMALL, "network": "gru"}}).policy()
    policy([[1], [-1], [1]])
    policy.reset([2])
    for _ in range(4):
        policy(np.zeros((3, 1)))
    right = policy.probabilities(np.zeros((3, 1)))[:, 1]
    assert (policy.probabilities(np.zeros((3, 1)))[:, 1] == right).all()
    assert right[0] > 0.9 > 0.1 > right[1]
    assert right[2] != right[0]
    with pytest.raises(sandlot.SandlotError, match="remembers 3 agents"):
        policy([[0]])


def session_of(run):
    runtime = pytest.importorskip("onnxruntime")
    pytest.importorskip("onnxscript")
    path = sandlot.export(run, "onnx")
    assert str(Path(sandlot.__file__).parent).encode() not in path.read_bytes()
    return runtime.InferenceSession(path)


def test_onnx_gives_the_probabilities_of_recurrent_networks_that_learned_apart():
    pytest.importorskip("torch")
    settings = {"learner": {**SMALL, "network": "gru", "shared": False, "greedy": False}}
    run, rng = train("keepaway", "ppo", ticks=10_000, settings=settings), np.random.default_rng(0)
    model, policy, memory, seats = (
        session_of(run),
        run.policy(),
        np.zeros((5, 16), np.float32),
        np.arange(5) % 3,
    )
    for _ in range(3):
        seen, mask = rng.uniform(0, 20, (5, 13)).astype(np.float32), np.arange(3) != seats[:, None]
        given = {"observations": seen, "mask": mask, "member": seats, "memory": memory}
        probabilities, memory = model.run(["probabilities", "next_memory"], given)
        assert probabilities == pytest.approx(
            policy.probabilities(seen, mask, seat=seats), abs=1e-5
        )
        assert len(np.unique(probabilities.round(3))) > 5
        policy(seen, mask, seat=seats)


def test_onnx_gives_a_continuous_numbers_distribution_and_the_same_file_again():
    pytest.importorskip("torch")
    run = train(Target, episodes=6000, settings={"learner": {**SMALL, "network": "attention"}})
    given = {"observations": np.array([[0.5]], np.float32), "mask": np.ones((1, 2), bool)}
    probabilities, mean, std = session_of(run).run(
        ["probabilities", "action_mean", "action_std"], given
    )
    drawn = run.policy(seed=0)(np.full((4000, 1), 0.5))
    assert drawn[:, 0].mean() == pytest.approx(probabilities[0, 1], abs=0.03)
    assert np.percentile(drawn[:, 1], [15.87, 50]) == pytest.approx(
        [(mean - std).item(), mean.item()], abs=0.2
    )
    assert sandlot.export(run, "onnx") == Path(f"{run.path.name}.onnx")


def test_only_networks_go_to_onnx(small_run):
    with pytest.raises(sandlot.SandlotError, match="Only a network"):
        sandlot.export(small_run, "onnx")
