"""Shares a task's chunks among threads, at a microsecond or so a task.

Waking a thread takes as long as a whole step of a few hundred small games. So a helper spins in
compiled code for a moment after each task, and sleeps only if no other follows. The caller works
too, and takes over whatever a helper has not begun.
"""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from sandlot.jit.atomics import fetch_and_add, load, store
from sandlot.jit.decorators import compiled, inline
from sandlot.jit.program import Link, Program, call
from sandlot.jit.records import Integers, Record

_CALLER = 0
_NO_TASK = _UNFINISHED = -1
_CHUNKS, _RESULTS = 0, 1
_SPINS = 100_000
"""Looks for work before a thread gives up: about a fifth of a millisecond."""
_SPINS_BEFORE_TAKING_OVER = 10_000
"""A small game takes far longer to move to another core than to step."""
_PADDING = 16
"""Words to a counter, so that no two share a cache line."""


class Posting(Record):
    task: int
    earlier_results: int
    chunks_due: int
    """Like the counters, these add up over all tasks."""


@compiled
class Shares(NamedTuple):
    """Each thread has its own run of chunks, so that its games stay in its core's cache."""

    work: Link
    posting: Posting
    bounds: Integers
    next_chunks: Integers
    """[thread, padding], like the next three."""
    chunks_done: Integers
    results: Integers
    tallies: Integers
    """The last two as each thread counts them, until it has no more to do and lets others know."""


class Threads:
    """`work(task, chunk)` returns a count."""

    def __init__(self, work: Program, chunks: int, count: int) -> None:
        bounds = np.linspace(0, chunks, count + 1).astype(np.int64)
        next_chunks, *counts = np.zeros((4, count, _PADDING), np.int64)
        next_chunks[:, 0] = chunks
        self._work = work
        self._shares = Shares(Link.one(), Posting.one(), bounds, next_chunks, *counts)
        work.attach(self._shares.work)
        self._serve = Program("the threads", _serve, self._shares)
        self._pool = ThreadPoolExecutor(count - 1, "sandlot")
        self._helpers: list[Future[None] | None] = [None] * (count - 1)
        self._is_busy = False
        self._errors: list[BaseException] = []

    def run(self, task: int) -> int:
        """The sum over all chunks. An error is raised once every thread has stopped."""
        for index, helper in enumerate(self._helpers):
            if helper is None or helper.done():
                self._helpers[index] = self._pool.submit(self._help, index + 1)
        if self._is_busy:  # Ctrl-C left a task unfinished
            self._finish(_NO_TASK)
        total = self._finish(task)
        if self._errors:
            error, self._errors = self._errors[0], []
            raise error
        return total

    def close(self) -> None:
        self._helpers = []
        self._pool.shutdown()

    def _finish(self, task: int) -> int:
        self._is_busy = True
        total = self._attempt(_CALLER, task)
        while total == _UNFINISHED:
            time.sleep(0)  # a helper may be waiting for this core
            total = self._attempt(_CALLER, _NO_TASK)
        self._is_busy = False
        return total

    def _help(self, thread: int) -> None:
        self._attempt(thread, _NO_TASK)

    def _attempt(self, thread: int, task: int) -> int:
        while True:
            try:
                return self._serve(thread, task)
            except Exception as error:
                self._errors.append(error)
                task = _NO_TASK


@inline
def _serve(thread: int, task: int, shares: Shares) -> int:
    """Post `task`, if it is one. Work until nothing is left, or nothing has come for a while."""
    count, posting = len(shares.results), shares.posting
    if task != _NO_TASK:
        posting.task, posting.chunks_due = task, posting.chunks_due + shares.bounds[-1]
        posting.earlier_results = _total(shares.results)
        for owner in range(count - 1, -1, -1):  # the caller's own last
            store(shares.next_chunks[owner], shares.bounds[owner])
    spins = 0
    while spins < _SPINS:
        owners = 1 + (count - 1) * (
            spins % _SPINS_BEFORE_TAKING_OVER == _SPINS_BEFORE_TAKING_OVER - 1
        )
        spins = 0 if _work(shares, thread, owners) else spins + 1
        if thread == _CALLER and _total(shares.chunks_done) == posting.chunks_due:
            return _total(shares.results) - posting.earlier_results
    return _UNFINISHED


@inline
def _work(shares: Shares, thread: int, owners: int) -> bool:
    """Do what is left of its own chunks, and of the next `owners` - 1 threads'."""
    count, tally = len(shares.results), shares.tallies[thread]
    for turn in range(thread, thread + owners):
        owner = turn if turn < count else turn - count
        counter, end = shares.next_chunks[owner], shares.bounds[owner + 1]
        while load(counter) < end:
            chunk = fetch_and_add(counter, 1)
            if chunk < end:
                tally[_CHUNKS] += 1  # beforehand, so that one that raises is counted too
                tally[_RESULTS] += call(shares.work, shares.posting.task, chunk)
    if tally[_CHUNKS] == load(shares.chunks_done[thread]):
        return False
    store(shares.results[thread], tally[_RESULTS])
    store(shares.chunks_done[thread], tally[_CHUNKS])
    return True


@inline
def _total(counters: Integers) -> int:
    total = 0
    for thread in range(len(counters)):
        total += load(counters[thread])
    return total
