"""A PettingZoo environment with unlike agents, which can be told to go wrong."""

import os
from pathlib import Path

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

OBSERVATIONS = {
    "picker_0": spaces.Dict(observation=spaces.Discrete(3), action_mask=spaces.MultiBinary(4)),
    "aimer": spaces.Box(-np.inf, np.inf, (1, 2)),
}
ACTIONS = {
    "picker_0": spaces.Discrete(4, start=1),
    "aimer": spaces.Tuple([spaces.Box(-2, 2, (1,)), spaces.MultiDiscrete([2])]),
}


class Odd(ParallelEnv):
    """The picker names what it sees and leaves after two steps. The aimer comes after one."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012
    possible_agents = list(ACTIONS)  # noqa: RUF012

    def __init__(self, steps=4, fault=None, arrival=1):
        self.steps, self.fault, self.arrival, self.episodes = steps, fault, arrival, 0
        print("An environment may print.")

    def observation_space(self, agent):
        return OBSERVATIONS[agent]

    def action_space(self, agent):
        return ACTIONS[agent]

    def reset(self, seed=None, options=None):
        self.rng, self.time, self.agents = np.random.default_rng(seed), 0, ["picker_0"]
        self.episodes += 1
        return self.observe(self.agents), {}

    def observe(self, agents):
        self.number, self.aim = self.rng.integers(3), self.rng.uniform(-1, 1)
        seen = {"observation": self.number, "action_mask": np.array([1, 1, 1, 0], np.int8)}
        every = {"picker_0": seen, "aimer": np.array([[self.aim, self.time]], np.float32)}
        return {it: every[it] for it in agents}

    def step(self, actions):
        assert list(actions) == self.agents
        assert all(ACTIONS[agent].contains(it) for agent, it in actions.items())
        assert actions.get("picker_0") != 4
        rewards = {}
        if "picker_0" in actions:
            rewards["picker_0"] = float(actions["picker_0"] - 1 == self.number)
        if "aimer" in actions:
            rewards["aimer"] = actions["aimer"][1][0] - abs(actions["aimer"][0][0] - self.aim)
        if self.fault and self.episodes > 3 and not Path(f"{self.fault}.mended").exists():
            self.go_wrong(rewards)
        self.time += 1
        present = self.agents + ["aimer"] * (self.time == self.arrival)
        ended = {it: it == "picker_0" and self.time == 2 for it in present}
        stopped = dict.fromkeys(present, self.time == self.steps)
        self.agents = [it for it in present if not (ended[it] or stopped[it])]
        return self.observe(present), rewards, ended, stopped, {}

    def go_wrong(self, rewards):
        if self.fault.endswith("dies"):
            os._exit(7)
        if self.fault.endswith("raises"):
            raise RuntimeError("The wheels came off")
        if self.fault.endswith("revives"):
            self.agents = list(ACTIONS) if self.time == 2 else self.agents
        else:
            rewards[self.agents[0]] = np.nan


print("So may its module.")
parallel_env = Odd
