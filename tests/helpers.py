"""What several test files need: a tiny world, ways to play, and the command."""

import gzip
import json
import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import sandlot
from forking import python
from sandlot.core.player import Player, Situation, Team, Transition
from sandlot.core.role import Role
from sandlot.core.scene import Backdrop, disc
from sandlot.core.spaces import Feature
from sandlot.core.world import Metric, Place, World
from sandlot.jit.decorators import compiled
from sandlot.maths.sampling import any_legal
from sandlot.runtime.game import Game, Purpose
from sandlot.runtime.loop import Episodes, Pause

EXAMPLES = Path(__file__).parents[1] / "examples"
RECORDINGS = Path(__file__).parent / "recordings"
COMMAND = [sys.executable, "-m", "sandlot"]
MAIN = "from sandlot.cli.main import main; main()"
LEAVE, GO_ON = 0, 1

train = partial(sandlot.train, report=False)
resume = partial(sandlot.resume, report=False)


def command(*arguments):
    return python(MAIN, *arguments)


def lines_in(recording):
    return [json.loads(line) for line in gzip.decompress(recording.read_bytes()).splitlines()]


def written(lines):
    Path("trace.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return Path("trace.jsonl")


@compiled
class ChainRules(NamedTuple):
    rooms: int
    progress: np.ndarray
    """The room, and the ticks left of the walk to it."""

    def reset(self, seats, legal, stream):
        self.progress[0] = self.progress[1] = 0
        seats[0].deciding = True

    def step(self, seats, legal, stream):
        seat = seats[0]
        if self.progress[1] == 0 and seat.action == LEAVE:
            seat.reward, seat.terminated = 3.0, True
            return
        if self.progress[1] == 0:
            self.progress[0] += 1
            self.progress[1] = 2
        self.progress[1] -= 1
        seat.deciding = self.progress[1] == 0
        if seat.deciding and self.progress[0] == self.rooms:
            seat.reward, seat.terminated = 10.0, True

    def sense(self, seat, features):
        features[0] = self.progress[0]

    def state(self, seat):
        return self.progress[0]

    def script(self, seat, script, stream):
        return GO_ON

    def measure(self, seat, metrics):
        metrics[0] = self.progress[0]


class Chain(World):
    """Leave at once for 3, or walk on, two ticks a room, for 10 on arriving at the end."""

    metrics = (Metric("room", "Where it ended"),)
    default_learner = "sarsa"
    default_ticks = 1000

    rooms: int = 3
    time_limit: int = 100

    def places(self):
        room = Feature("room", "count", 0, self.rooms, 0.5)
        return (Place("walker", Role("walker", (room,), ("leave", "go on"), 9, {"on": 0}), 0),)

    def new_rules(self):
        return ChainRules(self.rooms, np.zeros(2, np.int64))

    def backdrop(self):
        return Backdrop(-1 - 1j, self.rooms + 1 + 1j, "#ffffff", [], 1)

    def figures(self, rules):
        return [disc(rules.progress[0], 0.4, "#ff0000", 0)]


LOG = np.dtype(
    [(name, float) for name in ("seat", "reward", "discount", "ticks", "last", "before", "after")]
)


@compiled
class Diarist(NamedTuple):
    """Plays `action`, or at random if that is negative, and writes down every transition."""

    action: int
    count: np.ndarray
    log: np.recarray

    def begin(self, episode, tick):
        return True

    def choose(self, situation, stream):
        return any_legal(situation.legal, stream) if self.action < 0 else self.action

    def learn(self, transition):
        row = self.log[self.count[0]]
        row.seat, row.ticks, row.last = transition.after.seat, transition.ticks, transition.last
        row.reward, row.discount = transition.reward, transition.discount
        row.before, row.after = transition.features[0], transition.after.features[0]
        self.count[0] += 1


def diarist(gamma, action=-1):
    policy = Diarist(action, np.zeros(1, np.int64), np.zeros(200_000, LOG).view(np.recarray))
    return Player(policy, gamma=gamma, reads_features=True)


def diary(player):
    return player.policy.log[: player.policy.count[0]]


def game_of(world, player, seed=0, **options):
    """`player` in every seat."""
    game = Game(world, [player], [[(0, seat) for seat in range(len(world.places()))]], **options)
    game.start(seed, Purpose.EVALUATION)
    return game


def play(game, until_episode, trainer=None):
    results = [game.collect()]
    while game.buffers.clock.episode < until_episode:
        if game.play(until_episode) == Pause.UPDATE:
            trainer.update()
            game.seat(0, trainer.player())
        results.append(game.collect())
    return Episodes(*map(np.concatenate, zip(*results)))


def chain_trainer(learner, world=None):
    return learner.trainer(Team.of(world or Chain(), 0, 1), 0, None)


def room(number, member=0, legal=(True, True), engaged=False, first=False):
    features = np.array([number], np.float32)
    return Situation(0, member, features, number, np.array(legal), engaged, first, features[None])


def transition(before, action, reward, discount, after, next_action):
    last = discount == 0.0
    return Transition(
        before.features, before.state, action, reward, discount, 1, after, next_action, last
    )
