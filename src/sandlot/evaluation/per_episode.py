"""An evaluation's result for each episode, as a CSV file."""

from collections.abc import Sequence
from pathlib import Path

from sandlot.core.world import World
from sandlot.errors import SandlotError
from sandlot.files.tables import csv_text
from sandlot.files.whole import PathLike, write_whole
from sandlot.runtime.game import are_cut_short
from sandlot.runtime.loop import Episodes

_COLUMNS = ("episode", "ticks", "cut_short", "reward")


def checked_target(file: PathLike) -> Path:
    """Refuses, before anything is played, what could not be written or must not be replaced."""
    path, header = Path(file), ",".join(_COLUMNS).encode()
    if path.suffix.lower() != ".csv" or path.is_dir():
        raise SandlotError(f"{path} is not the name of a .csv file.")
    if not path.parent.is_dir():
        raise SandlotError(f"Cannot write {path}: there is no folder {path.parent}.")
    if path.exists() and not header.startswith(path.read_bytes()[: len(header)]):
        raise SandlotError(f"{path} holds something else than episodes. Choose another name.")
    return path


def write_episodes(path: Path, played: Episodes, world: World, seats: Sequence[int]) -> None:
    """Rewards and metrics are means over `seats`."""
    columns = (
        played.ticks,
        are_cut_short(played, world, seats).astype(int),
        played.rewards[:, seats].mean(axis=1),
        *played.metrics[:, seats].mean(axis=1).T,
    )
    rows = zip(range(len(played.ticks)), *(column.tolist() for column in columns))
    write_whole(path, csv_text([*_COLUMNS, *(metric.name for metric in world.metrics)], rows))
