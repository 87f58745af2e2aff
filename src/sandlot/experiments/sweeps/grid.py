"""Reads a sweep's file: a run's settings, with `seeds` and a `[grid]` of values to try."""

import math
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from sandlot.core.player import Player
from sandlot.core.world import Readers
from sandlot.errors import SandlotError, checked_count
from sandlot.evaluation.evaluation import MOST_EPISODES
from sandlot.evaluation.seating import fixed_player, seat_players
from sandlot.runs import idle
from sandlot.runs.plan import Plan, Tree, imported, layered, read_config
from sandlot.runs.sources import Source, source_of
from sandlot.runtime.game import LARGEST_SEED
from sandlot.runtime.random_player import RANDOM
from sandlot.training.league import is_copy, opponents_of
from sandlot.training.runner import from_start, training_plan

MOST_TRIALS = 100_000
_SEEDS = 5


class Cell(NamedTuple):
    """One combination of the grid's values. It has a plan, or the reason why it can have none."""

    values: dict[str, Any]
    plan: Plan | SandlotError
    idle: Mapping[str, str] = MappingProxyType({})
    """The changed settings that have no effect in it, with the reasons."""
    readers: Readers = Readers()

    @property
    def label(self) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.values.items()) or "as given"


class Grid(NamedTuple):
    cells: list[Cell]
    seeds: list[int]
    eval_episodes: int | None


def read_grid(path: Path) -> Grid:
    tree = read_config(path)
    seeds, episodes = tree.pop("seeds", _SEEDS), tree.pop("eval_episodes", None)
    table = tree.pop("grid", {})
    if not isinstance(table, dict):
        raise SandlotError(f"{path}: grid is a table. Write [grid], and under it KEY = [VALUES].")
    axes = dict(_flattened(table))
    for key, values in axes.items():
        if not isinstance(values, list) or not values or len(set(map(repr, values))) < len(values):
            raise SandlotError(f"{path}: the grid's {key} needs a list of different values.")
    if "seed" in tree or axes.keys() & {"seed", "seeds"}:
        raise SandlotError(f"{path}: write seeds = 5, or [3, 4], above [grid], in place of seed.")
    if not isinstance(seeds, list):
        seeds = list(range(checked_count("seeds", seeds, 1, MOST_TRIALS)))
    seeds = list(dict.fromkeys(checked_count("a seed", seed, 0, LARGEST_SEED) for seed in seeds))
    if not 1 <= math.prod(map(len, axes.values())) * len(seeds) <= MOST_TRIALS:
        raise SandlotError(f"{path}: a sweep has 1 to {MOST_TRIALS:,} trials.")
    base = layered(tree)
    inherited = idle.inherited_from(path)
    cells = [_cell(base, inherited, dict(zip(axes, values))) for values in product(*axes.values())]
    if all(isinstance(cell.plan, SandlotError) for cell in cells):
        raise SandlotError(f"{path}: {cells[0].plan}")
    if len({cell.plan.world.metrics for cell in cells if isinstance(cell.plan, Plan)}) > 1:
        raise SandlotError(f"{path}: its worlds have different metrics. Sweep each on its own.")
    _refuse_idle([cell for cell in cells if isinstance(cell.plan, Plan)])
    if episodes is not None:
        checked_count("eval_episodes", episodes, 1, MOST_EPISODES)
    return Grid(cells, seeds, episodes)


def _refuse_idle(cells: list[Cell]) -> None:
    """A setting needs an effect in some cell: the grid may vary the one that it depends on."""
    for key, reason in {key: it for cell in cells for key, it in cell.idle.items()}.items():
        if all(key in cell.idle or key in _idle_anyway(cell) for cell in cells):
            idle.refuse({key: reason})


def _idle_anyway(cell: Cell) -> Mapping[str, str]:
    return cell.plan.idle_settings(cell.readers) if isinstance(cell.plan, Plan) else {}


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from (
            _flattened(value, f"{prefix}{key}.")
            if isinstance(value, dict)
            else [(prefix + key, value)]
        )


def _cell(base: Tree, inherited: Tree, values: dict[str, Any]) -> Cell:
    """The file is the user's own command, so the modules that it names are imported."""
    try:
        varied = {
            table: {**base.get(table, {}), "name": None}
            for table in ("world", "learner")
            if f"{table}.name" in values
        }
        tree, from_run = from_start(imported(layered(base | varied, values)))
        plan = training_plan(tree)
        players = _players(plan)
        changed = idle.idle_in_training(tree, layered(from_run, inherited), players)
    except SandlotError as error:
        return Cell(values, error)
    return Cell(values, plan.on_one_core(), changed, idle.readers_among(players))


def _players(plan: Plan) -> list[Player]:
    """Each learner has a stand-in, so that no memory is taken for it."""

    def recruit(name: str | None, seats: list[int]) -> tuple[Player, list[int]]:
        if (
            name is None
            or is_copy(name)
            or source_of(name, plan.world, plan.learner.name) == Source.LEARNER
        ):
            reads = plan.learner.reads_features
            return RANDOM._replace(reads_features=reads, reads_state=True), seats
        return fixed_player(plan.world, name, seats)

    setup = plan.setup.model_copy(update={"vs": opponents_of(plan)})
    return seat_players(plan.world, setup, recruit).players
