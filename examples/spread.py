"""MPE's simple_spread (Lowe et al., 2017): three agents cover three landmarks, and try not to bump.

sandlot train examples/spread.py:Spread
"""

from typing import NamedTuple

import numpy as np

from sandlot import kit

AGENTS, RADIUS, SECONDS, DAMPING = 3, 0.15, 0.1, 0.25
THRUSTS = 5.0 * np.array([0, -1, 1, -1j, 1j])
STIFFNESS, SOFTNESS = 100.0, 1e-3
PPO = {"hidden": (64, 64), "batch": 24_576, "minibatch": 2048, "learning_rate": 0.01, "clip": 0.3}
PPO |= {"gamma": 0.85, "trace_decay": 0.7, "entropy": 0.1, "weight_decay": 0.03}


@kit.compiled
class SpreadRules(NamedTuple):
    places: np.ndarray  # points are complex numbers
    velocities: np.ndarray
    landmarks: np.ndarray
    returns: np.ndarray

    def reset(self, seats, legal, stream):
        for n in range(AGENTS):
            for points in (self.places, self.landmarks):
                points[n] = complex(kit.between(stream, -1.0, 1.0), kit.between(stream, -1.0, 1.0))
            self.velocities[n], self.returns[n], seats[n].deciding = 0j, 0.0, True

    def step(self, seats, legal, stream):
        forces = self.push_on(0), self.push_on(1), self.push_on(2)
        for n in range(AGENTS):
            self.places[n] += self.velocities[n] * SECONDS
            self.velocities[n] *= 1.0 - DAMPING
            self.velocities[n] += (THRUSTS[seats[n].action] + forces[n]) * SECONDS
        (a, b, c), uncovered = self.places, 0.0
        for it in self.landmarks:
            uncovered += min(abs(a - it), abs(b - it), abs(c - it))
        for n in range(AGENTS):
            bumps = -1  # it touches itself
            for other in self.places:
                bumps += abs(other - self.places[n]) < 2.0 * RADIUS
            seats[n].reward, seats[n].deciding = -(uncovered + bumps) / 2.0, True
            self.returns[n] += seats[n].reward

    def push_on(self, agent):
        force = 0j
        for other in self.places:
            away = self.places[agent] - other
            if 0.0 < away.real**2 + away.imag**2 < 6.0 * RADIUS**2:  # further off, there is none
                overlap = SOFTNESS * np.logaddexp(0.0, (2.0 * RADIUS - abs(away)) / SOFTNESS)
                force += away * (STIFFNESS * overlap / abs(away))
        return force

    def sense(self, seat, features):
        me, marks = self.places[seat], self.landmarks
        first, second = self.places[1 if seat == 0 else 0], self.places[1 if seat == 2 else 2]
        offsets = marks[0] - me, marks[1] - me, marks[2] - me, first - me, second - me
        for n, point in enumerate((self.velocities[seat], me) + offsets + (0j, 0j)):  # noqa: RUF005
            features[2 * n], features[2 * n + 1] = point.real, point.imag

    def state(self, seat):
        return 0

    def script(self, seat, script, stream):
        return 0

    def measure(self, seat, metrics):
        metrics[0] = self.returns[seat]


class Spread(kit.World):
    metrics = (kit.Metric("return", "An agent's rewards in an episode"),)
    plays_to_the_limit, default_learner, default_ticks = True, "ppo", 2_500_000
    learner_defaults = {"ppo": PPO}  # noqa: RUF012
    time_limit: int = 25

    def places(self):
        marks, others = [f"landmark {n}" for n in range(AGENTS)], ["other 0", "other 1"]
        points = ["velocity", "place", *marks, *others, *(f"{it}'s message" for it in others)]
        features = [
            kit.Feature(f"{it}: {axis}", "m", -np.inf, np.inf, 0.5)
            for it in points
            for axis in "xy"
        ]
        role = kit.Role("agent", tuple(features), ("stay", "left", "right", "down", "up"), 1, {})
        return tuple(kit.Place(f"agent_{n}", role, 0) for n in range(AGENTS))

    def new_rules(self):
        return SpreadRules(*np.zeros((3, AGENTS), complex), np.zeros(AGENTS))

    def backdrop(self):
        return kit.Backdrop(-1.5 - 1.5j, 1.5 + 1.5j, "#ffffff", [], ticks_a_second=10)

    def figures(self, rules):
        agents = [kit.disc(it, RADIUS, "#3d8bfd", seat=n) for n, it in enumerate(rules.places)]
        return [*agents, *(kit.disc(it, 0.05, "#444444") for it in rules.landmarks)]
