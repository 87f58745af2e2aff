"""Sandlot's PPO beside Stable-Baselines3's, on one core, with the same world and settings.

python benchmarks/ppo_against_sb3.py [--samples N] [--seeds N]
"""

import argparse
import time
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

import sandlot
from sandlot.evaluation.statistics import estimate_mean
from sandlot.runs.plan import Plan, layered
from sandlot.training.session import Session

# In the corridor every agent decides every tick, so a sample means the same to both.
WORLD, AGENTS, TICKS_AN_EPISODE = "corridor", 6, 500
WORLDS = 4
BATCH = WORLDS * AGENTS * TICKS_AN_EPISODE
SAME: dict[str, Any] = {"learning_rate": 3e-4, "gamma": 0.9}
HIDDEN, MINIBATCH, EPOCHS, ENTROPY = [256, 256], 1000, 3, 0.01


def ours(samples: int, seed: int) -> tuple[float, float]:
    """CPU-seconds, and an agent's mean reward an episode over the whole training."""
    learner = {"name": "ppo", "hidden": HIDDEN, "critic_hidden": HIDDEN, "batch": BATCH, **SAME}
    learner |= {"minibatch": MINIBATCH, "epochs": EPOCHS, "entropy": ENTROPY, "anneal": False}
    learner |= {"trace_decay": 0.95, "device": "cpu"}
    settings = {"world.name": WORLD, "learner": learner, "ticks": samples // AGENTS, "seed": seed}
    session = Session(Plan.resolve(layered(settings)))
    session.compile()
    began = time.process_time()
    rewards = np.concatenate([played.rewards for played in session.play()])
    return time.process_time() - began, float(rewards.mean())


def theirs(samples: int, seed: int) -> tuple[float, float]:
    env = VecNormalize(VecMonitor(sandlot.sb3_env(WORLD, WORLDS)), gamma=SAME["gamma"])
    model = PPO(
        "MlpPolicy",
        env,
        n_steps=TICKS_AN_EPISODE,
        batch_size=MINIBATCH,
        n_epochs=EPOCHS,
        ent_coef=ENTROPY,
        policy_kwargs={"net_arch": HIDDEN, "activation_fn": torch.nn.ReLU},
        stats_window_size=samples,
        seed=seed,
        device="cpu",
        **SAME,
    )
    began = time.process_time()
    model.learn(samples)
    return time.process_time() - began, float(
        np.mean([it["r"] for it in model.ep_info_buffer or []])
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=360_000)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    samples = max(1, arguments.samples // BATCH) * BATCH
    torch.set_num_threads(1)
    ours(BATCH, 0), theirs(BATCH, 0)  # compile, and warm up
    results = np.array([(ours(samples, n), theirs(samples, n)) for n in range(arguments.seeds)])
    for name, (seconds, rewards) in zip(
        ("Sandlot", "Stable-Baselines3"), results.transpose(1, 2, 0)
    ):
        print(f"{name}: {estimate_mean(samples / seconds)} samples a CPU-second,", end=" ")
        print(f"reward {estimate_mean(rewards)}")
    print(f"Ratio of speeds: {estimate_mean(results[:, 1, 0] / results[:, 0, 0])}")


if __name__ == "__main__":
    main()
