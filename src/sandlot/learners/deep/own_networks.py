"""Networks that play through PyTorch: the user's own, and any on a GPU."""

from contextlib import nullcontext
from typing import Self

import numpy as np
import torch

from sandlot.core.player import Situation, Team, Tensors
from sandlot.core.role import Role
from sandlot.jit.records import Floats, Integers
from sandlot.learners.deep.acting import Actor
from sandlot.learners.deep.machine import seeded, threads
from sandlot.learners.deep.settings import DeepLearner
from sandlot.learners.deep.standardiser import Standardiser
from sandlot.maths.streams import Stream
from sandlot.nn.choosing import Chooser
from sandlot.nn.modules import GraphModule, Members, own_module


def new_networks(learner: DeepLearner, team: Team) -> Members:
    graph, prefixes = learner.graph(team), learner.prefixes(team)
    networks = [
        GraphModule(graph) if graph else own_module(learner.own_code()[0], team.role)
        for _ in prefixes
    ]
    return Members(networks, prefixes)


class TorchForward:
    """A `Forward`: arrays in and out."""

    def __init__(self, networks: Members, standardiser: Standardiser) -> None:
        self.networks, self.standardiser = networks, standardiser
        self._device = next(networks.parameters()).device
        self._may_draw = not isinstance(networks.networks[0], GraphModule)

    @classmethod
    def saved(cls, learner: DeepLearner, team: Team, policy: Tensors) -> Self:
        with seeded(0, torch.device("cpu")):
            networks, standardiser = new_networks(learner, team).eval(), Standardiser(team.role)
        networks.take(policy)
        standardiser.restore(policy)
        return cls(networks, standardiser)

    def __call__(
        self, features: Floats, members: Integers, memory: Floats, seed: int
    ) -> tuple[Floats, Floats]:
        own = self.standardiser.for_policy()
        arrays = (features - own["centre"]) * own["scale"], members, memory
        inputs, own_members, before = (torch.from_numpy(it).to(self._device) for it in arrays)
        draws = seeded(seed, self._device) if self._may_draw else nullcontext()
        # Idle helper threads of PyTorch would spin on the cores that the games need.
        with torch.no_grad(), threads(1), draws:
            outputs, after = self.networks.step(inputs, own_members, before)
        return outputs.float().contiguous().cpu().numpy(), after.cpu().numpy()


class OwnPolicy:
    """The user's network, as a player that the loop calls back."""

    def __init__(self, network: TorchForward, chooser: Chooser, seats: int) -> None:
        self.network, self.chooser = network, chooser
        self.memory = np.zeros((seats, 1, network.networks.memory_size), np.float32)

    @classmethod
    def of(cls, learner: DeepLearner, team: Team, policy: Tensors) -> Self:
        return cls(TorchForward.saved(learner, team, policy), learner.chooser(), team.seats)

    def twin(self) -> "OwnPolicy":
        """For another game."""
        return OwnPolicy(self.network, self.chooser, len(self.memory))

    def actor(self, role: Role, members: Integers, games: int, key: int) -> Actor:
        """For many games at once."""
        memory = np.zeros((games, len(members), self.memory.shape[-1]), np.float32)
        return Actor(role, self.network, self.chooser, key, members, memory)

    def choose(self, situation: Situation, stream: Stream) -> int | Floats:
        memory, member = self.memory[situation.seat], np.array([situation.member])
        if situation.first:
            memory[:] = 0.0
        features, seed = situation.features[None], int(stream.position) + 1
        (outputs,), memory[:] = self.network(features, member, memory, seed)
        controls, ranges = situation.controls, situation.control_ranges
        choice = self.chooser.act(outputs, situation.legal, ranges, controls, stream)
        return controls if len(controls) else choice
