"""The table, Q-learning in it, and the meta-strategy learner."""

import numpy as np
import pytest

import sandlot
from helpers import (
    GO_ON,
    LEAVE,
    Chain,
    chain_trainer,
    game_of,
    play,
    resume,
    room,
    train,
    transition,
)
from sandlot.core.player import Team
from sandlot.learners.classic.meta import MetaStrategy
from sandlot.learners.classic.q_table import QLearning
from sandlot.learners.classic.state_table import StateTable, contents, grown
from sandlot.maths.sampling import softmax
from sandlot.maths.streams import Stream
from sandlot.worlds.corridor.world import Corridor


def row(trainer, state, member=0):
    table = trainer.learning.table
    return table.rows[table.find(member, state)]


def test_no_two_states_ever_share_a_row_as_the_table_grows():
    states = [*range(300), *(n << 40 for n in range(1, 300)), 2**63 - 1]
    table = StateTable.holding(None, 2, 1, headroom=1)
    for number, state in enumerate(states):
        table = grown(table)
        table.rows[table.claim(number % 2, state)] += number + 1
    assert [table.rows[table.find(n % 2, state), 0] for n, state in enumerate(states)] == [
        *range(1, len(states) + 1)
    ]
    assert table.rows[table.find(1, 0), 0] == 0
    assert contents(table)["counts"].tolist() == [300, 300]


@pytest.mark.parametrize(
    ("values", "legal"),
    [([0.3, 0.0], [1, 1]), ([0.0, 2.0], [1, 0]), ([1.0, 0.0, 1.4, 9.0, 1.4], [1, 1, 1, 0, 1])],
)
def test_softmax_draws_in_boltzmanns_proportions(values, legal):
    stream, values, legal = Stream.one(), np.array(values, np.float32), np.array(legal, bool)
    draws = [softmax(values, legal, 0.5, stream) for _ in range(6000)]
    odds = np.exp(values / 0.5) * legal
    assert np.bincount(draws, minlength=len(odds)) / 6000 == pytest.approx(
        odds / odds.sum(), abs=0.02
    )


@pytest.mark.parametrize(("episode", "temperature"), [(0, 5), (250, 2.55), (500, 0.1), (900, 0.1)])
def test_the_temperature_falls_as_in_the_paper(episode, temperature):
    policy = chain_trainer(QLearning()).learning
    policy.begin(episode, 0)
    assert policy.exploration.temperature == pytest.approx(temperature)


def test_q_learning_bootstraps_from_the_best_legal_action():
    trainer = chain_trainer(QLearning(alpha=0.5))
    policy = trainer.learning
    policy.table.rows[policy.table.claim(0, 1)] = [2, 6]
    for legal, expected in [((True, True), 0.5 * (1 + 0.5 * 6)), ((True, False), 2)]:
        for situation in (room(0), room(1, legal=legal)):
            policy.choose(situation, Stream.one())
        policy.learn(transition(room(0), GO_ON, 1.0, 0.5, room(1, legal=legal), LEAVE))
        assert row(trainer, 0).tolist() == [0, expected]


@pytest.mark.parametrize("exploration", ["softmax", "epsilon-greedy"])
def test_q_learning_reaches_the_optimal_values_of_the_chain(exploration):
    learner = QLearning(
        gamma=0.9, alpha=0.2, exploration=exploration, epsilon=0.5, last_temperature=5
    )
    trainer = chain_trainer(learner)
    play(game_of(Chain(), trainer.player()), 3000, trainer)
    for state, go_on in enumerate([10 * 0.9**5, 10 * 0.9**3, 10 * 0.9]):
        assert row(trainer, state) == pytest.approx([3, go_on], abs=1e-3)


@pytest.mark.parametrize("learner", [QLearning, MetaStrategy])
def test_a_time_limit_is_not_learned_as_an_ending(learner):
    world = Chain(time_limit=2)
    trainer = chain_trainer(learner(gamma=0.9, alpha=0.2, last_temperature=5), world)
    trainer.learning.table.rows[trainer.learning.table.claim(0, 1)] = 5
    play(game_of(world, trainer.player()), 3000, trainer)
    assert row(trainer, 0)[-1] == pytest.approx(0.81 * 5, abs=1e-3)


@pytest.mark.parametrize(("shared", "tables"), [(True, 1), (False, 6)])
def test_seats_have_a_table_each_or_share_one(shared, tables):
    run = train("corridor", "q", episodes=5, settings={"learner.shared": shared})
    counts = run.squads["player"].tensors["counts"]
    assert len(counts) == tables
    assert counts.min() > 20


def meta_trainer(**changes):
    """Rooms 0, 1 and 2 all favour strategy 1, by far."""
    learner = MetaStrategy(alpha=0.5, strategy_alpha=0.25, cooling_episodes=0, **changes)
    trainer = chain_trainer(learner)
    for state in range(3):
        trainer.learning.table.rows[trainer.learning.table.claim(0, state)] = [
            0,
            8,
            0,
            0,
            0,
            0,
            0,
            4,
        ]
    trainer.learning.begin(0, 0)
    return trainer


def test_the_meta_table_and_the_chosen_strategy_learn_at_their_own_rates():
    trainer = meta_trainer()
    for situation in (room(0, first=True), room(1)):
        assert trainer.learning.choose(situation, Stream.one()) == GO_ON
    trainer.learning.learn(transition(room(0), GO_ON, 6.0, 0.5, room(1), GO_ON))
    meta, choices, first, second = row(trainer, 0).reshape(4, 2).tolist()
    assert (meta, choices) == ([0, 8 + 0.5 * (6 + 4 - 8)], [0, 1])
    assert (first, second) == ([0, 0], [0, 4 + 0.25 * (6 + 2 - 4)])


def test_epsilon_mixes_in_strategies_drawn_at_random():
    trainer, stream = meta_trainer(strategy_epsilon=0.4), Stream.one()
    for _ in range(1000):
        trainer.learning.choose(room(0), stream)
    assert row(trainer, 0)[2:4] == pytest.approx([200, 800], abs=40)


def test_a_kept_strategy_lasts_the_encounter_and_is_judged_on_all_of_it():
    trainer = meta_trainer(keep_strategy=True)
    policy, stream = trainer.learning, Stream.one()
    row(trainer, 1)[:2] = [99, 0]
    policy.choose(room(0, engaged=True, first=True), stream)
    policy.choose(room(1, engaged=True), stream)
    assert policy.minds[0].strategy == 1
    policy.learn(transition(room(0), GO_ON, 6.0, 0.5, room(1), GO_ON))
    policy.choose(room(2), stream)
    policy.learn(transition(room(1), GO_ON, 8.0, 0.5, room(2), GO_ON))
    assert row(trainer, 0)[1] == 8 + 0.5 * (6 + 0.5 * 8 + 0.25 * 8 - 8)
    assert row(trainer, 1)[:2].tolist() == [99, 0]


def test_any_number_of_strategies_is_pretrained_in_turn_and_the_meta_table_is_not():
    learner = MetaStrategy(strategies=3, guided_episodes=20, unguided_episodes=10)
    trainer = chain_trainer(learner)
    game = game_of(Chain(), trainer.player())
    for episodes, trained in [(30, [0, 1, 0, 0]), (90, [0, 1, 1, 1]), (99, [1, 1, 1, 1])]:
        play(game, episodes, trainer)
        meta, _, *strategies = np.split(row(trainer, 0), [3, 6, 8, 10])
        assert [part.any() for part in (meta, *strategies)] == trained


def test_pretraining_makes_one_strategy_active_and_the_other_passive():
    lesson = {"guided_episodes": 1500, "cooling_episodes": 1000, "alpha": 0.05}
    run = train("corridor", episodes=3000, settings={"learner": lesson})
    world, policy = Corridor(), run.squads["player"].tensors
    given_way = []
    for strategy in range(2):
        tensors = run.plan.learner.sub_strategy(policy, strategy)
        player = QLearning(shared=True).frozen(Team.of(world, 0, 6), tensors)
        counts = play(game_of(world, player), 50).metrics[:, :, 3].mean(axis=0)
        given_way.append(counts[:3].sum() / counts.sum())
    assert given_way[0] > 0.5 > given_way[1]


@pytest.mark.parametrize("learner", ["q", "meta"])
def test_resuming_gives_the_same_bits_across_growth_and_lessons(learner):
    lessons = {"guided_episodes": 7, "unguided_episodes": 6} if learner == "meta" else {}
    options = {"learner": learner, "settings": {"learner": {**lessons, "cooling_episodes": 5}}}
    broken = resume(train("corridor", ticks=5000, **options), ticks=45_000)
    whole = train("corridor", ticks=50_000, **options)
    name = "checkpoint.safetensors"
    assert (broken.path / name).read_bytes() == (whole.path / name).read_bytes()


def test_tables_too_large_for_memory_are_refused_at_once():
    changes = {"learner.strategies": 16, "learner.shared": False, "world.time_limit": 100_000}
    crowded = Corridor().map.replace("++...........a.++", "++cccccccaaaaaa++")
    with pytest.raises(sandlot.SandlotError, match="GB"):
        train("corridor", map=crowded, settings=changes)
