"""Linear SMDP Sarsa(lambda) over tiles, after Stone, Sutton and Kuhlmann (2005)."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import Field

from sandlot.core.errors import SandlotError
from sandlot.core.jit import compiled
from sandlot.core.player import Learner, Player, Situation, Team, Tensors, Trainee, Transition
from sandlot.core.records import Floats, Integers, Record, Records
from sandlot.core.streams import Stream
from sandlot.learners.chance import best_legal, epsilon_greedy
from sandlot.learners.tensors import checked
from sandlot.learners.tiles import Tiles, grid_for

_FAINTEST_TRACE = 0.01
_LONGEST_TRACE = 1000


@compiled
class TileValues(NamedTuple):
    """Action values that are linear in the tiles. As a policy, it is greedy."""

    tiles: Tiles
    weights: Floats
    """[member, action, tile]. Members share if there are fewer sets than members."""
    windows: Integers
    values: Floats
    """Like `windows`, for the situation last appraised."""

    def appraise(self, situation: Situation) -> None:
        self.tiles.locate(situation.features, self.windows)
        weights = self.weights[situation.member % len(self.weights)]
        for action in range(len(self.values)):
            if situation.legal[action]:
                self.values[action] = self.tiles.total(weights[action], self.windows)

    def choose(self, situation: Situation, stream: Stream) -> int:
        self.appraise(situation)
        return best_legal(self.values, situation.legal, stream)


class Rates(Record):
    first_alpha: float
    halving_ticks: float
    alpha: float
    epsilon: float
    trace_decay: float
    diverged: bool


class Trail(Record):
    """Where a seat's past decisions lie in its ring."""

    newest: int
    length: int


@compiled
class SarsaPupil(NamedTuple):
    """Accumulating traces, kept as each seat's recent decisions and what is left of each."""

    q: TileValues
    rates: Rates
    trails: Records[Trail]
    past_windows: Integers
    past_actions: Integers
    past_traces: Floats

    def begin(self, episode: int, tick: int) -> bool:
        self.rates.alpha = self.rates.first_alpha / (1.0 + tick / self.rates.halving_ticks)
        for trail in self.trails:
            trail.length = 0
        return not self.rates.diverged

    def choose(self, situation: Situation, stream: Stream) -> int:
        self.q.appraise(situation)
        return epsilon_greedy(self.q.values, situation.legal, self.rates.epsilon, stream)

    def learn(self, transition: Transition) -> None:
        q, seat = self.q, transition.after.seat
        weights = q.weights[transition.after.member % len(q.weights)]
        trail, ring = self.trails[seat], self.past_actions.shape[1]
        trail.newest, trail.length = (trail.newest + 1) % ring, min(trail.length + 1, ring)
        self.past_actions[seat, trail.newest] = transition.action
        self.past_traces[seat, trail.newest] = 1.0
        windows = self.past_windows[seat, trail.newest]
        q.tiles.locate(transition.features, windows)

        target = transition.reward
        if transition.discount > 0.0:
            target += transition.discount * q.values[transition.next_action]
        error = target - q.tiles.total(weights[transition.action], windows)
        if not abs(error) < 1e30:
            self.rates.diverged = True
            return

        for age in range(trail.length):
            slot = (trail.newest - age) % ring
            trace = self.past_traces[seat, slot]
            if trace < _FAINTEST_TRACE:
                trail.length = age
                break
            change = self.rates.alpha * error * trace
            q.tiles.shift(
                weights[self.past_actions[seat, slot]], self.past_windows[seat, slot], change
            )
            self.past_traces[seat, slot] = trace * transition.discount * self.rates.trace_decay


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
    shared: bool = True
    """All seats learn one set of weights. If false, each learns alone."""
    tilings: int = Field(32, ge=1, le=256)
    """Tilings for each feature."""
    width_scale: float = Field(1.0, gt=0.0)
    """Multiplies the tile widths that the world suggests."""

    def trainee(self, team: Team, seed: int, tensors: Tensors | None) -> Trainee:
        ring = min(team.time_limit, _LONGEST_TRACE)
        rates = Rates.one(
            first_alpha=self.alpha,
            halving_ticks=self.alpha_halving_ticks or math.inf,
            epsilon=self.epsilon,
            trace_decay=self.trace_decay,
        )
        pupil = SarsaPupil(
            q=self._values(team, tensors),
            rates=rates,
            trails=Trail.many(team.seats),
            past_windows=np.zeros((team.seats, ring, len(team.role.features)), np.int64),
            past_actions=np.zeros((team.seats, ring), np.int64),
            past_traces=np.zeros((team.seats, ring), np.float32),
        )
        return _SarsaTrainee(pupil, self.gamma)

    def frozen(self, team: Team, policy: Tensors) -> Player:
        return Player(self._values(team, policy), reads_features=True, label="tile values")

    def _values(self, team: Team, tensors: Tensors | None) -> TileValues:
        features, actions = len(team.role.features), len(team.role.actions)
        sets = 1 if self.shared else team.members
        if tensors is None:
            grid = grid_for(team.role.features, self.tilings, self.width_scale)
            tiles = Tiles.on(grid, self.tilings)
            weights = np.zeros((sets, actions, tiles.starts[-1]), np.float32)
        else:
            tiles = Tiles.on(checked(tensors, "grid", np.float64, features, 3), self.tilings)
            weights = checked(tensors, "weights", np.float32, sets, actions, tiles.starts[-1])
        return TileValues(
            tiles, weights, np.zeros(features, np.int64), np.zeros(actions, np.float32)
        )


class _SarsaTrainee(Trainee):
    def __init__(self, pupil: SarsaPupil, gamma: float) -> None:
        self._pupil, self._gamma = pupil, gamma

    def player(self) -> Player:
        return Player(self._pupil, gamma=self._gamma, reads_features=True, label="Sarsa")

    def policy(self) -> Tensors:
        self.tend()
        return {"grid": self._pupil.q.tiles.grid, "weights": self._pupil.q.weights}

    def tend(self) -> None:
        if self._pupil.rates.diverged:
            raise SandlotError(
                "Sarsa's values diverged. Lower learner.alpha or learner.trace_decay."
            )
