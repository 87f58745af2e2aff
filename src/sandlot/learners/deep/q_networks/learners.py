"""The Q-network and the auto-encoder as learners. PyTorch is imported only when they train."""

from sandlot.core.player import Team, Tensors, Trainer
from sandlot.learners.deep.q_networks.settings import AutoencoderSettings, QNetworkSettings
from sandlot.nn.compiled import require_pytorch


class QNetwork(QNetworkSettings):
    """A sigmoid network from state and action to Q, fitted by Q-learning. Needs PyTorch."""

    name = "q-net"

    def trainer(self, team: Team, seed: int, tensors: Tensors | None) -> Trainer:
        require_pytorch(self.name)
        from sandlot.learners.deep.q_networks.trainers import QNetworkTrainer

        return QNetworkTrainer(self, team, seed, tensors)


class Autoencoder(AutoencoderSettings):
    """Stacked sparse auto-encoders under a softmax that imitates a Q-network. Needs PyTorch."""

    name = "autoencoder"

    def trainer(self, team: Team, seed: int, tensors: Tensors | None) -> Trainer:
        require_pytorch(self.name)
        from sandlot.learners.deep.q_networks.trainers import AutoencoderTrainer

        return AutoencoderTrainer(self, team, seed, tensors)
