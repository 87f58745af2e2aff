"""Sandlot's PPO on `Spread` beside JaxMARL's IPPO on its `simple_spread`, on the same cores.

python benchmarks/ppo_against_jaxmarl.py CHECKOUT [--python PYTHON] [--seeds N]

CHECKOUT is JaxMARL's, and PYTHON has its dependencies. Each training is a new process with nothing
compiled, timed from its start.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

GOAL, AGENTS, STEPS_AN_EPISODE = -9.0, 3, 25
SPREAD = f"{Path(__file__).parents[1] / 'examples' / 'spread.py'}:Spread"
GAMES, HORIZON, MINIBATCHES = 128, 32, 4
BATCH = GAMES * HORIZON * AGENTS
THEIR_STEPS, STEPS_FOR_SPEED = 10_000_000, 4_000_000
WINDOW = 25_000
"""A return is the mean over so many steps of the world: about a thousand episodes."""

TUNED = {"LR": 3e-3, "GAMMA": 0.85, "GAE_LAMBDA": 0.8, "NUM_ENVS": GAMES, "NUM_STEPS": HORIZON}
THE_SAME = {
    "hidden": [64, 64],
    "learning_rate": 3e-3,
    "gamma": 0.85,
    "trace_decay": 0.8,
    "batch": BATCH,
    "minibatch": BATCH // MINIBATCHES,
    "epochs": 4,
    "entropy": 0.01,
}
OURS = {
    "Sandlot, its defaults": {},
    "Sandlot, the same settings": {"learner": THE_SAME, "ticks": STEPS_FOR_SPEED},
    "The same, in float32": {
        "learner": THE_SAME | {"precision": "float32"},
        "ticks": STEPS_FOR_SPEED,
    },
}
Note = Callable[[int, float], None]


def train_theirs(checkout: str, seed: int, note: Note) -> None:
    baseline = Path(checkout, "baselines", "IPPO")
    sys.path[:0] = [checkout, str(baseline)]
    import ippo_ff_mpe
    import jax
    from omegaconf import OmegaConf

    def log(metric: dict[str, Any]) -> None:
        """Its log multiplies a return by the agents, and its episodes have one step more."""
        own = float(metric["returned_episode_returns"]) / AGENTS
        note(GAMES * HORIZON, own * STEPS_AN_EPISODE / (STEPS_AN_EPISODE + 1))

    ippo_ff_mpe.wandb.log = log
    config = OmegaConf.to_container(OmegaConf.load(baseline / "config" / "ippo_ff_mpe.yaml"))
    train = ippo_ff_mpe.make_train(config | TUNED | {"TOTAL_TIMESTEPS": THEIR_STEPS})
    jax.block_until_ready(jax.jit(train)(jax.random.PRNGKey(seed)))


def train_ours(settings: dict[str, Any], seed: int, note: Note) -> None:
    from sandlot.files.own_code import named
    from sandlot.runs.plan import Plan, layered
    from sandlot.training.session import Session

    tree = layered({"world.name": named(SPREAD), "seed": seed}, settings)
    for played in Session(Plan.resolve(tree)).play():
        note(int(played.ticks.sum()), float(played.rewards.mean()))


def train_and_print(name: str, checkout: str, seed: int) -> None:
    notes = []

    def note(steps: int, mean_return: float) -> None:
        notes.append((time.time(), steps, mean_return))

    train_ours(OURS[name], seed, note) if name in OURS else train_theirs(checkout, seed, note)
    print(json.dumps(notes))


def measure(python: str, name: str, checkout: str, seed: int) -> tuple[float, float, float]:
    """Seconds to the goal, samples a second once compiled, and the last return."""
    with tempfile.TemporaryDirectory() as cache:
        command = [python, __file__, checkout, "--train", name, "--seeds", str(seed)]
        began, variables = time.time(), os.environ | {"SANDLOT_CACHE": cache}
        printed = subprocess.check_output(command, env=variables, text=True)
    times, steps, returns = np.array(json.loads(printed.splitlines()[-1])).T
    done, earned = steps.cumsum(), (steps * returns).cumsum()
    # Their log counts an episode in progress as 0 until the first has ended.
    late = np.flatnonzero(done >= 2 * WINDOW)
    means = (earned[late] - np.interp(done[late] - WINDOW, done, earned)) / WINDOW
    reached = times[late[means >= GOAL]] - began
    speed = AGENTS * (done[-1] - done[late[0]]) / (times[-1] - times[late[0]])
    return reached[0] if len(reached) else np.inf, speed, means[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout")
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--train", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.train:
        return train_and_print(given.train, given.checkout, given.seeds)
    pythons = {"JaxMARL": given.python} | dict.fromkeys(OURS, sys.executable)
    results: dict[str, list[tuple[float, float, float]]] = {name: [] for name in pythons}
    for seed in range(given.seeds):
        for name, python in pythons.items():
            results[name].append(found := measure(python, name, given.checkout, seed))
            seconds, speed, last = found
            when = f"{GOAL:g} after {seconds:.1f} s" if np.isfinite(seconds) else f"not at {GOAL:g}"
            print(
                f"{name}, seed {seed}: {when}, {last:.2f} at last, {speed:,.0f} samples a second",
                flush=True,
            )
    theirs, default, same, plain = (np.mean(it, axis=0) for it in results.values())
    print(f"Sandlot's share of JaxMARL's time to {GOAL:g}: {default[0] / theirs[0]:.2f}")
    print(f"Ratio of speeds: {same[1] / theirs[1]:.2f}; in float32, {plain[1] / theirs[1]:.2f}")
    return None


if __name__ == "__main__":
    main()
