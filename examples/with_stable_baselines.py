"""Stable-Baselines3's PPO learns keepaway; Sandlot judges the result and films it.

python examples/with_stable_baselines.py [DECISIONS]
"""

import sys

from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

import sandlot

decisions = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000

# With seat="side", one policy makes every keeper's decisions, one after another.
env = VecNormalize(make_vec_env(lambda: sandlot.gym_env("keepaway", "side"), n_envs=8, seed=0))
model = PPO("MlpPolicy", env, n_steps=256, batch_size=256, learning_rate=1e-3, seed=0, device="cpu")
model.learn(decisions)


def keeper(features):
    return model.predict(env.normalize_obs(features), deterministic=True)[0]


for name, player in (("ppo", keeper), ("random", "random")):
    print(name, sandlot.evaluate("keepaway", player, episodes=100).metrics["hold_seconds"])
sandlot.watch("keepaway", keeper, out="stable_baselines.html")
