"""The rules of a world whose game is an environment in a worker process."""

import logging
import weakref
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np

from sandlot.core.role import Role
from sandlot.core.world import Seat
from sandlot.errors import SandlotError, WorldFailedError
from sandlot.jit.records import Doubles, Flags, Floats, Records
from sandlot.maths.streams import Stream, below
from sandlot.worlds.foreign.messages import Maker, Outcome
from sandlot.worlds.foreign.workers import Worker, worker

log = logging.getLogger("sandlot.watch")

_numbers = count()


class RemoteGame:
    def __init__(self, maker: Maker, process: int = 0) -> None:
        self._maker, self._number = maker, next(_numbers)
        self._worker: Worker = worker(process)
        weakref.finalize(self, self._worker.request, self._number, maker, "close")

    def request(self, name: str, *arguments: object) -> None:
        self._worker.request(self._number, self._maker, name, *arguments)

    def reply(self) -> Any:
        return self._worker.reply(self._number, self._maker)

    def ask(self, name: str, *arguments: object) -> Any:
        self.request(name, *arguments)
        return self.reply()

    def __reduce__(self) -> Any:
        raise SandlotError("A game of a PettingZoo environment cannot be copied.")


class ForeignRules:
    def __init__(self, maker: Maker, roles: Sequence[Role], process: int = 0) -> None:
        self.game, self._maker, self._roles = RemoteGame(maker, process), maker, roles
        self._has_controls = np.array([[bool(role.controls())] for role in roles])
        self._features = [np.zeros(len(role.features), np.float32) for role in roles]
        self._returns = np.zeros(len(roles))
        self._is_stepping, self._draws = False, True

    def picture(self) -> bytes:
        """A JPEG, or nothing. A run's report must not be lost for want of one."""
        try:
            return bytes(self.game.ask("picture")) if self._draws else b""
        except WorldFailedError as error:
            log.warning("The replay shows only the agents. %s", error)
            self._draws = False
            return b""

    def twin(self, process: int) -> "ForeignRules":
        return ForeignRules(self._maker, self._roles, process)

    def reset(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        self._returns[:], self._is_stepping = 0.0, False
        self._features = [np.zeros_like(it) for it in self._features]
        self._take(self.game.ask("reset", below(stream, 2**31)), np.asarray(seats), legal)

    def begin_step(self, seats: Records[Seat]) -> None:
        fields, self._is_stepping = np.asarray(seats), True
        self.game.request(
            "step", np.where(self._has_controls, fields["controls"], fields["action"][:, None])
        )

    def step(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        if not self._is_stepping:
            self.begin_step(seats)
        self._is_stepping = False
        self._take(self.game.reply(), np.asarray(seats), legal)

    def sense(self, seat: int, features: Floats) -> None:
        features[:] = self._features[seat]

    def state(self, seat: int) -> int:
        return 0

    def script(self, seat: int, script: int, stream: Stream) -> int:
        return 0

    def measure(self, seat: int, metrics: Doubles) -> None:
        metrics[0] = self._returns[seat]

    def _take(self, outcomes: Sequence[Outcome | None], seats: Any, legal: Flags) -> None:
        rewards, deciding = seats["reward"], seats["deciding"]
        terminated, truncated = seats["terminated"], seats["truncated"]
        for seat, it in enumerate(outcomes):
            if it is None or terminated[seat] or truncated[seat]:
                continue
            rewards[seat], terminated[seat], truncated[seat] = it[2:]
            deciding[seat], actions = (
                not (it.terminated or it.truncated),
                len(self._roles[seat].actions),
            )
            self._returns[seat] += it.reward
            if it.features is not None:
                self._check(seat, "observation", len(it.features), len(self._features[seat]))
                self._features[seat] = it.features
            if it.legal is not None:
                self._check(seat, "action mask", len(it.legal), actions)
            legal[seat, :actions] = True if it.legal is None else it.legal

    def _check(self, seat: int, what: str, size: int, wanted: int) -> None:
        if size != wanted:
            raise WorldFailedError(
                f"pettingzoo:{self._maker.module} gave a {self._roles[seat].name} an {what} of "
                f"{size} numbers, and its space has {wanted}."
            )
