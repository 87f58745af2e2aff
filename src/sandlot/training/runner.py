"""Training into a run folder, and going on with one."""

import logging
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

from sandlot.errors import MissingExtraError, SandlotError, WorldFailedError
from sandlot.files.folders import claimed
from sandlot.files.whole import PathLike
from sandlot.runs import idle
from sandlot.runs.dependencies import changed_since
from sandlot.runs.history import History
from sandlot.runs.plan import Plan, Tree, layered
from sandlot.runs.run import REPORT, Run, brought_by_opponents, load, new_run, pastable
from sandlot.runs.sources import BEST, is_shipped, refuse_if_shipped, source_of
from sandlot.runtime.pacing import Progress, Watcher, deferred_interrupt
from sandlot.training.session import Session

log = logging.getLogger("sandlot.train")

_SECONDS_BETWEEN_SAVES = 3.0


class Stopped(KeyboardInterrupt):
    """Ctrl-C, with the run that can be resumed."""

    def __init__(self, run: Run) -> None:
        super().__init__(f"Stopped. `{run.command('resume')}` goes on from the last save.")
        self.run = run


def checked_session(tree: Tree, inherited: Tree | None = None) -> Session:
    """`inherited` are the settings that came with a run, and are not the user's changes."""
    tree, from_run = from_start(tree)
    plan = training_plan(tree)
    try:
        session = Session(plan)
    except MissingExtraError as error:
        plain, given = plan.world.default_learner, tree["world"]
        if plan.world.settings_to_train(given, None).keys() <= given.keys():
            raise
        raise MissingExtraError(f"{error}. `--learner {plain}` trains without it.") from None
    players = session.seating.players
    idle.refuse(idle.idle_in_training(tree, layered(from_run, inherited or {}), players))
    return session


def begin(
    session: Session, out: PathLike | None, watcher: Watcher, whole: Run | None = None
) -> Run:
    """If the run is a stage, `whole` is its recipe's, which is the one to resume."""
    named = (session.plan.setup.init or "", *session.plan.players())
    if out and Path(out).resolve() == Path(BEST).resolve() and any(map(is_shipped, named)):
        raise SandlotError(f"A folder named {BEST} would hide the {BEST} that this run plays with.")
    with new_run(session.plan, out) as run:
        run.write_progress(session.checkpoint(), session.policies())
        return _carry_out(session, run, watcher, whole)


def go_on(run: Path, ticks: int | None, watcher: Watcher, whole: Run | None = None) -> Run:
    refuse_if_shipped(run)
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
        return _carry_out(session, Run(opened.path, plan), watcher, whole)


def from_start(tree: Tree) -> tuple[Tree, Tree]:
    """If `tree` starts from a run, that run's settings are its defaults. They are returned too."""
    if tree.get("init") is None:
        brought = brought_by_opponents(tree)
        return layered(brought, tree), brought
    if Path(str(tree["init"])).is_file():  # a table
        return {**tree, "learner": {"name": "q", **tree.get("learner", {})}}, {}
    plan = (run := load(str(tree["init"]), tree.get("world", {}).get("name"))).plan
    if (asked := tree.get("world", {}).get("name", plan.world.name)) != plan.world.name:
        raise SandlotError(f"Cannot start from {run}: its world is {plan.world.name}, not {asked}.")
    inherited = {key: plan.tree()[key] for key in ("world", "role")}
    name = tree.get("learner", {}).get("name", plan.learner.name)
    is_same = name == plan.learner.name
    learner = plan.learner if is_same else Plan.resolve(layered(inherited, tree)).learner
    if (settings := learner.inherited_from(plan.learner)) is None:
        raise SandlotError(
            f"Cannot start from {run}: its learner is {plan.learner.name}, not {name}."
        )
    inherited["learner"] = {"name": name, **settings}
    return layered(inherited, tree), inherited


def training_plan(tree: Tree) -> Plan:
    """It names other runs so that `resume` finds them from any folder."""
    plan = Plan.resolve(tree)

    def whole(name: str) -> str:
        is_stored = source_of(name, plan.world, plan.learner.name).is_stored
        return str(Path(name).resolve()) if is_stored and not is_shipped(name) else name

    if (init := plan.setup.init) and not is_shipped(init):
        init = str(Path(init).resolve())
    return replace(plan, setup=plan.setup.changed({"init": init})).with_players(whole)


def _carry_out(session: Session, run: Run, watcher: Watcher, whole: Run | None) -> Run:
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
    resumed = whole or Run(run.path, run.plan)
    try:
        session.compile()  # now, while Ctrl-C still acts at once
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
    except WorldFailedError as error:
        if not curve.episodes:
            raise
        save()
        raise WorldFailedError(
            f"{error} `{resumed.command('resume')}` goes on with the run."
        ) from None
    except KeyboardInterrupt:
        raise Stopped(resumed) from None
    return Run(run.path, run.plan)
