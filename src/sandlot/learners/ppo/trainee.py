"""PPO at work: a batch is gathered in the compiled loop, and learned from between episodes."""

from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import NDArray

from sandlot.core.errors import SandlotError
from sandlot.core.player import Player, Team, Tensors, Trainee
from sandlot.core.program import Program
from sandlot.core.records import Doubles, Floats, column
from sandlot.learners.ppo.rollouts import Batch, Collector, Fill, Step, estimate_advantages
from sandlot.learners.ppo.updates import Perceptron, Samples, policy_slope, value_slope
from sandlot.learners.tensors import checked

if TYPE_CHECKING:
    from sandlot.learners.ppo.learner import PPO

_MOST_INPUTS = 2**29
_SCALE_MEMORY = 0.9
"""How much of the returns' running mean and spread outlasts an update."""


class PPOTrainee(Trainee):
    def __init__(self, settings: "PPO", team: Team, seed: int, tensors: Tensors | None) -> None:
        self._settings, self._team, self._seed = settings, team, seed % 2**63
        self._device = _device(settings.device)
        self._features, actions = len(team.role.features), len(team.role.actions)
        inputs = self._features + team.seats * team.widest * settings.central_critic
        rows = settings.batch + team.members * (team.time_limit + 1)
        if rows * inputs > _MOST_INPUTS:
            raise SandlotError(
                f"A batch could need over {_MOST_INPUTS * 4 / 1e9:.0f} GB. "
                "Lower learner.batch or world.time_limit."
            )
        self.batch = Batch(
            fill=Fill.one(wanted=settings.batch),
            steps=Step.many(rows),
            inputs=np.zeros((rows, inputs), np.float32),
            legal=np.zeros((rows, actions), np.bool_),
        )
        rng = np.random.default_rng(self._seed)
        critic_hidden = (
            settings.hidden if settings.critic_hidden is None else settings.critic_hidden
        )
        self.actor = Perceptron(settings.widths(team), rng, self._device)
        self.critic = Perceptron([inputs, *critic_hidden, 1], rng, self._device)
        # Inputs are standardised by the first batch. A scale of 0 means that it is yet to come.
        self._centre, self._scale = np.zeros((2, inputs), np.float32)
        self._returns: Doubles = np.array([0.0, 1.0])
        """Their running mean and spread, which are the units of the critic's output."""
        self._steps = 0
        if tensors is not None:
            self._restore(tensors)

    def player(self) -> Player:
        policy = self._settings.network_policy(self._team, self.policy(), greedy=False)
        return Player(
            Collector(policy, self.batch, np.zeros((self._team.seats, 2), np.int64)),
            gamma=self._settings.gamma,
            reads_features=True,
            reads_everyone=self._settings.central_critic,
            label="PPO",
        )

    def policy(self) -> Tensors:
        own = slice(self._features)
        return {**self.actor.named_layers(), "centre": self._centre[own], "scale": self._scale[own]}

    def checkpoint(self) -> Tensors:
        batch, count = self.batch, self.batch.fill.count
        return {
            "actor": self.actor.state.cpu().numpy(),
            "critic": self.critic.state.cpu().numpy(),
            "standard": np.stack([self._centre, self._scale]),
            "returns": self._returns,
            "gradient_steps": np.array([self._steps], np.int64),
            "inputs": batch.inputs[:count],
            "legal": batch.legal[:count],
            **{name: column(batch.steps, name)[:count] for name in Step.dtype.names or ()},
        }

    def _restore(self, tensors: Tensors) -> None:
        if "actor" not in tensors:  # a policy: the critic starts afresh
            self.actor.take_layers(tensors)
            for name, array in (("centre", self._centre), ("scale", self._scale)):
                array[: self._features] = checked(tensors, name, np.float32, self._features)
            return
        for name, network in (("actor", self.actor), ("critic", self.critic)):
            saved = checked(tensors, name, np.float32, *network.state.shape)
            network.state.copy_(torch.from_numpy(saved))
        batch, inputs = self.batch, len(self._centre)
        self._centre, self._scale = checked(tensors, "standard", np.float32, 2, inputs)
        self._returns = checked(tensors, "returns", np.float64, 2)
        self._steps = int(checked(tensors, "gradient_steps", np.int64, 1)[0])
        batch.fill.count = count = min(len(tensors.get("inputs", ())), len(batch.inputs))
        columns = {name: column(batch.steps, name) for name in Step.dtype.names or ()}
        for name, array in {"inputs": batch.inputs, "legal": batch.legal, **columns}.items():
            array[:count] = checked(tensors, name, array.dtype.type, count, *array.shape[1:])
        if not (columns["next"][:count] >= -1).all() or (columns["next"][:count] >= count).any():
            raise SandlotError("The checkpoint's batch is damaged.")

    def tend(self, share_done: float = 0.0) -> None:
        if self.batch.fill.count < self.batch.fill.wanted:
            return
        usual_threads = torch.get_num_threads()
        torch.set_num_threads(self._settings.threads or usual_threads)
        try:
            self._update(share_done)
        finally:
            torch.set_num_threads(usual_threads)

    def _update(self, share_done: float) -> None:
        settings, samples = self._settings, self.samples()
        left = 1.0 - share_done if settings.anneal else 1.0
        rng, count = np.random.default_rng([self._seed, self._steps]), len(samples.actions)
        for _ in range(settings.epochs):
            order = torch.from_numpy(rng.permutation(count)).to(self._device)
            for index in order.tensor_split(max(1, count // settings.minibatch)):
                some = samples.rows(index)
                logits = self.actor.forward(some.inputs[:, : self._features])
                self.actor.backward(
                    policy_slope(logits, some, settings.clip, settings.entropy * left)
                )
                self.critic.backward(value_slope(self.critic.forward(some.inputs), some))
                self._steps += 1
                for network in (self.actor, self.critic):
                    network.descend(
                        self._steps, settings.learning_rate * left, settings.gradient_limit
                    )
        self.batch.fill.count = 0
        for name, network in (("policy", self.actor), ("critic", self.critic)):
            if not network.state.isfinite().all() or network.state[0].abs().max() > 1e6:
                raise SandlotError(
                    f"PPO's loss is no longer a finite number: the {name} diverged. The last good "
                    "checkpoint is kept. Lower learner.learning_rate, or check the world's rewards."
                )

    def samples(self) -> Samples:
        """The batch's played decisions, with their advantages and the critic's targets."""
        batch, count = self.batch, int(self.batch.fill.count)
        self._standardise(batch.inputs[:count])
        inputs = self._tensor((batch.inputs[:count] - self._centre) * self._scale)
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
            log_chances=self._tensor(column(batch.steps, "log_chance")[played]).float(),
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
            self._centre[unset] = inputs.mean(axis=0)[unset]
            self._scale[unset] = 1.0 / np.maximum(inputs.std(axis=0), floor)[unset]

    def _rescale_critic(self, mean: float, spread: float) -> None:
        """Follow the returns' scale, and keep the critic's values as they are (PopArt)."""
        old, memory = self._returns, _SCALE_MEMORY if self._steps else 0.0
        self._returns = new = memory * old + (1.0 - memory) * np.array([mean, max(spread, 1e-3)])
        if self._steps:
            weight, bias = self.critic.layers[-1]
            weight *= old[1] / new[1]
            bias.mul_(old[1] / new[1]).add_((old[0] - new[0]) / new[1])

    def _tensor(self, array: NDArray[Any]) -> torch.Tensor:
        return torch.from_numpy(array).to(self._device)


def _device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise SandlotError("learner.device is cuda, and PyTorch finds no GPU. Use auto or cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")
