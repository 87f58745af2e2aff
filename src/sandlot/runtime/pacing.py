"""Plays in short spells, so that Python can show progress and answer Ctrl-C between them."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

_SPELL_SECONDS = 0.1
_LONGEST_SPELL = 1_000_000
"""Ticks. Spells that the loop ends early would otherwise seem quick, and grow for ever."""


class Progress(NamedTuple):
    task: str
    share: float | None
    """How much is done, from 0 to 1, if that can be told."""
    detail: str = ""


Watcher: TypeAlias = Callable[[Progress], None]


def unwatched(progress: Progress) -> None:
    pass


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)  # Linux: what a container or a job may use
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def spells() -> Iterator[int]:
    """Ticks to play next, tuned by how long the caller took over the last."""
    ticks = 100
    while True:
        began = time.perf_counter()
        yield ticks
        took = time.perf_counter() - began
        growth = min(4.0, _SPELL_SECONDS / max(took, 1e-6))
        ticks = min(max(1, int(ticks * growth)), _LONGEST_SPELL)


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Ctrl-C sets the event, and raises once the block has ended. A second one raises at once."""
    pressed = threading.Event()
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield pressed
        return

    def note(number: int, frame: object) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed.is_set():
        raise KeyboardInterrupt
