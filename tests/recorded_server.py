"""Plays back, over loopback, what rcssserver 19.0.0 once sent to three players.

A recording's first line has each player's welcome, and each later one a cycle's messages for each.
The client that was recorded played from `see`: `fullstate` is there as the truth.
"""

import socket
import threading
from contextlib import ExitStack, suppress

from helpers import RECORDINGS, lines_in


def traffic(name):
    welcomes, *cycles = lines_in(RECORDINGS / "traffic" / f"{name}.jsonl.gz")
    for first, *others in cycles:  # each was sent the same `fullstate`, which is stored once
        for box in others:
            box[:0] = [it for it in first if it.startswith("(fullstate")]
    return welcomes, cycles


def without(kind, cycles):
    return [[[it for it in box if not it.startswith(f"({kind}")] for box in it] for it in cycles]


def _socket(patience):
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", 0))
    udp.settimeout(patience)
    return udp


class RecordedServer(ExitStack):
    """It waits for every player's answer to each cycle, and falls silent after the last.

    A player whose messages are None has been sent off.
    """

    def __init__(self, welcomes, cycles):
        super().__init__()
        self._sockets, self.answers, self.goodbyes = self.enter_context(ExitStack()), [], 0
        self._door = self._sockets.enter_context(_socket(300))  # the client may be compiling
        self.port = self._door.getsockname()[1]
        thread = threading.Thread(target=self._serve, args=(welcomes, cycles))
        thread.start()
        self.callback(thread.join)

    def _serve(self, welcomes, cycles):
        players = []
        for welcome in welcomes:
            udp, address = self._sockets.enter_context(_socket(20)), self._door.recvfrom(999)[1]
            udp.sendto(welcome.encode() + b"\0", address)
            players.append((udp, address))
        with suppress(TimeoutError, ConnectionError):
            for cycle in cycles:
                for (udp, address), box in zip(players, cycle):
                    for message in box or ():
                        udp.sendto(message.encode("latin-1") + b"\0", address)
                answers = [
                    self._answer(it[0]) for it, box in zip(players, cycle) if box is not None
                ]
                self.goodbyes = answers.count("(bye)")
                if self.goodbyes:
                    break
                self.answers.append(answers)

    def _answer(self, udp):
        while "(ear " in (text := udp.recv(999).decode().rstrip("\0")):
            pass
        return text
