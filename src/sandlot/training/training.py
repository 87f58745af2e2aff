"""`train` and `resume`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sandlot.errors import SandlotError
from sandlot.files.own_code import Nameable, named, table_of
from sandlot.files.whole import PathLike
from sandlot.runs import idle
from sandlot.runs.plan import RunSetup, layered, player_names, read_config, typed
from sandlot.runs.run import Run
from sandlot.runtime.pacing import Watcher, unwatched
from sandlot.training import recipes, runner


def train(
    world: Nameable,
    learner: Nameable | None = None,
    *,
    ticks: int | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    role: str | None = None,
    vs: Nameable | Sequence[Nameable] | None = None,
    seats: Mapping[int, Nameable] | None = None,
    init: PathLike | None = None,
    out: PathLike | None = None,
    recipe: PathLike | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    report: bool = True,
    watcher: Watcher = unwatched,
    **world_settings: Any,
) -> Run:
    """Train `learner` in `world`, and save the run in `out` or the next folder under `runs/`.

    `settings` are those of `--set`, such as `{"learner.alpha": 0.1}`. Other keywords are the
    world's settings. `recipe` is a name or a file of stages.
    `report=False` saves the seconds that `report.html` takes.
    """
    asked = {
        "world": table_of(world, world_settings),
        "learner": table_of(learner),
        "ticks": ticks,
        "episodes": episodes,
        "seed": seed,
        "role": role,
        "vs": player_names(vs),
        "seats": {seat: named(player) for seat, player in (seats or {}).items()},
        "init": None if init is None else str(init),
    }
    tree = layered(read_config(config), typed(layered(settings or {}, asked)))
    if recipe is None:
        session = runner.checked_session(tree, idle.inherited_from(config))
        run = runner.begin(session, out, watcher)
    else:
        run = recipes.begin(recipe, tree, out, watcher)
    return _reported(run, watcher) if report else run


def resume(
    run: PathLike, *, ticks: int | None = None, report: bool = True, watcher: Watcher = unwatched
) -> Run:
    """Finish a stopped run; with `ticks`, make it that much longer first."""
    RunSetup.parse({"ticks": ticks})
    if not recipes.is_unfinished(run):
        finished = runner.go_on(Path(run), ticks, watcher)
    elif ticks:
        raise SandlotError(f"{run} has stages left to train. Resume it without --ticks.")
    else:
        finished = recipes.go_on(Path(run), watcher)
    return _reported(finished, watcher) if report else finished


def _reported(run: Run, watcher: Watcher) -> Run:
    from sandlot.reports import run_report  # slow to import, for its plots

    try:
        run_report.report(run, watcher=watcher)
    except KeyboardInterrupt:
        raise runner.Stopped(run) from None
    return run
