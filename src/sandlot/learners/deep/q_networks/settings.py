"""The settings of the Q-network and the auto-encoder."""

from pydantic import Field

from sandlot.core.player import Team
from sandlot.core.settings import idle_if
from sandlot.core.world import World
from sandlot.learners.deep.settings import DeepLearner, Layers
from sandlot.nn.architectures import pair_graph, sigmoid_graph
from sandlot.nn.graph import Graph


class Fitted(DeepLearner):
    batch: int = Field(2048, ge=2, le=2**22)
    minibatch: int = Field(256, ge=2, le=2**22)
    learning_rate: float = Field(0.01, gt=0.0, le=1e30)
    """Adam's, at first. It falls, in a straight line, to 0 at the run's end."""

    hidden: Layers = (19,)
    """The widths of the Q-network's hidden layers."""
    gamma: float = Field(0.99, ge=0.0, le=1.0)
    """The discount a tick."""
    epsilon: float = Field(0.1, ge=0.0, le=1.0)
    """The share of choices that are random while learning."""

    def q_graph(self, team: Team) -> Graph:
        return pair_graph(len(team.role.features), self.hidden, len(team.role.actions))


class QNetwork(Fitted):
    """A sigmoid network from state and action to Q, fitted by Q-learning. Needs PyTorch."""

    name = "q-net"
    trainer_class = "sandlot.learners.deep.q_networks.trainers:QNetworkTrainer"

    def graph(self, team: Team) -> Graph:
        return self.q_graph(team)


class Autoencoder(Fitted):
    """Stacked sparse auto-encoders under a softmax that imitates a Q-network. Needs PyTorch."""

    name = "autoencoder"
    trainer_class = "sandlot.learners.deep.q_networks.trainers:AutoencoderTrainer"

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

    def graph(self, team: Team) -> Graph:
        return sigmoid_graph(len(team.role.features), self.encoders, len(team.role.actions))
