"""Runs a sweep's missing trials. Each becomes a run folder, and its result marks it as finished."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from sandlot.errors import SandlotError, checked_count
from sandlot.experiments.runner import Task, run_tasks
from sandlot.experiments.sweeps.grid import Grid, read_grid
from sandlot.experiments.sweeps.summary import RESULTS, Sweep, Trial
from sandlot.experiments.sweeps.trials import Finished, Job, is_single_file, run_trial
from sandlot.experiments.workers import Cluster, Processes, Workers
from sandlot.files.folders import claimed
from sandlot.files.own_code import where_raised
from sandlot.files.whole import PathLike, write_whole
from sandlot.reports.tensorboard import require_tensorboard, write_events
from sandlot.runs.formats import upgraded_result
from sandlot.runs.plan import Plan
from sandlot.runs.run import REPORT, Run
from sandlot.runtime.pacing import Watcher, cores, unwatched

RESULT = "result.json"
_MARKER = ".sweep"


def sweep(
    file: PathLike,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
    out: PathLike | None = None,
    tensorboard: bool = False,
    watcher: Watcher = unwatched,
) -> Sweep:
    """Run the trials that `out` does not yet hold, on all cores or on a Dask `scheduler`."""
    count = cores() if workers is None else checked_count("workers", workers, 1, 1024)
    if workers is not None and scheduler is not None:
        raise SandlotError("--workers would have no effect: the cluster has its own.")
    if tensorboard:
        require_tensorboard()
    grid, folder = read_grid(Path(file)), Path(out or Path("runs", Path(file).stem))
    if not (folder / _MARKER).exists() and any(
        (folder / it).exists() for it in (REPORT, RESULTS, "run.toml", "trials")
    ):
        raise SandlotError(f"{folder} already holds other results. Choose another --out.")
    with claimed(folder, [_MARKER], (folder / "trials").exists):
        (folder / _MARKER).touch()
        runner = _Trials(grid, folder / "trials")
        runner.run_missing(scheduler, count, watcher)
        summary = Sweep(folder, grid, [runner.read(*trial) for trial in runner.trials()])
        write_whole(folder / RESULTS, summary.csv())
        write_whole(summary.report, summary.page().html())
        for trial in summary.trials if tensorboard else ():
            if trial.run:
                write_events(trial.run, folder / "tensorboard" / trial.run.name)
    return summary


class _Trials:
    def __init__(self, grid: Grid, folder: Path) -> None:
        self._grid, self._folder = grid, folder
        plans = {n: cell.plan for n, cell in enumerate(grid.cells) if isinstance(cell.plan, Plan)}
        self._plans = plans
        self._jobs = {n: Job.of(it, grid.eval_episodes) for n, it in plans.items()}
        self._keys = {n: job.key() for n, job in self._jobs.items()}
        self._faults: dict[tuple[int, int], str] = {}

    def trials(self) -> Iterator[tuple[int, int]]:
        return ((cell, seed) for cell in range(len(self._grid.cells)) for seed in self._grid.seeds)

    def read(self, cell: int, seed: int) -> Trial:
        if cell not in self._jobs or (cell, seed) in self._faults:
            fault = self._faults.get((cell, seed)) or str(self._grid.cells[cell].plan)
            return Trial(cell, seed, None, {}, fault)
        path, names = self._path(cell, seed) / RESULT, self._plans[cell].world.metrics
        try:
            saved = upgraded_result(json.loads(path.read_bytes()))
            metrics = {it.name: float(saved["metrics"][it.name]) for it in names}
            remarks = (int(saved["cut_short"]), saved["shortfall"])
        except (ValueError, KeyError, TypeError, AttributeError):
            raise SandlotError(f"{path} is damaged. Delete it, and it is run again.") from None
        return Trial(cell, seed, path.parent, metrics, None, *remarks)

    def run_missing(self, scheduler: str | None, count: int, watcher: Watcher) -> None:
        by_path = {self._path(*it): it for it in self.trials() if it[0] in self._jobs}
        missing = [trial for path, trial in by_path.items() if not (path / RESULT).exists()]
        if missing:
            tasks = [self._task(*trial, is_local=scheduler is None) for trial in missing]
            run_tasks(tasks, self._workers(scheduler, min(count, len(tasks))), "Sweeping", watcher)

    def _workers(self, scheduler: str | None, count: int) -> Workers:
        modules = {name: file for job in self._jobs.values() for name, file in job.modules.items()}
        homeless = [name for name, file in modules.items() if file is None]
        if scheduler is None:
            return Workers(count) if homeless or count == 1 else Processes(count)
        if homeless:
            raise SandlotError(
                f"A cluster cannot import {homeless[0]}. Put it in a file of its own."
            )
        single = {Path(str(file)) for name, file in modules.items() if is_single_file(name)}
        return Cluster(scheduler, single)

    def _task(self, cell: int, seed: int, *, is_local: bool) -> Task:
        def keep(finished: Finished) -> None:
            plan, path = self._plans[cell], self._path(cell, seed)
            path.mkdir(parents=True, exist_ok=True)
            run = Run(path, replace(plan, setup=plan.setup.changed({"seed": seed})))
            run.write_settings()
            run.write_progress(finished.checkpoint, finished.policies)
            write_whole(path / RESULT, json.dumps(finished.result))

        def fail(error: BaseException) -> None:
            is_plain = isinstance(error, SandlotError)
            self._faults[cell, seed] = str(error) if is_plain else where_raised(error)

        work = partial(run_trial, self._jobs[cell], seed, is_local)
        return Task((cell, seed), lambda: work, keep, fail=fail)

    def _path(self, cell: int, seed: int) -> Path:
        return self._folder / f"{self._keys[cell]}-{seed}"
