"""Recipes: trainings in stages, each of which starts from the one before."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import tomli_w

from sandlot.errors import SandlotError, unknown
from sandlot.files.folders import claimed
from sandlot.files.whole import PathLike, write_whole
from sandlot.runs.formats import FORMAT
from sandlot.runs.plan import (
    Plan,
    Tree,
    imported,
    layered,
    read_config,
    with_variants_players,
    without,
)
from sandlot.runs.run import (
    CHECKPOINT,
    CURVE,
    POLICY,
    RECIPE,
    SETTINGS,
    STAGES,
    TIMING,
    Run,
    free_folders,
    load,
    new_run,
    refuse_taken,
)
from sandlot.runs.sources import LEAGUE, SELF
from sandlot.runtime.pacing import Watcher
from sandlot.training import runner
from sandlot.training.session import Session

_SHIPPED = Path(__file__).parent / "shipped"
_MOST_STAGES = 100
_STAGE_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")


class Stage(NamedTuple):
    name: str
    tree: Tree
    """Where it names an earlier stage, that stage's run is meant."""


def shipped(world: str) -> list[str]:
    return sorted(it.stem for it in _SHIPPED.glob("*/*.toml") if it.parent.name == world)


def begin(recipe: PathLike, asked: Tree, out: PathLike | None, watcher: Watcher) -> Run:
    """`asked` holds for every stage, but `init` is the first one's, and `ticks` is shared out."""
    world, path = asked["world"]["name"], Path(recipe)
    if path.suffix.lower() != ".toml":
        if str(recipe) not in shipped(world):
            raise unknown(f"{world} recipe", str(recipe), [*shipped(world), "FILE.toml"])
        path = _SHIPPED / world / f"{recipe}.toml"
    stages = _with(_read(path), asked)
    plans = _rehearse(stages)
    folder = next(free_folders(world)) if out is None else Path(out)
    refuse_taken(folder)
    with claimed(folder):
        refuse_taken(folder)
        tables = [{"name": it.name, **it.tree} for it in stages]
        write_whole(folder / RECIPE, tomli_w.dumps({"format": FORMAT, "stage": tables}))
        return _follow(stages, plans, folder, watcher)


def is_unfinished(folder: PathLike) -> bool:
    return Path(folder, RECIPE).is_file() and not Path(folder, SETTINGS).exists()


def go_on(folder: Path, watcher: Watcher) -> Run:
    with claimed(folder):
        stages = _read(folder / RECIPE)
        return _follow(stages, _rehearse(stages), folder, watcher)


def _read(path: Path) -> list[Stage]:
    common = read_config(path)
    tables, stages = common.pop("stage", None), list[Stage]()
    if not (isinstance(tables, list) and tables and all(isinstance(it, dict) for it in tables)):
        raise SandlotError(f"{path} is no recipe: it needs a [[stage]] table for each stage.")
    if len(tables) > _MOST_STAGES:
        raise SandlotError(f"{path} has {len(tables):,} stages. The limit is {_MOST_STAGES}.")
    for number, table in enumerate(tables, 1):
        name, taken = (
            table.pop("name", f"stage-{number}"),
            [SELF, LEAGUE, *(it.name for it in stages)],
        )
        if not (isinstance(name, str) and _STAGE_NAME.fullmatch(name)) or name in taken:
            raise SandlotError(
                f"Stage {number} of {path} cannot be named {name!r}. Give each its own name, of "
                f"small letters, digits, - and _, and not {SELF} or {LEAGUE}."
            )
        start = {"init": stages[-1].name} if stages and common.get("init") is not False else {}
        own = layered(table)
        shared = without(layered(common), ["learner.name"] * ("name" in own.get("learner", {})))
        tree = layered(shared, start, own)
        opponents = tree.get("vs", [])
        tree["vs"] = list(map(str, opponents if isinstance(opponents, list) else [opponents]))
        stages.append(Stage(name, without(tree, ["vs"] * (not opponents))))
    return stages


def _with(stages: list[Stage], asked: Tree) -> list[Stage]:
    if "episodes" in asked or "name" in asked.get("learner", {}):
        raise SandlotError("A recipe's stages have their own learners and episodes.")
    init, ticks, lengths = (
        asked.get("init"),
        asked.get("ticks"),
        [it.tree.get("ticks") for it in stages],
    )
    if ticks is not None and not all(type(it) is int and it > 0 for it in (ticks, *lengths)):
        raise SandlotError("--ticks is shared among the stages, so it and theirs must be above 0.")
    common, changed = without(asked, ("init", "ticks")), list[Stage]()
    for name, tree in stages:
        share = ticks and max(1, ticks * tree["ticks"] // sum(filter(None, lengths)))
        tree = layered(imported(tree), common, {"ticks": share, "init": None if changed else init})
        earlier = {it.name for it in changed}
        changed.append(Stage(name, _renamed(tree, partial(_resolved, earlier))))
    return changed


def _resolved(stages: set[str], name: str) -> str:
    """`resume` must find a run or a table from any folder."""
    path = Path(name)
    is_stored = (path / SETTINGS).is_file() or (path.is_file() and path.suffix)
    return str(path.resolve()) if is_stored and name not in stages else name


def _renamed(tree: Tree, renamed: Callable[[str], str]) -> Tree:
    """Its players, and its start."""

    def new(name: object) -> str | None:
        return renamed(name) if isinstance(name, str) else None

    changes = {
        "vs": list(map(renamed, tree.get("vs", ()))) or None,
        "seats": {seat: new(it) for seat, it in tree.get("seats", {}).items()},
        "init": new(tree.get("init")),
        "learner.teacher": new(tree.get("learner", {}).get("teacher")),
    }
    return with_variants_players(layered(tree, changes), renamed)


def _placed(stages: list[Stage], folder: Path) -> Iterator[tuple[str, Path, Tree]]:
    """Each stage's name, its run folder, and its settings as `train` takes them."""
    paths: dict[str, str] = {}
    for name, tree in stages:
        tree = _renamed(tree, lambda it: paths.get(it, it))
        yield name, folder / STAGES / name, without(tree, ["init"] * (tree.get("init") is False))
        paths[name] = str((folder / STAGES / name).resolve())


def _rehearse(stages: list[Stage]) -> list[Plan]:
    """A mistake in the last stage must not wait for the others. Each plays one episode."""
    plans = []
    with tempfile.TemporaryDirectory() as folder:
        for name, path, tree in _placed(stages, Path(folder)):
            try:
                plan = runner.checked_session(tree).plan
                plans.append(plan)
                session = Session(
                    replace(plan, setup=plan.setup.changed({"ticks": 1, "episodes": None}))
                )
                with new_run(session.plan, path) as run:
                    list(session.play())
                    run.write_progress(session.checkpoint(), session.policies())
            except SandlotError as error:
                said = str(error).replace(f"{Path(folder, STAGES).resolve()}{os.sep}", "")
                raise type(error)(f"Stage {name} is at fault. {said}") from None
    return plans


def _follow(stages: list[Stage], plans: list[Plan], folder: Path, watcher: Watcher) -> Run:
    """The last stage's files become the folder's own, which makes it a run."""
    whole = Run(folder, plans[-1], tuple(name for it in plans[:-1] for name in it.own_code()))
    for _, path, tree in _placed(stages, folder):
        if (path / SETTINGS).exists():
            runner.go_on(path, None, watcher, whole)
        else:
            runner.begin(runner.checked_session(tree), path, watcher, whole)
    for name in (CHECKPOINT, POLICY, CURVE, TIMING, SETTINGS):
        if (path / name).exists():
            write_whole(folder / name, (path / name).read_bytes())
    return load(folder)
