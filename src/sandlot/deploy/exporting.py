"""Writes a run's policy in another program's format."""

from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

from sandlot.core.player import Team
from sandlot.deploy.rcssserver.team_folders import SCRIPTS, team_files
from sandlot.deploy.robocode.jars import FULL_TEAM, pack
from sandlot.errors import MissingExtraError, SandlotError, unknown
from sandlot.files.own_code import named
from sandlot.files.whole import PathLike, write_whole
from sandlot.learners.deep.settings import DeepLearner
from sandlot.reports.tensorboard import write_events
from sandlot.runs.blackboards import table_text
from sandlot.runs.run import Run, load

FORMATS = ("robocode", "rcssserver", "q.txt", "tensorboard", "onnx")


def export(
    run: PathLike,
    to: str,
    *,
    name: str | None = None,
    version: str | None = None,
    team: bool = False,
    out: PathLike = ".",
) -> Path:
    """Write a file into the folder `out`. A `team` is the run's, or five if it fought duels.

    For rcssserver, `run` may also be a scripted team or a table, and a folder is written.
    """
    if to not in FORMATS:
        raise unknown("format", to, FORMATS)
    if to != "robocode" and (version is not None or team):
        raise SandlotError("--version and --team are for --to robocode.")
    if name is not None and to not in ("robocode", "rcssserver"):
        raise SandlotError("--name is for --to robocode or rcssserver.")
    if Path(out).suffix in (".jar", ".txt", ".onnx") and not Path(out).is_dir():
        raise SandlotError(f"--out takes a folder, and {out} looks like a file.")
    if to == "rcssserver":
        paths = _write(team_files(named(run), name), out, "--name or --out")
        for path in (it for it in paths if it.name in SCRIPTS):
            path.chmod(0o755)
        return paths[-1].parent
    opened = load(run, "tanks" if to == "robocode" else None)
    if to == "tensorboard":
        write_events(opened, folder := Path(out, to, opened.path.resolve().name))
        return folder
    if to == "onnx":
        files = _onnx_files(opened)
    elif to == "q.txt":
        files = {to: table_text(opened).encode()}
    else:
        trained = int(getattr(opened.plan.world, "team_size", 1))
        tanks = 1 if not team else trained if trained > 1 else FULL_TEAM
        jar = pack(opened, name, tanks, version)
        files = {jar.file_name: jar.content}
    paths = _write(files, out, "--version, --name or --out" if to == "robocode" else "--out")
    return paths[0] if len(paths) == 1 else paths[0].parent


def _write(files: dict[str, bytes], out: PathLike, remedy: str) -> list[Path]:
    paths = {Path(out, file): content for file, content in files.items()}
    for path, content in paths.items():
        if path.exists() and path.read_bytes() != content:
            raise SandlotError(
                f"{path} exists, and differs. Remove it, or choose another {remedy}."
            )
    for path, content in paths.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
    return list(paths)


def _onnx_files(run: Run) -> dict[str, bytes]:
    """One model; or, if several roles learned, a folder with one for each."""
    learner, world, name = run.plan.learner, run.plan.world, run.path.resolve().name
    if not isinstance(learner, DeepLearner):
        raise SandlotError(
            f"Only a network can go to ONNX, and {run} was trained with {learner.name}."
        )
    if not (find_spec("torch") and find_spec("onnxscript")):
        raise MissingExtraError('That needs ONNX. In Sandlot\'s folder: pip install ".[onnx]"')
    from sandlot.deploy.onnx import model_file

    roles, files = dict.fromkeys(it.role for it in run.squads.values()), {}
    for role in roles:
        squad = run.squad_for(world, run.squad_of(role).seats)
        stem = name if len(roles) == 1 else f"{name}-onnx/{quote(role, safe='')}"
        team = Team.of(world, squad.seats[0], len(squad.seats))
        files[f"{stem}.onnx"] = model_file(learner, team, squad.tensors)
    return files
