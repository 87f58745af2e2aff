"""What every command does round its work."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from sandlot.runtime.pacing import Watcher

FAILED_CHECK, MISTAKE, INTERRUPTED = 1, 2, 130


@contextmanager
def working() -> Iterator["Watcher"]:
    from sandlot.cli.progress import progress_display

    try:
        with progress_display() as watcher:
            yield watcher
    except KeyboardInterrupt as interrupt:
        print(str(interrupt) or "Stopped.", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
