"""What the deep learners share: rounds of episodes, updates, checkpoints and diagnostics."""

import csv
import re
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import sandlot
from forking import python
from helpers import COMMAND, Chain, command, resume, train
from sandlot.evaluation import batched
from sandlot.evaluation.evaluation import arrange_match
from sandlot.learners.deep.experience import Experience, Replay, lambda_returns
from sandlot.runs.plan import Plan, layered
from sandlot.training.session import Session
from tasks import Cue

torch = pytest.importorskip("torch")

from sandlot.learners.deep.mixing.trainer import TeamSteps  # noqa: E402
from sandlot.learners.deep.models import Pass  # noqa: E402
from sandlot.learners.deep.ppo.critic import CriticProcess  # noqa: E402
from sandlot.learners.deep.ppo.trainer import clipped_surrogate  # noqa: E402

SMALL = {"threads": 1, "hidden": [16], "batch": 500, "minibatch": 100}
EXACT = ("checkpoint.safetensors", "policy.safetensors")


def session_of(world, learner, **setup):
    tree = layered({"world.name": world, "learner": {"name": "ppo", **SMALL, **learner}}, setup)
    return Session(Plan.resolve(tree))


def first_experience(session):
    seen = []
    session.trainers["player"].learn = lambda it, share: seen.append(it) or [0] * 6
    for _ in session.play():
        if seen:
            return seen[0]
    return None


def test_the_surrogate_is_clipped_only_where_a_change_would_gain():
    ratios = torch.tensor([1.0, 2.0, 2.0, 0.5], requires_grad=True)
    clipped_surrogate(ratios, torch.tensor([1.0, 1.0, -1.0, -1.0]), 0.2).backward()
    assert ratios.grad.tolist() == [-0.25, 0, 0.25, 0]


def test_returns_follow_each_seat_and_tell_a_time_limit_from_an_ending():
    # One seat decides twice and terminates. The other decides once, and is stopped.
    values, rewards, discounts = np.array(
        [[1, 2, 9, 1, 8], [0, 1, 4, 0, 2], [1, 0.5, 0, 1, 0.25]], np.float32
    )
    goes_on = np.array([1, 1, 0, 1, 0], bool)
    returns = lambda_returns(values, rewards, discounts, goes_on, 0.5)
    assert returns[goes_on].tolist() == [1 + 0.5 * (2 + 4) / 2, 4, 2 + 0.25 * 8]


def test_a_time_limit_keeps_the_last_observation_and_an_ending_has_no_value():
    name = f"{Chain.__module__}:Chain"
    seen = first_experience(session_of(name, {"gamma": 0.5}, **{"world.time_limit": 3}))
    stopped = ~seen.deciding & ~seen.terminated
    assert (set(seen.discounts[stopped]), set(seen.observations[stopped, 0])) == ({0.5}, {2})
    assert set(seen.discounts[seen.terminated]) == {0}
    assert (seen.first[1:] == ~seen.deciding[:-1]).all()
    assert 250 <= seen.deciding.sum() <= 1000


def test_a_central_critic_sees_every_seat_and_the_policy_only_its_own():
    session = session_of("keepaway", {"central_critic": True}, role="taker", vs="hand-coded")
    seen = first_experience(session)
    for member, start in enumerate((3 * 13, 3 * 13 + 16)):
        own = seen.members == member
        assert (seen.states[own, start : start + 16] == seen.observations[own]).all()
    trainer = session.trainers["player"]
    assert trainer.policy()["weight.0"].shape == (16, 16)
    assert trainer.critic.module.saved()["weight.0"].shape == (64, 16 + 3 * 13 + 2 * 16)


def test_sequences_start_from_the_memory_that_the_whole_episode_gives():
    session = session_of("keepaway", {"network": "gru", "shared": False, "device": "cpu"})
    seen, network = first_experience(session), session.trainers["player"].playing.module
    for it in network.parameters():
        torch.nn.init.normal_(it, std=0.2)
    given = torch.from_numpy(seen.observations / 20), torch.from_numpy(seen.members), seen.first
    whole, cut, rows = (
        Pass(network, *given, 1000),
        Pass(network, *given, 2),
        torch.tensor([40, 3, 77]),
    )
    assert cut.groups.max() > whole.groups.max()
    assert cut.every_row().numpy() == pytest.approx(whole.every_row().numpy(), abs=1e-5)
    assert cut(rows).detach().numpy() == pytest.approx(whole.every_row()[rows].numpy(), abs=1e-5)


def rows_of(**columns):
    count = len(columns["episodes"])
    return Experience(*(np.array(columns.get(it, np.zeros(count))) for it in Experience._fields))


def test_a_team_holds_the_decisions_of_members_who_wait_and_drops_those_who_have_ended():
    seen = rows_of(
        episodes=[0, 0, 0, 0, 0, 1, 1],
        members=[0, 0, 1, 1, 1, 1, 1],
        ticks=[0, 3, 1, 4, 6, 0, 2],
        terminated=np.array([0, 1, 0, 0, 1, 0, 0], bool),
        notes=np.array([[0], [2], [1], [5], [9], [0], [1]], np.float32),
    )
    steps = TeamSteps.of(seen, 2, 0.5)
    assert np.where(steps.counts, steps.rows, -1).tolist() == [
        [0, -1],
        [0, 2],
        [-1, 2],
        [-1, 3],
        [-1, -1],
        [-1, 5],
        [-1, 6],
    ]
    arrived = np.flatnonzero(steps.goes_on) + 1
    assert steps.rewards[arrived].tolist() == [1, 1, 3, 4, 1]
    assert steps.discounts[arrived].tolist() == [0.5, 0.25, 0.5, 0, 0.25]


def test_replay_keeps_and_draws_whole_episodes():
    replay = Replay(5)
    for first in (0, 2, 4):
        replay.add(rows_of(episodes=[first, first, first + 1]))
    assert replay.sample(99, np.random.default_rng(0)).episodes.tolist() == [2, 2, 3, 4, 4, 5]
    drawn = {tuple(replay.sample(1, np.random.default_rng(n)).episodes) for n in range(30)}
    assert drawn == {(2, 2), (3,), (4, 4), (5,)}


class Noisy(torch.nn.Module):
    noise = 1.0

    def __init__(self, inputs, outputs):
        super().__init__()
        layers = torch.nn.Linear(inputs, 8), torch.nn.BatchNorm1d(8), torch.nn.Dropout(0.2)
        self.layers = torch.nn.Sequential(*layers, torch.nn.Linear(8, outputs))

    def forward(self, inputs):
        outputs = self.layers(inputs)
        return outputs + torch.rand_like(outputs[:1]) * self.noise


class Dropping(Noisy):
    noise = 0.0


@pytest.mark.parametrize(
    ("learner", "own"),
    [
        ("ppo", {"central_critic": True, "shared": False}),
        ("ppo", {"network": Noisy, "hidden": None}),
        ("qmix", {"network": "gru", "epsilon": 1.0}),
        ("imitate", {"dagger": False}),
        ("imitate", {"network": Noisy, "hidden": None, "dagger": False}),
    ],
    ids=str,
)
def test_a_run_that_is_made_longer_in_mid_round_is_the_unbroken_one(learner, own):
    settings = {"learner": {**SMALL, "anneal": False, **own}}
    broken = resume(train("keepaway", learner, ticks=4300, settings=settings), ticks=5700)
    whole = train("keepaway", learner, ticks=10_000, settings=settings)
    assert len(set(whole.checkpoint().diagnostics.table()["ticks"])) > 1
    for name in EXACT:
        assert (broken.path / name).read_bytes() == (whole.path / name).read_bytes()


def test_a_gru_in_a_league_that_is_killed_and_resumed_gives_the_same_bits():
    Path("run.toml").write_text(
        'episodes = 400\nvs = ["league", "spinbot"]\ncopy_episodes = 40\nleague_copies = 3\n'
        '[learner]\nname = "ppo"\nnetwork = "gru"\nhidden = [8]\nbatch = 500\nminibatch = 250\n'
    )
    whole = train("tanks", config="run.toml")
    code = (
        "import os, sandlot, sandlot.training.runner as it; it._SECONDS_BETWEEN_SAVES = 0; "
        "sandlot.train('tanks', config='run.toml', out='killed', "
        "watcher=lambda it: it.share > 0.6 and os.kill(os.getpid(), 9))"
    )
    assert python(code).returncode == -9
    assert 0 < sandlot.load("killed").history.episodes < 400
    resumed = resume("killed")
    assert sum(bool(it.born) for it in resumed.checkpoint().league) == 2
    for name in EXACT:
        assert (resumed.path / name).read_bytes() == (whole.path / name).read_bytes()


def test_the_critics_own_process_gives_the_same_bits(monkeypatch):
    def once_ready(process):
        deadline = time.monotonic() + 120
        while not is_ready(process) and time.monotonic() < deadline:
            time.sleep(0.05)
        waits.append(is_ready(process))
        return True

    is_ready, waits, runs = CriticProcess.is_ready, [], []
    monkeypatch.setattr(CriticProcess, "is_ready", once_ready)
    for threads in (1, 2):
        settings = {"learner": {**SMALL, "batch": 100, "threads": threads, "device": "cpu"}}
        runs.append(train(Chain, "ppo", episodes=3000, settings=settings).path / EXACT[0])
    assert len(waits) > 20
    assert all(waits)
    assert runs[0].read_bytes() == runs[1].read_bytes()


def test_a_loss_that_turns_nan_stops_the_run_and_the_last_checkpoint_is_good():
    run = train("keepaway", "ppo", ticks=3000, settings={"learner": SMALL})
    path = run.path / "run.toml"
    path.write_text(re.sub("learning_rate = .*", "learning_rate = 1e30", path.read_text()))
    with pytest.raises(sandlot.SandlotError, match=r"no longer a finite number.*learning_rate"):
        resume(run, ticks=50_000)
    saved = sandlot.load(run).checkpoint().squads["player"].tensors
    assert all(np.isfinite(array).all() for array in saved.values())
    assert sandlot.evaluate("keepaway", run, episodes=2).ticks > 0


def test_diagnostics_reach_the_csv_the_report_and_tensorboard():
    pytest.importorskip("tensorboardX")
    run = sandlot.train(
        Cue, episodes=2000, settings={"learner": {**SMALL, "network": "gru", "learning_rate": 0.02}}
    )
    rows = [
        it
        for it in csv.DictReader((run.path / "metrics.csv").read_text().splitlines())
        if it["entropy"]
    ]
    first, last = ({name: float(it) for name, it in row.items()} for row in (rows[0], rows[-1]))
    assert first["entropy"] == pytest.approx(np.log(2), abs=0.1)
    assert last["entropy"] < first["entropy"]
    assert 0 < first["approx_kl"] > last["approx_kl"] >= 0  # the learning rate has fallen
    assert 0 <= first["clip_fraction"] <= 1
    assert first["explained_variance"] == pytest.approx(0, abs=1e-5)  # a blank critic
    (events,) = sandlot.export(run, "tensorboard").iterdir()
    page = (run.path / "report.html").read_text()
    for name in ("entropy", "approx_kl", "clip_fraction", "value_loss", "samples_a_second"):
        assert name.encode() in events.read_bytes()
        assert last[name] >= 0
    assert "Diagnostics" in page
    assert "KL divergence" in page


def test_dropout_does_not_count_as_a_change_of_policy():
    still = {"batch": 500, "network": Dropping, "learning_rate": 1e-12}
    run = train("keepaway", "ppo", ticks=10_000, settings={"learner": still})
    assert run.checkpoint().diagnostics.table()["approx_kl"][-1] < 1e-9


def test_a_network_of_ones_own_trains_from_its_file_and_needs_trust_to_open():
    Path("nets.py").write_text(
        "import torch\n\nclass Net(torch.nn.Linear):\n    pass\n\n"
        "class Wide(torch.nn.Linear):\n    def __init__(self, inputs, outputs):\n"
        "        super().__init__(inputs, outputs + 1)\n\n"
        "class Odd(torch.nn.ReLU):\n    pass\n\nclass Plain:\n    pass\n"
        "class Squeezed(Net):\n    def forward(self, x):\n"
        "        return super().forward(x).squeeze()\n"
        "class Fickle(Net):\n    def forward(self, x):\n"
        "        assert not x.any()\n        return super().forward(x)\n"
    )
    run = train(
        "keepaway",
        "ppo",
        ticks=2000,
        settings={"learner": {"batch": 500, "network": "nets.py:Net"}},
    )
    assert run.squads["player"].tensors["own.weight"].shape == (3, 13)
    assert run.command("resume").endswith("nets.py")
    assert "--trust nets" in command("eval", "keepaway", run).stderr
    for name, fault in [
        ("Wide", r"shape \[2, 3\], and it returned \[2, 4\]"),
        ("Odd", r"Odd\(inputs, outputs\)"),
        ("Plain", "torch.nn.Module"),
        ("Squeezed", r"shape \[1, 3\], and it returned \[3\]"),
        ("Fickle", r"Fickle failed.*nets.py, line \d+: AssertionError"),
    ]:
        with pytest.raises(sandlot.SandlotError, match=fault):
            train("keepaway", "ppo", settings={"learner.network": f"nets.py:{name}"})


def without_torch(*arguments):
    code = "import sys; sys.modules['torch'] = None; from sandlot.cli.main import main; main()"
    return subprocess.run([COMMAND[0], "-c", code, *arguments], capture_output=True, text=True)


def test_without_pytorch_training_says_what_to_install_and_a_saved_network_plays():
    done = without_torch("train", "intersection")
    assert (done.returncode, 'pip install ".[deep]"' in done.stderr) == (2, True)
    run = train("keepaway", "ppo", ticks=2000, settings={"learner": {**SMALL, "network": "gru"}})
    assert without_torch("eval", "keepaway", str(run), "--episodes", "3").returncode == 0


def test_a_network_of_ones_own_is_judged_in_batches_on_the_episodes_of_a_lone_game(monkeypatch):
    own = {**SMALL, "network": Dropping, "hidden": None}
    run = train("keepaway", "ppo", ticks=3000, settings={"learner": own})
    monkeypatch.setattr(type(run.plan.world), "most_games", 4)
    options = {"episodes": 10, "vs": ["hand-coded", "random"]}
    assert batched.suits(arrange_match("keepaway", run).seating())
    together = sandlot.evaluate("keepaway", run, **options)
    monkeypatch.setattr(batched, "suits", lambda seating: False)
    assert sandlot.evaluate("keepaway", run, **options) == together
