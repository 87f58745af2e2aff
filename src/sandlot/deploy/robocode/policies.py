"""Writes a frozen player as the named arrays that `Policy.java` reads."""

import struct

import numpy as np
from numpy.typing import ArrayLike

from sandlot.core.player import Policy
from sandlot.core.role import Role
from sandlot.errors import SandlotError
from sandlot.jit.records import Record, Records, column
from sandlot.learners.classic.meta import MetaPolicy
from sandlot.learners.classic.q_table import QPolicy
from sandlot.learners.classic.sarsa import TileValues
from sandlot.learners.classic.state_table import dense
from sandlot.nn.choosing import NetworkPolicy
from sandlot.nn.compiled import Network
from sandlot.nn.graph import Op
from sandlot.worlds.tanks.duel.views import DODGE_VIEWS, GUN_VIEWS
from sandlot.worlds.tanks.world import Tanks


def policy_file(policy: Policy | None, member: int, world: Tanks) -> bytes:
    """With the full controls and no policy, the robot plays as `hand-coded` does."""
    role, is_full = world.places()[0].role, world.controls == "full"
    arrays: dict[str, ArrayLike] = {
        "fine": world.controls == "fine",
        "actions": len(role.actions),
        "temperature": 0.0,
        **(_columns("gun", GUN_VIEWS) | _columns("dodge", DODGE_VIEWS) if is_full else {}),
        **({} if is_full and policy is None else _arrays(policy, member, role)),
    }
    parts = []
    for name, values in arrays.items():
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
    if np.isin(column(network.instructions, "op"), (Op.CONVOLUTION, Op.ATTENTION, Op.GRU)).any():
        raise SandlotError("A robot can play only a run whose learner.network is mlp.")
    return {
        **_columns("node", network.instructions),
        "weights": network.weights[member % len(network.weights)],
        "centre": network.mean,
        "scale": network.scale,
    }


def _columns(title: str, records: Records[Record]) -> dict[str, ArrayLike]:
    return {f"{title}.{it}": column(records, it) for it in np.asarray(records).dtype.names or ()}
