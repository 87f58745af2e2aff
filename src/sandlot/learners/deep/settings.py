"""What the deep learners have in common: settings, and the contract of their trainers."""

from abc import abstractmethod
from collections.abc import Callable
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np
from pydantic import Field, field_validator

from sandlot.core.player import Learner, Player, Team, Tensors, Trainer
from sandlot.core.settings import idle_if
from sandlot.core.world import World
from sandlot.errors import MissingExtraError
from sandlot.files.own_code import is_own
from sandlot.jit.records import Floats
from sandlot.learners.deep.experience import Experience
from sandlot.nn.architectures import NETWORKS, policy_graph
from sandlot.nn.choosing import Chooser, NetworkPolicy
from sandlot.nn.compiled import Network
from sandlot.nn.graph import Graph
from sandlot.runtime.batch import Batch
from sandlot.runtime.rows import Rows

Layers = Annotated[tuple[Annotated[int, Field(ge=1, le=4096)], ...], Field(max_length=8)]
Answer: TypeAlias = Callable[[Rows], tuple[Floats, Floats]]
"""From rows to their actions [row, control], and the notes that the trainer wants kept."""


class Tuning(NamedTuple):
    """How models are trained. The defaults stand for settings that only some learners offer."""

    minibatch: int
    sequence: int = 1
    anneal: bool = True
    gradient_limit: float = 10.0
    weight_decay: float = 0.0
    precision: str = "float32"


class BatchTrainer(Trainer):
    """It plays from outside a batch of games, and learns between rounds of whole episodes."""

    diagnostics: tuple[str, ...]
    """The names of what `learn` returns."""
    needs_state = False
    """Its rows are to have the global state."""
    needs_reviews = False
    """Or else the world's verdicts on earlier decisions."""

    @abstractmethod
    def actor(self, batch: Batch | None, seats: list[int], key: int, share_done: float) -> Answer:
        """For one episode in each game. It draws only on `key`. A lone game has no `batch`."""

    def kept(self, rows: Rows, actions: Floats, notes: Floats) -> tuple[Rows, Floats, Floats]:
        """What it is to learn from, now that these rows have been answered."""
        return rows, actions, notes

    @abstractmethod
    def learn(self, experience: Experience, share_done: float) -> list[float]: ...


class DeepLearner(Learner):
    trainer_class: ClassVar[str]
    """As `module:Class`, since importing it imports PyTorch."""

    batch: int = Field(16_384, ge=2, le=2**22)
    """Decisions between two updates, roughly: whole episodes are played."""
    minibatch: int = Field(1024, ge=2, le=2**22)
    """Decisions in one gradient step, or up to twice as many, so that none is left over."""
    epochs: int = Field(2, ge=1, le=100)
    """Passes over each batch."""
    learning_rate: float = Field(5e-4, gt=0.0, le=1e30)
    """Adam's, at first."""
    threads: int | None = Field(None, ge=1, le=1024)
    """For games and updates. The default is every core. The last bits of a run depend on it."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where networks act and learn. With auto, on a CUDA GPU if there is one."""

    def trainer(self, team: Team, seed: int, tensors: Tensors | None) -> Trainer:
        require_pytorch(f"Training with {self.name}")
        trainer: Trainer = resolve_name(self.trainer_class)(self, team, seed % 2**63, tensors)
        return trainer

    @abstractmethod
    def graph(self, team: Team) -> Graph | None:
        """The network that plays. None if it is the user's own."""

    def tuning(self) -> Tuning:
        return Tuning(self.minibatch)

    def prefixes(self, team: Team) -> list[str]:
        """Of each network's weights, in a saved policy."""
        return [""]

    def chooser(self) -> Chooser:
        """The saved policy's."""
        return Chooser(greedy=True)

    def frozen(self, team: Team, policy: Tensors) -> Player:
        graph = self.graph(team)
        if graph is None:
            require_pytorch("Playing a network of your own")
            own = resolve_name("sandlot.learners.deep.own_networks:OwnPolicy").of(
                self, team, policy
            )
            return Player(own, reads_features=True, label="a network")
        network = Network.holding(graph, policy, self.prefixes(team))
        memory = np.zeros((team.seats, graph.memory_size), np.float32)
        outputs = np.zeros(graph.output.size, np.float32)
        return Player(
            NetworkPolicy(network, self.chooser(), memory, outputs),
            reads_features=True,
            constants=(network.instructions, network.weights, network.mean, network.scale),
            label="a network",
        )


class NetworkLearner(DeepLearner):
    """It trains any network."""

    network: str = "mlp"
    """`mlp`, `gru`, `attention`, or a `torch.nn.Module` of your own as `file.py:Class`."""
    hidden: Layers = (256, 256)
    """The widths of its hidden layers. A GRU has that of the last."""
    shared: bool = True
    """All of a role's seats learn one network. If false, each has its own."""
    sequence: int = Field(16, ge=1, le=10_000)
    """How many of a seat's decisions a gradient goes back through, in a network with memory."""
    anneal: bool = True
    """The learning rate and any entropy bonus fall, in a straight line, to 0 at the run's end."""
    gradient_limit: float = Field(0.5, gt=0.0, le=1e30)
    """The greatest norm of each network's gradient."""
    weight_decay: float = Field(0.0, ge=0.0, le=1.0)
    """AdamW's."""
    precision: Literal["auto", "float32"] = "auto"
    """With auto, updates multiply large hidden layers in bfloat16, if the processor has it."""

    @field_validator("network")
    @classmethod
    def _is_a_network(cls, name: str) -> str:
        if name not in NETWORKS and not is_own(name):
            raise ValueError(f"choose {', '.join(NETWORKS)} or file.py:Class")
        return name

    def graph(self, team: Team) -> Graph | None:
        if self.network not in NETWORKS:
            return None
        return policy_graph(team.role, self.network, self.hidden)

    def prefixes(self, team: Team) -> list[str]:
        return [""] if self.shared else [f"member{number}." for number in range(team.members)]

    def tuning(self) -> Tuning:
        return Tuning._make(getattr(self, name) for name in Tuning._fields)

    def own_code(self) -> list[str]:
        return [] if self.network in NETWORKS else [self.network]

    def inherited_from(self, other: Learner) -> dict[str, Any] | None:
        if self.name != other.name and self.trains_controls and other.trains_controls:
            return other.model_dump(mode="json", include={"network", "hidden", "shared"})
        return super().inherited_from(other)

    def idle_settings(self, world: World, team: Team, *, continued: bool) -> dict[str, str]:
        is_own_network = self.network not in NETWORKS
        forgets = not is_own_network and self.network != "gru"
        return {
            **idle_if(team.members == 1, "only one seat learns", "shared"),
            **idle_if(forgets, f"learner.network is {self.network}, with no memory", "sequence"),
            **idle_if(is_own_network, "the network is your own", "hidden"),
        }


def require_pytorch(purpose: str) -> None:
    if find_spec("torch") is None:
        raise MissingExtraError(
            f'{purpose} needs PyTorch. In Sandlot\'s folder: pip install ".[deep]"'
        )
