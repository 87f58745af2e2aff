"""A role in Gymnasium's terms: its spaces, and its observations and actions in their forms."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sandlot.core.role import CONTINUOUS, Role
from sandlot.core.spaces import Continuous, Feature
from sandlot.errors import SandlotError
from sandlot.jit.records import Floats
from sandlot.runtime.batch import Batch


def box_of(features: Sequence[Feature]) -> spaces.Box:
    low, high = np.array([(it.low, it.high) for it in features], np.float32).T
    return spaces.Box(low, high, dtype=np.float32)


def observation_space(role: Role) -> spaces.Space[Any]:
    """A `Box`; or for a role with blocks, a `Dict` of them."""
    box = box_of(role.features)
    if not role.blocks:
        return box
    lows, highs = role.split(box.low), role.split(box.high)
    return spaces.Dict([(name, spaces.Box(low, highs[name])) for name, low in lows.items()])


def observed(role: Role, features: Floats) -> Any:
    return role.split(features) if role.blocks else features


def action_space(role: Role) -> spaces.Space[Any]:
    """A `Discrete`, a `MultiDiscrete` or a `Box`; or for heads of both kinds, a `Dict`."""
    if not role.controls():
        return spaces.Discrete(len(role.actions))
    low, high, first_action = np.array(role.controls(), np.float32).T
    if (first_action == CONTINUOUS).all():
        return spaces.Box(low, high)
    if (first_action != CONTINUOUS).all():
        return spaces.MultiDiscrete(high.astype(np.int64) + 1)
    return spaces.Dict(
        [
            (
                it.name,
                spaces.Box(*np.array([it.low, it.high], np.float32))
                if isinstance(it, Continuous)
                else spaces.Discrete(len(it.actions)),
            )
            for it in role.heads
        ]
    )


def add_mask(info: dict[str, Any], role: Role, legal: NDArray[np.int8]) -> None:
    """In the form that `action_space(role).sample` takes. A `Box` takes none."""
    if not role.heads or not role.controls():
        info["action_mask"] = legal
        return
    masks, first = dict[str, Any](), 0
    for head in role.heads:
        count = 0 if isinstance(head, Continuous) else len(head.actions)
        masks[head.name], first = legal[first : first + count] if count else None, first + count
    if all(it is not None for it in masks.values()):
        info["action_mask"] = tuple(masks.values())
    elif len(legal):
        info["action_mask"] = masks


def controls_of(role: Role, action: Any) -> NDArray[Any]:
    """An element of `action_space`, or many, with the numbers along the last axis."""
    if not isinstance(action, Mapping):
        return np.asarray(action)
    names = [head.name for head in role.heads]
    if set(action) != set(names):
        raise SandlotError(f"An action of a {role.name} has the parts {names}, not {list(action)}.")
    parts = (
        np.asarray(action[it.name])
        if isinstance(it, Continuous)
        else np.expand_dims(action[it.name], -1)
        for it in role.heads
    )
    try:
        return np.concatenate(list(parts), axis=-1)
    except ValueError:
        raise SandlotError(
            f"An action of a {role.name} must lie in {action_space(role)}."
        ) from None


def checked_controls(role: Role, actions: Any, agents: tuple[int, ...]) -> NDArray[Any]:
    """One row for each of an array of `agents`."""
    given, controls = controls_of(role, actions), len(role.controls())
    shape = (*agents, controls) if controls else agents
    if given.shape != shape:
        raise SandlotError(f"Actions must have the shape {shape}, not {given.shape}.")
    return given.reshape(-1, *shape[len(agents) :])


class Actions:
    """The actions of one game's seats, gathered one by one for a dense batch."""

    def __init__(self, batch: Batch) -> None:
        places = batch.world.places()
        self._places = [places[seat] for seat in batch.seats]
        self._controls = [len(place.role.controls()) for place in self._places]
        self._counts = [len(place.role.actions) for place in self._places]
        width = max(self._controls)
        self.array = (
            np.zeros((len(batch.seats), width)) if width else np.zeros(len(batch.seats), np.int64)
        )

    def set(self, agent: int, action: Any, mask: NDArray[Any] | None = None) -> None:
        """Without a `mask`, the batch checks that it is legal."""
        count, controls = self._counts[agent], self._controls[agent]
        if controls:
            name, role, _ = self._places[agent]
            given = controls_of(role, action)
            if given.shape != (controls,) or given.dtype.kind not in "iuf":
                raise SandlotError(f"{name} cannot play {action!r}: it takes {controls} numbers.")
            if mask is not None and not _is_legal(role, given, mask):
                raise SandlotError(
                    f"{name} cannot play {action!r}. Give finite numbers, and legal choices."
                )
            self.array[agent, :controls] = given
            return
        number = action if type(action) in (int, np.int64) else _whole_number(action)
        if not (0 <= number < count and (mask is None or mask[number])):
            legal = list(range(count)) if mask is None else np.flatnonzero(mask).tolist()
            raise SandlotError(
                f"{self._places[agent].name} cannot play {action!r}. Choose from {legal}."
            )
        self.array[agent] = number


def _is_legal(role: Role, controls: NDArray[Any], mask: NDArray[Any]) -> bool:
    return bool(np.isfinite(controls).all()) and all(
        first == CONTINUOUS or (value in range(int(high) + 1) and mask[first + int(value)])
        for value, (_, high, first) in zip(controls.tolist(), role.controls())
    )


def _whole_number(action: object) -> int:
    given = np.asarray(action)
    return int(given.item()) if given.size == 1 and given.dtype.kind in "iu" else -1


def only_role(batch: Batch) -> Role:
    first, *others = batch.roles.values()
    if any(role != first for role in others):
        raise SandlotError(
            'These seats have different roles. Use seat="side", or batch_env or parallel_env.'
        )
    return first
