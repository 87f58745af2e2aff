"""Writes a frozen player as the named arrays that `Policy.java` reads."""

import struct

import numpy as np
from numpy.typing import ArrayLike

from sandlot.core.player import Policy
from sandlot.core.role import Role
from sandlot.errors import SandlotError
from sandlot.learners.classic.meta import MetaPolicy
from sandlot.learners.classic.q_table import QPolicy
from sandlot.learners.classic.sarsa import TileValues
from sandlot.learners.classic.state_table import dense
from sandlot.nn.choosing import NetworkPolicy
from sandlot.nn.compiled import Network
from sandlot.nn.graph import Activation, Op


def policy_file(policy: Policy | None, member: int, role: Role, *, fine: bool) -> bytes:
    arrays = {"fine": fine, "actions": len(role.actions), "temperature": 0.0}
    parts = []
    for name, values in {**arrays, **_arrays(policy, member, role)}.items():
        numbers = np.asarray(values, ">f8").ravel()
        parts.append(struct.pack(f">H{len(name)}sI", len(name), name.encode(), len(numbers)))
        parts[-1] += numbers.tobytes()
    return struct.pack(">I", len(parts)) + b"".join(parts)


def _arrays(policy: Policy | None, member: int, role: Role) -> dict[str, ArrayLike]:
    match policy:
        case QPolicy() | MetaPolicy():
            strategies = len(policy.all_strategies) if isinstance(policy, MetaPolicy) else 0
            tallies = range(strategies, 2 * strategies)
            return {
                "table": np.delete(dense(policy.table, member, role.states), tallies, axis=1),
                "strategies": strategies,
                "temperature": policy.exploration.temperature,
            }
        case TileValues(tiles, weights):
            return {
                "tiles": weights[member % len(weights), : len(role.actions)].T,
                "axes": tiles.axes,
                "starts": tiles.starts,
                "joints": tiles.joint_features + tiles.joint_shifts,
                "strides": tiles.joint_strides,
                "tilings": tiles.tilings,
            }
        case NetworkPolicy():
            return {**_network(policy.network, member), "temperature": not policy.chooser.greedy}
    raise SandlotError("Only the policies of Sandlot's own learners and networks can be exported.")


def _network(network: Network, member: int) -> dict[str, ArrayLike]:
    """Java runs plain layers, whose input may end with a one-hot action."""
    nodes = np.asarray(network.instructions)
    if np.isin(nodes["op"], (Op.CONVOLUTION, Op.ATTENTION, Op.GRU)).any():
        raise SandlotError("A robot can play only a run whose learner.network is mlp.")
    layers = nodes[nodes["op"] == Op.LINEAR]
    inputs = nodes["width"][layers["first"][0]]
    actions = (0, inputs - len(network.mean))
    return {
        "centre": np.pad(network.mean, actions),
        "widths": [inputs, *layers["width"]],
        "sigmoid": (layers["activation"] == Activation.SIGMOID).any(),
        "weights": network.weights[member % len(network.weights)],
        "scale": np.pad(network.scale, actions, constant_values=1.0),
    }
