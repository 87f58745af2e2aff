"""The protocol of the corridor paper's second experiment: one learner among five teachers."""

from typing import NamedTuple

import numpy as np

from sandlot.core.player import Team, Tensors
from sandlot.experiments.studies.corridor_strategies import PAPER, PAPER_META
from sandlot.experiments.studies.study import Trial
from sandlot.learners.classic.meta import MetaStrategy
from sandlot.learners.classic.q_table import QLearning
from sandlot.maths.streams import subkey
from sandlot.runtime.game import Game, Purpose
from sandlot.runtime.loop import Pause
from sandlot.training.session import update
from sandlot.worlds.corridor.senses import Seen, view_in
from sandlot.worlds.corridor.world import Corridor

ACTIVE, PASSIVE = 0, 1
"""The corridor's lessons, as they are for a clockwise agent such as the learner."""
SUITS = ("active", "passive")

_SET, _QUICK_SET = 25_000, 25
_TEACHERS_ALPHA = 0.001
_SPELL = 250


class Course(NamedTuple):
    active_reward: int
    passive_reward: int
    first: int
    """The strategy that suits the first set. The last always suits the active one."""
    keeps_strategy: bool = False

    @property
    def name(self) -> str:
        kept = "-kept" * self.keeps_strategy
        return f"{self.active_reward}-{self.passive_reward}-{SUITS[self.first]}{kept}"

    @property
    def sets(self) -> int:
        return 5 if self.first == ACTIVE else 6


def pretrain(trial: Trial) -> Tensors:
    """Each strategy has one set's worth of episodes with its rewards, and three without."""
    size = _QUICK_SET if trial.quick else _SET
    lengths = {"guided_episodes": size, "unguided_episodes": 3 * size, **_cooling(size)}
    learner = {**PAPER_META, **lengths}
    session = trial.session({"world.name": "corridor", "learner": learner, "episodes": 8 * size})
    for _ in trial.train(session):
        pass
    return session.policies()["player"].tensors


def teach(course: Course, trial: Trial) -> Tensors:
    """The learner's forward moves [set, episode], and its choices in the last set of each kind."""
    size = _QUICK_SET if trial.quick else _SET
    world = Corridor(active_reward=course.active_reward, passive_reward=course.passive_reward)
    seats = len(world.places())
    team = Team.of(world, 0, seats)
    changes = {"strategy_alpha": 0.01, "strategy_epsilon": 0.1, **_cooling(size)}
    settings = {**PAPER_META, **changes, "keep_strategy": course.keeps_strategy}
    meta = MetaStrategy.parse({key: value for key, value in settings.items() if key != "name"})
    learner = meta.trainer(team, trial.seed, trial.earlier)
    teaching = QLearning.parse({**PAPER, "alpha": _TEACHERS_ALPHA, "cooling_episodes": 0})
    teachers = [
        teaching.trainer(team, trial.seed, meta.sub_strategy(trial.earlier, strategy))
        for strategy in (ACTIVE, PASSIVE)
    ]
    lineup = [(int(seat > 0), seat) for seat in range(seats)]
    game = Game(world, [learner.player(), teachers[course.first].player()], [lineup])
    game.start(subkey(trial.seed, 1), Purpose.TRAINING)  # other episodes than pre-training's

    moves, result, clock = [], Tensors(), game.buffers.clock
    forward_moves = [metric.name for metric in world.metrics].index("forward_moves")
    for number in range(course.sets):
        suited, end = (course.first + number) % 2, (number + 1) * size
        game.seat(1, teachers[suited].player())
        while clock.episode < end:
            if game.play(min(end, clock.episode + _SPELL)) == Pause.UPDATE:
                update(game, [learner, teachers[suited]])
            moves.append(game.collect().metrics[:, 0, forward_moves])
            trial.advance(clock.episode / (course.sets * size))
        result |= _encounters(world, meta.take_choices(learner), SUITS[suited], size)
    return {**result, "forward_moves": np.concatenate(moves).reshape(-1, size).astype(np.float32)}


def _cooling(size: int) -> dict[str, int]:
    return {"cooling_episodes": size * 2 // 5}


def _encounters(world: Corridor, choices: Tensors, suited: str, size: int) -> Tensors:
    """As in the paper: states met 10,000 times in a set, with an oncoming agent in view."""
    visits = choices["values"].sum(axis=1)
    rows = [
        row
        for row in np.flatnonzero(visits >= size * 2 // 5)
        if Seen.ANTICLOCKWISE in view_in(int(choices["states"][row]), world.field_of_view).values()
    ]
    shares = choices["values"][rows, ACTIVE] / visits[rows]
    return {f"{suited}_states": choices["states"][rows], f"{suited}_active_shares": shares}
