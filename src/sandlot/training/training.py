"""Training into a run folder, and going on with one."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from sandlot.errors import SandlotError
from sandlot.files.folders import claimed
from sandlot.files.whole import PathLike
from sandlot.runs import idle
from sandlot.runs.dependencies import changed_since
from sandlot.runs.history import History
from sandlot.runs.own_code import Nameable, named, table_of
from sandlot.runs.plan import Plan, RunSetup, Tree, layered, player_names, read_config
from sandlot.runs.run import REPORT, Run, load, new_run, pastable
from sandlot.runs.sources import source_of
from sandlot.runtime.pacing import Progress, Watcher, deferred_interrupt, unwatched
from sandlot.training.session import Session

log = logging.getLogger("sandlot.train")

_SECONDS_BETWEEN_SAVES = 3.0


class Stopped(KeyboardInterrupt):
    """Ctrl-C, with the run that can be resumed."""

    def __init__(self, run: Run) -> None:
        super().__init__(f"Stopped. `{run.command('resume')}` goes on from the last save.")
        self.run = run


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
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    report: bool = True,
    watcher: Watcher = unwatched,
    **world_settings: Any,
) -> Run:
    """Train `learner` in `world`, and save the run in `out` or the next folder under `runs/`.

    `settings` are those of `--set`, such as `{"learner.alpha": 0.1}`. Other keywords are the
    world's settings. `report=False` saves the seconds that `report.html` takes.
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
    tree, inherited = from_start(layered(read_config(config), settings or {}, asked))
    session = Session(training_plan(tree))
    inherited = layered(inherited, idle.inherited_from(config))
    idle.refuse(idle.idle_in_training(tree, inherited, session.seating.players))
    with new_run(session.plan, out) as run:
        run.write_progress(session.checkpoint(), session.policies())
        return _carry_out(session, run, watcher, report=report)


def resume(
    run: PathLike, *, ticks: int | None = None, report: bool = True, watcher: Watcher = unwatched
) -> Run:
    """Finish a stopped run; with `ticks`, make it that much longer first."""
    RunSetup.parse({"ticks": ticks})
    with claimed(load(run).path):
        opened = load(run)
        plan, checkpoint = opened.plan, opened.checkpoint()
        history = checkpoint.history if checkpoint else History()
        if ticks:
            if history.episodes < (plan.setup.episodes or 0):
                raise SandlotError(f"{run} has episodes left to play. Resume it without --ticks.")
            longer = {"ticks": (plan.setup.ticks or history.ticks) + ticks, "episodes": None}
            plan = replace(plan, setup=plan.setup.changed(longer))
        try:
            session = Session(plan, checkpoint)
        except SandlotError as error:
            raise SandlotError(f"Cannot resume {run}. {error}") from None
        for name in changed_since(history, plan):
            raise SandlotError(
                f"Cannot resume {run}: {name} has changed since it was trained with it. Put that "
                f"back, or start a new run with `{pastable('--init', opened.path)}`."
            )
        return _carry_out(session, Run(opened.path, plan), watcher, report=report)


def from_start(tree: Tree) -> tuple[Tree, Tree]:
    """If `tree` starts from a run, that run's settings are its defaults. They are returned too."""
    if tree.get("init") is None or Path(str(tree["init"])).is_file():
        return tree, {}
    plan = (run := load(str(tree["init"]))).plan
    for table, own in (("world", plan.world.name), ("learner", plan.learner.name)):
        if (asked := tree.get(table, {}).get("name", own)) != own:
            raise SandlotError(f"Cannot start from {run}: its {table} is {own}, not {asked}.")
    earlier = replace(plan, learner=plan.learner.continued()).tree()
    inherited = {key: earlier[key] for key in ("world", "learner", "role")}
    return layered(inherited, tree), inherited


def training_plan(tree: Tree) -> Plan:
    """It names other runs so that `resume` finds them from any folder."""
    plan = Plan.resolve(tree)

    def whole(name: str) -> str:
        is_stored = source_of(name, plan.world, plan.learner.name).is_stored
        return str(Path(name).resolve()) if is_stored else name

    setup = plan.setup
    changes = {
        "vs": [whole(name) for name in setup.vs],
        "seats": {seat: whole(name) for seat, name in setup.seats.items()},
        "init": setup.init and str(Path(setup.init).resolve()),
    }
    return replace(plan, setup=setup.changed(changes))


def _carry_out(session: Session, run: Run, watcher: Watcher, *, report: bool) -> Run:
    """Nothing is written until there is progress to save, so an early failure loses nothing."""

    @cache
    def begin_to_change() -> None:
        (run.path / REPORT).unlink(missing_ok=True)  # it would no longer be true
        run.write_settings()

    def save() -> float:
        begin_to_change()
        run.write_progress(session.checkpoint(), session.policies())
        return time.monotonic()

    curve, headline = session.curve, session.plan.world.metrics[0].name
    try:
        session.game()  # compile now, while Ctrl-C still acts at once
        with deferred_interrupt() as interrupted:
            saved = time.monotonic()
            for _ in session.play():
                detail = f"{curve.ticks:,} ticks, {headline} {curve.recent(headline):.3g}"
                watcher(Progress(f"Training {run}", session.share_done, detail))
                if interrupted.is_set():
                    break
                if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                    saved = save()
            save()
        if caveat := run.caveat():
            log.warning("%s %s", caveat, run.advice())
        if report:
            from sandlot.reports import run_report  # slow to import, for its plots

            run_report.report(run, watcher=watcher)
    except KeyboardInterrupt:
        raise Stopped(run) from None
    return Run(run.path, run.plan)
