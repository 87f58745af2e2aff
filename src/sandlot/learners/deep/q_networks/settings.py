"""The settings of the Q-network and the auto-encoder, and their saved policies as players."""

from abc import abstractmethod

import numpy as np
from pydantic import Field

from sandlot.core.player import Learner, Player, Team, Tensors
from sandlot.core.settings import idle_if
from sandlot.core.world import World
from sandlot.learners.deep.q_networks.players import Rater
from sandlot.nn.compiled import Layers, Network


class FittedSettings(Learner):
    hidden: Layers = (19,)
    """The widths of the Q-network's hidden layers."""
    gamma: float = Field(0.99, ge=0.0, le=1.0)
    """The discount a tick."""
    epsilon: float = Field(0.1, ge=0.0, le=1.0)
    """The share of choices that are random while learning."""
    batch: int = Field(2048, ge=2, le=2**22)
    """A fit follows the first episode that ends with this many decisions gathered."""
    minibatch: int = Field(256, ge=2, le=2**22)
    """Decisions in one gradient step."""
    epochs: int = Field(2, ge=1, le=100)
    """Passes over each batch."""
    learning_rate: float = Field(0.01, gt=0.0, le=1e30)
    """Adam's, at first. It falls, in a straight line, to 0 at the run's end."""

    def q_widths(self, team: Team) -> list[int]:
        return [len(team.role.features) + len(team.role.actions), *self.hidden, 1]

    @abstractmethod
    def widths(self, team: Team) -> list[int]:
        """Of the network that plays."""

    def rater(self, team: Team, tensors: Tensors) -> Rater:
        widths, values = self.widths(team), np.zeros(len(team.role.actions), np.float32)
        network = Network.holding(tensors, widths, sigmoid=True)
        return Rater(network, np.zeros(widths[0], np.float32), values)

    def frozen(self, team: Team, policy: Tensors) -> Player:
        rater = self.rater(team, policy)
        return Player(
            rater,
            reads_features=True,
            constants=(rater.network.weights,),
            label="a sigmoid network",
        )


class QNetworkSettings(FittedSettings):
    def widths(self, team: Team) -> list[int]:
        return self.q_widths(team)


class AutoencoderSettings(FittedSettings):
    encoders: Layers = (32, 16)
    """The widths of the auto-encoders, one upon another."""
    pretraining_steps: int = Field(500, ge=0, le=10**6)
    """Gradient steps for each, on the first batch."""
    weight_penalty: float = Field(1e-4, ge=0.0, le=1e3)
    """Lambda: the weight of half the sum of the squared weights."""
    sparsity: float = Field(0.1, gt=0.0, lt=1.0)
    """Rho: the mean activation that each unit should have."""
    sparsity_penalty: float = Field(0.1, ge=0.0, le=1e3)
    """Beta: the weight of the Kullback-Leibler divergence from it."""

    def idle_settings(self, world: World, team: Team, *, continued: bool) -> dict[str, str]:
        penalties = ("weight_penalty", "sparsity", "sparsity_penalty")
        pretraining = ("pretraining_steps", *penalties)
        return {
            **idle_if(not self.sparsity_penalty, "learner.sparsity_penalty is 0", "sparsity"),
            **idle_if(not self.pretraining_steps, "learner.pretraining_steps is 0", *penalties),
            **idle_if(not self.encoders, "there are no learner.encoders", *pretraining),
            **idle_if(continued, "a run that starts from another is not pre-trained", *pretraining),
        }

    def widths(self, team: Team) -> list[int]:
        return [len(team.role.features), *self.encoders, len(team.role.actions)]
