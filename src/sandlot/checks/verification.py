"""Replays recordings of the real engines."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field

from sandlot import engines
from sandlot.engines.rcss import recording as rcss_recording
from sandlot.engines.rcss import replay as rcss_replay
from sandlot.engines.rcss.stage import check_replayable
from sandlot.engines.replays import Replay, parse_line, read_lines
from sandlot.engines.robocode import recording as robocode_recording
from sandlot.engines.robocode import replay as robocode_replay
from sandlot.errors import SandlotError
from sandlot.files.whole import PathLike
from sandlot.runtime.pacing import Progress, Watcher, unwatched

PACKAGED = sorted(Path(engines.__file__).parent.glob("*/recordings"))


class _Origin(BaseModel):
    engine: str = Field(pattern="^(rcssserver|Robocode)")


def verify(*recordings: PathLike, watcher: Watcher = unwatched) -> list[Replay]:
    """Replay files, or every recording in folders. With none, replay the packaged ones."""
    paths = [path for given in recordings or PACKAGED for path in _files(Path(given))]
    replays = []
    for path, replay in [(path, _prepared(path)) for path in paths]:  # refuse bad ones at once
        replays.append(replay())
        watcher(Progress("Replaying", len(replays) / len(paths), path.name))
    return replays


def _prepared(path: Path) -> Callable[[], Replay]:
    lines = read_lines(path)
    if parse_line(_Origin, path, *lines[0]).engine.startswith("Robocode"):
        return partial(robocode_replay.replay, robocode_recording.read_recording(path, lines))
    recording = rcss_recording.read_recording(path, lines)
    check_replayable(recording)
    return partial(rcss_replay.replay, recording)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = sorted(it for it in path.iterdir() if it.name.lower().endswith((".jsonl", ".jsonl.gz")))
    if not found:
        raise SandlotError(f"{path} holds no recording (.jsonl or .jsonl.gz).")
    return found
