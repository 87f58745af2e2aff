"""Roles with blocks, several heads, candidates and a global state."""

from typing import NamedTuple

import numpy as np
import pytest
from gymnasium import spaces

import sandlot
from helpers import train
from sandlot import kit
from sandlot.adapters.spaces import action_space, add_mask, controls_of

X = kit.Feature("x", "m", -9, 9, 1.0)
BLOCKS = (kit.Vector("self", (X,)), kit.Entities("apples", 2, (X,)), kit.Image("map", 2, 3))
PICK = kit.Candidates("pick", 3, (X,))
HEADS = (kit.Continuous("walk", (-1.0,), (1.0,)), kit.Discrete("voice", ("quiet", "shout")), PICK)


@kit.compiled
class OrchardRules(NamedTuple):
    steered: bool
    places: np.ndarray
    """The picker's and the apple's."""
    tally: np.ndarray

    def reset(self, seats, legal, stream):
        self.places[0], self.places[1], self.tally[0] = 0.0, kit.between(stream, -3.0, 3.0), 0.0
        legal[0, legal.shape[1] - 1] = False
        seats[0].deciding = True

    def step(self, seats, legal, stream):
        seat = seats[0]
        self.places[0] += seat.controls[0] if self.steered else 0.0
        seat.reward = 10.0 * seat.controls[1] + seat.controls[2] if self.steered else seat.action
        self.tally[0] += seat.reward
        seat.deciding = True

    def sense(self, seat, features):
        for index in range(len(features)):
            features[index] = 0.0
        features[0], features[1], features[2] = self.places[0], 1.0, self.places[1]
        features[5 + 4], features[11 + 1] = 0.5, 7.0

    def sense_globally(self, state):
        state[0] = self.places[1] - self.places[0]

    def state(self, seat):
        return 0

    def script(self, seat, script, stream):
        return 1

    def control(self, seat, script, stream, controls):
        controls[0], controls[1], controls[2] = self.places[1] - self.places[0], 0, 1

    def measure(self, seat, metrics):
        metrics[0], metrics[1] = self.tally[0], abs(self.places[1] - self.places[0])


class Orchard(kit.World):
    metrics = (kit.Metric("tally", "The rewards"), kit.Metric("gap", "From the apple"))
    steered: bool = True
    time_limit: int = 4

    def places(self):
        heads = HEADS if self.steered else [PICK]
        return (kit.Place("picker", kit.Role.of("picker", BLOCKS, heads, scripts={"keen": 0}), 0),)

    def global_features(self):
        return (X,)

    def new_rules(self):
        both = np.zeros(3)
        return OrchardRules(self.steered, both[:2], both[2:])

    def backdrop(self):
        return kit.Backdrop(-9 - 1j, 9 + 1j, "#ffffff", [], 1)

    def figures(self, rules):
        return [kit.disc(rules.places[0], 0.5, "#ff0000", 0)]


def test_blocks_come_apart_by_name():
    env = sandlot.batch_env(Orchard, 2, seed=0, global_state=True)
    rows = env.recv()
    parts = env.roles[0].split(rows.observation)
    assert parts["apples_mask"].tolist() == [[1, 0], [1, 0]]
    assert parts["apples"][:, 0].tolist() == rows.state.tolist() != [[0], [0]]
    assert parts["map"][1, ..., 0].tolist() == [[0, 0, 0], [0, 0.5, 0]]
    assert parts["pick"][0].tolist() == [[0], [7], [0]]
    assert rows.mask[0].tolist() == [True, True, True, True, False]


def test_each_head_reaches_the_rules_and_is_checked():
    env = sandlot.batch_env(Orchard, 2, seed=0)
    env.recv()
    for bad in ([np.nan, 0, 0], [0, 2, 0], [0, 0.5, 0], [0, 0, 2], [0, -1, 0]):
        with pytest.raises(sandlot.SandlotError, match="game 1, picker cannot play"):
            env.send([[0, 0, 0], bad])
    env.send([[0.25, 1, 0], [-5, 0, 1]])
    rows = env.recv()
    assert (rows.observation[:, 0].tolist(), rows.reward.tolist()) == ([0.25, -1], [10, 1])
    assert env.ask("keen")[:, 1:].tolist() == [[0, 1], [0, 1]]


def test_scripts_functions_and_chance_can_fill_such_a_seat():
    def means(player):
        return [it.mean for it in sandlot.evaluate(Orchard, player, episodes=300).metrics.values()]

    assert means("keen") == pytest.approx([4, 0], abs=1e-6)
    assert means(lambda features: [0, 1, 1])[0] == 44
    assert means("random")[0] == pytest.approx(22, abs=2)
    assert sandlot.watch(Orchard, "keen").footage.frames[0].decisions[0].action[1:] == [0, 1]
    assert sandlot.check(Orchard).passed


def test_todays_learners_choose_among_candidates_and_refuse_controls():
    run = train(Orchard(steered=False), "sarsa", episodes=200, settings={"learner.epsilon": 0.3})
    assert sandlot.evaluate(Orchard, run, episodes=5).metrics["tally"].mean == 4
    with pytest.raises(sandlot.SandlotError, match="makes one discrete choice"):
        train(Orchard)


def test_the_adapters_give_each_block_and_head_its_space():
    env, action = sandlot.gym_env(Orchard), {"walk": [0.5], "voice": 1, "pick": 1}
    assert env.observation_space["map"] == spaces.Box(0, 1, (2, 3, 1))
    assert env.action_space["walk"] == spaces.Box(-1, 1, (1,))
    env.reset(seed=0)
    observation, reward, *_ = env.step(action)
    assert (observation in env.observation_space, observation["self"][0], reward) == (True, 0.5, 11)

    many = sandlot.vector_env(Orchard, 3)
    many.reset(seed=0)
    actions = {
        "walk": np.ones((3, 1, 1)),
        "voice": np.ones((3, 1), int),
        "pick": np.ones((3, 1), int),
    }
    observations, rewards, _, truncated, infos = [many.step(actions) for _ in range(4)][-1]
    assert (observations in many.observation_space, rewards.tolist()) == (True, [11] * 3)
    assert (truncated.all(), infos["final_obs"][2]["self"].item()) == (True, 4)

    every = sandlot.parallel_env(Orchard)
    every.reset(seed=0)
    assert every.step({"picker": action})[1] == {"picker": 11}
    assert every.state() in every.state_space


class Pair(Orchard):
    def places(self):
        (picker,) = super().places()
        return picker, picker._replace(name="helper")

    def new_rules(self):
        return PairRules(super().new_rules())


@kit.compiled
class PairRules(NamedTuple):
    orchard: OrchardRules

    def reset(self, seats, legal, stream):
        self.orchard.reset(seats, legal, stream)
        seats[1].deciding = True

    def step(self, seats, legal, stream):
        self.orchard.step(seats, legal, stream)

    def sense(self, seat, features):
        self.orchard.sense(seat, features)

    def state(self, seat):
        return 0

    def script(self, seat, script, stream):
        return 0

    def control(self, seat, script, stream, controls):
        self.orchard.control(seat, script, stream, controls)

    def measure(self, seat, metrics):
        metrics[0], metrics[1] = seat, 0.0

    def sense_globally(self, state):
        state[0] = 0.0


def test_a_side_refuses_a_bad_action_in_its_seats_turn_and_reports_its_mean():
    env, fine = sandlot.gym_env(Pair, "side", time_limit=1), {"walk": [1], "voice": 0, "pick": 0}
    env.reset(seed=0)
    for bad in ({"pick": 2}, {"pick": 0.5}, {"walk": [np.nan]}, {"walk": 0.5}):
        with pytest.raises(sandlot.SandlotError, match="picker"):
            env.step(fine | bad)
    assert env.step(fine)[-1]["seat"] == 1
    assert env.step(fine)[-1]["metrics"]["tally"] == 0.5


@pytest.mark.parametrize("heads", [HEADS, HEADS[:1], HEADS[1:], HEADS[2:]])
def test_a_mask_suits_its_action_space(heads):
    role, info = kit.Role.of("picker", BLOCKS, heads), {}
    add_mask(info, role, np.array([0, 1, 0, 1, 0][5 - len(role.actions) :], np.int8))
    drawn = controls_of(role, action_space(role).sample(info.get("action_mask")))
    choices = sum(not isinstance(it, kit.Continuous) for it in heads)
    assert np.ravel(drawn)[len(heads) - choices :].tolist() == [1] * choices


def test_random_advice_is_uniform_over_the_legal_actions():
    env = sandlot.batch_env(Orchard(steered=False), 4000, seed=0)
    env.recv()
    shares = np.bincount(env.ask("random"), minlength=3) / 4000
    assert (shares[0], shares[2]) == (pytest.approx(0.5, abs=0.025), 0)


def test_a_role_takes_lists_and_refuses_what_would_be_lost():
    role = kit.Role.of("it", [kit.Vector("self", [X])], [kit.Continuous("walk", -1, 1)])
    assert (role.features, role.heads[0]) == ((X,), HEADS[0])
    for low, high in ((1, -1), ([0, 0], [1])):
        with pytest.raises(sandlot.SandlotError, match="low below each high"):
            kit.Role.of("it", BLOCKS, [kit.Continuous("walk", low, high)])
    with pytest.raises(sandlot.SandlotError, match="share a name"):
        kit.Role.of("it", [*BLOCKS, kit.Vector("apples_mask", [X])], HEADS)
