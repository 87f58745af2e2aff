"""Kills, full disks, rival commands and absurd sizes."""

import json
import os
import random
import struct
import time
import tracemalloc
from pathlib import Path

import pytest

import sandlot
from forking import Python
from helpers import MAIN, train
from sandlot.files.whole import read_tensors, read_toml

SAVING_OFTEN = f"import sandlot.training.runner as it; it._SECONDS_BETWEEN_SAVES = 0; {MAIN}"
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600)); "
SWEEP = "seeds = 40\nepisodes = 40\neval_episodes = 5\nworld.name = 'keepaway'\n"
JOBS = {
    "train": "train keepaway --ticks 900000",
    "sweep": "sweep grid.toml --workers 1",
    "reproduce": "reproduce keepaway --quick --seeds 8",
}
CROWDED = "++cccccc++\n++......++\n..######..\n++......++\n++aaaaaa++\n"
posix = pytest.mark.skipif(os.name != "posix", reason="It needs signals and resource limits")


def start(job, out, code=SAVING_OFTEN):
    Path("grid.toml").write_text(SWEEP)
    resumes = Path(out, "run.toml").exists()
    arguments = ["resume", out] if resumes else [*JOBS[job].split(), "--out", out]
    return Python(code, *arguments)


def finish(job, out, code=SAVING_OFTEN):
    with start(job, out, code) as process:
        pass
    return process.output[1], process.exitcode


def files(out):
    return [it for it in Path(out).rglob("[!.]*") if it.is_file() and it.suffix != ".html"]


def contents(out):
    return {it.relative_to(out): it.read_bytes() for it in files(out) if it.name != "verdicts.json"}


def stamps(out):
    return {it: it.stat().st_mtime_ns for it in files(out)}


def finished_work(out):
    """Every file must read whole. Trials that have ended are returned, with when they did."""
    readers = {".safetensors": read_tensors, ".toml": read_toml}
    for file in files(out):
        readers.get(file.suffix, Path.read_bytes)(file)
        assert file.suffix != ".json" or json.loads(file.read_bytes())
        assert file.suffix != ".csv" or file.read_text().endswith("\n")
    ended = [*Path(out).glob("trials/*/result.json"), *Path(out).glob("trials/*.safetensors")]
    return {(it, it.stat().st_mtime_ns) for it in ended}


@posix
@pytest.mark.parametrize("job", JOBS)
def test_ten_kills_and_a_full_disk_lose_no_finished_work_and_leave_none_half_written(job):
    assert finish(job, "calm")[1] == 0
    rng, kept, kills = random.Random(0), set(), 0
    for attempt in range(10):
        before = stamps("rough")
        with start(job, "rough") as process:
            while process.is_alive() and len(stamps("rough").items() - before.items()) < 2:
                time.sleep(0.002)
            time.sleep(rng.uniform(0.0, 0.04))
            process.kill()
        kills += process.exitcode < 0
        if attempt == 2:
            said, code = finish(job, "rough", FULL_DISK + SAVING_OFTEN)
            assert (code, "Traceback" in said) == (2, False)
            assert said.splitlines()[-1].startswith("sandlot: rough/")
        assert kept <= (kept := finished_work("rough"))
    assert kills > 5
    assert finish(job, "rough")[1] == 0
    assert kept <= finished_work("rough")
    assert contents("rough") == contents("calm")


@posix
@pytest.mark.parametrize("job", JOBS)
def test_a_second_command_aimed_at_one_folder_is_turned_away(job):
    import signal

    with start(job, "both") as first:
        while not files("both"):
            assert first.is_alive()
            time.sleep(0.002)
        os.kill(first.pid, signal.SIGSTOP)
        try:
            before, (said, code) = stamps("both"), finish(job, "both")
            assert (code, stamps("both")) == (2, before)
            assert "Another command is writing to both" in said
        finally:
            first.kill()


def learner(name, **settings):
    return {"learner": name, "settings": {"learner": settings}}


@pytest.mark.parametrize(
    ("world", "options", "message"),
    [
        ("keepaway", {"keepers": 10**9}, "less than or equal to 11"),
        ("soccer", {"team_size": 12}, "less than or equal to 11"),
        ("tanks", {"team_size": 10**6}, "less than or equal to 5"),
        ("intersection", {"cars": 10**9}, "less than or equal to 32"),
        ("corridor", {"map": ("." * 900 + "\n") * 900}, "100"),
        (
            "corridor",
            {"time_limit": 10**5, **learner("meta", strategies=16, shared=False), "map": CROWDED},
            "tables would need",
        ),
        (
            "keepaway",
            {"keepers": 11, **learner("sarsa", shared=False, width_scale=0.25)},
            "weights would need",
        ),
        ("corridor", learner("ppo", hidden=[10**6]), "less than or equal to 4096"),
        ("corridor", learner("ppo", hidden=[4096] * 8), "networks would need"),
        ("corridor", learner("ppo", batch=2**22, minibatch=2**22), "networks would need"),
        ("soccer", learner("ppo", batch=2**22, central_critic=True), "batch would need"),
        ("tanks", learner("q-net", hidden=[4096] * 8), "networks would need"),
    ],
)
def test_a_size_past_its_limit_is_refused_before_memory_is_taken(world, options, message):
    if options.get("learner") in ("ppo", "q-net"):
        pytest.importorskip("torch")
    sandlot.describe(world)
    tracemalloc.start()
    tracemalloc.reset_peak()
    with pytest.raises(sandlot.SandlotError, match=message):
        train(world, ticks=1, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert not Path("runs").exists()


def test_too_many_worlds_are_refused():
    with pytest.raises(sandlot.SandlotError, match="1 to 16,384"):
        sandlot.vector_env("corridor", 10**9)
    with pytest.raises(sandlot.SandlotError, match="worlds would need"):
        sandlot.vector_env("soccer", 16_384, sight="limited")


@pytest.mark.parametrize("claimed_length", [None, 2**60])
def test_a_file_that_claims_a_huge_shape_is_refused(small_run, claimed_length):
    huge = {"dtype": "F32", "shape": [10**6, 10**6], "data_offsets": [0, 4 * 10**12]}
    header = json.dumps({"player/weights": huge}).encode()
    content = struct.pack("<Q", claimed_length or len(header)) + header
    (small_run.path / "policy.safetensors").write_bytes(content)
    with pytest.raises(sandlot.SandlotError, match="is damaged"):
        sandlot.evaluate("keepaway", small_run.path)
