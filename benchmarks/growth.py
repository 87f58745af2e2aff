"""How time and memory grow when a job is ten times as large; and a sweep on two cores. Linux only.

python benchmarks/growth.py
"""

import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from multiprocessing import get_context
from pathlib import Path

import sandlot


def games(count: int) -> None:
    env = sandlot.batch_env("intersection", count, seed=0, threads=1)
    for _ in range(500):
        env.recv()
        env.send(env.ask("random"))


def decisions(count: int) -> None:
    env = sandlot.batch_env("keepaway", 256, seed=0, seat="all")
    while env.decisions < count:
        env.recv()
        env.send(env.ask("random"))


def episodes(count: int) -> None:
    sandlot.evaluate("keepaway", "hand-coded", episodes=count)


def seeds(count: int, ticks: int = 200, workers: int = 1) -> None:
    settings = f"seeds = {count}\nticks = {ticks}\neval_episodes = 2\nworld.name = 'keepaway'\n"
    Path("grid.toml").write_text(settings + "learner.joint_tilings = 2")
    sandlot.sweep("grid.toml", workers=workers, out=f"{count}-{ticks}-{workers}")


def replay(ticks: int) -> None:
    sandlot.watch("soccer", "hand-coded", ticks=ticks, half_seconds=600, out="replay.html")


SIZES = {games: 1000, decisions: 1_000_000, episodes: 1000, seeds: 100, replay: 1000}


def cost(job: Callable[[int], None], size: int) -> tuple[float, float]:
    """CPU-seconds after a warm-up, and the process's peak in megabytes."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        job(2)
        began = time.process_time()
        job(size)
        return time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3


def main() -> None:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for job, size in SIZES.items():
            fresh.submit(cost, job, 3).result()  # compiling would set the peak
            (short, low), (long, high) = fresh.map(cost, [job] * 2, [size, 10 * size])
            print(
                f"{job.__name__}, {size:,} to {10 * size:,}: time x {long / short:.1f}, "
                f"memory {low:.0f} to {high:.0f} MB",
                flush=True,
            )
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        seconds = []
        for workers in (1, 2):
            began = time.perf_counter()
            seeds(20, 4_000_000, workers)
            seconds.append(time.perf_counter() - began)
    one, two = seconds
    print(f"A sweep of {one:.0f} s on one core is {one / two:.2f} times as fast on two")


if __name__ == "__main__":
    main()
