"""One UDP socket a player, and each cycle's messages from all of them."""

import selectors
import socket
import time
from contextlib import ExitStack, suppress
from typing import Self

from sandlot.deploy.rcssserver import messages
from sandlot.deploy.rcssserver.messages import Message
from sandlot.errors import SandlotError

PROTOCOL = 19
SILENCE = 4.0
"""Seconds. A synchronous server waits 1.25 s for a slow client, so a shorter one means nothing."""
_LARGEST_MESSAGE = 8192
_STRAGGLERS = {True: 0.25, False: 0.03}
"""Seconds to wait for the rest of a cycle's messages, by whether the server waits for us."""


class ServerLostError(SandlotError):
    pass


class Connection:
    def __init__(self, udp: socket.socket, address: tuple[str, int]) -> None:
        self.socket, self.address = udp, address
        self.inbox: list[Message] = []
        self.side, self.number, self.first_mode = "", 0, ""
        self.sent_off = False
        """The server has closed its end, so there is nothing to wait for or to send."""

    def send(self, text: str) -> None:
        with suppress(ConnectionError):  # Windows reports a closed port; silence will tell too
            self.socket.sendto(text.encode("ascii") + b"\0", self.address)

    def receive(self) -> None:
        """Take in all that is waiting. The server answers from a port of the player's own."""
        with suppress(BlockingIOError, ConnectionError):
            while True:
                datagram, sender = self.socket.recvfrom(_LARGEST_MESSAGE)
                message = messages.read(datagram)
                if message and not self.side and message.kind == "init":
                    self._welcome(message, sender)
                elif message and (sender == self.address or not self.side):
                    self.inbox.append(message)

    def _welcome(self, message: Message, sender: tuple[str, int]) -> None:
        words = message.text.strip("()").split()
        if len(words) > 3 and words[1] in ("l", "r") and words[2].isdecimal():
            self.address, self.side, self.number = sender, words[1], int(words[2][:2])
            self.first_mode = words[3]
            self.inbox.append(Message("hear", 0, f"(hear 0 referee {words[3]})"))

    def has(self, *kinds: str) -> bool:
        return any(message.kind in kinds for message in self.inbox)


class Connections(ExitStack):
    """A side's. Leaving the block says goodbye, so that the server frees the places."""

    def __init__(self, host: str, port: int) -> None:
        super().__init__()
        self.place, self.players = f"{host}:{port}", list[Connection]()
        self.synchronous = False
        try:
            self._address = (socket.gethostbyname(host), port)
        except (OSError, UnicodeError):
            raise SandlotError(f"There is no host {host!r}.") from None
        self._selector = self.enter_context(selectors.DefaultSelector())

    def __enter__(self) -> Self:
        return self

    def join(self, team: str, *, goalie: bool) -> Connection:
        udp = self.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        udp.bind((self._address[0] if self._address[0].startswith("127.") else "", 0))
        udp.setblocking(False)
        player = Connection(udp, self._address)
        self._selector.register(udp, selectors.EVENT_READ, player)
        player.send(f"(init {team} (version {PROTOCOL}){' (goalie)' * goalie})")
        deadline = time.monotonic() + SILENCE
        while not player.side:
            if player.has("error"):
                said = player.inbox[-1].text[:80]
                raise SandlotError(
                    f"The server at {self.place} turned player {len(self.players) + 1} of {team} "
                    f"away: {said}. Is the team full, or are two other teams there?"
                )
            if not self._listen(deadline):
                raise SandlotError(f"No rcssserver answers at {self.place}. Is it running?")
        self.players.append(player)
        self.callback(player.send, "(bye)")
        player.send("(change_view narrow)")
        return player

    def next_cycle(self) -> list[list[Message]]:
        """Each player's messages, once all have had their senses, or the cycle cannot wait."""
        deadline = time.monotonic() + SILENCE
        while not any(self._is_due(player) for player in self.players):
            if not self._listen(deadline):
                raise ServerLostError(f"The server at {self.place} has fallen silent.")
        deadline = time.monotonic() + _STRAGGLERS[self.synchronous]
        awaited = [player for player in self.players if not player.sent_off]
        while not all(map(self._is_ready, awaited)) and self._listen(deadline):
            pass
        inboxes = [player.inbox for player in self.players]
        for player in self.players:
            player.inbox = []
        return inboxes

    def _is_due(self, player: Connection) -> bool:
        self.synchronous |= player.has("think")
        return player.has("think" if self.synchronous else "sense_body")

    def _is_ready(self, player: Connection) -> bool:
        return self._is_due(player) and (self.synchronous or player.has("see", "fullstate"))

    def _listen(self, deadline: float) -> bool:
        left = deadline - time.monotonic()
        for key, _ in self._selector.select(max(left, 0.0)):
            key.data.receive()
        return left > 0.0
