"""An agent's Gymnasium spaces as a role, and its observations and actions in a role's forms."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from sandlot.core.codec import Codec
from sandlot.core.role import Role
from sandlot.core.spaces import Continuous, Discrete, Feature, Head, Image, Vector
from sandlot.errors import SandlotError
from sandlot.jit.records import Flags, Floats

_MASK = "action_mask"
_UNBOUNDED_ACTION = 10.0
_MOST_FEATURES = 250_000


class AgentSpaces(NamedTuple):
    observation: spaces.Space[Any]
    action: spaces.Space[Any]

    def role(self, name: str) -> Role:
        parts = [space for _, space in self._parts()]
        for space in parts:
            if not space.is_np_flattenable:
                raise SandlotError(f"A {name} observes a {space}, whose size is not fixed.")
        if (count := sum(map(spaces.flatdim, parts))) > _MOST_FEATURES:
            raise SandlotError(
                f"A {name} observes {count:,} numbers. The limit is {_MOST_FEATURES:,}."
            )
        blocks = [_block(str(key or "observation"), space) for key, space in self._parts()]
        return Role.of(name, blocks, list(_heads("action", self.action)))

    def features(self, observation: Any) -> Floats:
        parts: list[Any] = [
            spaces.flatten(space, observation if key is None else observation[key])
            for key, space in self._parts()
        ]
        return np.concatenate(parts, dtype=np.float32)

    def mask(self, observation: Any, info: Mapping[str, Any]) -> Flags | None:
        """None if the environment gives none, or one that leaves no action."""
        has_own = isinstance(observation, Mapping) and _MASK in observation
        mask = observation[_MASK] if has_own else info.get(_MASK)
        return (
            None if mask is None or not np.any(flat := np.hstack(mask)) else flat.astype(np.bool_)
        )

    def action_of(self, numbers: Floats) -> Any:
        return _action(self.action, iter(numbers.tolist()))

    def _parts(self) -> list[tuple[str | None, spaces.Space[Any]]]:
        if isinstance(self.observation, spaces.Dict):
            return [it for it in self.observation.items() if it[0] != _MASK]
        return [(None, self.observation)]


class ForeignCodec(Codec):
    """Many observations are a sequence of them. Many actions are an array, or else a list."""

    def __init__(self, role: Role, own: AgentSpaces) -> None:
        super().__init__(role)
        self._own = own

    def features(self, observations: Any) -> Floats:
        if _is_one(self._own.observation, observations):
            return self._own.features(observations)
        return np.array([self.features(it) for it in observations])

    def mask(self, observations: Any) -> Any:
        if not _is_one(self._own.observation, observations):
            return np.array([self.mask(it) for it in observations])
        legal = self._own.mask(observations, {})
        return np.ones(len(self.role.actions), np.bool_) if legal is None else legal

    def actions(self, numbers: Floats) -> Any:
        if numbers.ndim == 1:
            return self._own.action_of(numbers)
        each = [self.actions(it) for it in numbers]
        return each if self._own.action.shape is None else np.array(each)


def _is_one(space: spaces.Space[Any], given: Any) -> bool:
    """Is this one observation, and not a sequence of them?"""
    if isinstance(space, spaces.Dict):
        return isinstance(given, Mapping)
    if isinstance(space, spaces.Tuple):
        return isinstance(given, tuple) and all(map(_is_one, space, given))
    return np.ndim(given) <= len(space.shape or ())


def _block(name: str, space: spaces.Space[Any]) -> Image | Vector:
    if isinstance(space, spaces.Box) and len(space.shape) == 3:
        return Image(name, *space.shape)
    flat: Any = spaces.flatten_space(space)
    features = (
        Feature(
            f"{name} {number}", "", low, high, (high - low) / 4 if 0 < high - low < 1e9 else 1.0
        )
        for number, (low, high) in enumerate(zip(flat.low.tolist(), flat.high.tolist()))
    )
    return Vector(name, tuple(features))


def _heads(name: str, space: spaces.Space[Any]) -> Iterator[Head]:
    if isinstance(space, spaces.Discrete):
        yield Discrete(name, tuple(str(space.start + number) for number in range(space.n)))
    elif isinstance(space, spaces.Box):
        low = np.where(
            space.bounded_below, space.low, np.minimum(space.high, 0) - _UNBOUNDED_ACTION
        )
        high = np.where(
            space.bounded_above, space.high, np.maximum(space.low, 0) + _UNBOUNDED_ACTION
        )
        yield Continuous(name, tuple(low.flat), tuple(high.flat))
    else:
        for key, part in _action_parts(space).items():
            yield from _heads(f"{name} {key}", part)


def _action_parts(space: spaces.Space[Any]) -> Mapping[Any, spaces.Space[Any]]:
    if isinstance(space, spaces.MultiDiscrete):
        choices = zip(space.nvec.flat, space.start.flat)
        return {n: spaces.Discrete(count, start=start) for n, (count, start) in enumerate(choices)}
    if isinstance(space, spaces.MultiBinary):
        return dict.fromkeys(range(spaces.flatdim(space)), spaces.Discrete(2))
    if isinstance(space, spaces.Tuple | spaces.Dict):
        return space.spaces if isinstance(space, spaces.Dict) else dict(enumerate(space))
    raise SandlotError(f"Sandlot cannot choose an action in {space}.")


def _action(space: spaces.Space[Any], numbers: Iterator[float]) -> Any:
    if isinstance(space, spaces.Discrete):
        return int(space.start + next(numbers))
    if isinstance(space, spaces.Box):
        values = np.fromiter(numbers, float, spaces.flatdim(space)).reshape(space.shape)
        values = values if np.issubdtype(space.dtype, np.floating) else values.round()
        return values.clip(space.low, space.high).astype(space.dtype)
    parts = {key: _action(part, numbers) for key, part in _action_parts(space).items()}
    if isinstance(space, spaces.Tuple | spaces.Dict):
        return parts if isinstance(space, spaces.Dict) else tuple(parts.values())
    return np.array(list(parts.values()), space.dtype).reshape(space.shape or ())
