"""Run folders: their files, and the players saved in them."""

import logging
import os
import platform
import re
import shlex
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tomli_w

from sandlot.core.player import Player, Team, Tensors
from sandlot.core.role import Role
from sandlot.core.tensors import checked
from sandlot.core.world import World
from sandlot.errors import SandlotError
from sandlot.files.folders import claimed
from sandlot.files.whole import PathLike, read_tensors, write_tensors, write_whole
from sandlot.jit.records import Doubles
from sandlot.runs.curve import Curve
from sandlot.runs.formats import FORMAT, upgraded_notes, upgraded_tensors
from sandlot.runs.history import History
from sandlot.runs.own_code import as_path, is_own, source_file
from sandlot.runs.plan import VERSIONED, Plan, layered, read_config, without

log = logging.getLogger("sandlot.runs")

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
    history: History


@dataclass(frozen=True)
class Run:
    """A run folder. Its path can stand wherever a player is asked for."""

    path: Path
    plan: Plan

    def __fspath__(self) -> str:
        return str(self.path)

    __str__ = __fspath__

    @property
    def squads(self) -> dict[str, Squad]:
        """The policies, as they were when first asked for."""
        return _squads(*self._policy)

    @cached_property
    def history(self) -> History | None:
        """That of its policy. None for a run of format 1 that has lost its checkpoint."""
        if noted := self._policy[1]["history"]:
            return History(**noted)
        with suppress(SandlotError):
            return (checkpoint := self.checkpoint()) and checkpoint.history
        return None

    @property
    def is_finished(self) -> bool:
        return self.history is None or self.history.share_done(self.plan) >= 1.0

    def caveat(self) -> str | None:
        """What anyone who uses its policy must be told."""
        if self.history is None:
            return None
        if not self.is_finished:
            return (
                f"It is unfinished: training stopped at {self.history.share_done(self.plan):.0%}."
            )
        return self.history.shortfall(self.plan)

    def advice(self) -> str:
        """How to train it further."""
        if not self.is_finished:
            return f"`{self.command('resume')}` finishes it."
        more = max(self.history.ticks if self.history else 0, self.plan.world.longest_episode())
        return f"`{self.command('resume', '--ticks', str(10 * more))}` makes it longer."

    def command(self, verb: str, *options: str) -> str:
        """A command on this run, fit to be pasted into a shell."""
        names = (self.plan.world.name, self.plan.learner.name, *self.plan.setup.others())
        files = dict.fromkeys(source_file(name) for name in names if is_own(name))
        trusted = [word for file in files if file for word in ("--trust", _importable(file, names))]
        return pastable("sandlot", verb, self.path, *options, *trusted)

    @cached_property
    def _policy(self) -> tuple[Tensors, dict[str, Any]]:
        remedy = f"`{self.command('resume')}` writes it from the checkpoint."
        if not (self.path / POLICY).exists():
            raise SandlotError(f"{self.path} has no {POLICY}. {remedy}")
        return self._read(POLICY, remedy)

    def checkpoint(self) -> Checkpoint | None:
        """Where training stands. None if it was stopped before it first saved."""
        if not (self.path / CHECKPOINT).exists() and not (self.path / POLICY).exists():
            return None
        option = pastable("--init", self.path)
        remedy = f"To train on from the policy alone, start a new run with `{option}`."
        if not (self.path / CHECKPOINT).exists():
            raise SandlotError(f"{self.path} has lost its {CHECKPOINT}. {remedy}")
        tensors, notes = self._read(CHECKPOINT, remedy)
        curve = Curve(self._metrics())
        sums = checked(tensors, "curve", np.float64, *curve.sums.shape)
        renamed = set(notes["metrics"]) != set(self._metrics())  # as a world of one's own may be
        curve.restore(sums, self._metrics() if renamed else notes["metrics"])
        unrecorded = History(curve.episodes, curve.ticks, has_learned=curve.episodes > 0)
        history = History(**notes["history"]) if notes["history"] else unrecorded
        return Checkpoint(_squads(tensors, notes), curve, history)

    def _read(self, name: str, remedy: str) -> tuple[Tensors, dict[str, Any]]:
        try:
            tensors, notes = read_tensors(self.path / name)
        except SandlotError as error:
            raise SandlotError(f"{error} {remedy}") from None
        notes = upgraded_notes(notes, self.plan.world.name, self._metrics())
        return upgraded_tensors(tensors, self.plan.learner.name), notes

    def _metrics(self) -> list[str]:
        return [metric.name for metric in self.plan.world.metrics]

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
            raise SandlotError(f"{self} trained a {self.plan.setup.role}, not a {role.name}.")
        squad = max(squads, key=lambda squad: seats[0] in squad.seats)
        if not squad.fits(role):
            raise SandlotError(
                f"{self} does not fit these world settings: its features or actions differ. It was "
                f"trained with {self.plan.world.unlike(world, 'world.') or 'other code'}."
            )
        if not self.is_finished:
            log.warning("%s: %s %s", self, self.caveat(), self.advice())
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
        versions = {
            name: platform.python_version() if name == "python" else version(name)
            for name in VERSIONED
        }
        in_effect = without(self.plan.tree(), self.plan.idle_settings())
        tree = {"format": FORMAT, **in_effect, "versions": versions}
        write_whole(self.path / SETTINGS, tomli_w.dumps(tree))

    def write_progress(self, checkpoint: Checkpoint, policies: Mapping[str, Squad]) -> None:
        """The checkpoint goes first: the other two can be made from it."""
        about = {"metrics": self._metrics(), "history": checkpoint.history._asdict()}
        curve = {"curve": checkpoint.curve.sums}
        for name, squads, more in ((CHECKPOINT, checkpoint.squads, curve), (POLICY, policies, {})):
            tensors, notes = _flattened(squads)
            write_tensors(self.path / name, tensors | more, {"squads": notes, **about})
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


def pastable(*words: str | Path) -> str:
    """Quoted for this system's shell."""
    texts = [
        as_path(it) if isinstance(it, Path) and str(it)[:1] == "-" else str(it) for it in words
    ]
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)


def _importable(file: Path, names: Sequence[str]) -> str:
    """A module of a package goes by its name, and a lone file by its path."""
    module = next(it.rpartition(":")[0] for it in names if is_own(it) and source_file(it) == file)
    return str(file) if module == file.stem else module


@contextmanager
def new_run(plan: Plan, out: PathLike | None) -> Iterator[Run]:
    """Claim `out`, or the next free folder under `runs/`. If no episode is saved, nothing stays."""
    stem = re.sub(r".*\W", "", plan.world.name).lower()
    free = (it for n in count(1) if not (it := Path("runs", f"{stem}-{n}")).exists())
    with ExitStack() as stack:
        for folder in free if out is None else [Path(out)]:
            run = Run(folder, plan)
            try:
                stack.enter_context(_claimed_afresh(run))
                break
            except SandlotError:
                if out is not None:  # else another command took that number first
                    raise
        run.write_settings()
        yield run


@contextmanager
def _claimed_afresh(run: Run) -> Iterator[None]:
    def has_trained() -> bool:
        with suppress(SandlotError):
            return bool(run.curve() and len(run.curve()["episodes"]))
        return True

    refuse_taken(run.path)
    with claimed(run.path, (SETTINGS, CURVE, POLICY, CHECKPOINT), has_trained):
        refuse_taken(run.path)  # another command may have come and gone meanwhile
        yield


def refuse_taken(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise SandlotError(f"{folder} is a file. Choose a folder for --out.")
    if (folder / SETTINGS).exists():
        resume = pastable("sandlot", "resume", folder)
        raise SandlotError(f"{folder} already holds a run. Choose another --out, or `{resume}`.")
    for name in (CURVE, POLICY, CHECKPOINT, REPORT):
        if (folder / name).exists():
            raise SandlotError(f"{folder} already holds a {name}. Choose another --out.")


def _flattened(squads: Mapping[str, Squad]) -> tuple[Tensors, dict[str, Any]]:
    tensors = {
        f"{side}/{name}": array
        for side, squad in squads.items()
        for name, array in squad.tensors.items()
    }
    return tensors, {side: squad._replace(tensors={})._asdict() for side, squad in squads.items()}


def _squads(tensors: Tensors, notes: dict[str, Any]) -> dict[str, Squad]:
    squads = {side: Squad(**about) for side, about in notes["squads"].items()}
    for key, array in tensors.items():
        side, _, name = key.partition("/")
        if side in squads:
            squads[side].tensors[name] = array
    return squads
