import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sandlot
from helpers import GO_ON, LEAVE, Chain, chain_trainer, game_of, play, room, transition
from sandlot.core.player import Team
from sandlot.learners.classic.sarsa import Sarsa
from sandlot.learners.classic.tiles import Tiles, draw_joints
from sandlot.maths.sampling import any_legal, best_legal, epsilon_greedy
from sandlot.maths.streams import Stream


def values(policy, situation):
    policy.q.appraise(situation)
    weights = policy.q.weights[situation.member % len(policy.q.weights)]
    return policy.q.advantages + policy.q.tiles.total(weights[-1], policy.q.code)


def teach(policy, before, action, reward, discount, after, next_action):
    """As the loop would: a choice before the transition, and one after unless it terminates."""
    if policy.trails[0].length == 0:
        policy.choose(before, Stream.one())
    if discount:
        policy.choose(after, Stream.one())
    policy.learn(transition(before, action, reward, discount, after, next_action))
    if not discount:
        policy.begin(1, 0)


def new_policy(members=1, **changes):
    learner = Sarsa(**{"alpha": 0.5, "state_share": 0.0, **changes})
    policy = learner.trainer(Team.of(Chain(), 0, members), 0, None).player().policy
    policy.begin(0, 0)
    return policy


def test_one_step_updates_bootstrap_from_the_action_chosen_not_the_best():
    policy = new_policy()
    teach(policy, room(1), GO_ON, 8.0, 0.0, room(2), -1)
    teach(policy, room(1), LEAVE, 2.0, 0.0, room(2), -1)
    assert values(policy, room(1)) == pytest.approx([1, 4])
    teach(policy, room(0), GO_ON, 3.0, 0.9, room(1), LEAVE)
    assert values(policy, room(0)) == pytest.approx([0, 0.5 * (3 + 0.9 * 1)])


def test_traces_fade_by_lambda_and_the_discount_and_end_with_the_episode():
    policy = new_policy(trace_decay=0.5)
    teach(policy, room(0), GO_ON, 0.0, 0.8, room(1), GO_ON)
    teach(policy, room(1), GO_ON, 0.0, 0.5, room(2), LEAVE)
    teach(policy, room(2), LEAVE, 8.0, 0.0, room(3), -1)
    learned = [values(policy, room(n))[action] for n, action in enumerate([GO_ON, GO_ON, LEAVE])]
    assert learned == pytest.approx([4 * 0.25 * 0.4, 4 * 0.25, 4])
    teach(policy, room(3), LEAVE, 8.0, 0.0, room(3), -1)
    assert values(policy, room(1))[GO_ON] == pytest.approx(1)


def test_the_states_share_of_an_update_lifts_every_action():
    policy = new_policy(state_share=0.75)
    teach(policy, room(1), GO_ON, 8.0, 0.0, room(2), -1)
    assert values(policy, room(1)) == pytest.approx([3, 4])


def test_the_step_size_halves_on_time():
    policy = new_policy(alpha_halving_ticks=1000)
    policy.begin(7, 1000)
    teach(policy, room(1), GO_ON, 8.0, 0.0, room(2), -1)
    assert values(policy, room(1))[GO_ON] == pytest.approx(2)


@pytest.mark.parametrize(("shared", "partner_learns"), [(True, 4), (False, 0)])
def test_members_learn_alone_or_together(shared, partner_learns):
    policy = new_policy(members=2, shared=shared)
    teach(policy, room(1), GO_ON, 8.0, 0.0, room(2), -1)
    assert values(policy, room(1, member=1))[GO_ON] == pytest.approx(partner_learns)


@pytest.mark.parametrize("trace_decay", [0.0, 0.7])
@pytest.mark.parametrize("state_share", [0.0, 0.8])
def test_it_reaches_the_known_values_of_a_small_semi_markov_chain(trace_decay, state_share):
    changes = {"trace_decay": trace_decay, "state_share": state_share, "alpha_halving_ticks": 5000}
    trainer = chain_trainer(Sarsa(gamma=0.9, epsilon=0.2, **changes))
    play(game_of(Chain(), trainer.player()), 100_000)
    go_on = 0.9 * 10
    for number in (2, 1, 0):
        assert values(trainer.player().policy, room(number)) == pytest.approx([3, go_on], abs=0.06)
        go_on = 0.9**2 * (0.9 * go_on + 0.1 * 3)  # half of the random choices leave


def test_a_time_limit_is_not_learned_as_an_ending():
    world = Chain(time_limit=2)
    trainer = chain_trainer(Sarsa(gamma=0.9, epsilon=1.0, state_share=0.0), world)
    policy = trainer.player().policy
    policy.q.appraise(room(1))
    policy.q.tiles.shift(policy.q.weights[0, -1], policy.q.code, 5.0)
    play(game_of(world, trainer.player()), 500)
    assert values(policy, room(0))[GO_ON] == pytest.approx(0.81 * 5, abs=1e-3)


def test_divergence_stops_training_with_the_cause():
    trainer = chain_trainer(Sarsa())
    trainer.player().policy.q.weights[:] = 1e30
    with pytest.raises(sandlot.SandlotError, match="diverged"):
        play(game_of(Chain(), trainer.player()), 5, trainer)


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(0, 10), st.floats(0, 10))
def test_an_update_spreads_in_proportion_to_nearness_over_one_tile_width(taught, asked):
    tiles = Tiles.on(np.array([[0.0, 10.0, 2.0]]), np.zeros((0, 1)), 32)
    weights, code = np.zeros(tiles.starts[-1], np.float32), np.zeros(1, np.int64)
    tiles.encode(np.array([taught], np.float32), code)
    tiles.shift(weights, code, 1.0)
    tiles.encode(np.array([asked], np.float32), code)
    expected = max(0.0, 1 - abs(taught - asked) / 2)
    assert tiles.total(weights, code) == pytest.approx(expected, abs=1 / 32 + 1e-6)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.floats(width=32), min_size=3, max_size=3))
def test_any_value_finds_tiles_of_its_own_tiling(features):
    axes = np.array([[-1.0, 1.0, 0.3], [0.0, 180.0, 10.0], [2.0, 2.0, 1.0]])
    tiles, code = Tiles.on(axes, draw_joints(3, 5, 2), 8), np.zeros(8, np.int64)
    tiles.encode(np.array(features, np.float32), code)
    assert (tiles.starts[:-1] <= code - np.repeat([8, 0], [3, 5])).all()
    assert (code + np.repeat([8, 1], [3, 5]) <= tiles.starts[1:]).all()


def test_choices_are_legal_and_ties_are_fair():
    stream, legal = Stream.one(), np.array([False, True, True, True])
    worth = np.array([9, 1, 0, 1], np.float32)
    for choose, shares in [
        (lambda: any_legal(legal, stream), [0, 1 / 3, 1 / 3, 1 / 3]),
        (lambda: best_legal(worth, legal, stream), [0, 0.5, 0, 0.5]),
        (lambda: epsilon_greedy(worth, legal, 0.3, stream), [0, 0.45, 0.1, 0.45]),
    ]:
        counts = np.bincount([choose() for _ in range(2000)])
        assert counts / 2000 == pytest.approx(shares, abs=0.035)
