"""A trained policy as a plain function from observations to actions."""

import secrets
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sandlot.core.player import Player, Situation
from sandlot.core.role import Control
from sandlot.core.world import World
from sandlot.errors import SandlotError, checked_count
from sandlot.jit.decorators import inline, is_compiled, macro
from sandlot.jit.program import Program
from sandlot.jit.records import Doubles, Flags, Floats, Integers, Records
from sandlot.learners.deep.acting import Actor, member_numbers
from sandlot.maths.streams import Stream, subkey
from sandlot.nn.choosing import Chooser
from sandlot.runtime.batch_kernels import Row
from sandlot.runtime.game import LARGEST_SEED
from sandlot.runtime.rows import Rows


class PolicyFunction:
    """It takes one observation or many. With memory, each row is the same agent from call to call.

    `mask` says which actions are legal. `seat` matters if the seats learned apart. A table's
    observation is its state, which the environments give with `discrete=True`.
    """

    def __init__(
        self, world: World, player: Player, seats: Sequence[int], seed: int | None
    ) -> None:
        drawn = secrets.randbelow(LARGEST_SEED) if seed is None else seed
        self._key, self._calls = checked_count("seed", drawn, 0, LARGEST_SEED), 0
        self.role, self.seats = world.places()[seats[0]].role, list(seats)
        self._codec, self._player = world.codec(seats[0]), player
        self._members = member_numbers(self.seats, len(world.places()))
        self._policy = cast("Any", player.policy)
        self._is_network = hasattr(self._policy, "chooser")
        units = self._policy.memory.shape[-1] if self._is_network else 0
        self._memory = np.zeros((0, len(self._members), units), np.float32)
        self._actor: Actor | None = None

    def __call__(
        self, observations: Any, mask: ArrayLike | None = None, *, seat: ArrayLike | None = None
    ) -> Any:
        """An action for each: as the world's environment takes it."""
        rows, lead = self._rows(observations, mask, seat)
        self._calls += 1
        actions = self._actor_for(rows)(rows)[0] if self._is_network else self._chosen(rows)
        return self._codec.actions(actions.reshape(*lead, actions.shape[1]))

    def probabilities(
        self, observations: Any, mask: ArrayLike | None = None, *, seat: ArrayLike | None = None
    ) -> Doubles:
        """Of each of `role.actions`, with which a call would now take it. Memory stays as it is."""
        rows, lead = self._rows(observations, mask, seat)
        outputs, chooser = self._values(rows)
        values: Doubles = np.where(rows.mask, outputs[:, : len(self.role.actions)], -np.inf).astype(
            float
        )
        for own in self.role.choices().values():
            leads = values[:, own] - values[:, own].max(axis=1, keepdims=True)
            odds = leads == 0.0 if chooser.greedy else np.exp(leads)
            values[:, own] = odds / odds.sum(axis=1, keepdims=True)
        return values.reshape(*lead, len(self.role.actions))

    def reset(self, rows: ArrayLike | slice = slice(None)) -> None:
        """Forget, for these rows or all. Call it when their episodes begin."""
        if len(self._memory):
            self._memory[rows] = 0.0  # type: ignore[index]

    def _values(self, rows: Rows) -> tuple[Floats, Chooser]:
        if self._is_network:
            actor, memory = self._actor_for(rows), self._memory.copy()
            outputs, self._memory[:] = actor(rows)[1], memory
            return outputs, self._policy.chooser
        if not hasattr(self._policy, "rate"):
            raise SandlotError(f"Only its actions can be had of {self._player.label}.")
        values = np.zeros(rows.mask.shape, np.float32)
        is_greedy = Program("the values", _rate, self._policy, self._sheet(rows), values)()
        return values, Chooser(bool(is_greedy))

    def _chosen(self, rows: Rows) -> Floats:
        actions, stream = (
            np.zeros((len(rows), 1), np.float32),
            Stream.one(position=subkey(self._key, self._calls)),
        )
        values = self._policy, self._sheet(rows), stream, actions
        Program("the choices", _choose, *values, compiled=is_compiled(self._policy))()
        return actions

    def _sheet(self, rows: Rows) -> tuple[Any, ...]:
        states, members = rows.records["table_state"].copy(), self._members[rows.seat]
        return rows.seat.copy(), members, rows.observation, states, rows.mask, Control.many(0)

    def _actor_for(self, rows: Rows) -> Actor:
        games = len(rows) if self._memory.shape[2] else 1
        if self._actor is None or games != len(self._memory):
            if self._memory.any():
                raise SandlotError(
                    f"This policy remembers {len(self._memory)} agents, and was given {games}. "
                    "Call reset() first."
                )
            self._memory = np.zeros((games, *self._memory.shape[1:]), np.float32)
            network, chooser = self._policy.network, self._policy.chooser
            self._actor = Actor(self.role, network, chooser, self._key, self._members, self._memory)
        return self._actor

    def _rows(
        self, observations: Any, mask: ArrayLike | None, seat: ArrayLike | None
    ) -> tuple[Rows, tuple[int, ...]]:
        width, actions = len(self.role.features), len(self.role.actions)
        features, states = self._observed(observations)
        lead = features.shape[:-1]
        mask = self._codec.mask(observations) if mask is None else mask
        legal = _spread("mask", mask, (*lead, actions)) != 0
        legal = legal.reshape(states.size, actions)
        if not all(legal[:, own].any(axis=1).all() for own in self.role.choices().values()):
            raise SandlotError("mask leaves no action to choose.")
        seats = _spread("seat", self.seats[0] if seat is None else seat, lead).ravel()
        if seat is not None and (
            seats.dtype.kind not in "iu" or not np.isin(seats, self.seats).all()
        ):
            raise SandlotError(f"seat must be among {self.seats}.")
        records = np.zeros(len(seats), Row.dtype)
        records["episode"], records["seat"], records["tick"] = (
            np.arange(len(seats)),
            seats,
            self._calls,
        )
        records["deciding"], records["table_state"] = True, states.ravel()
        records["game"] = records["episode"] * bool(self._memory.shape[2])
        return Rows(
            records,
            np.array(features.reshape(-1, width), order="C"),
            np.array(legal, order="C"),
            None,
        ), lead

    def _observed(self, observations: Any) -> tuple[Floats, Integers]:
        width = len(self.role.features)
        if not self._player.reads_features:
            states = np.asarray(observations)
            if states.dtype.kind not in "iu" or ((states < 0) | (states >= self.role.states)).any():
                raise SandlotError(
                    f"This policy is a table, and takes states from 0 to {self.role.states - 1:,}. "
                    "The environments give them with discrete=True."
                )
            return np.zeros((*states.shape, width), np.float32), states
        try:
            features = self._codec.features(observations)
        except (KeyError, TypeError, ValueError):
            features = np.zeros(0, np.float32)
        if features.shape[-1:] != (width,) or not np.isfinite(features).all():
            raise SandlotError(
                f"A {self.role.name}'s observation is {width} finite numbers, and these are not."
            )
        return features, np.zeros(features.shape[:-1], np.int64)


def _spread(name: str, given: ArrayLike, shape: tuple[int, ...]) -> NDArray[Any]:
    try:
        return np.broadcast_to(given, shape)
    except ValueError:
        raise SandlotError(f"{name} must have the shape {shape}, not {np.shape(given)}.") from None


Sheet = tuple[Integers, Integers, Floats, Integers, Flags, Records[Control]]


@macro
def _situation(sheet: Sheet, row: int) -> Situation:
    seats, members, features, states, legal, ranges = sheet
    return Situation(
        seats[row],
        members[row],
        features[row],
        states[row],
        legal[row],
        False,
        True,
        features,
        features[row, :0],
        ranges,
    )


@inline
def _choose(
    unused: int, also_unused: int, policy: Any, sheet: Sheet, stream: Stream, actions: Floats
) -> int:
    for row in range(len(actions)):
        actions[row, 0] = policy.choose(_situation(sheet, row), stream)
    return 0


@inline
def _rate(unused: int, also_unused: int, policy: Any, sheet: Sheet, values: Floats) -> int:
    is_greedy = True
    for row in range(len(values)):
        is_greedy = policy.rate(_situation(sheet, row), values[row])
    return int(is_greedy)
