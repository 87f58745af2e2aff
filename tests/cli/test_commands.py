import gzip
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import sandlot
from helpers import COMMAND, command, train
from sandlot.checks.verification import PACKAGED
from sandlot.runs.run import CHECKPOINT, CURVE, POLICY


def answer(*arguments):
    done = command(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_help_imports_nothing_heavy():
    code = "import sys, sandlot.cli.main; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "numba", "pydantic", "scipy"} & set(imported)


def test_train_prints_the_learner_beside_the_scripted_players():
    done = command("train", "keepaway", "--ticks", 5000, "--out", "[red]run")
    assert done.returncode == 0, done.stderr
    assert "Saved [red]run" in done.stdout
    first_words = {line.split()[0] for line in done.stdout.splitlines() if " to " in line}
    assert first_words == {"learned", "random", "hold", "hand-coded"}
    assert Path("[red]run", "report.html").exists()


def test_eval_answers_as_python_does():
    flags = ("--episodes", 50, "--seed", 2, "--set", "world.sight=quantised", "--vs", "slides")
    result = answer("eval", "keepaway", "hand-coded", *flags, "--seat", "1=random")
    assert result.pop("wall_seconds") > 0
    options = {"episodes": 50, "seed": 2, "sight": "quantised", "vs": "slides"}
    expected = sandlot.evaluate("keepaway", "hand-coded", seats={1: "random"}, **options)
    assert result == expected.as_json()
    assert result.keys() == {"episodes", "ticks", "cut_short", "metrics", "notes"}
    assert result["metrics"]["hold_seconds"]["mean"] == pytest.approx(result["ticks"] / 500)


def test_list_and_describe():
    assert "all-to-ball" in command("list").stdout
    assert "distance(K1,T1)" in command("describe", "keepaway").stdout
    roles = answer("describe", "keepaway", "--set", "world.takers=3")["roles"]
    assert [len(role["features"]) for role in roles.values()] == [15, 18]


def test_bench_gives_rates_for_learning_and_for_the_world_alone():
    speed = answer("bench", "keepaway", "--ticks", 20_000)["keepaway"]
    assert speed["agent_steps_per_cpu_second"] == pytest.approx(5 * speed["ticks_per_cpu_second"])
    assert min(speed["ticks_per_cpu_second"], speed["alone_decisions_per_cpu_second"]) > 0


def test_verify_passes_the_packaged_recordings_and_fails_an_altered_one():
    assert answer("verify")["passed"]
    text = gzip.decompress((PACKAGED[0] / "keepaway_3v2.jsonl.gz").read_bytes())
    Path("altered.jsonl").write_bytes(text.replace(b"-9.461198821", b"-9.461", 1))
    done = command("verify", "altered.jsonl")
    assert done.returncode == 1
    assert "cycle 4, l1 x" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train keepawy", "Did you mean 'keepaway'?"),
        ("eval keepaway hold --set world.keepers=many", "world.keepers cannot be 'many'"),
        ("eval keepaway hold --set keepers", "KEY=VALUE"),
        ("eval keepaway hold --seat one=hold", "number"),
        ("eval keepaway hold --set learner.alpha=1", "for training"),
        ("eval keepaway hold --episodes 0", "episodes cannot be 0"),
        ("watch keepaway hold --out film.mp4", ".html or .gif"),
        ("reproduce corridor-strategy", "Did you mean 'corridor-strategies'?"),
        ("resume nowhere", "not a run folder"),
        ("verify nothing.jsonl", "Cannot read nothing.jsonl"),
        ("train keepaway --out file/run", "file"),
    ],
)
def test_a_mistake_gets_one_line_and_exit_code_2(arguments, message):
    Path("file").write_text("")
    done = command(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize("how", ["Ctrl-C", "kill -9"])
def test_a_stopped_run_resumes_to_the_same_bits(how):
    if how == "Ctrl-C" and sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    unbroken = train("keepaway", ticks=300_000)
    saving_often = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "import sandlot.training.runner as t; t._SECONDS_BETWEEN_SAVES = 0; "
        "from sandlot.cli.main import main; main()"
    )
    arguments = ["train", "keepaway", "--ticks", "300000", "--out", "broken"]
    with subprocess.Popen(
        [COMMAND[0], "-c", saving_often, *arguments], stderr=subprocess.PIPE, text=True
    ) as process:
        curve = Path("broken", CURVE)
        while process.poll() is None and not (curve.exists() and curve.stat().st_size > 1000):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT) if how == "Ctrl-C" else process.kill()
        said = process.stderr.read()
    if how == "Ctrl-C":
        assert process.returncode == 130
        assert "sandlot resume broken" in said
        assert "Traceback" not in said
    assert 0 < sandlot.load("broken").curve()["ticks"][-1] < 300_000
    assert command("resume", "broken").returncode == 0
    for name in (CHECKPOINT, POLICY, CURVE):
        assert Path("broken", name).read_bytes() == (unbroken.path / name).read_bytes()
