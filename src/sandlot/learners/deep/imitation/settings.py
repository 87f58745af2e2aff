"""The settings of imitation."""

from pydantic import Field

from sandlot.core.player import Team
from sandlot.core.settings import idle_if
from sandlot.core.world import World
from sandlot.learners.deep.settings import Layers, NetworkLearner
from sandlot.nn.choosing import Chooser


class Imitation(NetworkLearner):
    """A network learns to choose as a teacher does, by DAgger. Needs PyTorch."""

    name = "imitate"
    trainer_class = "sandlot.learners.deep.imitation.trainer:ImitationTrainer"
    trains_controls = True

    hidden: Layers = (128, 128)
    batch: int = Field(8192, ge=2, le=2**22)
    minibatch: int = Field(256, ge=2, le=2**22)
    learning_rate: float = Field(2e-3, gt=0.0, le=1e30)

    teacher: str = "hand-coded"
    """Any PLAYER."""
    dagger: bool = True
    """The learner takes over, and the teacher only advises. If false, the teacher plays."""
    handover: float = Field(0.2, gt=0.0, le=1.0)
    """Over this share of the run, the teacher's share of the decisions falls from 1 to 0."""
    replay: int = Field(100_000, ge=2, le=2**24)
    """How many of the latest decisions are kept. Each epoch draws a batch from them."""
    entropy: float = Field(0.0, ge=0.0, le=1e3)
    """The weight of a bonus for staying random, which leaves a later learner room to explore."""
    greedy: bool = True
    """The saved policy takes its likeliest action. If false, it draws one."""

    def chooser(self) -> Chooser:
        return Chooser(self.greedy)

    def advisors(self) -> dict[str, str]:
        return {"teacher": self.teacher}

    def idle_settings(self, world: World, team: Team, *, continued: bool) -> dict[str, str]:
        return {
            **super().idle_settings(world, team, continued=continued),
            **idle_if(not self.dagger, "learner.dagger is false", "handover"),
        }
