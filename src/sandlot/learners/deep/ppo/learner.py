"""PPO as a learner. PyTorch is imported only when it trains."""

from sandlot.core.player import Team, Tensors, Trainer
from sandlot.learners.deep.ppo.settings import PPOSettings
from sandlot.nn.compiled import require_pytorch


class PPO(PPOSettings):
    """Proximal policy optimisation, with one network for all of a role's seats. Needs PyTorch."""

    name = "ppo"

    def trainer(self, team: Team, seed: int, tensors: Tensors | None) -> Trainer:
        require_pytorch(self.name)
        from sandlot.learners.deep.ppo.trainer import PPOTrainer

        return PPOTrainer(self, team, seed, tensors)
