"""Linear SMDP Sarsa(lambda) over tiles, after Stone, Sutton and Kuhlmann (2005)."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import Field

from sandlot.core.player import (
    Learner,
    Player,
    Situation,
    Team,
    Tensors,
    Trainer,
    Transition,
)
from sandlot.core.settings import idle_if
from sandlot.core.tensors import checked
from sandlot.core.world import World
from sandlot.errors import SandlotError, check_memory
from sandlot.jit.decorators import compiled
from sandlot.jit.records import Floats, Integers, Record, Records
from sandlot.learners.classic.tiles import Tiles, axes_for, draw_joints
from sandlot.maths.sampling import best_legal, epsilon_greedy
from sandlot.maths.streams import Stream

_FAINTEST_TRACE = 0.01
_RING = 1024
"""Decisions that a trace can reach back over."""
_STATE = -1
"""The row of weights, after the actions' own, that all actions have in common."""


@compiled
class TileValues(NamedTuple):
    """Q(s, a) = V(s) + A(s, a), both linear in the tiles. As a policy, it is greedy."""

    tiles: Tiles
    weights: Floats
    """[member, row, tile]. Members share if there are fewer sets than members."""
    code: Integers
    advantages: Floats
    """Like `code`, for the situation last appraised."""

    def appraise(self, situation: Situation) -> None:
        self.tiles.encode(situation.features, self.code)
        weights = self.weights[situation.member % len(self.weights)]
        for action in range(len(self.advantages)):
            if situation.legal[action]:
                self.advantages[action] = self.tiles.total(weights[action], self.code)

    def rate(self, situation: Situation, values: Floats) -> bool:
        """Write each action's value. Returns True, since the best is chosen."""
        self.appraise(situation)
        for action in range(len(values)):
            values[action] = self.advantages[action]
        return True

    def choose(self, situation: Situation, stream: Stream) -> int:
        self.appraise(situation)
        return best_legal(self.advantages, situation.legal, stream)


class Rates(Record):
    first_alpha: float
    halving_ticks: float
    alpha: float
    epsilon: float
    trace_decay: float
    state_share: float
    diverged: bool


class Trail(Record):
    """Where a seat's past decisions lie in its ring."""

    newest: int
    length: int


@compiled
class SarsaPolicy(NamedTuple):
    """Accumulating traces, kept as each seat's recent decisions and what is left of each."""

    q: TileValues
    rates: Rates
    trails: Records[Trail]
    past_codes: Integers
    past_actions: Integers
    past_traces: Floats

    def begin(self, episode: int, tick: int) -> bool:
        self.rates.alpha = self.rates.first_alpha / (1.0 + tick / self.rates.halving_ticks)
        for trail in self.trails:
            trail.length = 0
        return not self.rates.diverged

    def choose(self, situation: Situation, stream: Stream) -> int:
        self.q.appraise(situation)
        trail = self.trails[situation.seat]
        trail.newest, trail.length = (trail.newest + 1) % _RING, min(trail.length + 1, _RING)
        kept = self.past_codes[situation.seat, trail.newest]
        for entry in range(len(kept)):
            kept[entry] = self.q.code[entry]
        return epsilon_greedy(self.q.advantages, situation.legal, self.rates.epsilon, stream)

    def learn(self, transition: Transition) -> None:
        q, rates, seat = self.q, self.rates, transition.after.seat
        weights = q.weights[transition.after.member % len(q.weights)]
        trail = self.trails[seat]
        first_age = int(transition.chose_again())
        slot = (trail.newest - first_age) % _RING
        self.past_actions[seat, slot], self.past_traces[seat, slot] = transition.action, 1.0

        code = self.past_codes[seat, slot]
        value = q.tiles.total(weights[_STATE], code) + q.tiles.total(
            weights[transition.action], code
        )
        error = transition.reward - value
        if transition.discount > 0.0:
            next_value = (
                q.tiles.total(weights[_STATE], q.code) + q.advantages[transition.next_action]
            )
            error += transition.discount * next_value
        if not abs(error) < 1e30:
            rates.diverged = True
            return

        for age in range(first_age, trail.length):
            slot = (trail.newest - age) % _RING
            trace, code = self.past_traces[seat, slot], self.past_codes[seat, slot]
            if trace < _FAINTEST_TRACE:
                trail.length = age
                break
            change, action = rates.alpha * error * trace, self.past_actions[seat, slot]
            q.tiles.shift(weights[_STATE], code, change * rates.state_share)
            q.tiles.shift(weights[action], code, change * (1.0 - rates.state_share))
            self.past_traces[seat, slot] = trace * transition.discount * rates.trace_decay


class Sarsa(Learner):
    """Sarsa(lambda) with tile coding, for decisions that last any number of ticks."""

    name = "sarsa"

    alpha: float = Field(0.125, gt=0.0, le=1.0)
    """The step size: the share of an error that one update removes."""
    alpha_halving_ticks: int = Field(0, ge=0)
    """The step size is alpha / (1 + ticks / this). With 0 it stays as it is."""
    epsilon: float = Field(0.01, ge=0.0, le=1.0)
    """The share of choices that are random while learning."""
    gamma: float = Field(0.99, ge=0.0, le=1.0)
    """The discount a tick."""
    trace_decay: float = Field(0.0, ge=0.0, le=1.0)
    """Lambda: what is left of an eligibility trace after one more decision."""
    state_share: float = Field(0.9, ge=0.0, lt=1.0)
    """How much of an update goes to a value that the state's actions share. The benchmark: 0."""
    shared: bool = True
    """All seats learn one set of weights. If false, each learns alone."""
    tilings: int = Field(32, ge=1, le=256)
    """Tilings for each feature."""
    joint_tilings: int = Field(32, ge=0, le=1024)
    """Tilings of several features together. The benchmark has none."""
    joint_features: int = Field(3, ge=2, le=8)
    """How many features each joint tiling spans."""
    width_scale: float = Field(1.0, gt=0.0)
    """Multiplies the tile widths that the world suggests."""

    def idle_settings(self, world: World, team: Team, *, continued: bool) -> dict[str, str]:
        return {
            **idle_if(team.members == 1, "only one seat learns", "shared"),
            **idle_if(self.gamma == 0.0, "learner.gamma is 0", "trace_decay"),
            **idle_if(len(team.role.features) <= 2, "there are too few features", "joint_features"),
            **idle_if(not self.joint_tilings, "learner.joint_tilings is 0", "joint_features"),
        }

    def trainer(self, team: Team, seed: int, tensors: Tensors | None) -> Trainer:
        q = self._values(team, tensors)
        if not np.allclose(
            q.tiles.axes[:, 2], axes_for(team.role.features, self.width_scale)[:, 2]
        ):
            raise SandlotError("The saved tiles have another width: keep its learner.width_scale.")
        rates = Rates.one(
            first_alpha=self.alpha,
            halving_ticks=self.alpha_halving_ticks or math.inf,
            epsilon=self.epsilon,
            state_share=self.state_share,
            trace_decay=self.trace_decay,
        )
        policy = SarsaPolicy(
            q=q,
            rates=rates,
            trails=Trail.many(team.seats),
            past_codes=np.zeros((team.seats, _RING, len(q.code)), np.int64),
            past_actions=np.zeros((team.seats, _RING), np.int64),
            past_traces=np.zeros((team.seats, _RING), np.float32),
        )
        return _SarsaTrainer(policy, self.gamma)

    def frozen(self, team: Team, policy: Tensors) -> Player:
        values = self._values(team, policy)
        return Player(values, reads_features=True, constants=(values.weights,), label="tile values")

    def _values(self, team: Team, tensors: Tensors | None) -> TileValues:
        features, actions = len(team.role.features), len(team.role.actions)
        sets = 1 if self.shared else team.members
        joints = draw_joints(features, self.joint_tilings, self.joint_features)
        if tensors is None:
            tiles = Tiles.on(axes_for(team.role.features, self.width_scale), joints, self.tilings)
            shape = (sets, actions + 1, int(tiles.starts[-1]))
            check_memory("The weights", 4 * math.prod(shape), "Use fewer tiles, or wider ones.")
            weights = np.zeros(shape, np.float32)
        else:
            span = joints.shape[1] if len(joints) else None
            joints = checked(tensors, "joints", np.float64, len(joints), span)
            tiles = Tiles.on(
                checked(tensors, "axes", np.float64, features, 3), joints, self.tilings
            )
            weights = checked(tensors, "weights", np.float32, sets, actions + 1, tiles.starts[-1])
        code = np.zeros(features + self.joint_tilings, np.int64)
        return TileValues(tiles, weights, code, np.zeros(actions, np.float32))


class _SarsaTrainer(Trainer):
    def __init__(self, policy: SarsaPolicy, gamma: float) -> None:
        self._policy, self._gamma = policy, gamma

    def player(self) -> Player:
        return Player(self._policy, gamma=self._gamma, reads_features=True, label="Sarsa")

    def policy(self) -> Tensors:
        self.update()
        tiles, weights = self._policy.q.tiles, self._policy.q.weights
        joints = tiles.joint_features + tiles.joint_shifts
        return {"axes": tiles.axes, "joints": joints, "weights": weights}

    def update(self, share_done: float = 0.0) -> None:
        if self._policy.rates.diverged:
            raise SandlotError(
                "Sarsa's values diverged. Lower learner.alpha or learner.trace_decay."
            )
