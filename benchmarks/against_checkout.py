"""This checkout's speed as a multiple of another's, measured in turns in one run.

git worktree add ../released 7635d66
python benchmarks/against_checkout.py ../released [JOB...]
"""

import logging
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import sandlot

WORLDS = ("keepaway", "corridor", "intersection", "tanks", "soccer")
TRAINING_TICKS = dict(zip(WORLDS, (2_000_000, 4_000_000, 60_000, 8_000_000, 400_000)))
TURNS, SECONDS = 5, 0.4


def parallel_env(world: str) -> Callable[[], int]:
    env = sandlot.parallel_env(world)
    env.reset(seed=0)
    choices = np.random.default_rng(0).integers(3, size=(500, len(env.agents))).tolist()

    def play() -> int:
        for actions in choices:
            if not env.agents:
                env.reset()
            env.step(dict(zip(env.agents, actions)))
        return len(choices)

    return play


def gym_env(world: str, seat: int | str = 0) -> Callable[[], int]:
    env = sandlot.gym_env(world, seat)
    env.reset(seed=0)
    choices = np.random.default_rng(0).integers(env.action_space.n, size=500).tolist()

    def play() -> int:
        for action in choices:
            if any(env.step(action)[2:4]):
                env.reset()
        return len(choices)

    return play


def vector_env(world: str) -> Callable[[], int]:
    env = sandlot.vector_env(world, 256, threads=1)
    env.reset(seed=0)
    env.action_space.seed(0)
    choices = [env.action_space.sample() for _ in range(10)]
    return lambda: len([env.step(actions) for actions in choices])


def build(world: str) -> Callable[[], int]:
    return lambda: sandlot.vector_env(world, 1024).num_envs


def train(world: str) -> Callable[[], int]:
    def play() -> int:
        with tempfile.TemporaryDirectory() as folder:
            learner = "q" if world == "soccer" else None  # the release's default
            sandlot.train(world, learner, ticks=TRAINING_TICKS[world], out=folder, report=False)
        return 1

    return play


JOBS = {it.__name__: it for it in (parallel_env, gym_env, vector_env, build, train)}
JOBS["gym_env-side"] = partial(gym_env, seat="side")


def serve() -> None:
    """Answers each line with that job's rate per CPU-second."""
    logging.disable()  # that a short run is short
    ready: dict[str, Callable[[], int]] = {}
    for line in sys.stdin:
        if line not in ready:
            job, world = line.split()
            ready = {line: JOBS[job](world)}
            ready[line]()  # compiling is not timed
        done, began = 0, time.process_time()
        while (seconds := time.process_time() - began) < SECONDS:
            done += ready[line]()
        print(done / seconds, flush=True)


def worker(checkout: Path) -> "subprocess.Popen[str]":
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve() / "src")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(
        [sys.executable, __file__, "--serve"], env=environment, text=True, **pipes
    )


def rate(process: "subprocess.Popen[str]", job: str, world: str) -> float:
    print(job, world, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main(other: str, *jobs: str) -> None:
    with worker(Path(__file__).parents[1]) as ours, worker(Path(other)) as theirs:
        for job in jobs or JOBS:
            for world in WORLDS:
                rates = [(rate(ours, job, world), rate(theirs, job, world)) for _ in range(TURNS)]
                ratios, own = [a / b for a, b in rates], statistics.median(a for a, _ in rates)
                ratio = statistics.median(ratios)
                spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
                print(
                    f"{job} {world}: {ratio:.2f} ({spread}); {own:,.1f} a second",
                    flush=True,
                )


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["--serve"] else main(*sys.argv[1:])
