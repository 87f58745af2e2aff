"""Training into a run folder, and going on with one."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sandlot.core.errors import SandlotError
from sandlot.lab.catalogue import LEARNERS
from sandlot.lab.curve import Curve
from sandlot.lab.files import PathLike, checksum
from sandlot.lab.own_code import Nameable, named, table_of
from sandlot.lab.pacing import Progress, Watcher, deferred_interrupt, unwatched
from sandlot.lab.plan import Plan, Terms, Tree, layered, player_names, read_config
from sandlot.lab.runs import REPORT, Run, load, locked, new_run
from sandlot.lab.seating import SELF, is_scripted
from sandlot.lab.session import Session

log = logging.getLogger("sandlot.train")

_SECONDS_BETWEEN_SAVES = 3.0


class Stopped(KeyboardInterrupt):
    """Ctrl-C, with the run that can be resumed."""

    def __init__(self, run: Run) -> None:
        super().__init__(f"Stopped. `sandlot resume {run}` goes on from the last save.")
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
    session = Session(training_plan(layered(read_config(config), settings or {}, asked)))
    with new_run(session.plan, out) as run:
        _carry_out(session, run, watcher, report=report)
    return run


def resume(
    run: PathLike, *, ticks: int | None = None, report: bool = True, watcher: Watcher = unwatched
) -> Run:
    """Finish a stopped run; with `ticks`, make it that much longer first."""
    Terms.parse({"ticks": ticks})
    with locked(load(run).path):
        opened = load(run)
        checkpoint, terms = opened.checkpoint(), opened.plan.terms
        if ticks:
            curve = checkpoint.curve if checkpoint else Curve([])
            if curve.episodes < (terms.episodes or 0):
                raise SandlotError(f"{run} has episodes left to play. Resume it without --ticks.")
            terms = terms.changed({"ticks": (terms.ticks or curve.ticks) + ticks, "episodes": None})
            opened = Run(opened.path, replace(opened.plan, terms=terms))
        try:
            session = Session(opened.plan, checkpoint)
        except SandlotError as error:
            raise SandlotError(f"Cannot resume {run}. {error}") from None
        if ticks:
            opened.write_settings()
        _carry_out(session, opened, watcher, report=report)
    return opened


def training_plan(tree: Tree) -> Plan:
    """If it starts from a run, that run's settings are its defaults."""
    if tree.get("init") is not None and not Path(str(tree["init"])).is_file():
        plan = (run := load(str(tree["init"]))).plan
        for table, own in (("world", plan.world.name), ("learner", plan.learner.name)):
            if (asked := tree.get(table, {}).get("name", own)) != own:
                raise SandlotError(f"Cannot start from {run}: its {table} is {own}, not {asked}.")
        earlier = replace(plan, learner=plan.learner.continued()).tree()
        tree = layered({key: earlier[key] for key in ("world", "learner", "role")}, tree)
    return _with_whole_paths(Plan.resolve(tree))


def _with_whole_paths(plan: Plan) -> Plan:
    """Name other runs so that `resume` finds them from any folder."""

    def whole(name: str) -> str:
        is_named = name in (*LEARNERS, SELF, "") or is_scripted(plan.world, name)
        return str(Path(name).resolve()) if not is_named and Path(name).exists() else name

    terms = plan.terms
    changes = {
        "vs": [whole(name) for name in terms.vs],
        "seats": {seat: whole(name) for seat, name in terms.seats.items()},
        "init": terms.init and str(Path(terms.init).resolve()),
    }
    return replace(plan, terms=terms.changed(changes))


def _policy_sum(session: Session) -> str:
    return checksum(session.policies()["player"].tensors, {})


def _carry_out(session: Session, run: Run, watcher: Watcher, *, report: bool) -> None:
    def save() -> float:
        run.write_progress(session.checkpoint(), session.policies())
        return time.monotonic()

    curve, headline = session.curve, session.plan.world.metrics[0].name
    try:
        (run.path / REPORT).unlink(missing_ok=True)  # it would no longer be true
        saved, untrained = save(), None if curve.ticks else _policy_sum(session)
        session.game()  # compile now, while Ctrl-C still acts at once
        with deferred_interrupt() as interrupted:
            for _ in session.play():
                detail = f"{curve.ticks:,} ticks, {headline} {curve.recent(headline):.3g}"
                watcher(Progress(f"Training {run}", session.share_done, detail))
                if interrupted.is_set():
                    break
                if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                    saved = save()
            save()
        longer = f"`sandlot resume {run} --ticks N` makes it longer."
        if untrained and _policy_sum(session) == untrained:
            log.warning("Nothing was learned. A network waits for a full learner.batch. %s", longer)
        elif session.is_pretraining:
            log.warning("The run ended within the learner's pre-training. %s", longer)
        if report:
            from sandlot.lab import reports  # slow to import, for its plots

            reports.report(run, watcher=watcher)
    except KeyboardInterrupt:
        raise Stopped(run) from None
