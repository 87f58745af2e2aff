"""Writes a run's policy in another program's format."""

from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

from sandlot.core.player import Team
from sandlot.deploy.robocode.jars import FULL_TEAM, pack
from sandlot.errors import MissingExtraError, SandlotError, unknown
from sandlot.files.whole import PathLike, write_whole
from sandlot.learners.deep.settings import DeepLearner
from sandlot.reports.tensorboard import write_events
from sandlot.runs.blackboards import table_text
from sandlot.runs.run import Run, load

FORMATS = ("robocode", "q.txt", "tensorboard", "onnx")


def export(
    run: PathLike,
    to: str,
    *,
    name: str | None = None,
    version: str | None = None,
    team: bool = False,
    out: PathLike = ".",
) -> Path:
    """Write a file into the folder `out`. A `team` is the run's, or five if it fought duels."""
    if to not in FORMATS:
        raise unknown("format", to, FORMATS)
    opened = load(run)
    if to != "robocode" and (name is not None or version is not None or team):
        raise SandlotError("--name, --version and --team are for --to robocode.")
    if Path(out).suffix in (".jar", ".txt", ".onnx") and not Path(out).is_dir():
        raise SandlotError(f"--out takes a folder, and {out} looks like a file.")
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
    paths = {Path(out, file): content for file, content in files.items()}
    for path, content in paths.items():
        if path.exists() and path.read_bytes() != content:
            remedy = "--version, --name or --out" if to == "robocode" else "--out"
            raise SandlotError(
                f"{path} exists, and differs. Remove it, or choose another {remedy}."
            )
    for path, content in paths.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
    return path if len(paths) == 1 else path.parent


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
