"""Writes a run's policy in another program's format."""

from pathlib import Path

from sandlot.deploy.robocode.jars import FULL_TEAM, pack
from sandlot.errors import SandlotError, unknown
from sandlot.files.whole import PathLike, write_whole
from sandlot.reports.tensorboard import write_events
from sandlot.runs.blackboards import table_text
from sandlot.runs.run import load

FORMATS = ("robocode", "q.txt", "tensorboard")


def export(
    run: PathLike, to: str, *, name: str | None = None, team: bool = False, out: PathLike = "."
) -> Path:
    """Write a file into the folder `out`. A `team` is the run's, or five if it fought duels."""
    if to not in FORMATS:
        raise unknown("format", to, FORMATS)
    opened = load(run)
    if to != "robocode" and (name is not None or team):
        raise SandlotError("--name and --team are for --to robocode.")
    if Path(out).suffix in (".jar", ".txt") and not Path(out).is_dir():
        raise SandlotError(f"--out takes a folder, and {out} looks like a file.")
    if to == "tensorboard":
        write_events(opened, folder := Path(out, to, opened.path.resolve().name))
        return folder
    if to == "q.txt":
        path, content = Path(out, to), table_text(opened).encode()
    else:
        trained = int(getattr(opened.plan.world, "team_size", 1))
        jar = pack(opened, name, 1 if not team else trained if trained > 1 else FULL_TEAM)
        path, content = Path(out, jar.file_name), jar.content
    if path.exists() and path.read_bytes() != content:
        remedy = "--name or --out" if to == "robocode" else "--out"
        raise SandlotError(f"{path} exists, and differs. Remove it, or choose another {remedy}.")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)
    return path
