"""Run folders: their files, and the players saved in them."""

import platform
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import numpy as np
import tomli_w

from sandlot.core.errors import SandlotError
from sandlot.core.player import Player, Team, Tensors
from sandlot.core.records import Doubles
from sandlot.core.world import Role, World
from sandlot.lab.curve import Curve
from sandlot.lab.files import PathLike, read_tensors, write_tensors, write_whole
from sandlot.lab.own_code import is_own
from sandlot.lab.plan import FORMAT, Plan, layered, read_config
from sandlot.learners.tensors import checked

SETTINGS = "run.toml"
CURVE = "metrics.csv"
POLICY = "policy.safetensors"
CHECKPOINT = "checkpoint.safetensors"
REPORT = "report.html"


class Squad(NamedTuple):
    """What one side learned. A run has the "player"'s, and the "opponent"'s if that learned too."""

    role: str
    seats: list[int]
    features: list[str]
    actions: list[str]
    tensors: Tensors

    @classmethod
    def of(cls, role: Role, seats: Sequence[int], tensors: Tensors) -> "Squad":
        features = [feature.name for feature in role.features]
        return cls(role.name, list(seats), features, list(role.actions), tensors)

    def fits(self, role: Role) -> bool:
        other = Squad.of(role, [], {})
        return (self.role, self.features, self.actions) == (
            role.name,
            other.features,
            other.actions,
        )

    def members(self, seats: Sequence[int]) -> list[int]:
        """For each seat, the member that trained in it; for other seats, each member in turn."""
        return [
            self.seats.index(seat) if seat in self.seats else turn % len(self.seats)
            for turn, seat in enumerate(seats)
        ]


class Checkpoint(NamedTuple):
    squads: dict[str, Squad]
    curve: Curve


@dataclass(frozen=True)
class Run:
    """A run folder. Its path can stand wherever a player is asked for."""

    path: Path
    plan: Plan

    def __fspath__(self) -> str:
        return str(self.path)

    __str__ = __fspath__

    @cached_property
    def squads(self) -> dict[str, Squad]:
        """The policies, as they were when first asked for."""
        remedy = f"`sandlot resume {self.path}` writes it from the checkpoint."
        if not (self.path / POLICY).exists():
            raise SandlotError(f"{self.path} has no {POLICY}. {remedy}")
        try:
            return _squads(*read_tensors(self.path / POLICY))
        except SandlotError as error:
            raise SandlotError(f"{error} {remedy}") from None

    def checkpoint(self) -> Checkpoint | None:
        """Where training stands. None if it was stopped before it first saved."""
        if not (self.path / CHECKPOINT).exists() and not (self.path / POLICY).exists():
            return None
        remedy = f"To train on from the policy alone, start a new run with --init {self.path}."
        if not (self.path / CHECKPOINT).exists():
            raise SandlotError(f"{self.path} has lost its {CHECKPOINT}. {remedy}")
        try:
            tensors, notes = read_tensors(self.path / CHECKPOINT)
        except SandlotError as error:
            raise SandlotError(f"{error} {remedy}") from None
        curve = Curve([metric.name for metric in self.plan.world.metrics])
        curve.sums = checked(tensors, "curve", np.float64, *curve.sums.shape)
        return Checkpoint(_squads(tensors, notes), curve)

    def curve(self) -> dict[str, Doubles]:
        """The columns of `metrics.csv`."""
        checkpoint = self.checkpoint()
        return checkpoint.curve.table() if checkpoint else {}

    def squad_for(self, world: World, seats: Sequence[int]) -> Squad:
        role = world.places()[seats[0]].role
        if world.name != self.plan.world.name:
            raise SandlotError(f"{self} was trained in {self.plan.world.name}, not {world.name}.")
        squads = [squad for squad in self.squads.values() if squad.role == role.name]
        if not squads:
            raise SandlotError(f"{self} trained a {self.plan.terms.role}, not a {role.name}.")
        squad = max(squads, key=lambda squad: seats[0] in squad.seats)
        if not squad.fits(role):
            raise SandlotError(
                f"{self} does not fit these world settings: its features or actions differ. It was "
                f"trained with {self.plan.world.unlike(world, 'world.') or 'other code'}."
            )
        return squad

    def player(self, world: World, seats: Sequence[int]) -> tuple[Player, list[int]]:
        """The frozen player for `seats` of `world`, and its member for each."""
        squad = self.squad_for(world, seats)
        team = Team.of(world, seats[0], len(squad.seats))
        try:
            return self.plan.learner.frozen(team, squad.tensors), squad.members(seats)
        except SandlotError as error:
            raise SandlotError(f"{self}: {error}") from None

    def write_settings(self) -> None:
        versions = {name: version(name) for name in ("sandlot", "numpy", "numba")}
        versions["python"] = platform.python_version()
        tree = {"format": FORMAT, **self.plan.tree(), "versions": versions}
        write_whole(self.path / SETTINGS, tomli_w.dumps(tree))

    def write_progress(self, checkpoint: Checkpoint, policies: Mapping[str, Squad]) -> None:
        """The checkpoint goes first: the other two can be made from it."""
        tensors, notes = _flattened(checkpoint.squads)
        write_tensors(self.path / CHECKPOINT, {**tensors, "curve": checkpoint.curve.sums}, notes)
        write_tensors(self.path / POLICY, *_flattened(policies))
        write_whole(self.path / CURVE, checkpoint.curve.csv())


def load(path: PathLike) -> Run:
    """Open a run folder."""
    settings = Path(path) / SETTINGS
    if not settings.is_file():
        cause = f"it has no {SETTINGS}" if Path(path).exists() else "it does not exist"
        raise SandlotError(f"{path} is not a run folder: {cause}.")
    tree = read_config(settings)
    try:
        if not {"world", "learner", "seed"} <= tree.keys():
            raise SandlotError("It needs a seed, a [world] and a [learner].")
        return Run(Path(path), Plan.resolve(layered(tree)))
    except SandlotError as error:
        names = (it.get("name") for it in tree.values() if isinstance(it, dict))
        verdict = "cannot be opened" if any(is_own(str(it)) for it in names) else "is damaged"
        raise SandlotError(f"{settings} {verdict}. {error}") from None


@contextmanager
def new_run(plan: Plan, out: PathLike | None) -> Iterator[Run]:
    """Claim `out`, or the next free folder under `runs/`, and hold its lock."""
    run = Run(
        _next_folder(re.sub(r".*\W", "", plan.world.name).lower()) if out is None else Path(out),
        plan,
    )
    refuse_taken(run.path)
    run.path.mkdir(parents=True, exist_ok=True)
    with locked(run.path):
        refuse_taken(run.path)  # another command may have come and gone meanwhile
        run.write_settings()
        yield run


def refuse_taken(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise SandlotError(f"{folder} is a file. Choose a folder for --out.")
    if (folder / SETTINGS).exists():
        raise SandlotError(
            f"{folder} already holds a run. Choose another --out, or `sandlot resume {folder}`."
        )
    for name in (CURVE, POLICY, CHECKPOINT, REPORT):
        if (folder / name).exists():
            raise SandlotError(f"{folder} already holds a {name}. Choose another --out.")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    lock = filelock.FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise SandlotError(f"Another command is writing to {folder}. Wait for it to end.") from None
    try:
        yield
    finally:
        lock.release()


def _next_folder(world: str) -> Path:
    for number in count(1):
        folder = Path("runs", f"{world}-{number}")
        folder.parent.mkdir(exist_ok=True)
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder


def _flattened(squads: Mapping[str, Squad]) -> tuple[Tensors, dict[str, Any]]:
    tensors = {
        f"{side}/{name}": array
        for side, squad in squads.items()
        for name, array in squad.tensors.items()
    }
    return tensors, {side: squad._replace(tensors={})._asdict() for side, squad in squads.items()}


def _squads(tensors: Tensors, notes: dict[str, Any]) -> dict[str, Squad]:
    squads = {side: Squad(**about) for side, about in notes.items()}
    for key, array in tensors.items():
        side, _, name = key.partition("/")
        if side in squads:
            squads[side].tensors[name] = array
    return squads
