"""PPO at work: a batch is gathered in the compiled loop, and learned from between episodes."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from sandlot.core.player import Player, Team, Tensors, Trainer
from sandlot.core.tensors import checked
from sandlot.errors import SandlotError
from sandlot.jit.program import Program
from sandlot.jit.records import Doubles, Floats, column
from sandlot.learners.deep import rollout_buffer
from sandlot.learners.deep.ppo.losses import Samples, policy_gradient, value_gradient
from sandlot.learners.deep.ppo.rollouts import Collector, estimate_advantages
from sandlot.learners.deep.ppo.settings import PPOSettings
from sandlot.nn.compiled import check_trainable
from sandlot.nn.mlp import MLP, minibatches, threads

_SCALE_MEMORY = 0.9
"""How much of the returns' running mean and standard deviation outlasts an update."""


class PPOTrainer(Trainer):
    def __init__(
        self, settings: PPOSettings, team: Team, seed: int, tensors: Tensors | None
    ) -> None:
        self._settings, self._team, self._seed = settings, team, seed % 2**63
        self._device = _device(settings.device)
        self._features = len(team.role.features)
        inputs = self._features + team.seats * team.widest * settings.central_critic
        hidden = settings.hidden if settings.critic_hidden is None else settings.critic_hidden
        widths = (settings.widths(team), [inputs, *hidden, 1])
        rows = min(2 * settings.minibatch, rollout_buffer.most_rows(team, settings.batch))
        check_trainable(rows, *widths)
        rng = np.random.default_rng(self._seed)
        self.batch = rollout_buffer.RolloutBuffer.with_room(team, settings.batch, inputs)
        self.actor, self.critic = (MLP(it, rng, self._device) for it in widths)
        # Inputs are standardised by the first batch. A scale of 0 means that it is yet to come.
        self._mean, self._scale = np.zeros((2, inputs), np.float32)
        self._returns: Doubles = np.array([0.0, 1.0])
        """Their running mean and standard deviation, which are the units of the critic's output."""
        if tensors is not None:
            self._restore(tensors)

    def player(self) -> Player:
        policy = self._settings.network_policy(self._team, self.policy(), greedy=False)
        return Player(
            Collector(policy, self.batch),
            gamma=self._settings.gamma,
            reads_features=True,
            reads_everyone=self._settings.central_critic,
            label="PPO",
        )

    def policy(self) -> Tensors:
        own = slice(self._features)
        return {**self.actor.named_layers(), "centre": self._mean[own], "scale": self._scale[own]}

    def checkpoint(self) -> Tensors:
        return {
            **self.actor.saved("actor"),
            **self.critic.saved("critic"),
            "standard": np.stack([self._mean, self._scale]),
            "returns": self._returns,
            **rollout_buffer.contents(self.batch),
        }

    def _restore(self, tensors: Tensors) -> None:
        if "actor" not in tensors:  # a policy: the critic starts afresh
            self.actor.take_layers(tensors)
            for name, array in (("centre", self._mean), ("scale", self._scale)):
                array[: self._features] = checked(tensors, name, np.float32, self._features)
            return
        self.actor.restore(tensors, "actor")
        self.critic.restore(tensors, "critic")
        self._mean, self._scale = checked(tensors, "standard", np.float32, 2, len(self._mean))
        self._returns = checked(tensors, "returns", np.float64, 2)
        rollout_buffer.restore(self.batch, tensors)

    def update(self, share_done: float = 0.0) -> None:
        if not self.batch.has_room():
            with threads(self._settings.threads):
                self._update(share_done)

    def _update(self, share_done: float) -> None:
        settings, samples = self._settings, self.samples()
        left = 1.0 - share_done if settings.anneal else 1.0
        rng, count = np.random.default_rng([self._seed, self.actor.steps]), len(samples.actions)
        for index in minibatches(count, settings.minibatch, settings.epochs, rng):
            some = samples.rows(index.to(self._device))
            logits = self.actor.forward(some.inputs[:, : self._features])
            self.actor.backward(
                policy_gradient(logits, some, settings.clip, settings.entropy * left)
            )
            self.critic.backward(value_gradient(self.critic.forward(some.inputs), some))
            for network in (self.actor, self.critic):
                network.optimiser_step(settings.learning_rate * left, settings.gradient_limit)
        self.batch.fill.count = 0
        self.actor.check_finite("PPO's policy")
        self.critic.check_finite("PPO's critic")

    def samples(self) -> Samples:
        """The batch's played decisions, with their advantages and the critic's targets."""
        batch, count = self.batch, int(self.batch.fill.count)
        self._standardise(batch.inputs[:count])
        inputs = self._tensor((batch.inputs[:count] - self._mean) * self._scale)
        parts = torch.split(inputs, self._settings.minibatch)
        outputs = torch.cat([self.critic.forward(part)[:, 0].clone() for part in parts])
        values = (outputs.cpu().numpy() * self._returns[1] + self._returns[0]).astype(np.float32)
        advantages = np.zeros(count, np.float32)
        decay = self._settings.trace_decay
        Program("PPO", estimate_advantages, batch.steps, values, decay, advantages)(count)

        played = np.flatnonzero(column(batch.steps, "played")[:count])
        advantages, returns = advantages[played], advantages[played] + values[played]
        self._rescale_critic(float(returns.mean()), float(returns.std()))
        return Samples(
            inputs=inputs if len(played) == count else inputs[self._tensor(played)],
            legal=self._tensor(batch.legal[played]),
            actions=self._tensor(column(batch.steps, "action")[played]),
            log_probs=self._tensor(column(batch.steps, "log_prob")[played]).float(),
            advantages=self._tensor((advantages - advantages.mean()) / (advantages.std() + 1e-8)),
            targets=self._tensor((returns - self._returns[0]) / self._returns[1]).float(),
        )

    def _standardise(self, inputs: Floats) -> None:
        unset = self._scale == 0.0
        if unset.any():
            # A feature that early play hardly varies must not be blown up for the rest of the run.
            floor = np.maximum(np.abs(inputs).max(axis=0) / 10.0, 0.25)
            floor[: self._features] = [
                (it.high - it.low) / 8.0 or 1.0 for it in self._team.role.features
            ]
            self._mean[unset] = inputs.mean(axis=0)[unset]
            self._scale[unset] = 1.0 / np.maximum(inputs.std(axis=0), floor)[unset]

    def _rescale_critic(self, mean: float, std: float) -> None:
        """Follow the returns' scale, and keep the critic's values as they are (PopArt)."""
        old, memory = self._returns, _SCALE_MEMORY if self.critic.steps else 0.0
        self._returns = new = memory * old + (1.0 - memory) * np.array([mean, max(std, 1e-3)])
        if self.critic.steps:
            weight, bias = self.critic.layers[-1]
            weight *= old[1] / new[1]
            bias.mul_(old[1] / new[1]).add_((old[0] - new[0]) / new[1])

    def _tensor(self, array: NDArray[Any]) -> torch.Tensor:
        return torch.from_numpy(array).to(self._device)


def _device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise SandlotError("learner.device is cuda, and PyTorch finds no GPU. Use auto or cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")
