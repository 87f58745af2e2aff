"""Runs a study's trials on all cores, and keeps each one's result so that none is run twice.

On this machine the workers are threads: the compiled loop does not hold Python's lock.
"""

import json
import threading
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name

import tomli_w

from sandlot.core.errors import SandlotError, checked_count, unknown
from sandlot.core.player import Tensors
from sandlot.lab.catalogue import STUDIES
from sandlot.lab.files import PathLike, read_tensors, read_toml, write_tensors, write_whole
from sandlot.lab.pacing import Progress, Watcher, cores, unwatched
from sandlot.lab.plan import FORMAT
from sandlot.lab.runs import REPORT, locked
from sandlot.lab.workers import Cluster, Workers
from sandlot.studies.outcome import Outcome
from sandlot.studies.study import Arm, Study, Trial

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
    marker = {"format": FORMAT, "study": study, "quick": quick, "sandlot": version("sandlot")}
    _refuse_other_contents(folder, marker)
    (folder / "trials").mkdir(parents=True, exist_ok=True)
    with locked(folder):
        _refuse_other_contents(folder, marker)
        write_whole(folder / MARKER, tomli_w.dumps(marker))
        trials = _Trials(folder / "trials", study, quick)
        try:
            trials.run_missing(seeds, scheduler, watcher)
        except KeyboardInterrupt:
            raise KeyboardInterrupt("Stopped. The same command goes on from here.") from None
        prerequisites = {arm.after for arm in design.arms}
        results = [dict[str, Tensors]() for _ in range(seeds)]
        for arm in design.arms:
            for seed in range(seeds)[: arm.seeds] if arm.name not in prerequisites else ():
                results[seed][arm.name] = trials.read(arm.name, seed)
        outcome = Outcome(study, quick, folder / REPORT, design, results)
        write_whole(folder / VERDICTS, json.dumps(outcome.as_json(), indent=2))
        write_whole(outcome.report, outcome.page().html())
    return outcome


def _refuse_other_contents(folder: Path, marker: dict[str, object]) -> None:
    if (folder / MARKER).exists():
        found = read_toml(folder / MARKER)
        for key, value in marker.items():
            if found.get(key) != value:
                raise SandlotError(
                    f"{folder} holds trials with {key} = {found.get(key)}, and these would have "
                    f"{value}. Choose another --out."
                )
    elif any((folder / name).exists() for name in ("run.toml", REPORT, VERDICTS)):
        raise SandlotError(f"{folder} already holds other results. Choose another --out.")


def _run_afar(study: str, arm: str, seed: int, quick: bool, earlier: Tensors) -> Tensors:
    design: Study = resolve_name(STUDIES[study])
    run = next(it.run for it in design.arms if it.name == arm)
    return run(Trial(seed, quick, earlier, lambda share: None))


class _Trials:
    def __init__(self, folder: Path, name: str, quick: bool) -> None:
        self._folder, self._name, self._quick = folder, name, quick
        self._study: Study = resolve_name(STUDIES[name])
        self._shares: dict[tuple[str, int], float] = {}
        self._stopped = threading.Event()

    def read(self, arm: str, seed: int) -> Tensors:
        try:
            return read_tensors(self._path(arm, seed))[0]
        except SandlotError as error:
            raise SandlotError(f"{error} Delete it, and that trial is run again.") from None

    def run_missing(self, seeds: int, scheduler: str | None, watcher: Watcher) -> None:
        everything = [(arm, seed) for arm in self._study.arms for seed in range(seeds)[: arm.seeds]]
        missing = [(arm, n) for arm, n in everything if not self._path(arm.name, n).exists()]
        work = sum(arm.cost for arm, _ in missing)
        futures: dict[tuple[str | None, int], Future[None]] = {}
        workers = Cluster(scheduler) if scheduler else Workers(cores())
        with ThreadPoolExecutor(workers.count) as pool, workers:
            try:
                for arm, seed in missing:  # in order, so a prerequisite has always started
                    earlier = futures.get((arm.after, seed))
                    futures[arm.name, seed] = pool.submit(self._run, workers, arm, seed, earlier)
                waiting = set(futures.values())
                while waiting:
                    ended, waiting = wait(waiting, timeout=0.2)
                    for future in ended:
                        future.result()
                    done = sum(
                        arm.cost * self._shares.get((arm.name, n), 0.0) for arm, n in missing
                    )
                    detail = f"{len(everything) - len(waiting)} of {len(everything)} trials"
                    watcher(Progress("Reproducing", done / work, detail))
            finally:
                self._stopped.set()
                pool.shutdown(wait=False, cancel_futures=True)

    def _run(
        self, workers: Workers, arm: Arm, seed: int, prerequisite: Future[None] | None
    ) -> None:
        def advance(share: float) -> None:
            if self._stopped.is_set():
                raise CancelledError
            self._shares[arm.name, seed] = share

        if prerequisite:
            prerequisite.result()
        earlier = self.read(arm.after, seed) if arm.after else {}
        if isinstance(workers, Cluster):
            result = workers.call(_run_afar, self._name, arm.name, seed, self._quick, earlier)
        else:
            result = arm.run(Trial(seed, self._quick, earlier, advance))
        write_tensors(self._path(arm.name, seed), result, {"arm": arm.name, "seed": seed})
        self._shares[arm.name, seed] = 1.0

    def _path(self, arm: str, seed: int) -> Path:
        return self._folder / f"{arm}.{seed}.safetensors"
