"""The two networks at work: each batch is played in the compiled loop, then fitted to."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor

from sandlot.core.player import Player, Team, Tensors, Trainer
from sandlot.core.tensors import checked
from sandlot.learners.deep import rollout_buffer
from sandlot.learners.deep.q_networks import losses
from sandlot.learners.deep.q_networks.players import Explorer
from sandlot.learners.deep.q_networks.settings import AutoencoderSettings, FittedSettings
from sandlot.nn.compiled import check_trainable
from sandlot.nn.mlp import CPU, MLP, minibatches, threads

_INPUT_SPAN = 4.0
"""Each feature's stated range becomes -2 to 2, where a sigmoid bends."""
_GRADIENT_LIMIT = 10.0


class QNetworkTrainer(Trainer):
    """Fitted Q-iteration: a batch's targets come from the network that played it."""

    def __init__(
        self, settings: FittedSettings, team: Team, seed: int, tensors: Tensors | None
    ) -> None:
        self._settings, self._team, self._seed = settings, team, seed % 2**63
        low, high = np.array([(it.low, it.high) for it in team.role.features], np.float32).T
        self._mean, self._scale = (low + high) / 2, _INPUT_SPAN / np.maximum(high - low, 1e-6)
        rows = rollout_buffer.most_rows(team, settings.batch) * len(team.role.actions)
        check_trainable(rows, settings.q_widths(team), settings.widths(team))
        self.batch = rollout_buffer.RolloutBuffer.with_room(team, settings.batch, len(low))
        rng = np.random.default_rng(self._seed)
        self.networks = {"q": MLP(settings.q_widths(team), rng, CPU)}
        if settings.widths(team) != settings.q_widths(team):
            self.networks["head"] = MLP(settings.widths(team), rng, CPU)
        self._playing = list(self.networks.values())[-1]
        self._is_fresh = tensors is None
        if tensors is not None and "q" not in tensors:
            self._playing.take_layers(tensors)
        elif tensors is not None:
            for name, network in self.networks.items():
                network.restore(tensors, name)
            self._is_fresh = bool(checked(tensors, "is_fresh", np.bool_, 1)[0])
            rollout_buffer.restore(self.batch, tensors)

    def player(self) -> Player:
        rater = self._settings.rater(self._team, self.policy())
        policy = Explorer(rater, self._settings.epsilon, self.batch)
        return Player(policy, gamma=self._settings.gamma, reads_features=True, label="a Q-network")

    def policy(self) -> Tensors:
        actions = self._settings.widths(self._team)[0] - len(self._mean)
        return {
            **self._playing.named_layers(),
            "centre": np.pad(self._mean, (0, actions)),
            "scale": np.pad(self._scale, (0, actions), constant_values=1.0),
        }

    def checkpoint(self) -> Tensors:
        tensors = {"is_fresh": np.array([self._is_fresh]), **rollout_buffer.contents(self.batch)}
        for name, network in self.networks.items():
            tensors |= network.saved(name)
        return tensors

    def update(self, share_done: float = 0.0) -> None:
        if self.batch.has_room():
            return
        batch = {name: torch.tensor(it) for name, it in rollout_buffer.contents(self.batch).items()}
        states = (batch["inputs"] - torch.tensor(self._mean)) * torch.tensor(self._scale)
        with threads(1):  # these networks are too small to gain from more
            self._fit(states, batch, self._settings.learning_rate * (1.0 - share_done))
        self.batch.fill.count, self._is_fresh = 0, False
        for network in self.networks.values():
            network.check_finite("the network")

    def _fit(self, states: Tensor, batch: dict[str, Tensor], rate: float) -> None:
        q, played = self.networks["q"], batch["played"]
        best = losses.q_values(q.layers, states, batch["legal"]).amax(1)
        targets = (batch["reward"] + batch["discount"] * best[batch["next"]]).float()[played]
        actions = torch.eye(batch["legal"].shape[1])[batch["action"]]
        pairs = torch.cat([states, actions], 1)[played]
        for rows in self._minibatches(len(pairs)):
            q.differentiate(partial(losses.q_loss, pairs[rows], targets[rows]))
            q.optimiser_step(rate, _GRADIENT_LIMIT)

    def _minibatches(self, count: int) -> Iterator[Tensor]:
        rng = np.random.default_rng([self._seed, self.networks["q"].steps])
        settings = self._settings
        return minibatches(count, settings.minibatch, settings.epochs, rng)


class AutoencoderTrainer(QNetworkTrainer):
    """The stack plays. A Q-network learns from its play, and names the action to imitate."""

    _settings: AutoencoderSettings

    def _fit(self, states: Tensor, batch: dict[str, Tensor], rate: float) -> None:
        if self._is_fresh:
            self.pretrain(states)
        super()._fit(states, batch, rate)
        legal = batch["legal"]
        best = losses.q_values(self.networks["q"].layers, states, legal).argmax(1)
        for rows in self._minibatches(len(states)):
            loss = partial(losses.imitation_loss, states[rows], legal[rows], best[rows])
            self._playing.differentiate(loss)
            self._playing.optimiser_step(rate, _GRADIENT_LIMIT)

    def pretrain(self, inputs: Tensor) -> None:
        """Layer by layer: each learns to restore what the one below puts out."""
        settings, rng = self._settings, np.random.default_rng(self._seed)
        terms = (settings.weight_penalty, settings.sparsity, settings.sparsity_penalty)
        for layer in self._playing.layers[:-1]:
            width, restored = layer[0].shape
            pair = MLP([restored, width, restored], rng, CPU)
            for _ in range(settings.pretraining_steps):
                some = inputs[torch.from_numpy(rng.integers(len(inputs), size=settings.minibatch))]
                pair.differentiate(partial(losses.autoencoder_loss, some, *terms))
                pair.optimiser_step(settings.learning_rate, _GRADIENT_LIMIT)
            for own, trained in zip(layer, pair.layers[0]):
                own.copy_(trained)
            inputs = losses.output([layer], inputs).sigmoid()
