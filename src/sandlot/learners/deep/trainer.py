"""What every deep trainer does: hold models, act with one, save them and guard them."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cache
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sandlot.core.player import OUTSIDE, Player, Team, Tensors
from sandlot.core.spaces import Feature
from sandlot.errors import check_memory
from sandlot.jit.records import Integers
from sandlot.learners.deep import machine
from sandlot.learners.deep.acting import Actor, member_numbers
from sandlot.learners.deep.experience import Experience, Replay
from sandlot.learners.deep.models import Model, Module, Pass, minibatches
from sandlot.learners.deep.own_networks import TorchForward, new_networks
from sandlot.learners.deep.settings import Answer, BatchTrainer, DeepLearner
from sandlot.learners.deep.standardiser import Standardiser
from sandlot.maths.streams import subkey
from sandlot.nn.choosing import Chooser
from sandlot.nn.compiled import Network
from sandlot.nn.graph import Graph
from sandlot.nn.modules import GraphModule, Members
from sandlot.runtime.batch import Batch
from sandlot.runtime.pacing import cores

Settings = TypeVar("Settings", bound=DeepLearner)

_COPIES = 8
"""Of each weight: itself, its gradient, Adam's two moments, and those made to play and save."""
_FEW_ROWS, _LARGE_CALL = 64, 2**21
"""Below these rows, or rows times weights, PyTorch takes longer than the compiled pass."""
_ROW_BYTES = 100
"""Besides its features, state and actions."""


class DeepTrainer(BatchTrainer, Generic[Settings]):
    """A subclass adds any other models in `build`, and says in `fit` what they learn."""

    player_name = "actor"
    """Of the model that plays."""
    is_on_policy = False
    """If so, the network must learn as it played, and so stays in PyTorch's evaluation mode."""

    def __init__(self, settings: Settings, team: Team, seed: int, tensors: Tensors | None) -> None:
        self.settings, self.tuning, self.team, self.seed = settings, settings.tuning(), team, seed
        self.device, self.threads = (
            machine.device_named(settings.device),
            settings.threads or cores(),
        )
        self.models: dict[str, Model[Any]] = {}
        self.standardiser = Standardiser(team.role, self.state_features())
        self._check_memory()
        with machine.seeded(seed, self.device):
            self.playing = self.add(self.player_name, new_networks(settings, team))
            self.build()
        if tensors is not None:
            self.restore(tensors)

    def state_features(self) -> tuple[Feature, ...]:
        return self.team.state if self.needs_state else ()

    def other_graphs(self) -> list[Graph]:
        return []

    def rows_kept(self) -> int:
        return self.settings.batch + self.team.members * (self.team.time_limit + 1)

    def build(self) -> None:
        pass

    @abstractmethod
    def fit(self, experience: Experience, share_done: float) -> list[float]:
        """Returns the diagnostics."""

    def add(self, name: str, module: Module) -> Model[Module]:
        self.models[name] = model = Model(module, self.device, self.tuning)
        return model

    def player(self) -> Player:
        return OUTSIDE._replace(gamma=getattr(self.settings, "gamma", 1.0), trains=True)

    def chooser(self, share_done: float) -> Chooser:
        """While learning."""
        return Chooser(greedy=False)

    def actor(self, batch: Batch | None, seats: list[int], key: int, share_done: float) -> Answer:
        team, graph = self.team, self.settings.graph(self.team)
        networks, games = self.playing.module.eval(), batch.num_envs if batch else 1
        places = len(batch.world.places()) if batch else team.seats
        memory = np.zeros((games, places, networks.memory_size), np.float32)
        rest = self.chooser(share_done), key, member_numbers(seats, places), memory
        in_pytorch = cache(
            lambda: Actor(team.role, TorchForward(networks, self.standardiser), *rest)
        )
        # The first round is too short to be worth compiling for.
        if graph is None or self.device.type != "cpu" or not self.playing.steps:
            return in_pytorch()
        prefixes, many = (
            self.settings.prefixes(team),
            max(_FEW_ROWS, _LARGE_CALL // graph.weight_count),
        )
        compiled = cache(
            lambda: Actor(team.role, Network.holding(graph, self.policy(), prefixes), *rest)
        )
        return lambda rows: (compiled if len(rows) < many * len(prefixes) else in_pytorch)()(rows)

    def learn(self, experience: Experience, share_done: float) -> list[float]:
        key, is_own = subkey(self.seed, self.playing.steps), self.settings.own_code()
        self.rng = np.random.default_rng(key % 2**63)
        self.playing.module.train(not self.is_on_policy)
        with (
            machine.threads(self.threads),
            # cuDNN has no gradient for a recurrent layer that is in evaluation mode.
            torch.backends.cudnn.flags(not (is_own and self.is_on_policy), deterministic=True),
            machine.seeded(key, self.device) if is_own else nullcontext(),
        ):
            diagnostics = self.fit(experience, share_done)
            for name, model in self.models.items():
                model.check_finite(name)
        return diagnostics

    def policy(self) -> Tensors:
        return self.playing.module.saved() | self.standardiser.for_policy()

    def checkpoint(self) -> Tensors:
        saved = (model.saved(name) for name, model in self.models.items())
        return self.standardiser.saved() | {name: it for each in saved for name, it in each.items()}

    def restore(self, tensors: Tensors) -> None:
        """From a policy, only the model that plays is taken."""
        self.standardiser.restore(tensors)
        if self.is_checkpoint(tensors):
            for name, model in self.models.items():
                model.restore(tensors, name)
        else:
            self.playing.module.take(tensors)

    def is_checkpoint(self, tensors: Tensors) -> bool:
        return self.player_name in tensors

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def inputs(self, experience: Experience) -> Tensor:
        """Each row's features, and then the global state if it needs one, standardised."""
        parts = [experience.observations, experience.states][: 1 + self.needs_state]
        self.standardiser.fit_once(parts)
        mean, scale = self.tensor(self.standardiser.mean), self.tensor(self.standardiser.scale)
        return torch.cat([self.tensor(it) for it in parts], 1).sub_(mean).mul_(scale)

    def pass_of(self, model: Model[Members], inputs: Tensor, experience: Experience) -> Pass:
        return Pass(
            model.module,
            inputs,
            self.tensor(experience.members),
            experience.first,
            self.tuning.sequence,
        )

    def minibatches(
        self, items: Integers, groups: Integers | None, epochs: int
    ) -> Iterator[Tensor]:
        drawn = minibatches(items, groups, self.settings.minibatch, epochs, self.rng)
        return (it.to(self.device) for it in drawn)

    def share_left(self, share_done: float) -> float:
        """Of the learning rate."""
        return 1.0 - share_done if self.tuning.anneal else 1.0

    def members_of(self, graph: Graph) -> Members:
        prefixes = self.settings.prefixes(self.team)
        return Members([GraphModule(graph) for _ in prefixes], prefixes)

    def _check_memory(self) -> None:
        graphs = [it for it in (self.settings.graph(self.team), *self.other_graphs()) if it]
        weights = len(self.settings.prefixes(self.team)) * sum(it.weight_count for it in graphs)
        rows = min(2 * self.settings.minibatch, self.rows_kept())
        values = sum(node.size for graph in graphs for node in graph.nodes)
        size = 4 * (_COPIES * weights + 2 * rows * values)
        check_memory("The networks", size, "Use smaller layers or batches.")
        row = 4 * (len(self.standardiser.mean) + len(self.team.role.actions)) + _ROW_BYTES
        remedy = "Lower learner.batch, any learner.replay, or world.time_limit."
        check_memory("A batch", self.rows_kept() * row, remedy)


class ReplayTrainer(DeepTrainer[Settings]):
    """It keeps the latest episodes, and learns from batches that it draws from them."""

    def __init__(self, settings: Settings, team: Team, seed: int, tensors: Tensors | None) -> None:
        self._replay = Replay(dict(settings)["replay"])
        super().__init__(settings, team, seed, tensors)

    def rows_kept(self) -> int:
        return super().rows_kept() + self._replay.size

    def drawn_batches(self, latest: Experience) -> Iterator[Experience]:
        """One for each epoch."""
        self._replay.add(latest)
        for _ in range(self.settings.epochs):
            some = self._replay.sample(self.settings.batch, self.rng)
            yield some if some.deciding.any() else latest

    def checkpoint(self) -> Tensors:
        return super().checkpoint() | self._replay.saved()

    def restore(self, tensors: Tensors) -> None:
        super().restore(tensors)
        self._replay.restore(tensors)
