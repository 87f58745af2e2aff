"""One match on an rcssserver of its own. Every process that it starts is ended."""

import gzip
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from sandlot.deploy.rcssserver.connections import HOST
from sandlot.deploy.rcssserver.settings import FULL_TEAM
from sandlot.errors import SandlotError
from sandlot.files.whole import PathLike, write_whole

USUAL = {
    "synch_mode": "true",
    "synch_micro_sleep": "200",
    "nr_extra_halfs": "0",
    "penalty_shoot_outs": "false",
}
"""A group match, as fast as the teams can play. By default, the server would spin as it waits."""
FIXED = {
    "auto_mode": "true",
    "connect_wait": "12000",
    "game_over_wait": "20",
    "coach": "false",
    "coach_w_referee": "false",
    "game_logging": "true",
    "game_log_fixed": "true",
    "game_log_fixed_name": "match",
    "game_log_dated": "false",
    "game_log_dir": ".",
    "game_log_compression": "0",
    "game_log_version": "6",
    "text_logging": "false",
    "team_l_start": "",
    "team_r_start": "",
}
PORTS = ("port", "coach_port", "olcoach_port")
_JOINING_SECONDS = 240.0
"""A team may have to compile."""
_JOINED = re.compile(r"A new \(v\d+\) player")
_MARK = "SANDLOT_MATCH"
_CLEAR_LOOKS = 4


class Entry(NamedTuple):
    given: str
    command: list[str]
    """It takes `-h`, `-p`, `-P` and `-t`."""
    folder: Path
    name: str


def find_server(path: PathLike | None) -> str:
    found = shutil.which(path or "rcssserver")
    if found:
        return str(Path(found).resolve())
    if path:
        raise SandlotError(f"{path} is not a program. --server takes the path of rcssserver.")
    raise SandlotError(
        "rcssserver is not on the PATH. Build version 19 from "
        "https://github.com/rcsoccersim/rcssserver, or name yours with --server."
    )


def play_match(
    server: str,
    sides: Sequence[Entry],
    settings: Mapping[str, str],
    stem: Path,
    on_wait: Callable[[], None],
) -> Path:
    """Returns its log. That and each side's output are kept, under names that begin with `stem`."""
    ports = dict(zip(PORTS, _free_ports()))
    options = [
        f"server::{name}={it}" for name, it in {**USUAL, **settings, **FIXED, **ports}.items() if it
    ]
    with tempfile.TemporaryDirectory(prefix="sandlot-") as home:
        with _Processes() as processes:
            said = Path(home, "said.txt")
            referee = processes.start([server, *options], Path(home), said, HOME=home)
            _await(lambda: _answers(int(ports["port"])), referee, said, on_wait)
            for count, side in enumerate(sides, 1):
                place = ["-h", HOST, "-p", ports["port"], "-P", ports["olcoach_port"]]
                output = output_of(stem, side)
                team = processes.start(
                    [*side.command, *place, "-t", side.name], side.folder, output
                )
                has_joined = _joined(side, team, output, said, count * FULL_TEAM)
                _await(has_joined, referee, said, on_wait)
            while referee.poll() is None:
                on_wait()
                time.sleep(0.2)
        log = stem.with_suffix(".rcg.gz")
        if not (written := list(Path(home).glob("*.rcg"))):
            raise SandlotError(f"rcssserver wrote no log.{_last_words(said)}")
        write_whole(log, gzip.compress(written[0].read_bytes(), 3))
    return log


def output_of(stem: Path, side: Entry) -> Path:
    return stem.with_name(f"{stem.name}-{side.name}.txt")


def _free_ports() -> list[str]:
    with ExitStack() as held:
        sockets = [held.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in PORTS]
        for it in sockets:
            it.bind((HOST, 0))
        return [str(it.getsockname()[1]) for it in sockets]


def _answers(port: int) -> bool:
    """To anything but a player's request to join, the server replies with an error."""
    with socket.socket(type=socket.SOCK_DGRAM) as udp, suppress(OSError):
        udp.settimeout(0.2)
        udp.connect((HOST, port))
        udp.send(b"(hello)\0")
        return bool(udp.recv(99))
    return False


def _joined(
    side: Entry, team: "subprocess.Popen[bytes]", output: Path, said: Path, players: int
) -> Callable[[], bool]:
    deadline = time.monotonic() + _JOINING_SECONDS

    def check() -> bool:
        missing = players - len(_JOINED.findall(_text(said)))
        if missing > 0 and (team.poll() or time.monotonic() > deadline):
            raise SandlotError(
                f"{side.given} crashed or failed to start: {FULL_TEAM - missing} of its players "
                f"joined.{_last_words(output)} All that it wrote is in {output}."
            )
        return missing <= 0

    return check


def _await(
    is_done: Callable[[], bool],
    referee: "subprocess.Popen[bytes]",
    said: Path,
    on_wait: Callable[[], None],
) -> None:
    while not is_done():
        if referee.poll() is not None:
            raise SandlotError(f"rcssserver stopped before the match.{_complaint(said)}")
        on_wait()
        time.sleep(0.05)


def _text(path: Path) -> str:
    return path.read_text(errors="replace")


def _last_words(path: Path) -> str:
    lines = _text(path).strip().splitlines()
    return f" Its last words were: {lines[-1].strip()[:200].rstrip('.')}." if lines else ""


def _complaint(said: Path) -> str:
    """After an option that it refuses, the server prints its whole help."""
    found = re.search(r"(?im)^.*(error|unknown).*$", _text(said))
    return f" It said: {found[0].strip()[:200].rstrip('.')}." if found else _last_words(said)


class _Processes(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._mark = uuid.uuid4().hex
        self.callback(self._end_strays)

    def start(
        self, command: list[str], folder: Path, output: Path, **more: str
    ) -> "subprocess.Popen[bytes]":
        with output.open("wb") as file:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env={**os.environ, _MARK: self._mark, **more},
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        self.callback(self._end, process)
        return process

    def _end(self, process: "subprocess.Popen[bytes]") -> None:
        """A start script leaves its players in its group."""
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, number)
            with suppress(subprocess.TimeoutExpired):
                process.wait(3.0)

    def _end_strays(self) -> None:
        """Those that left their group still have the mark, where there is a /proc to show it.

        A killed process takes a moment to go, and one that is changing its program shows no mark
        meanwhile. So we look until none has shown for a while.
        """
        clear_looks = 0
        while clear_looks < _CLEAR_LOOKS:
            clear_looks += 1
            for path in Path("/proc").glob("[0-9]*/environ"):
                with suppress(OSError):
                    if f"{_MARK}={self._mark}".encode() in path.read_bytes():
                        os.kill(int(path.parent.name), signal.SIGKILL)
                        clear_looks = 0
            time.sleep(0.05)
