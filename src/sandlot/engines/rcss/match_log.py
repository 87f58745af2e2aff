"""Reads a match from the server's log: an .rcg of version 4 to 6, plain or compressed."""

import gzip
import re
import zlib
from enum import IntFlag
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandlot.errors import SandlotError
from sandlot.files.whole import PathLike
from sandlot.jit.records import Doubles, Integers, Points

SHIRTS = 11
LARGEST = 500 * 2**20
"""Bytes of text. A match has about 25 million."""
_NUMBER = r" ([-+.\de]+)"
_SHOW = re.compile(rf"\(show (\d+) (?:\(pm[^()]*\) ?)?(?:\(tm[^()]*\) ?)?\(\(b\){_NUMBER * 4}\)")
_PLAYER = re.compile(rf"\(\(([lr]) (\d+)\) -?\d+ (\w+){_NUMBER * 2} \S+ \S+{_NUMBER}")
_MODE = re.compile(r"\(playmode \d+ (\w+)\)")
_TEAMS = re.compile(r"\(team \d+ (\S+) (\S+) (\d+) (\d+)(?: (\d+) \d+ (\d+) \d+)?\)")
_RESTART = re.compile(r"(kick_off|kick_in|corner_kick|(indirect_)?free_kick|goal_kick)_[lr]")
_RESTART_TIMES_OUT = 99


class State(IntFlag):
    """A player's, in a log. With none, it is not on the pitch."""

    STANDING = 0x1
    KICKED = 0x2
    KICK_MISSED = 0x4
    GOALIE = 0x8
    CAUGHT = 0x10
    CATCH_MISSED = 0x20
    TACKLING = 0x1000
    TACKLE_MISSED = 0x2000
    YELLOW_CARD = 0x40000
    RED_CARD = 0x80000


class MatchLog(NamedTuple):
    """Arrays are by frame, and then by player: the left side's eleven come first."""

    teams: tuple[str, str]
    score: tuple[int, int]
    penalties: tuple[int, int]
    """Scored in a shoot-out."""
    times: Integers
    modes: list[str]
    scores: Integers
    ball: Points
    ball_velocity: Points
    places: Points
    angles: Doubles
    states: Integers
    is_finished: bool

    def walked_off(self, side: int) -> list[int]:
        """The cycles at which its players left for good, unless the referee sent them."""
        playing = np.flatnonzero([mode != "time_over" for mode in self.modes])
        states = self.states[: max(playing, default=0) + 1, side * SHIRTS : (side + 1) * SHIRTS]
        is_on = states & State.STANDING > 0
        has_left = ~is_on[-1] & ~(states & State.RED_CARD).any(axis=0)
        last_seen = (np.arange(len(states))[:, None] * is_on).max(axis=0)
        return [int(self.times[it]) for it in last_seen[has_left]]

    def restart_timeout_rate(self) -> float:
        lengths = [len(list(it)) for mode, it in groupby(self.modes) if _RESTART.fullmatch(mode)]
        return sum(it >= _RESTART_TIMES_OUT for it in lengths) / max(len(lengths), 1)


def is_log(name: object) -> bool:
    return str(name).lower().endswith((".rcg", ".rcg.gz"))


def read_log(path: PathLike) -> MatchLog:
    """A log that was cut off is read as far as it goes."""
    head, *lines = _text(Path(path)).splitlines() or [""]
    if not re.fullmatch(r"ULG[4-6]\s*", head):
        raise SandlotError(
            f"{path} is not an .rcg log of version 4 to 6. Convert an older one with rcg2rcg."
        )
    teams, result, mode = ("Left", "Right"), [0, 0, 0, 0], "before_kick_off"
    modes, frames, players = [], [], []
    for number, line in enumerate(lines, 2):
        try:
            if (show := _SHOW.match(line)) and line.count("(") == line.count(")"):
                players.append(_players(line))
                frames.append([*map(float, show.groups()), *result[:2]])
                modes.append(mode)
            elif found := _MODE.match(line):
                mode = found[1]
            elif found := _TEAMS.match(line):
                teams, result = (found[1], found[2]), [int(it or 0) for it in found.groups()[2:]]
            elif line.startswith("(show") and number <= len(lines):
                raise ValueError
        except (ValueError, IndexError):
            raise SandlotError(f"{path} is damaged at line {number}.") from None
    if not frames:
        raise SandlotError(f"{path} has no play in it.")
    (times, x, y, vx, vy, *goals), table = np.transpose(frames), np.array(players)
    return MatchLog(
        teams=teams,
        score=(result[0], result[1]),
        penalties=(result[2], result[3]),
        times=times.astype(np.int64),
        modes=modes,
        scores=np.transpose(goals).astype(np.int64),
        ball=x + 1j * y,
        ball_velocity=vx + 1j * vy,
        places=table[..., 1] + 1j * table[..., 2],
        angles=table[..., 3],
        states=table[..., 0].astype(np.int64),
        is_finished=mode == "time_over",
    )


def _players(line: str) -> list[tuple[float, ...]]:
    rows: list[tuple[float, ...]] = [(0.0,) * 4] * (2 * SHIRTS)
    for side, shirt, state, x, y, angle in _PLAYER.findall(line):
        rows[SHIRTS * (side == "r") + int(shirt) - 1] = (
            int(state, 16),
            float(x),
            float(y),
            float(angle),
        )
    return rows


def _text(path: Path) -> str:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            text: str = file.read(LARGEST + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise SandlotError(f"{path} is damaged: it is not a whole .gz file.") from None
    except OSError as error:
        raise SandlotError(f"Cannot read {path}: {error.strerror}.") from None
    if len(text) > LARGEST:
        raise SandlotError(f"{path} holds over {LARGEST >> 20} MB of text, which is too much.")
    return text
