"""One UDP socket a player, and each cycle's messages from all of them."""

import re
import selectors
import socket
import time
from contextlib import ExitStack, suppress
from typing import Self

from sandlot.engines.rcss import messages
from sandlot.engines.rcss.messages import Message
from sandlot.errors import SandlotError

HOST, PORT, PROTOCOL = "127.0.0.1", 6000, 19
SILENCE = 4.0
"""Seconds. A synchronous server waits 1.25 s for a slow client, so a shorter one means nothing."""
_LARGEST_MESSAGE, _RETRY = 8192, 0.05
_STRAGGLERS = {True: 0.25, False: 0.03}
"""Seconds to wait for the rest of a cycle's messages, by whether the server waits for us."""


def checked_team_name(name: str) -> str:
    if not re.fullmatch(r"[\w+][\w+-]{0,14}", name, re.ASCII):
        raise SandlotError(
            f"A team cannot be named {name!r}: use up to 15 letters, digits, - and _."
        )
    return name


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
                if message and not self.side and message.kind in ("init", "reconnect"):
                    self._welcome(message, sender)
                elif message and (sender == self.address or not self.side):
                    self.inbox.append(message)

    def _welcome(self, message: Message, sender: tuple[str, int]) -> None:
        """A coach, and a player who reconnects, are told no number."""
        if found := re.match(r"\(\w+ ([lr])(?: (\d\d?))? (\w+)", message.text):
            self.address, self.side, self.first_mode = sender, found[1], found[3]
            self.number = int(found[2] or self.number)
            self.inbox.append(Message("hear", 0, f"(hear 0 referee {found[3]})"))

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
        who = f"player {len(self.players) + 1} of {team}" if self.players else f"a player of {team}"
        return self._enter(f"(init {team} (version {PROTOCOL}){' (goalie)' * goalie})", who)

    def join_as_coach(self, team: str) -> None:
        """With its eye on, it gets a message in every cycle, and so can tell a silence."""
        self._enter(f"(init {team} (version {PROTOCOL}))", f"the coach of {team}").send("(eye on)")

    def rejoin(self, team: str, number: int) -> Connection:
        """In place of any earlier connection. The server allows it only outside open play."""
        self.players.clear()
        player = self._enter(f"(reconnect {team} {number})", f"player {number} of {team}")
        player.number = number
        return player

    def _enter(self, request: str, who: str) -> Connection:
        udp = self.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        udp.bind((self._address[0] if self._address[0].startswith("127.") else "", 0))
        udp.setblocking(False)
        player = Connection(udp, self._address)
        self._selector.register(udp, selectors.EVENT_READ, player)
        player.send(request)
        deadline = time.monotonic() + SILENCE
        while not player.side:
            if any("while_playon" in it.text for it in player.inbox):
                time.sleep(_RETRY)
                player.inbox, deadline = [], time.monotonic() + SILENCE
                player.send(request)
            elif player.has("error"):
                said = player.inbox[-1].text[:80]
                raise SandlotError(
                    f"The server at {self.place} turned {who} away: {said}. Is the team full, "
                    "or are two other teams there?"
                )
            if not self._listen(deadline):
                raise ServerLostError(f"No rcssserver answers at {self.place}. Is it running?")
        self.players.append(player)
        self.callback(player.send, "(bye)")
        return player

    def next_messages(self) -> list[Message]:
        """Whatever comes next, for a lone connection."""
        (player,), deadline = self.players, time.monotonic() + SILENCE
        while not player.inbox:
            self._listen_until(deadline)
        inbox, player.inbox = player.inbox, []
        return inbox

    def next_cycle(self) -> list[list[Message]]:
        """Each player's messages, once all have had their senses, or the cycle cannot wait."""
        deadline = time.monotonic() + SILENCE
        while not any(self._is_due(player) for player in self.players):
            self._listen_until(deadline)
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

    def _listen_until(self, deadline: float) -> None:
        if not self._listen(deadline):
            raise ServerLostError(f"The server at {self.place} has fallen silent.")

    def _listen(self, deadline: float) -> bool:
        left = deadline - time.monotonic()
        for key, _ in self._selector.select(max(left, 0.0)):
            key.data.receive()
        return left > 0.0
