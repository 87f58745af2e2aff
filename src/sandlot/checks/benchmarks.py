"""How fast each world runs, alone and while learning, per CPU-second."""

import sys
import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sandlot.core.player import Player, Situation
from sandlot.core.world import World
from sandlot.errors import MissingExtraError
from sandlot.jit.decorators import compiled
from sandlot.jit.records import Integers
from sandlot.maths.sampling import any_legal
from sandlot.maths.streams import Stream
from sandlot.runs.catalogue import WORLDS
from sandlot.runs.own_code import Nameable, table_of
from sandlot.runs.plan import Plan, layered
from sandlot.runtime.game import Game, Purpose
from sandlot.runtime.pacing import Progress, Watcher, spells, unwatched
from sandlot.training.session import Session

_TIMED_SHARE = 0.25
_MOST_SECONDS_LEARNING = 45.0
_SECONDS_ALONE = 2.0


@dataclass(frozen=True)
class Speed:
    """The figures for learning are None if the learner's extra is not installed."""

    world: str
    learner: str
    ticks_per_cpu_second: float | None
    agent_steps_per_cpu_second: float | None
    """Ticks times seats."""
    alone_decisions_per_cpu_second: float
    """With no learner: every seat senses its features and chooses at random."""
    peak_megabytes: float | None
    """Of the whole process so far, compiling included. Windows does not say."""


@compiled
class _Counter(NamedTuple):
    decisions: Integers

    def choose(self, situation: Situation, stream: Stream) -> int:
        self.decisions[0] += 1
        return any_legal(situation.legal, stream)


def bench(
    world: Nameable | None = None, *, ticks: int | None = None, watcher: Watcher = unwatched
) -> list[Speed]:
    """Time one world or all: alone, and in the last quarter of up to 45 s of default training."""
    names = list(WORLDS) if world is None else [world]
    plans = [Plan.resolve(layered({"world": table_of(name), "ticks": ticks})) for name in names]
    speeds = []
    for plan in plans:
        alone = _time_alone(plan.world)
        try:
            rate = _time_learning(Session(plan), watcher)
        except MissingExtraError:
            rate = None
        steps = rate and rate * len(plan.world.places())
        speeds.append(Speed(plan.world.name, plan.learner.name, rate, steps, alone, _peak_memory()))
    return speeds


def _time_alone(world: World) -> float:
    counter = _Counter(np.zeros(1, np.int64))
    player = Player(counter, reads_features=True, label="random players")
    game = Game(world, [player], [[(0, 0)] * len(world.places())])
    game.start(0, Purpose.EVALUATION)
    began, spell = time.process_time(), spells()
    while time.process_time() - began < _SECONDS_ALONE:
        game.play(until_tick=game.buffers.clock.total_ticks + next(spell))
        game.collect()
    return int(counter.decisions[0]) / (time.process_time() - began)


def _time_learning(session: Session, watcher: Watcher) -> float:
    session.game()  # compile before the clock starts
    ticks, times = [0], [time.process_time()]
    for _ in session.play():
        ticks.append(session.curve.ticks)
        times.append(time.process_time())
        share = max(session.share_done, (times[-1] - times[0]) / _MOST_SECONDS_LEARNING)
        if share >= 1.0:
            break
        watcher(Progress(f"Timing {session.plan.world.name}", share))
    began = float(np.interp((1.0 - _TIMED_SHARE) * ticks[-1], ticks, times))
    return _TIMED_SHARE * ticks[-1] / max(times[-1] - began, 1e-6)


def _peak_memory() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
