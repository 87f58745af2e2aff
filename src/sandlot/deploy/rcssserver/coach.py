"""The team's coach on the server. It makes the same choices as the simulator's."""

import re
from contextlib import suppress

from sandlot.deploy.rcssserver.connections import Connections, ServerLostError
from sandlot.engines.rcss import messages
from sandlot.engines.rcss.messages import Message
from sandlot.engines.rcss.pitch import NOBODY
from sandlot.engines.rcss.player_types import TYPES, PlayerType
from sandlot.worlds.soccer import coaching
from sandlot.worlds.soccer.coaching import Bench
from sandlot.worlds.soccer.formation import new_minds


class Coach:
    def __init__(self, letter: str, team_size: int) -> None:
        self._letter, self._minds = letter, new_minds([team_size])
        self._types, self._bench = PlayerType.many(TYPES), Bench.one()
        self._told, self.is_over = set[int](), False

    def answer(self, message: Message) -> list[str]:
        call = messages.referee_call(message) or ""
        self.is_over |= call == "time_over"
        if message.kind == "think":
            return ["(done)"]
        if message.kind == "player_type":
            return self._learn_type(messages.settings(message))
        if booked := re.fullmatch(rf"yellow_card_{self._letter}_(\d\d?)", call):
            number = coaching.pick_substitute(self._types, self._bench)
            return [f"(change_player_type {booked[1]} {number})"] * (number != NOBODY)
        return []

    def _learn_type(self, given: dict[str, float]) -> list[str]:
        """Once it has been told of them all, it picks the team."""
        number = int(given.get("id", NOBODY))
        if not 0 <= number < TYPES or number in self._told:
            return []
        self._told.add(number)
        for name in given.keys() & set(PlayerType.dtype.names or ()):
            setattr(self._types[number], name, given[name])
        if len(self._told) < TYPES:
            return []
        size = len(self._minds)
        seats = sorted(range(size), key=lambda it: coaching.turn_to_pick(self._minds, it))
        return [
            f"(change_player_type {size - seat} {coaching.pick_type(self._types, self._bench)})"
            for seat in seats
        ]


def coach(server: Connections, team_size: int) -> None:
    """Until the match is over. `server` has the coach's connection alone."""
    (connection,) = server.players
    it = Coach(connection.side, team_size)
    with suppress(ServerLostError, ValueError, OSError):  # the last two, if it is closed meanwhile
        while not it.is_over:
            for message in server.next_messages():
                for text in it.answer(message):
                    connection.send(text)
