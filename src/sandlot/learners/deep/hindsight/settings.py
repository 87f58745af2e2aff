"""The settings of learning from hindsight."""

from pydantic import Field

from sandlot.core.player import Team, Tensors, Trainer
from sandlot.core.spaces import Continuous
from sandlot.errors import SandlotError
from sandlot.learners.deep.settings import Layers, NetworkLearner


class Hindsight(NetworkLearner):
    """A network learns to foresee what the world later says of each action. Needs PyTorch."""

    name = "hindsight"
    trainer_class = "sandlot.learners.deep.hindsight.trainer:HindsightTrainer"
    trains_controls = True

    hidden: Layers = (64,)
    batch: int = Field(65_536, ge=2, le=2**22)
    """Reviewed decisions between two updates, roughly: whole episodes are played."""
    minibatch: int = Field(512, ge=2, le=2**22)
    epochs: int = Field(1, ge=1, le=100)
    learning_rate: float = Field(2e-3, gt=0.0, le=1e30)

    temperature: float = Field(0.02, gt=0.0, le=1e30)
    """In the world's units of worth. An output is a foreseen worth divided by this."""
    focus: float = Field(0.07, ge=0.0, le=1e3)
    """The weight of the regret of its choice, beside the squared error over all actions."""

    def trainer(self, team: Team, seed: int, tensors: Tensors | None) -> Trainer:
        if not team.hindsight_ticks:
            raise SandlotError(
                "hindsight needs a world that reviews decisions, such as tanks with "
                "world.controls=full."
            )
        if any(isinstance(it, Continuous) for it in team.role.heads):
            raise SandlotError("hindsight learns choices, and this role has a continuous action.")
        return super().trainer(team, seed, tensors)
