"""How fast each world runs, alone and while learning, per CPU-second."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sandlot.adapters.outside import batch_env
from sandlot.core.player import Player, Situation
from sandlot.core.world import World
from sandlot.errors import MissingExtraError
from sandlot.files.own_code import Nameable, table_of
from sandlot.jit.decorators import compiled
from sandlot.jit.records import Integers
from sandlot.maths.streams import Stream
from sandlot.runs.catalogue import WORLDS
from sandlot.runs.plan import Plan, layered
from sandlot.runtime.game import Game, Purpose
from sandlot.runtime.pacing import Progress, Watcher, cores, unwatched
from sandlot.runtime.random_player import RandomPolicy
from sandlot.training.session import Session

_TIMED_SHARE = 0.25
_MOST_SECONDS_LEARNING = 45.0
_TICKS_A_CALL = 20_000
_GAMES, _TURNS, _SECONDS_A_TURN = 256, 7, 0.2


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
    batch_decisions_per_cpu_second: float
    """The same through `batch_env`, with 256 games on one thread."""
    two_thread_speedup: float | None
    """Of that, in wall time. None with only one core."""
    peak_megabytes: float | None
    """Of the whole process so far, compiling included. Windows does not say."""


@compiled
class _Counter(NamedTuple):
    random: RandomPolicy
    decisions: Integers

    def choose(self, situation: Situation, stream: Stream) -> int:
        self.decisions[0] += 1
        return self.random.choose(situation, stream)


def bench(
    world: Nameable | None = None, *, ticks: int | None = None, watcher: Watcher = unwatched
) -> list[Speed]:
    """Time one world or all: alone, and in the last quarter of up to 45 s of default training."""
    names = list(WORLDS) if world is None else [world]
    plans = [Plan.resolve(layered({"world": table_of(name), "ticks": ticks})) for name in names]
    speeds = []
    for plan in plans:
        rates = _time_without_learning(plan.world)
        try:
            rate = _time_learning(Session(plan), watcher)
        except MissingExtraError:
            rate = None
        steps = rate and rate * len(plan.world.places())
        speeds.append(
            Speed(plan.world.name, plan.learner.name, rate, steps, *rates, _peak_memory())
        )
    return speeds


def _time_without_learning(world: World) -> tuple[float, float, float | None]:
    """The ways take turns, so that a busy moment of the machine falls on them alike."""
    ways = [_alone(world), *(_batched(world, threads) for threads in (1, 2)[: cores()])]
    turns = np.array([[_rates(way) for way in ways] for _ in range(1 + _TURNS)])[1:]
    per_cpu_second, per_second = turns.T
    speedup = float(np.median(per_second[2] / per_second[1])) if len(ways) > 2 else None
    return float(np.median(per_cpu_second[0])), float(np.median(per_cpu_second[1])), speedup


def _rates(play: Callable[[], int]) -> tuple[float, float]:
    """Decisions a CPU-second, and a second."""
    decisions, cpu_began, began = 0, time.process_time(), time.perf_counter()
    while (seconds := time.perf_counter() - began) < _SECONDS_A_TURN:
        decisions += play()
    return decisions / max(time.process_time() - cpu_began, 1e-6), decisions / seconds


def _alone(world: World) -> Callable[[], int]:
    counter = _Counter(RandomPolicy(), np.zeros(1, np.int64))
    player = Player(counter, reads_features=True, label="random players")
    game = Game(world, [player], [[(0, 0)] * len(world.places())])
    game.start(0, Purpose.EVALUATION)

    def play() -> int:
        counter.decisions[0] = 0
        game.play(until_tick=game.buffers.clock.total_ticks + _TICKS_A_CALL)
        game.collect()
        return int(counter.decisions[0])

    return play


def _batched(world: World, threads: int) -> Callable[[], int]:
    env = batch_env(world, _GAMES, seed=0, seat="all", threads=threads)

    def play() -> int:
        before, end = env.decisions, time.perf_counter() + _SECONDS_A_TURN
        while time.perf_counter() < end:
            env.recv()
            env.send(env.ask("random"))
        return env.decisions - before

    return play


def _time_learning(session: Session, watcher: Watcher) -> float:
    session.compile()  # before the clock starts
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
