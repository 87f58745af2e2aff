"""PPO's settings, and its saved policy as a player."""

from typing import Literal, Self

import numpy as np
from pydantic import Field

from sandlot.core.player import Learner, Player, Team, Tensors
from sandlot.core.settings import idle_if
from sandlot.core.world import World
from sandlot.learners.deep.ppo.rollouts import NetworkPolicy
from sandlot.nn.compiled import Layers, Network


class PPOSettings(Learner):
    hidden: Layers = (256, 256)
    """The widths of the policy's hidden layers."""
    critic_hidden: Layers | None = None
    """The critic's, if they are to differ."""
    central_critic: bool = False
    """The critic also sees what every other seat senses (MAPPO)."""
    batch: int = Field(16_384, ge=2, le=2**22)
    """An update follows the first episode that ends with this many decisions gathered."""
    minibatch: int = Field(1024, ge=2, le=2**22)
    """Decisions in one gradient step, or up to twice as many, so that none is left over."""
    epochs: int = Field(2, ge=1, le=100)
    """Passes over each batch."""
    learning_rate: float = Field(5e-4, gt=0.0, le=1e30)
    """Adam's, at first."""
    anneal: bool = True
    """The learning rate and the entropy bonus fall, in a straight line, to 0 at the run's end."""
    gamma: float = Field(0.99, ge=0.0, le=1.0)
    """The discount a tick."""
    trace_decay: float = Field(0.95, ge=0.0, le=1.0)
    """Lambda of the advantage estimate, a decision."""
    clip: float = Field(0.2, gt=0.0, le=1e3)
    """How far an action's probability may move in one update and still gain by it."""
    entropy: float = Field(0.01, ge=0.0, le=1e3)
    """The weight of the bonus for staying random."""
    gradient_limit: float = Field(0.5, gt=0.0, le=1e30)
    """The greatest norm of each network's gradient."""
    lesson_episodes: int = Field(0, ge=0, le=2**40)
    """The run begins with this many episodes of the world's first lesson, if it has one."""
    greedy: bool = False
    """The saved policy takes its likeliest action. If false, it draws one, as in training."""
    threads: int | None = Field(None, ge=1, le=1024)
    """For updates on the CPU. The default is PyTorch's. The last bits of a run depend on it."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where updates are computed. With auto, on a CUDA GPU if there is one."""

    def continued(self) -> Self:
        return self.changed({"lesson_episodes": 0})

    def idle_settings(self, world: World, team: Team, *, continued: bool) -> dict[str, str]:
        return {
            **idle_if(not world.lessons(), "this world has no lesson", "lesson_episodes"),
            **idle_if(self.gamma == 0.0, "learner.gamma is 0", "trace_decay"),
        }

    def curriculum(self, world: World) -> list[tuple[World, int]]:
        return [(lesson.guided, self.lesson_episodes) for lesson in world.lessons()[:1]]

    def frozen(self, team: Team, policy: Tensors) -> Player:
        played = self.network_policy(team, policy, greedy=self.greedy)
        return Player(
            played, reads_features=True, constants=(played.network.weights,), label="a network"
        )

    def widths(self, team: Team) -> list[int]:
        return [len(team.role.features), *self.hidden, len(team.role.actions)]

    def network_policy(self, team: Team, tensors: Tensors, *, greedy: bool) -> NetworkPolicy:
        logits = np.zeros(len(team.role.actions), np.float32)
        return NetworkPolicy(Network.holding(tensors, self.widths(team)), logits, greedy)
