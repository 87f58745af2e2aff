"""Worker processes, as Sandlot sees them. They are started when first needed, and then kept."""

import threading
from contextlib import suppress
from typing import Any

from sandlot.errors import WorldFailedError
from sandlot.files.pipes import Helper, ProcessDiedError
from sandlot.worlds.foreign.messages import Failure, Maker

_own = threading.local()


class Worker:
    """Requests wait until a reply is needed. Then all workers get theirs, and work at once."""

    def __init__(self) -> None:
        self._helper = Helper("sandlot.worlds.foreign.host")
        self._unsent: list[tuple[Any, ...]] = []
        self._awaited: list[tuple[Any, ...]] = []
        self._replies: dict[int, Any] = {}

    @property
    def is_alive(self) -> bool:
        return self._helper.stop.alive

    def request(self, game: int, maker: Maker, name: str, *arguments: object) -> None:
        self._replies.pop(game, None)
        self._unsent.append((game, maker, name, *arguments))

    def reply(self, game: int, maker: Maker) -> Any:
        """To the game's latest request."""
        try:
            while game not in self._replies:
                for worker in {self, *_pool().values()}:
                    worker._send()
                self._receive()
        except ProcessDiedError as error:
            problem = f"The process of pettingzoo:{maker.module} died, with {error}."
        else:
            if not isinstance(reply := self._replies.pop(game), Failure):
                return reply
            problem = f"pettingzoo:{maker.module} failed. {reply.message.rstrip('.')}."
        for worker in _pool().values():  # the same may have befallen them
            with suppress(ProcessDiedError):
                if worker._awaited:
                    worker._receive()
        raise WorldFailedError(problem)

    def _send(self) -> None:
        if self._unsent and not self._awaited and self.is_alive:
            self._awaited, self._unsent = self._unsent, []
            self._helper.send(self._awaited)

    def _receive(self) -> None:
        replies = self._helper.receive()
        superseded = {request[0] for request in self._unsent}
        for (game, _, name, *_), reply in zip(self._awaited, replies):
            if name != "close" and game not in superseded:
                self._replies[game] = reply
        self._awaited = []


def worker(number: int) -> Worker:
    pool = _pool()
    if number not in pool or not pool[number].is_alive:
        pool[number] = Worker()
    return pool[number]


def _pool() -> dict[int, Worker]:
    """Each thread has its own."""
    pool: dict[int, Worker] = vars(_own).setdefault("pool", {})
    return pool
