"""The settings of VDN and QMIX, which differ only in their mixer."""

from pydantic import Field

from sandlot.core.player import Team
from sandlot.core.settings import idle_if
from sandlot.core.world import World
from sandlot.learners.deep.settings import Layers, NetworkLearner


class Mixing(NetworkLearner):
    trainer_class = "sandlot.learners.deep.mixing.trainer:MixingTrainer"

    hidden: Layers = (64, 64)
    batch: int = Field(4096, ge=2, le=2**22)
    minibatch: int = Field(512, ge=2, le=2**22)
    learning_rate: float = Field(1e-3, gt=0.0, le=1e30)
    gradient_limit: float = Field(10.0, gt=0.0, le=1e30)

    gamma: float = Field(0.99, ge=0.0, le=1.0)
    """The discount a tick."""
    trace_decay: float = Field(0.6, ge=0.0, le=1.0)
    """Lambda of the targets, a decision of the team."""
    epsilon: float = Field(0.05, ge=0.0, le=1.0)
    """The share of choices that are random while learning, in the end."""
    exploration: float = Field(0.2, gt=0.0, le=1.0)
    """Over this share of the run, that share falls from 1."""
    replay: int = Field(32_768, ge=2, le=2**24)
    """How many of the latest decisions are kept. Each epoch draws a batch from them."""

    def idle_settings(self, world: World, team: Team, *, continued: bool) -> dict[str, str]:
        return {
            **super().idle_settings(world, team, continued=continued),
            **idle_if(self.gamma == 0.0, "learner.gamma is 0", "trace_decay"),
            **idle_if(self.epsilon == 1.0, "learner.epsilon is 1", "exploration"),
        }


class VDN(Mixing):
    """Q-learning for a team, whose value is the sum of its members'. Needs PyTorch."""

    name = "vdn"


class QMIX(Mixing):
    """Q-learning for a team, whose value rises with each member's. Needs PyTorch."""

    name = "qmix"

    mixer_hidden: int = Field(32, ge=1, le=1024)
    """The width of the mixer's hidden layer."""
