"""Starts a team as the league wants it: a process for each player, and one for the coach.

An exported team's scripts run this module. They share nothing but what the server carries.
"""

import argparse
import multiprocessing
import signal
import sys
from collections.abc import Callable, Sequence
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from sandlot.deploy.rcssserver.coach import coach
from sandlot.deploy.rcssserver.connections import HOST, PORT, Connections, checked_team_name
from sandlot.deploy.rcssserver.settings import FULL_TEAM, arrange_team
from sandlot.deploy.rcssserver.visitor import Visitor
from sandlot.errors import SandlotError, checked_count
from sandlot.files.own_code import trust

COACH = FULL_TEAM + 1
_MOST_RESTARTS, _REFUSED = 30, 2
_FORK = multiprocessing.get_context("fork")
"""So that the code is loaded once, and its memory is used once."""


def _arguments(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("start.sh", description="Starts the team.", add_help=False)
    parser.add_argument("player", help=argparse.SUPPRESS)
    parser.add_argument("--help", action="help")
    parser.add_argument("-h", "--host", default=HOST)
    parser.add_argument("-p", "--port", type=int, default=PORT)
    parser.add_argument("-P", "--coach-port", type=int, help="The default is two above the port.")
    parser.add_argument("-t", "--teamname", default="Sandlot")
    parser.add_argument("-u", "--unum", type=int, help="Only this one: 1 keeps goal, 12 coaches.")
    parser.add_argument("-C", "--without-coach", action="store_true")
    parser.add_argument("--trust", action="append", default=[], metavar="MODULE")
    return parser.parse_args(words)


class _Team:
    def __init__(self, asked: argparse.Namespace) -> None:
        self._host, self._name = asked.host, checked_team_name(asked.teamname)
        self._port = checked_count("port", asked.port, 1, 65_535)
        self._coach_port = checked_count(
            "coach port", asked.coach_port or asked.port + 2, 1, 65_535
        )
        self._player = asked.player
        self._visitor: Visitor | None = None

    def compile(self) -> Visitor:
        if self._visitor is None:
            match = arrange_team(self._player)
            self._visitor = Visitor(match, match.seating(), self._name)
        return self._visitor

    def take_part(self, number: int, rejoins: bool, on_joining: Callable[[], None]) -> None:
        if number == COACH:
            with Connections(self._host, self._coach_port) as server:
                server.join_as_coach(self._name)
                on_joining()
                coach(server, FULL_TEAM)
            return
        visitor = self.compile()
        with Connections(self._host, self._port) as server:
            visitor.join_alone(server, number, rejoins=rejoins)
            on_joining()
            visitor.play_and_rejoin(server)
        (it,) = visitor.side.clients
        counts = f"{it.cycles} cycles, {it.missed} missed, {it.errors} illegal commands"
        print(f"{self._name} {server.players[0].number}: {counts}.", flush=True)

    def start(self, number: int, *, rejoins: bool = False) -> BaseProcess:
        """Shirts go in the order of joining, so it waits for a new one to have its own."""
        joined = _FORK.Event()
        process = _FORK.Process(target=_guarded, args=(self.take_part, number, rejoins, joined.set))
        process.start()
        while not (rejoins or joined.wait(0.05)):
            if process.exitcode is not None:
                sys.exit(process.exitcode)
        return process

    def supervise(self, numbers: Sequence[int]) -> None:
        """A player whose process is killed or crashes gets a new one, which reconnects."""
        processes, restarts = {number: self.start(number) for number in numbers}, 0
        while processes:
            wait([it.sentinel for it in processes.values()])
            for number, process in list(processes.items()):
                if process.exitcode is not None:
                    del processes[number]
                if (
                    process.exitcode not in (None, 0, _REFUSED)
                    and number != COACH
                    and restarts < _MOST_RESTARTS
                ):
                    processes[number], restarts = self.start(number, rejoins=True), restarts + 1


def _guarded(work: Callable[..., None], *arguments: object) -> None:
    try:
        work(*arguments)
    except SandlotError as error:
        print(error, file=sys.stderr, flush=True)
        sys.exit(_REFUSED)
    except KeyboardInterrupt:
        pass


def main(words: Sequence[str]) -> None:
    asked = _arguments(words)
    for module in asked.trust:
        trust(module)
    team, last = _Team(asked), FULL_TEAM if asked.without_coach else COACH
    numbers = (
        range(1, last + 1) if asked.unum is None else [checked_count("unum", asked.unum, 1, COACH)]
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if list(numbers) != [COACH]:
        team.compile()
    try:
        team.supervise(numbers)
    finally:
        for process in multiprocessing.active_children():
            process.terminate()


if __name__ == "__main__":
    _guarded(main, sys.argv[1:])
