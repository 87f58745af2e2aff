"""Each peer and Sandlot in turn, on the nearest work that they share, per CPU-second. Linux only.

pip install highway-env vmas
python benchmarks/peers.py [--repeats N] [PEER...]
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import sandlot
from sandlot.deploy.robocode.installation import find_robocode
from sandlot.evaluation.statistics import estimate_mean

SECONDS = 3.0


def rate(work: Callable[[], float]) -> float:
    """`work` says how much it has done."""
    work()  # compile, and warm up
    began, done = time.process_time(), 0.0
    while time.process_time() - began < SECONDS:
        done += work()
    return done / (time.process_time() - began)


def our_ticks(world: str, player: str, episodes: int, **options: Any) -> float:
    return rate(lambda: sandlot.evaluate(world, player, episodes=episodes, **options).ticks)


def our_observations(world: str, **settings: Any) -> float:
    """Random actions go in from Python, and every agent's features come out."""
    env, rng = sandlot.vector_env(world, 256, threads=1, **settings), np.random.default_rng(0)
    env.reset(seed=0)

    def step() -> float:
        actions = rng.integers(len(env.role.actions), size=env.action_space.shape)
        return float(env.step(actions)[-1]["deciding"].sum())

    return rate(step)


def has_robocode() -> bool:
    try:
        find_robocode()
    except sandlot.SandlotError:
        return False
    return True


def robocode() -> float:
    """A short battle's cost is taken from a long one's, so that Java's start does not count."""
    turns, seconds, cores = [], [], os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])  # its threads take turns, and do so fastest on one core
    for rounds in (50, 300):
        began = os.times()
        turns.append(sandlot.battle("spinbot", "tracker", rounds=rounds).ticks)
        seconds.append(sum(os.times()[2:4]) - sum(began[2:4]))
    os.sched_setaffinity(0, cores)
    return float(np.diff(turns)[0] / np.diff(seconds)[0])


def rcssserver() -> float:
    """The server's own time for one match. Its clients are not counted."""
    connect = f"{shlex.quote(sys.executable)} -m sandlot connect soccer hand-coded"
    settings = "auto_mode=true synch_mode=true fullstate_l=true fullstate_r=true connect_wait=900 "
    settings += "nr_extra_halfs=0 penalty_shoot_outs=false game_logging=false text_logging=false"
    server = "rcssserver " + " ".join(f"server::{it}" for it in settings.split())
    # It listens on every interface, so it gets a network of its own. The first side only compiles.
    script = f"""
        ip link set lo up; {connect}
        TIMEFORMAT='%U %S'; (time HOME=. {server} &> log) 2> seconds &
        sleep 1; {connect} --json > result & {connect} --team-name Other; wait
    """
    with tempfile.TemporaryDirectory() as folder:
        command = ["unshare", "-rn", "bash", "-c", script]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        seconds = np.loadtxt(Path(folder, "seconds")).sum()
        return float(json.loads(Path(folder, "result").read_text())["ticks"] / seconds)


def highway() -> float:
    """Every car on the road counts, though only two sense and act."""
    import gymnasium

    env: Any = gymnasium.make("highway_env:intersection-multi-agent-v0").unwrapped
    env.reset(seed=0)

    def step() -> float:
        cars = len(env.road.vehicles)
        if any(env.step(env.action_space.sample())[2:4]):
            env.reset()
        return cars

    return rate(step)


def vmas(scenario: str, per_step: int, **settings: Any) -> float:
    import torch
    import vmas

    torch.set_num_threads(1)
    env = vmas.make_env(scenario, 8192, seed=0, continuous_actions=False, **settings)
    return rate(lambda: env.step(env.get_random_actions()) and 8192 * per_step)


class Pair(NamedTuple):
    unit: str
    is_here: object
    theirs: Callable[[], float]
    ours: Callable[[], float]


PAIRS = {
    "robocode": Pair(
        "turns",
        has_robocode(),
        robocode,
        partial(our_ticks, "tanks", "spinbot", 2000, vs="tracker"),
    ),
    "rcssserver": Pair(
        "ticks",
        shutil.which("rcssserver"),
        rcssserver,
        partial(our_ticks, "soccer", "hand-coded", 20),
    ),
    "highway-env": Pair(
        "car-steps", find_spec("highway_env"), highway, partial(our_observations, "intersection")
    ),
    "vmas-navigation": Pair(
        "agent-steps",
        find_spec("vmas"),
        partial(vmas, "navigation", 4, n_agents=4),
        partial(our_observations, "intersection", cars=4),
    ),
    "vmas-football": Pair(
        "ticks",
        find_spec("vmas"),
        partial(vmas, "football", 1, ai_red_agents=False),
        partial(our_ticks, "soccer", "random", 50, vs="random", team_size=3),
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", nargs="*", metavar="PEER", help=", ".join(PAIRS))
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    for name in arguments.peers or PAIRS:
        pair = PAIRS.get(name) or parser.error(f"Choose from {', '.join(PAIRS)}.")
        if not pair.is_here:
            print(f"{name}: not installed")
            continue
        theirs, ours = np.array([(pair.theirs(), pair.ours()) for _ in range(arguments.repeats)]).T
        print(
            f"{name}: {theirs.mean():,.0f} {pair.unit} a CPU-second; Sandlot {ours.mean():,.0f}; "
            f"ratio {estimate_mean(ours / theirs)}",
            flush=True,
        )


if __name__ == "__main__":
    main()
