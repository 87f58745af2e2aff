"""Fitted Q-iteration, and the auto-encoders that imitate it."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sandlot.core.player import Team, Tensors
from sandlot.learners.deep import machine
from sandlot.learners.deep.experience import Experience, lambda_returns
from sandlot.learners.deep.models import Model, Pass, mean_of
from sandlot.learners.deep.q_networks.settings import Autoencoder, Fitted
from sandlot.learners.deep.trainer import DeepTrainer
from sandlot.nn.architectures import sigmoid_graph
from sandlot.nn.choosing import Chooser
from sandlot.nn.distributions import ILLEGAL
from sandlot.nn.graph import Graph
from sandlot.nn.modules import GraphModule

_INPUT_SPAN = 4.0
"""Each feature's stated range becomes -2 to 2, where a sigmoid bends."""


class QNetworkTrainer(DeepTrainer[Fitted]):
    """A batch's targets come from the network that played it."""

    diagnostics: tuple[str, ...] = ("value_loss",)
    player_name = "q"

    def build(self) -> None:
        self.q = self.playing
        self.standardiser.span_ranges(_INPUT_SPAN)

    def chooser(self, share_done: float) -> Chooser:
        return Chooser(True, self.settings.epsilon)

    def fit(self, experience: Experience, share_done: float) -> list[float]:
        with machine.threads(1):  # these networks are too small to gain from more
            rate = self.settings.learning_rate * self.share_left(share_done)
            return self._fit(experience, self.inputs(experience), rate)

    def _fit(self, experience: Experience, inputs: Tensor, rate: float) -> list[float]:
        q = self.pass_of(self.q, inputs, experience)
        best = self._legal_values(q, experience).amax(1).clamp(min=-1e6).cpu().numpy()
        trace = experience.rewards, experience.discounts, experience.deciding
        targets, losses = self.tensor(lambda_returns(best, *trace, 0.0)), []
        actions = self.tensor(experience.actions).long()
        for rows in self.minibatches(
            np.flatnonzero(experience.deciding), None, self.settings.epochs
        ):
            loss = functional.mse_loss(q(rows).gather(1, actions[rows])[:, 0], targets[rows])
            loss.backward()
            self.q.step(rate)
            losses.append(loss.detach())
        return [mean_of(losses)]

    def _legal_values(self, q: Pass, experience: Experience) -> Tensor:
        return q.every_row().masked_fill(~self.tensor(experience.legal), ILLEGAL)


class AutoencoderTrainer(QNetworkTrainer):
    """The stack plays. A Q-network learns from its play, and names the action to imitate."""

    diagnostics = ("value_loss", "imitation_loss")
    player_name = "head"
    settings: Autoencoder

    def __init__(
        self, settings: Autoencoder, team: Team, seed: int, tensors: Tensors | None
    ) -> None:
        super().__init__(settings, team, seed, tensors)
        self._is_fresh = tensors is None or bool(tensors.get("is_fresh", [False])[0])

    def other_graphs(self) -> list[Graph]:
        return [self.settings.q_graph(self.team)]

    def build(self) -> None:
        super().build()
        self.q = self.add("q", self.members_of(*self.other_graphs()))

    def checkpoint(self) -> Tensors:
        return super().checkpoint() | {"is_fresh": np.array([self._is_fresh])}

    def _fit(self, experience: Experience, inputs: Tensor, rate: float) -> list[float]:
        if self._is_fresh:
            self.pretrain(inputs)
        diagnostics, losses = super()._fit(experience, inputs, rate), []
        best = self._legal_values(self.pass_of(self.q, inputs, experience), experience).argmax(1)
        head, illegal = (
            self.pass_of(self.playing, inputs, experience),
            ~self.tensor(experience.legal),
        )
        for rows in self.minibatches(
            np.flatnonzero(experience.deciding), None, self.settings.epochs
        ):
            loss = functional.cross_entropy(
                head(rows).masked_fill(illegal[rows], ILLEGAL), best[rows]
            )
            loss.backward()
            self.playing.step(rate)
            losses.append(loss.detach())
        return [*diagnostics, mean_of(losses)]

    def pretrain(self, inputs: Tensor) -> None:
        """Layer by layer: each learns to restore what the one below puts out."""
        settings, rng, self._is_fresh = self.settings, np.random.default_rng(self.seed), False
        for layer in [it for it in self.playing.module.modules() if isinstance(it, nn.Linear)][:-1]:
            graph = sigmoid_graph(layer.in_features, [layer.out_features], layer.in_features)
            with machine.seeded(self.seed, self.device):
                pair = Model(GraphModule(graph), self.device, self.tuning)
            encoder, decoder = pair.module.layers
            for _ in range(settings.pretraining_steps):
                some = inputs[self.tensor(rng.integers(len(inputs), size=settings.minibatch))]
                autoencoder_loss(some, encoder, decoder, settings).backward()
                pair.step(settings.learning_rate)
            layer.load_state_dict(encoder.state_dict())
            inputs = layer(inputs).sigmoid().detach()


def autoencoder_loss(
    inputs: Tensor, encoder: nn.Module, decoder: nn.Module, settings: Autoencoder
) -> Tensor:
    """The chapter's equations 2 to 4, for a sigmoid encoder and a linear decoder."""
    code = torch.sigmoid(encoder(inputs))
    error: Tensor = (decoder(code) - inputs).square().sum(1).mean()
    weights = sum(it.get_parameter("weight").square().sum() for it in (encoder, decoder)) / 2.0
    active = code.mean(0).clamp(1e-6, 1.0 - 1e-6)
    on, off = settings.sparsity, 1.0 - settings.sparsity
    divergence = (on * (on / active).log() + off * (off / (1.0 - active)).log()).sum()
    return error + settings.weight_penalty * weights + settings.sparsity_penalty * divergence
