"""`battle --world soccer`: a series of matches between two teams, on a local rcssserver."""

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from sandlot.deploy.rcssserver.local_match import (
    FIXED,
    PORTS,
    Entry,
    find_server,
    output_of,
    play_match,
)
from sandlot.deploy.rcssserver.settings import arrange_team
from sandlot.deploy.rcssserver.team_folders import MODULE
from sandlot.engines.rcss.match_log import MatchLog, read_log
from sandlot.errors import SandlotError, checked_count
from sandlot.evaluation.evaluation import Evaluation, estimates
from sandlot.files.own_code import as_path, trusted
from sandlot.files.whole import PathLike
from sandlot.runtime.pacing import Progress, Watcher, unwatched
from sandlot.worlds.soccer.world import Soccer

MOST_MATCHES, _USUAL_MATCHES = 1000, 10
_COUNTS = re.compile(r"(\d+) cycles, (\d+) missed, (\d+) illegal commands")


@dataclass(frozen=True)
class Series(Evaluation):
    """An episode is a match that was played to its end. All is as the first team sees it."""

    scores: list[tuple[int, int]]
    logs: Path
    """The folder."""
    crashes: list[str]
    missed_share: float | None
    illegal_commands: int | None
    """Like `missed_share`, known only of a Sandlot team."""

    def as_json(self) -> dict[str, Any]:
        names = ("scores", "crashes", "missed_share", "illegal_commands")
        own = {name: getattr(self, name) for name in names}
        return {**super().as_json(), **own, "logs": str(self.logs)}


def play_series(
    team: PathLike,
    vs: PathLike,
    *,
    matches: int | None = None,
    server: PathLike | None = None,
    out: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    watcher: Watcher = unwatched,
) -> Series:
    """They change sides after each match. One in which a team crashes is not counted."""
    matches = checked_count(
        "matches", _USUAL_MATCHES if matches is None else matches, 1, MOST_MATCHES
    )
    options, pair = _server_options(settings or {}), (_entry(team, "First"), _entry(vs, "Second"))
    program, folder = find_server(server), _new_folder(out)
    logs, crashes, counts = list[tuple[MatchLog, int]](), list[str](), list[list[str]]()
    for number in range(matches):
        own, stem = number % 2, folder / f"match-{number + 1}"
        sides, progress = (
            pair[:: 1 - 2 * own],
            Progress("Playing", number / matches, _standing(logs)),
        )
        log = read_log(play_match(program, sides, options, stem, lambda: watcher(progress)))  # noqa: B023
        if crash := _crash(log, sides, number + 1):
            if not logs:
                raise SandlotError(f"{crash} The log and the teams' output are in {folder}.")
            crashes.append(crash)
        else:
            logs.append((log, own))
            counts += _COUNTS.findall(output_of(stem, pair[0]).read_text(errors="replace"))
    cycles, missed, illegal = np.array(counts, int).reshape(-1, 3).sum(axis=0).tolist()
    return Series(
        episodes=len(logs),
        ticks=sum(len(log.times) for log, _ in logs),
        metrics=estimates(Soccer.metrics, np.array([_metrics(*it) for it in logs])),
        scores=[_score(*it) for it in logs],
        logs=folder,
        crashes=crashes,
        missed_share=missed / cycles if cycles else None,
        illegal_commands=illegal if cycles else None,
        vs=(pair[1].given,),
        notes=tuple(f"{it} That match is not counted." for it in crashes),
    )


def _entry(team: PathLike, name: str) -> Entry:
    given = team if isinstance(team, str) else as_path(team)
    path = Path(given, "start.sh") if Path(given, "start.sh").is_file() else Path(given)
    if path.suffix == ".sh":
        if not path.is_file():
            raise SandlotError(f"There is no file {given}.")
        shell = [] if os.access(path, os.X_OK) else ["sh"]
        return Entry(given, [*shell, str(path.absolute())], path.absolute().parent, name)
    arrange_team(given).seating()
    modules = [f"--trust={it}" for it in trusted()]
    return Entry(given, [sys.executable, "-m", MODULE, given, *modules], Path.cwd(), name)


def _server_options(settings: Mapping[str, Any]) -> dict[str, str]:
    options = {}
    for key, value in settings.items():
        if not (found := re.fullmatch(r"server(?:\.|::)(\w+)", key)):
            raise SandlotError(f"A series takes only settings such as server.half_time, not {key}.")
        if found[1] in (*FIXED, *PORTS):
            raise SandlotError(f"{key} cannot be set: the series needs its own.")
        options[found[1]] = str(value).lower() if isinstance(value, bool) else str(value)
    return options


def _new_folder(out: PathLike | None) -> Path:
    usual = (Path("matches", f"series-{number}") for number in count(1))
    folder = Path(out) if out is not None else next(it for it in usual if not it.exists())
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SandlotError(f"{folder} is in use. Choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _crash(log: MatchLog, sides: tuple[Entry, ...], number: int) -> str:
    for side, entry in enumerate(sides):
        if left := log.walked_off(side):
            return (
                f"{entry.given} crashed in match {number}: {len(left)} of its players left, the "
                f"first at cycle {min(left)}."
            )
    if not log.is_finished:
        return f"Match {number} stopped at cycle {log.times[-1]}: a team hung, or the server died."
    return ""


def _score(log: MatchLog, own: int) -> tuple[int, int]:
    return log.score[own], log.score[1 - own]


def _metrics(log: MatchLog, own: int) -> list[float]:
    ours, theirs = _score(log, own)
    has_won = (ours, log.penalties[own]) > (theirs, log.penalties[1 - own])
    return [ours - theirs, has_won, ours + theirs, log.restart_timeout_rate()]


def _standing(logs: list[tuple[MatchLog, int]]) -> str:
    ours, theirs = np.reshape([_score(*it) for it in logs], (-1, 2)).sum(axis=0)
    return f"{len(logs)} played, goals {ours:.0f}:{theirs:.0f}"
