"""Shows progress on standard error: as a live bar in a terminal, else a line now and then."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from sandlot.runtime.pacing import Progress, Watcher

_SECONDS_BETWEEN_LINES = 5.0


class _Relay(logging.Handler):
    """Passes on the library's word that it is compiling, and its warnings."""

    def __init__(self, watcher: Watcher) -> None:
        super().__init__()
        self._watcher = watcher

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            print(record.getMessage(), file=sys.stderr)
        else:
            self._watcher(Progress(record.getMessage(), None))


@contextmanager
def progress_display() -> Iterator[Watcher]:
    console, log = Console(stderr=True), logging.getLogger("sandlot")
    with _live_bar(console) if console.is_terminal else _plain_lines() as watcher:
        relay = _Relay(watcher)
        log.setLevel(logging.INFO)
        log.addHandler(relay)
        try:
            yield watcher
        finally:
            log.removeHandler(relay)


@contextmanager
def _live_bar(console: Console) -> Iterator[Watcher]:
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(bar_width=None),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(compact=True),
        bars.TextColumn("{task.fields[detail]}", markup=False),
    )
    with bars.Progress(*columns, console=console, transient=True, refresh_per_second=5) as bar:

        def show(progress: Progress) -> None:
            if not bar.tasks or bar.tasks[0].description != progress.task:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(
                    progress.task, total=None if progress.share is None else 1.0, detail=""
                )
            bar.update(bar.task_ids[0], completed=progress.share, detail=progress.detail)

        yield show


@contextmanager
def _plain_lines() -> Iterator[Watcher]:
    printed = time.monotonic()

    def show(progress: Progress) -> None:
        nonlocal printed
        if progress.share is None:
            print(progress.task, file=sys.stderr)
        elif time.monotonic() - printed > _SECONDS_BETWEEN_LINES:
            print(f"{progress.task}: {progress.share:.0%} {progress.detail}", file=sys.stderr)
            printed = time.monotonic()

    yield show
