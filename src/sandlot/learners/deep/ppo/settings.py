"""PPO's settings."""

from typing import Self

from pydantic import Field

from sandlot.core.player import Team
from sandlot.core.settings import idle_if
from sandlot.core.world import World
from sandlot.learners.deep.settings import Layers, NetworkLearner
from sandlot.nn.choosing import Chooser


class PPO(NetworkLearner):
    """Proximal policy optimisation, of any network and any action. Needs PyTorch."""

    name = "ppo"
    trainer_class = "sandlot.learners.deep.ppo.trainer:PPOTrainer"
    trains_controls = True

    critic_hidden: Layers | None = None
    """The critic's hidden layers, if they are to differ from `hidden`."""
    central_critic: bool = False
    """The critic also sees the global state (MAPPO)."""
    team_reward: bool = False
    """The seats share their mean reward, and a return goes on from the team's next decision."""
    gamma: float = Field(0.99, ge=0.0, le=1.0)
    """The discount a tick."""
    trace_decay: float = Field(0.95, ge=0.0, le=1.0)
    """Lambda of the advantage estimate, a decision."""
    clip: float = Field(0.2, gt=0.0, le=1e3)
    """How far an action's probability may move in one update and still gain by it."""
    entropy: float = Field(0.01, ge=0.0, le=1e3)
    """The weight of the bonus for staying random."""
    lesson_episodes: int = Field(0, ge=0, le=2**40)
    """The run begins with this many episodes of the world's first lesson, if it has one."""
    greedy: bool = False
    """The saved policy takes its likeliest action. If false, it draws one, as in training."""

    def chooser(self) -> Chooser:
        return Chooser(self.greedy)

    def continued(self) -> Self:
        return self.changed({"lesson_episodes": 0})

    def idle_settings(self, world: World, team: Team, *, continued: bool) -> dict[str, str]:
        idle = super().idle_settings(world, team, continued=continued)
        if self.critic_hidden is None:
            idle.pop("hidden", None)
        return {
            **idle,
            **idle_if(not world.lessons(), "this world has no lesson", "lesson_episodes"),
            **idle_if(team.members == 1, "only one seat learns", "team_reward"),
            **idle_if(self.gamma == 0.0, "learner.gamma is 0", "trace_decay"),
        }

    def curriculum(self, world: World) -> list[tuple[World, int]]:
        return [(lesson.guided, self.lesson_episodes) for lesson in world.lessons()[:1]]
