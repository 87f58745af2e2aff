import csv
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

import sandlot
from helpers import COMMAND, command, train

SWEEP = """
seeds = 3
episodes = 20
eval_episodes = 10
world.name = "keepaway"
[grid]
learner.alpha = [0.1, 0.5]
"""
# It notes each trial that it starts, and in which process. The first to find a `bomb` dies.
WITNESS = """
import os, signal
from pathlib import Path
from sandlot.learners.classic.sarsa import Sarsa

class Witness(Sarsa):
    folder: str
    def trainer(self, team, seed, tensors):
        with Path(self.folder, "started").open("a") as file:
            file.write(f"{os.getpid()}\\n")
        try:
            Path(self.folder, "bomb").unlink()
        except FileNotFoundError:
            assert self.alpha != 0.9, "too keen"
            return super().trainer(team, seed, tensors)
        os.kill(os.getpid(), signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
"""


@pytest.fixture
def file():
    Path("witness.py").write_text(WITNESS)
    sys.modules.pop("witness", None)
    learner = f"learner = {{name = 'witness:Witness', folder = '{Path.cwd()}'}}\n"
    Path("try.toml").write_text(learner + SWEEP)
    return Path("try.toml")


def started():
    return Path("started").read_text().split() if Path("started").exists() else []


def results(folder):
    return Path(folder, "results.csv").read_text()


@pytest.fixture
def scheduler(tmp_path_factory):
    """Two workers in a folder of their own. Left to itself, Dask would probe a public address."""
    pytest.importorskip("distributed")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, folder = f"tcp://127.0.0.1:{port}", tmp_path_factory.mktemp("cluster")
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", folder]
    with ExitStack() as stack:
        for role in (["scheduler", "--port", str(port)], worker, worker):
            arguments = [sys.executable, "-m", "dask", *role, *local]
            process = stack.enter_context(
                subprocess.Popen(arguments, cwd=folder, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
        from distributed import Client

        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield address


def test_one_process_two_and_dask_agree_even_when_a_worker_is_killed(file, scheduler):
    sandlot.sweep(file, workers=1, out="one")
    assert set(started()) == {str(os.getpid())}
    for out, options in (("two", {"workers": 2}), ("dask", {"scheduler": scheduler})):
        Path("started").unlink()
        Path("bomb").touch()
        assert not sandlot.sweep(file, out=out, **options).failures
        assert results(out) == results("one")
        assert len(started()) == 6 + 1
        assert str(os.getpid()) not in started()


def test_a_study_on_dask_gives_the_same_figures(scheduler):
    here = sandlot.reproduce("keepaway", quick=True, out="here")
    there = sandlot.reproduce("keepaway", quick=True, out="there", scheduler=scheduler)
    assert there.as_json()["claims"] == here.as_json()["claims"]


@pytest.mark.skipif(os.name == "nt", reason="It sends SIGKILL")
def test_a_killed_sweep_goes_on_and_runs_no_finished_trial_again(file):
    file.write_text(file.read_text().replace("seeds = 3", "seeds = 40"))
    with subprocess.Popen([*COMMAND, "sweep", file], stderr=subprocess.DEVNULL) as process:
        while len(list(Path().glob("runs/try/trials/*/result.json"))) < 3:
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(signal.SIGKILL)
    finished = len(list(Path().glob("runs/try/trials/*/result.json")))
    assert len(sandlot.sweep(file, workers=1).trials) == 80
    assert 0 < started().count(str(os.getpid())) == 80 - finished


def test_failing_trials_are_reported_and_the_others_finish(file):
    file.write_text(file.read_text().replace("0.5]", "0.9, 7]"))
    done = command("sweep", file, "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, len(answer["failures"]), answer["rows"][0]["seeds"]) == (1, 6, 3)
    assert "too keen" in answer["failures"][0]
    assert "learner.alpha cannot be 7" in answer["failures"][-1]


def test_a_trial_is_the_run_that_train_would_make_and_the_csv_is_tidy():
    rival = train("keepaway", role="taker", episodes=5, out="=rival")
    Path("try.toml").write_text(
        SWEEP.replace("learner.alpha = [0.1, 0.5]", "vs = ['slides', '=rival']")
    )
    trial = sandlot.sweep("try.toml").trials[-1]
    run = train("keepaway", episodes=20, seed=2, vs=rival)
    name = "policy.safetensors"
    assert (trial.run / name).read_bytes() == (run.path / name).read_bytes()
    judged = sandlot.evaluate("keepaway", run, vs=rival, episodes=10, seed=2).metrics
    rows = list(csv.DictReader(results("runs/try").splitlines()))
    assert (len(rows), rows[-1]["vs"], rows[-1]["seed"]) == (2 * 3 * 4, "'=rival", "2")
    assert {it["metric"]: float(it["value"]) for it in rows[-4:]} == {
        n: it.mean for n, it in judged.items()
    }


def test_a_wider_grid_keeps_its_finished_trials_and_an_edit_to_own_code_does_not(file):
    sandlot.sweep(file, workers=1)
    file.write_text(file.read_text().replace("0.5]", "0.5, 0.6]"))
    sandlot.sweep(file, workers=1)
    assert len(started()) == 9
    Path("witness.py").write_text(WITNESS + "# edited\n")
    sandlot.sweep(file, workers=1)
    assert len(started()) == 18


def test_an_edit_to_a_module_that_own_code_imports_is_noticed():
    Path("habit.py").write_text("from rule import ACTION\ndef act(features): return ACTION\n")
    Path("try.toml").write_text(f"seats.1 = 'habit:act'{SWEEP}")
    tables = []
    for action in ("0", "1  # pass", "1  # pass"):
        Path("rule.py").write_text(f"ACTION = {action}")
        assert command("sweep", "try.toml", "--workers", 1).returncode == 0
        tables.append(results("runs/try"))
    assert tables[0] != tables[1] == tables[2]


def test_init_brings_its_settings_as_it_does_in_train():
    train("keepaway", episodes=1, size=25, out="earlier")
    Path("try.toml").write_text(f"init = 'earlier'{SWEEP}")
    assert sandlot.load(sandlot.sweep("try.toml", workers=1).trials[0].run).plan.world.size == 25


def test_a_trial_that_exits_has_failed_and_workers_import_nothing_from_the_folder():
    Path("quitter.py").write_text("import sys\ndef act(features): sys.exit()\n")
    Path("queue.py").write_text("open('sprung', 'w')")
    Path("try.toml").write_text(f"seats.1 = 'quitter:act'{SWEEP}")
    for workers in (1, 2):
        assert len(sandlot.sweep("try.toml", workers=workers).failures) == 6
    assert not Path("sprung").exists()


def test_curves_go_to_tensorboard():
    pytest.importorskip("tensorboardX")
    from tensorboardX.proto.event_pb2 import Event

    Path("try.toml").write_text(SWEEP)
    trial = sandlot.sweep("try.toml", workers=1, tensorboard=True).trials[0]
    (file,) = Path("runs/try/tensorboard", trial.run.name).iterdir()
    data, points = file.read_bytes(), []
    while data:
        size = int.from_bytes(data[:8], "little")
        event, data = Event.FromString(data[12 : 12 + size]), data[16 + size :]
        points += [it.simple_value for it in event.summary.value if it.tag == "hold_seconds"]
    assert points == pytest.approx(sandlot.load(trial.run).curve()["hold_seconds"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("learner.alpha", "learner.alpah", "Did you mean 'learner.alpha'"),
        ("[0.1, 0.5]", "0.1", "needs a list"),
        ("seeds = 3", "seeds = 90000", "1 to 100,000 trials"),
        ("seeds = 3", "seed = 3", "in place of seed"),
        ("seeds = 3", "vs = 'slide'", "Did you mean 'slides'"),
        ('world.name = "keepaway"', "", "No world is named"),
        ("world.name", "world", "world is a table"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_written(old, new, message):
    Path("try.toml").write_text(SWEEP.replace(old, new))
    with pytest.raises(sandlot.SandlotError, match=message):
        sandlot.sweep("try.toml")
    assert not Path("runs").exists()


def test_a_sweep_says_where_nothing_was_learned_and_what_was_cut_short():
    pytest.importorskip("torch")
    grid = SWEEP.replace("learner.alpha = [0.1, 0.5]", "learner.batch = [2, 9999]")
    Path("try.toml").write_text(f"learner.name = 'ppo'\nworld.time_limit = 12{grid}")
    for _ in ("run", "read again"):
        result = sandlot.sweep("try.toml", workers=1)
        (nothing,) = (it for it in result.notes if "Nothing was learned" in it)
        assert nothing.startswith("learner.batch=9999")
        assert "learner.batch=2: The time limit cut short 30 of 30 episodes." in result.notes
        assert nothing in result.report.read_text()


def test_a_setting_needs_an_effect_in_some_cell():
    grid = SWEEP.replace("learner.alpha = [0.1, 0.5]", "world.sight = ['exact', 'limited']")
    Path("try.toml").write_text(f"world.visible_angle = 200{grid}")
    assert not sandlot.sweep("try.toml", workers=1).failures
    Path("try.toml").write_text(f"{SWEEP}world.visible_angle = [90, 200]")
    with pytest.raises(sandlot.SandlotError, match="visible_angle would have no effect"):
        sandlot.sweep("try.toml")


def test_the_trials_of_a_format_1_sweep_are_kept():
    Path("try.toml").write_text(SWEEP.replace("keepaway", "corridor"))
    first = sandlot.sweep("try.toml", workers=1)
    for trial in first.trials:
        (trial.run / "result.json").write_text(json.dumps(trial.metrics | {"laps": 77}))
    assert {row.iqm.mean for row in sandlot.sweep("try.toml").rows} == {77}
