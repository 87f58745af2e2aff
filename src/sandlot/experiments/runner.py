"""Runs the trials of a sweep or a study on workers, and keeps each result as it comes."""

import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from sandlot.experiments.workers import Workers
from sandlot.runtime.pacing import Progress, Watcher

Advance: TypeAlias = Callable[[float], None]
"""A trial calls it often, with the share that is done. It raises when the work is stopped."""

_SECONDS_BETWEEN_LOOKS = 0.2


class Task(NamedTuple):
    key: Hashable
    prepare: Callable[[], Callable[[Advance], Any]]
    """Gives the work when its turn has come, fit to be sent to another machine."""
    keep: Callable[[Any], None]
    cost: float = 1.0
    after: Hashable = None
    """The key of an earlier task that it needs."""
    fail: Callable[[BaseException], None] | None = None
    """Without it, a failure stops all tasks."""


def run_tasks(tasks: Sequence[Task], workers: Workers, title: str, watcher: Watcher) -> None:
    """`workers` are closed at the end."""
    runner, pool = _Runner(tasks, workers), ThreadPoolExecutor(workers.count)
    try:
        with pool, workers:
            try:
                busy = {pool.submit(runner.work) for _ in range(workers.count)}
                while busy:
                    ended, busy = wait(busy, timeout=_SECONDS_BETWEEN_LOOKS)
                    for future in ended:
                        future.result()
                    watcher(runner.progress(title))
            finally:
                runner.stopped.set()
    except KeyboardInterrupt:
        raise KeyboardInterrupt("Stopped. The same command goes on from here.") from None


class _Runner:
    def __init__(self, tasks: Sequence[Task], workers: Workers) -> None:
        self._workers, self._waiting, self._count = workers, list(reversed(tasks)), len(tasks)
        needed = {task.after for task in tasks}
        self._kept = {task.key: threading.Event() for task in tasks if task.key in needed}
        self._total_cost, self._costs_done = sum(task.cost for task in tasks), list[float]()
        self._under_way: dict[Hashable, float] = {}
        self._failed: list[Hashable] = []
        self.stopped = threading.Event()

    def progress(self, title: str) -> Progress:
        share = (sum(self._costs_done) + sum(list(self._under_way.values()))) / self._total_cost
        failed = f", {len(self._failed)} failed" * bool(self._failed)
        return Progress(
            title, share, f"{len(self._costs_done):,} of {self._count:,} trials{failed}"
        )

    def work(self) -> None:
        while not self.stopped.is_set():
            try:
                task = self._waiting.pop()
            except IndexError:
                return
            self._run(task)
            self._under_way.pop(task.key, None)
            self._costs_done.append(task.cost)

    def _run(self, task: Task) -> None:
        advance = partial(self._advance, task)
        while task.after in self._kept and not self._kept[task.after].wait(_SECONDS_BETWEEN_LOOKS):
            advance(0.0)
        try:
            result = self._workers.call(
                task.prepare(), advance if self._workers.is_here else _unheard
            )
        except (Exception, SystemExit) as error:
            if task.fail is None:
                raise
            self._failed.append(task.key)
            task.fail(error)
            return
        task.keep(result)
        if task.key in self._kept:
            self._kept[task.key].set()

    def _advance(self, task: Task, share: float) -> None:
        if self.stopped.is_set():
            raise CancelledError
        self._under_way[task.key] = task.cost * share


def _unheard(share: float) -> None:
    pass
