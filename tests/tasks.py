"""Tiny tasks with known answers, each of which needs one feature of a deep learner."""

from functools import cache
from typing import NamedTuple

import numpy as np

from sandlot import kit

X = kit.Feature("x", "", -1, 1, 0.5)
QUESTIONS = 20_000


class Task(kit.World):
    metrics = (kit.Metric("score", "The rewards of an episode"),)
    default_learner = "ppo"
    time_limit: int = 10

    def backdrop(self):
        return kit.Backdrop(0j, 1 + 1j, "#ffffff", [], 1)

    def figures(self, rules):
        return []


@kit.compiled
class QuizRules(NamedTuple):
    """One question an episode, which is seen only in the first of its `ticks`."""

    questions: np.ndarray
    offers: np.ndarray
    payoffs: np.ndarray
    targets: np.ndarray
    """If there are any, an action is a choice and a number, which should be near the target."""
    ticks: int
    now: np.ndarray
    """The question and the tick."""
    score: np.ndarray

    def reset(self, seats, legal, stream):
        self.now[0], self.now[1] = kit.below(stream, len(self.questions)), 0
        seats[0].deciding = True
        for action in range(self.offers.shape[1]):
            legal[0, action] = self.offers[self.now[0], action]

    def step(self, seats, legal, stream):
        seat, question = seats[0], self.now[0]
        self.now[1] += 1
        seat.terminated, seat.deciding = self.now[1] == self.ticks, self.now[1] < self.ticks
        if len(self.targets):
            miss = abs(seat.controls[1] - self.targets[question])
            seat.reward = self.payoffs[question, int(seat.controls[0])] - miss
        elif seat.terminated:
            seat.reward = self.payoffs[question, seat.action]
        self.score[0] = seat.reward

    def sense(self, seat, features):
        for index in range(len(features)):
            features[index] = self.questions[self.now[0], index] * (self.now[1] == 0)

    def state(self, seat):
        return 0

    def script(self, seat, script, stream):
        return self.payoffs[self.now[0]].argmax()

    def control(self, seat, script, stream, controls):
        controls[0], controls[1] = self.payoffs[self.now[0]].argmax(), self.targets[self.now[0]]

    def measure(self, seat, metrics):
        metrics[0] = self.score[0]


class Quiz(Task):
    ticks_to_wait: int = 1

    def places(self):
        blocks, heads = self.spaces()
        return (
            kit.Place("solver", kit.Role.of("solver", blocks, heads, scripts={"oracle": 0}), 0),
        )

    def new_rules(self):
        return QuizRules(*sheet_of(type(self)), self.ticks_to_wait, np.zeros(2, int), np.zeros(1))

    def constants(self, rules):
        return rules[:4]


@cache
def sheet_of(quiz):
    found = {"offers": True, "targets": np.zeros(0)} | quiz.sheet(np.random.default_rng(0))
    payoffs = found["payoffs"].astype(float)
    questions = found["questions"].reshape(QUESTIONS, -1).astype(np.float32)
    return questions, np.ones(payoffs.shape, bool) & found["offers"], payoffs, found["targets"]


def sides(numbers):
    return np.column_stack([numbers < 0, numbers > 0])


SIDE = kit.Discrete("side", ("left", "right"))


class Cue(Quiz):
    """Name the side that was shown five ticks ago."""

    ticks_to_wait: int = 6

    def spaces(self):
        return [kit.Vector("cue", (X,))], [SIDE]

    @staticmethod
    def sheet(rng):
        cues = rng.choice([-1, 1], QUESTIONS)
        return {"questions": cues, "payoffs": sides(cues)}


class Target(Quiz):
    """Name the side of x, and give the number 5 + 3 x."""

    def spaces(self):
        return [kit.Vector("x", (X,))], [SIDE, kit.Continuous("number", 0, 10)]

    @staticmethod
    def sheet(rng):
        x = rng.uniform(-1, 1, QUESTIONS)
        return {"questions": x, "payoffs": sides(x), "targets": 5 + 3 * x}


class BestCandidate(Quiz):
    """Of 2 to 12 candidates, in any places, take the one nearest to x."""

    def spaces(self):
        return [kit.Vector("x", (X,))], [kit.Candidates("pick", 12, (X,))]

    @staticmethod
    def sheet(rng):
        numbers = rng.uniform(-1, 1, (QUESTIONS, 13))
        offers = rng.permuted(np.arange(12) < rng.integers(2, 13, (QUESTIONS, 1)), axis=1)
        misses = np.where(offers, abs(numbers[:, 1:] - numbers[:, :1]), np.inf)
        payoffs = misses == misses.min(axis=1, keepdims=True)
        return {"questions": numbers, "offers": offers, "payoffs": payoffs}


class Marked(Quiz):
    """Name the side of the one marked thing among 24. What is absent may look marked too."""

    def spaces(self):
        return [kit.Entities("things", 24, (X._replace(name="mark"), X))], [SIDE]

    @staticmethod
    def sheet(rng):
        present = rng.random((QUESTIONS, 24)) < 0.6
        things = np.stack([present, ~present, rng.choice([-1, 1], present.shape)], axis=-1)
        marked = np.arange(QUESTIONS), rng.integers(24, size=QUESTIONS)
        things[(*marked, slice(2))] = 1
        return {"questions": things, "payoffs": sides(things[(*marked, 2)])}


class Stroke(Quiz):
    """Say whether a stroke, anywhere in a picture, lies or stands."""

    def spaces(self):
        return [kit.Image("picture", 11, 9, 2)], [SIDE]

    @staticmethod
    def sheet(rng):
        pictures, stands = np.zeros((QUESTIONS, 11, 9, 2)), rng.integers(2, size=QUESTIONS)
        top, left = rng.integers(9, size=QUESTIONS), rng.integers(7, size=QUESTIONS)
        for step in range(3):
            pictures[np.arange(QUESTIONS), top + step * stands, left + step * (1 - stands), 1] = 1
        return {"questions": pictures, "payoffs": sides(stands - 0.5)}


@kit.compiled
class GameRules(NamedTuple):
    """Two seats choose at once. They start in stage 0, which may lead to another."""

    payoffs: np.ndarray
    """[stage, first's action, second's, seat]"""
    next_stages: np.ndarray
    """[stage, first's action]: 0 for the end."""
    stage: np.ndarray
    scores: np.ndarray

    def reset(self, seats, legal, stream):
        self.stage[0] = 0
        seats[0].deciding = seats[1].deciding = True

    def step(self, seats, legal, stream):
        payoffs = self.payoffs[self.stage[0], seats[0].action, seats[1].action]
        self.stage[0] = self.next_stages[self.stage[0], seats[0].action]
        for n in range(2):
            seats[n].reward = self.scores[n] = payoffs[n]
            seats[n].deciding, seats[n].terminated = self.stage[0] > 0, self.stage[0] == 0

    def sense(self, seat, features):
        for stage in range(len(features)):
            features[stage] = stage == self.stage[0]

    def state(self, seat):
        return self.stage[0]

    def script(self, seat, script, stream):
        return script

    def measure(self, seat, metrics):
        metrics[0] = self.scores[seat]


class Game(Task):
    def places(self):
        stages = tuple(kit.Feature(f"stage {n}", "", 0, 1, 0.5) for n in range(len(self.payoffs())))
        scripts = {name: number for number, name in enumerate(self.actions())}
        role = kit.Role("player", stages, self.actions(), len(stages), scripts)
        return tuple(kit.Place(f"player {n}", role, n * self.sides_compete) for n in range(2))

    def new_rules(self):
        payoffs = np.array(self.payoffs(), float)
        both = np.stack([payoffs, -payoffs if self.sides_compete else payoffs], axis=-1)
        next_stages = np.zeros(payoffs.shape[:2], int)
        next_stages[0] = (1, 2) if len(payoffs) > 1 else 0
        return GameRules(both, next_stages, np.zeros(1, int), np.zeros(2))

    def actions(self):
        return "a", "b"


class TwoStep(Game):
    """From the paper on QMIX. The best is 8, and a sum of two values prefers the safe 7."""

    sides_compete = False

    def payoffs(self):
        return [[0, 0], [0, 0]], [[7, 7], [7, 7]], [[0, 1], [1, 8]]


class Apart(Game):
    """The two see the same, and are paid for choosing differently."""

    sides_compete = False

    def payoffs(self):
        return [[[0, 1], [1, 0]]]


class RockPaperScissors(Game):
    def actions(self):
        return "rock", "paper", "scissors"

    def payoffs(self):
        return [[[0, -1, 1], [1, 0, -1], [-1, 1, 0]]]
