"""How fast each world learns, per CPU-second."""

import sys
import time
from dataclasses import dataclass

from sandlot.lab.catalogue import WORLDS
from sandlot.lab.pacing import Progress, Watcher, unwatched
from sandlot.lab.plan import Plan, layered
from sandlot.lab.session import Session

_TIMED_SHARE = 0.25


@dataclass(frozen=True)
class Speed:
    world: str
    learner: str
    ticks: int
    """Those that were timed."""
    cpu_seconds: float
    ticks_per_cpu_second: float
    agent_steps_per_cpu_second: float
    """Ticks times seats."""
    peak_megabytes: float | None
    """Of the whole process, compiling included. Windows does not say."""


def bench(
    world: str | None = None, *, ticks: int | None = None, watcher: Watcher = unwatched
) -> list[Speed]:
    """Do the default training in memory, for one world or all, and time its last quarter."""
    names = list(WORLDS) if world is None else [world]
    plans = [Plan.resolve(layered({"world.name": name, "ticks": ticks})) for name in names]
    return [_time(Session(plan), watcher) for plan in plans]


def _time(session: Session, watcher: Watcher) -> Speed:
    world = session.plan.world
    session.game()  # compile before the clock starts
    first_tick, began = 0, time.process_time()
    for _ in session.play():
        watcher(Progress(f"Timing {world.name}", session.share_done))
        if session.share_done <= 1.0 - _TIMED_SHARE:
            first_tick, began = session.curve.ticks, time.process_time()
    ticks, seconds = session.curve.ticks - first_tick, max(time.process_time() - began, 1e-6)
    rate = ticks / seconds
    steps = rate * len(world.places())
    return Speed(world.name, session.plan.learner.name, ticks, seconds, rate, steps, _peak_memory())


def _peak_memory() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
