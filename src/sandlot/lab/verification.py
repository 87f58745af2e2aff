"""Replays recordings of the real engines."""

from pathlib import Path

from sandlot.core.errors import SandlotError
from sandlot.engines import rcss
from sandlot.engines.rcss.recording import read_recording
from sandlot.engines.rcss.replay import Replay, replay
from sandlot.engines.rcss.stage import check_replayable
from sandlot.lab.files import PathLike
from sandlot.lab.pacing import Progress, Watcher, unwatched

PACKAGED = Path(rcss.__file__).with_name("recordings")


def verify(*recordings: PathLike, watcher: Watcher = unwatched) -> list[Replay]:
    """Replay files, or every recording in folders. With none, replay the packaged ones."""
    paths = [path for given in recordings or [PACKAGED] for path in _files(Path(given))]
    read = [read_recording(path) for path in paths]
    for recording in read:
        check_replayable(recording)
    replays = []
    for recording in read:
        replays.append(replay(recording))
        watcher(Progress("Replaying", len(replays) / len(read), recording.path.name))
    return replays


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = sorted([*path.glob("*.jsonl"), *path.glob("*.jsonl.gz")])
    if not found:
        raise SandlotError(f"{path} holds no recording (.jsonl or .jsonl.gz).")
    return found
