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
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import tomli_w

from sandlot.core.player import Learner, Player, Team, Tensors
from sandlot.core.role import Role
from sandlot.core.tensors import checked
from sandlot.core.world import World
from sandlot.errors import SandlotError, unknown
from sandlot.files.folders import claimed
from sandlot.files.own_code import as_path, is_own, module_and_attribute, source_file
from sandlot.files.whole import PathLike, read_tensors, read_toml, write_tensors, write_whole
from sandlot.jit.records import Doubles
from sandlot.runs.curve import Curve, Stretches, curve_csv
from sandlot.runs.formats import FORMAT, upgraded_notes, upgraded_tensors
from sandlot.runs.history import History
from sandlot.runs.plan import VERSIONED, Plan, Tree, layered, read_config, without
from sandlot.runs.sources import is_shipped, located, refuse_if_shipped
from sandlot.runs.standings import RoundStart, Standing

if TYPE_CHECKING:
    from sandlot.runs.policies import PolicyFunction

log = logging.getLogger("sandlot.runs")

SETTINGS = "run.toml"
CURVE = "metrics.csv"
POLICY = "policy.safetensors"
CHECKPOINT = "checkpoint.safetensors"
TIMING = "timing.safetensors"
REPORT = "report.html"
RECIPE, STAGES = "recipe.toml", "stages"
SPEED = "samples_a_second"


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

    def player(
        self, learner: Learner, world: World, seats: Sequence[int]
    ) -> tuple[Player, list[int]]:
        """Frozen, for `seats` of `world`, with its member for each."""
        team = Team.of(world, seats[0], len(self.seats))
        return learner.frozen(team, self.tensors), self.members(seats)


class Checkpoint(NamedTuple):
    squads: dict[str, Squad]
    curve: Curve
    history: History
    league: tuple[Standing, ...] = ()
    round: RoundStart | None = None
    diagnostics: Stretches | None = None
    speed: Stretches | None = None
    """Like the two before, a deep learner's. It has a file of its own: the others are exact."""

    def table(self) -> dict[str, Doubles]:
        """The columns of `metrics.csv`."""
        table = self.curve.table()
        for updates in filter(None, (self.diagnostics, self.speed)):
            table = updates.at(table["ticks"]) | table
        return {name: table[name] for name in (*self.curve.columns, *self.diagnostic_names())}

    def diagnostic_names(self) -> list[str]:
        return [name for it in (self.diagnostics, self.speed) if it for name in it.columns[2:]]


@dataclass(frozen=True)
class Run:
    """A run folder. Its path can stand wherever a player is asked for."""

    path: Path
    plan: Plan
    other_code: tuple[str, ...] = ()
    """The user's code that earlier stages of its recipe name."""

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
        names = [*self.plan.own_code(), *self.other_code]
        files = dict.fromkeys(map(source_file, names))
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
        refuse_if_shipped(self.path)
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
        league = tuple(Standing(*it) for it in notes.get("league", ()))
        saved = Checkpoint(_squads(tensors, notes), curve, history, league)
        if "round" not in notes:
            return saved
        diagnostics, speed = Stretches(notes["diagnostics"]), Stretches([SPEED])
        diagnostics.sums = checked(tensors, "diagnostics", np.float64, *diagnostics.sums.shape)
        with suppress(SandlotError, FileNotFoundError):  # training does not depend on it
            speed.sums = checked(
                read_tensors(self.path / TIMING)[0], SPEED, np.float64, *speed.sums.shape
            )
        return saved._replace(
            round=RoundStart(*notes["round"]), diagnostics=diagnostics, speed=speed
        )

    def _read(self, name: str, remedy: str) -> tuple[Tensors, dict[str, Any]]:
        try:
            tensors, notes = read_tensors(self.path / name)
        except SandlotError as error:
            raise SandlotError(f"{error} {remedy}") from None
        notes = upgraded_notes(notes, self.plan.world.name, self._metrics())
        return upgraded_tensors(tensors, notes, self.plan.learner, self.plan.world), notes

    def _metrics(self) -> list[str]:
        return [metric.name for metric in self.plan.world.metrics]

    def curve(self) -> dict[str, Doubles]:
        """The columns of `metrics.csv`."""
        checkpoint = self.checkpoint()
        return checkpoint.table() if checkpoint else {}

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
        try:
            return squad.player(self.plan.learner, world, seats)
        except SandlotError as error:
            raise SandlotError(f"{self}: {error}") from None

    def policy(self, role: str | None = None, *, seed: int | None = None) -> "PolicyFunction":
        """A function from observations to actions, for its own role or another that learned."""
        from sandlot.runs.policies import PolicyFunction

        seats, world = self.squad_of(role).seats, self.plan.world
        return PolicyFunction(world, self.player(world, seats)[0], seats, seed)

    def squad_of(self, role: str | None) -> Squad:
        by_role = {it.role: it for it in reversed(self.squads.values())}
        if (role := role or str(self.plan.setup.role)) not in by_role:
            raise unknown("trained role", role, by_role)
        return self.squads["player"] if self.squads["player"].role == role else by_role[role]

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
        sums, more = {"curve": checkpoint.curve.sums}, dict[str, Any]()
        if checkpoint.league:
            more["league"] = checkpoint.league
        if checkpoint.diagnostics:
            sums["diagnostics"] = checkpoint.diagnostics.sums
            more |= {"round": checkpoint.round, "diagnostics": checkpoint.diagnostics.columns[2:]}
        tensors, notes = _flattened(checkpoint.squads)
        write_tensors(self.path / CHECKPOINT, tensors | sums, {"squads": notes, **about, **more})
        tensors, notes = _flattened(policies)
        write_tensors(self.path / POLICY, tensors, {"squads": notes, **about})
        if checkpoint.speed:
            write_tensors(self.path / TIMING, {SPEED: checkpoint.speed.sums}, {})
        write_whole(self.path / CURVE, curve_csv(checkpoint.table()))


def load(path: PathLike, world: str | None = None) -> Run:
    """Open a run folder, or a shipped player: `tanks/best`, or `best` with its `world`."""
    path = located(path, world)
    settings = Path(path) / SETTINGS
    if not settings.is_file() and Path(path, RECIPE).is_file():
        raise SandlotError(
            f"{path} has stages left to train. `{pastable('sandlot', 'resume', Path(path))}` "
            f"finishes it. Those that it has begun are runs, in {Path(path, STAGES)}."
        )
    if not settings.is_file():
        cause = f"it has no {SETTINGS}" if Path(path).exists() else "it does not exist"
        raise SandlotError(f"{path} is not a run folder: {cause}.")
    tree = read_config(settings)
    try:
        if not {"world", "learner", "seed"} <= tree.keys():
            raise SandlotError("It needs a seed, a [world] and a [learner].")
        if (whole := read_toml(settings)).get("format") == FORMAT and "versions" not in whole:
            raise SandlotError("It has been cut short: its last table should be [versions].")
        return Run(Path(path), Plan.resolve(layered(tree)))
    except SandlotError as error:
        names = (it.get("name") for it in tree.values() if isinstance(it, dict))
        verdict = "cannot be opened" if any(is_own(str(it)) for it in names) else "is damaged"
        raise SandlotError(f"{settings} {verdict}. {error}") from None


def brought_by_opponents(tree: Tree) -> Tree:
    """A shipped opponent's world settings, for a player that brings none of its own."""
    opponents, world = tree.get("vs", ()), tree.get("world", {}).get("name")
    for name in opponents if isinstance(opponents, list | tuple) else [opponents]:
        if is_shipped(str(name)) and located(str(name), world).parent.name == world:
            return {"world": load(str(name), world).plan.tree()["world"]}
    return {}


def pastable(*words: str | Path) -> str:
    """Quoted for this system's shell."""
    texts = [
        as_path(it) if isinstance(it, Path) and str(it)[:1] == "-" else str(it) for it in words
    ]
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)


def _importable(file: Path, names: Sequence[str]) -> str:
    """A module of a package goes by its name, and a lone file by its path."""
    module = next(module_and_attribute(it)[0] for it in names if source_file(it) == file)
    return str(file) if module == file.stem else module


def free_folders(world: str) -> Iterator[Path]:
    stem = re.sub(r".*\W", "", world).lower()
    return (it for n in count(1) if not (it := Path("runs", f"{stem}-{n}")).exists())


@contextmanager
def new_run(plan: Plan, out: PathLike | None) -> Iterator[Run]:
    """Claim `out`, or the next free folder under `runs/`. If no episode is saved, nothing stays."""
    with ExitStack() as stack:
        for folder in free_folders(plan.world.name) if out is None else [Path(out)]:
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
    with claimed(run.path, (SETTINGS, CURVE, POLICY, CHECKPOINT, TIMING), has_trained):
        refuse_taken(run.path)  # another command may have come and gone meanwhile
        yield


def refuse_taken(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise SandlotError(f"{folder} is a file. Choose a folder for --out.")
    if (folder / SETTINGS).exists() or (folder / RECIPE).exists():
        resume = pastable("sandlot", "resume", folder)
        raise SandlotError(f"{folder} already holds a run. Choose another --out, or `{resume}`.")
    for name in (CURVE, POLICY, CHECKPOINT, TIMING, REPORT):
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
