"""The players that one process has on the server. They share compiled code, and no knowledge."""

from collections.abc import Sequence

from sandlot.core.world import Seat
from sandlot.deploy.rcssserver.announcements import Announcements
from sandlot.deploy.rcssserver.client import Client, seats_by_shirt
from sandlot.deploy.rcssserver.remote import RemoteRules, Task, serve_side
from sandlot.engines.rcss.messages import Message
from sandlot.jit.program import Program
from sandlot.jit.records import Records


class Side:
    def __init__(self, rules: RemoteRules, seats: Records[Seat], side: int, team: str) -> None:
        self._rules, self.side, self._team = rules, side, team
        self._serve = Program("the client", serve_side, rules, seats)
        self.own = seats_by_shirt(rules)[side]
        self.clients: list[Client] = []
        self.calls = Announcements(rules.game.pitch.play, rules.game.pitch.players, "l")
        """All that any of them has heard: for the result and the rewards, and not for play."""
        self._serve(Task.FORGET.value)

    def add(self, letter: str, number: int) -> None:
        """A player to whom the server has given this side and shirt."""
        self.clients.append(Client(self._rules, self.side, self._team, letter, number))
        self.calls.left = self.clients[0].calls.left

    def perceive(self, inboxes: Sequence[Sequence[Message]]) -> bool:
        """Take in a cycle, by client. True if a new episode of keepaway has begun in it."""
        if began := self.calls.follow([message for inbox in inboxes for message in inbox]):
            self._serve(Task.FORGET.value)
        for client, inbox in zip(self.clients, inboxes):
            client.read(inbox)
        self._serve(Task.PERCEIVE.value)
        return began

    def act(self) -> list[str]:
        """What each client sends."""
        for client in self.clients:
            client.impose()
        self._serve(Task.ACT.value)
        return [client.words() for client in self.clients]
