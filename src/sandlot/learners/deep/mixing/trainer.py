"""Q-learning on a team's mixed value."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from sandlot.core.player import Team, Tensors
from sandlot.core.tensors import checked
from sandlot.errors import SandlotError
from sandlot.jit.records import Floats
from sandlot.learners.deep.experience import Experience, lambda_returns
from sandlot.learners.deep.mixing.mixers import MonotonicMixer, summed
from sandlot.learners.deep.mixing.settings import QMIX, Mixing
from sandlot.learners.deep.models import mean_of, minibatches
from sandlot.learners.deep.settings import Answer
from sandlot.learners.deep.team_steps import TeamSteps, noting_earnings
from sandlot.learners.deep.trainer import ReplayTrainer
from sandlot.nn.choosing import Chooser
from sandlot.nn.distributions import ILLEGAL
from sandlot.runtime.batch import Batch
from sandlot.runtime.rows import Rows

_CANCELLED = 20
"""So many rewards do not add up to nothing by chance."""


class MixingTrainer(ReplayTrainer[Mixing]):
    """Each epoch's targets come from the networks as they were before it."""

    diagnostics = ("value_loss", "mean_value", "epsilon")

    def __init__(self, settings: Mixing, team: Team, seed: int, tensors: Tensors | None) -> None:
        self.needs_state = isinstance(settings, QMIX)
        self._unit = np.zeros(1)
        """The size of the first returns that were not 0, which is the unit of all values."""
        super().__init__(settings, team, seed, tensors)

    def build(self) -> None:
        self._mix: Callable[[Tensor, Tensor], Tensor] = summed
        if isinstance(self.settings, QMIX):
            sizes = self.team.members, len(self.team.state), self.settings.mixer_hidden
            self._mix = self.add("mixer", MonotonicMixer(*sizes)).module

    def chooser(self, share_done: float) -> Chooser:
        left = max(0.0, 1.0 - share_done / self.settings.exploration)
        return Chooser(True, self.settings.epsilon + left * (1.0 - self.settings.epsilon))

    def actor(self, batch: Batch | None, seats: list[int], key: int, share_done: float) -> Answer:
        actor = super().actor(batch, seats, key, share_done)

        def without_notes(rows: Rows) -> tuple[Floats, Floats]:
            return actor(rows)[0], rows.observation[:, :0]

        return noting_earnings(without_notes, batch, seats, self.settings.name)

    def fit(self, experience: Experience, share_done: float) -> list[float]:
        rate, losses, levels = self.settings.learning_rate * self.share_left(share_done), [], []
        for some in self.drawn_batches(experience):
            some_losses, level = self._fit_once(some, rate)
            losses += some_losses
            levels.append(level)
        return [mean_of(losses), float(np.mean(levels)), self.chooser(share_done).epsilon]

    def _fit_once(self, experience: Experience, rate: float) -> tuple[list[Tensor], float]:
        settings, members, width = self.settings, self.team.members, len(self.team.role.features)
        steps, inputs = TeamSteps.of(experience, members, settings.gamma), self.inputs(experience)
        network = self.pass_of(self.playing, inputs[:, :width], experience)
        rows, counts = self.tensor(steps.rows), self.tensor(steps.counts)
        states, legal = inputs[self.tensor(steps.any_row), width:], self.tensor(experience.legal)

        with torch.no_grad():
            values = network.every_row()
            best = values.masked_fill(~legal, ILLEGAL).argmax(1)
            played = self.tensor(experience.actions[:, 0]).long()
            actions = played.where(self.tensor(experience.deciding), best)
            ahead = values[rows, best[rows].where(self.tensor(steps.is_new), actions[rows])]
            team_values = self._mix(ahead * counts, states).cpu().numpy()
        unit = self._unit_for(steps, experience)
        trace = steps.rewards / np.float32(unit), steps.discounts, steps.goes_on
        targets = self.tensor(lambda_returns(team_values, *trace, settings.trace_decay))

        groups = None if network.groups is None else network.groups[steps.any_row]
        size, losses = max(1, settings.minibatch // members), []
        for some in minibatches(np.flatnonzero(steps.goes_on), groups, size, 1, self.rng):
            some = some.to(self.device)
            own = rows[some].flatten()
            chosen = network(own).gather(1, actions[own, None]).view(-1, members)
            loss = (self._mix(chosen * counts[some], states[some]) - targets[some]).square().mean()
            loss.backward()
            for model in self.models.values():
                model.step(rate)
            losses.append(loss.detach())
        return losses, unit * float(team_values[steps.goes_on].mean())

    def _unit_for(self, steps: TeamSteps, experience: Experience) -> float:
        if not self._unit[0]:
            nothing = np.zeros_like(steps.rewards)
            returns = lambda_returns(nothing, steps.rewards, steps.discounts, steps.goes_on, 1.0)
            self._unit[0] = np.sqrt(np.square(returns[steps.goes_on]).mean())
            if not steps.rewards.any() and np.count_nonzero(experience.rewards) > _CANCELLED:
                raise SandlotError(
                    f"{self.settings.name} learns from a team's mean reward, and these seats' "
                    "rewards cancel out. If they are rivals, give the others to --vs."
                )
        return float(self._unit[0]) or 1.0

    def policy(self) -> Tensors:
        return super().policy() | {"unit": self._unit}

    def checkpoint(self) -> Tensors:
        return super().checkpoint() | {"unit": self._unit}

    def restore(self, tensors: Tensors) -> None:
        super().restore(tensors)
        self._unit = checked(tensors, "unit", np.float64, 1)
