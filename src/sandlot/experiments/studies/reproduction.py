"""Runs a study's trials on all cores, and keeps each one's result so that none is run twice.

On this machine the workers are threads, since the compiled loop does not hold Python's lock.
Networks learn in Python, and so get processes.
"""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

import tomli_w

from sandlot.core.player import Tensors
from sandlot.errors import SandlotError, checked_count, unknown
from sandlot.experiments.runner import Advance, Task, run_tasks
from sandlot.experiments.studies.outcome import Outcome
from sandlot.experiments.studies.study import Arm, Study, Tally, Trial
from sandlot.experiments.workers import Cluster, Processes, Workers
from sandlot.files.folders import claimed
from sandlot.files.whole import PathLike, read_tensors, read_toml, write_tensors, write_whole
from sandlot.runs.catalogue import STUDIES
from sandlot.runs.run import REPORT
from sandlot.runtime.pacing import Watcher, cores, unwatched
from sandlot.worlds import VERSIONS

MARKER = "study.toml"
VERDICTS = "verdicts.json"
MOST_SEEDS = 1000
_QUICK_SEEDS = 2


def reproduce(
    study: str,
    *,
    quick: bool = False,
    seeds: int | None = None,
    scheduler: str | None = None,
    out: PathLike | None = None,
    watcher: Watcher = unwatched,
) -> Outcome:
    """Run whatever trials `out` does not yet hold, judge the claims, and write the report."""
    if study not in STUDIES:
        raise unknown("study", study, STUDIES)
    design: Study = resolve_name(STUDIES[study])
    if seeds is None:
        seeds = _QUICK_SEEDS if quick else design.seeds
    seeds = checked_count("seeds", seeds, 2, MOST_SEEDS)
    folder = Path(out or Path("runs", f"{study}-quick" if quick else study))
    marker = {"study": study, "quick": quick, "world_version": VERSIONS[design.world]}
    trials = _Trials(folder / "trials", study, quick)
    with claimed(folder, [MARKER, "trials"], lambda: any(folder.glob("trials/*"))):
        _refuse_other_contents(folder, marker, will_add=bool(trials.missing(seeds)))
        if not (folder / MARKER).exists():
            write_whole(folder / MARKER, tomli_w.dumps(marker))
        (folder / "trials").mkdir(exist_ok=True)
        trials.run_missing(seeds, scheduler, watcher)
        prerequisites = {arm.after for arm in design.arms}
        tallies = {arm.name: Tally() for arm in design.arms}
        results = [dict[str, Tensors]() for _ in range(seeds)]
        for arm in design.arms:
            for seed in range(seeds)[: arm.seeds] if arm.name not in prerequisites else ():
                results[seed][arm.name], tally = trials.read(arm.name, seed)
                tallies[arm.name].update(tally)
        notes = [f"{arm}: {note}" for arm, tally in tallies.items() for note in tally.notes()]
        outcome = Outcome(study, quick, folder / REPORT, design, results, notes)
        write_whole(folder / VERDICTS, json.dumps(outcome.as_json(), indent=2))
        write_whole(outcome.report, outcome.page().html())
    return outcome


def _refuse_other_contents(folder: Path, marker: dict[str, object], *, will_add: bool) -> None:
    """Trials of an earlier version of the world can be reported on, but not added to."""
    if (folder / MARKER).exists():
        found = {"world_version": 0} | read_toml(folder / MARKER)
        for key, value in marker.items():
            if found.get(key) != value and (will_add or key != "world_version"):
                raise SandlotError(
                    f"{folder} holds trials with {key} = {found.get(key)}, and these would have "
                    f"{value}. Choose another --out."
                )
    elif any((folder / name).exists() for name in ("run.toml", REPORT, VERDICTS)):
        raise SandlotError(f"{folder} already holds other results. Choose another --out.")


def _run_trial(
    study: str, arm: str, seed: int, quick: bool, earlier: Tensors, advance: Advance
) -> tuple[Tensors, dict[str, int]]:
    design: Study = resolve_name(STUDIES[study])
    trial = Trial(seed, quick, earlier, advance, Tally())
    return next(it.run for it in design.arms if it.name == arm)(trial), dict(trial.tally)


class _Trials:
    def __init__(self, folder: Path, name: str, quick: bool) -> None:
        self._folder, self._name, self._quick = folder, name, quick
        self._study: Study = resolve_name(STUDIES[name])

    def read(self, arm: str, seed: int) -> tuple[Tensors, dict[str, int]]:
        try:
            result, about = read_tensors(self._path(arm, seed))
            return result, about.get("tally", {})
        except SandlotError as error:
            raise SandlotError(f"{error} Delete it, and that trial is run again.") from None

    def missing(self, seeds: int) -> list[tuple[Arm, int]]:
        everything = [(arm, seed) for arm in self._study.arms for seed in range(seeds)[: arm.seeds]]
        return [(arm, n) for arm, n in everything if not self._path(arm.name, n).exists()]

    def run_missing(self, seeds: int, scheduler: str | None, watcher: Watcher) -> None:
        if tasks := [self._task(arm, seed) for arm, seed in self.missing(seeds)]:
            local = Processes if self._study.trains_networks else Workers
            workers = Cluster(scheduler) if scheduler else local(cores())
            run_tasks(tasks, workers, "Reproducing", watcher)

    def _task(self, arm: Arm, seed: int) -> Task:
        def prepare() -> Callable[[Advance], object]:
            earlier = self.read(arm.after, seed)[0] if arm.after else {}
            return partial(_run_trial, self._name, arm.name, seed, self._quick, earlier)

        def keep(finished: tuple[Tensors, dict[str, int]]) -> None:
            about = {"arm": arm.name, "seed": seed, "tally": finished[1]}
            write_tensors(self._path(arm.name, seed), finished[0], about)

        return Task((arm.name, seed), prepare, keep, arm.cost, after=(arm.after, seed))

    def _path(self, arm: str, seed: int) -> Path:
        return self._folder / f"{arm}.{seed}.safetensors"
