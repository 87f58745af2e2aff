"""`batch_env`, in every world."""

import copy
import gc
import os
import pickle
import subprocess
import sys
import tracemalloc
from typing import NamedTuple

import numpy as np
import pytest

import sandlot
from helpers import GO_ON, Chain, train
from sandlot import kit
from sandlot.evaluation.evaluation import arrange_match, play_seated
from sandlot.runs.catalogue import WORLDS

SMALL = {
    "keepaway": {},
    "corridor": {"time_limit": 30},
    "intersection": {"trips": 2, "trip_ticks": 60},
    "tanks": {"team_size": 2},
    "soccer": {"team_size": 4, "half_seconds": 10},
}
every_world = pytest.mark.parametrize("world", WORLDS)


def by_features(features):
    return (100 * np.abs(features[..., 1:4]).max(axis=-1)).astype(int) % 2


def evaluated(world, player, episodes, **options):
    match = arrange_match(world, player, seed=5, **SMALL[world] | options)
    return play_seated(match.world, match.seating(), 5, episodes, lambda share: None)


def played_out(env, choose):
    """Each episode's rewards and metrics, by seat."""
    rewards, metrics = {}, {}
    while len(rows := env.recv()):
        latest = np.stack(list(env.metrics.values()), axis=-1)
        for game, seat, episode, reward in zip(rows.game, rows.seat, rows.episode, rows.reward):
            rewards[episode, seat] = rewards.get((episode, seat), 0.0) + reward
            metrics[episode] = latest[game, env.seats]
        assert (rows.deciding != (rows.terminated | rows.truncated)).all()
        env.send(choose(rows))
    return rewards, metrics


def course(env, steps, games=2):
    seen = []
    for _ in range(steps):
        rows = env.recv()
        kept = rows.game < games
        seen += [it[kept].tolist() for it in (rows.records, rows.observation, rows.mask)]
        env.send(env.ask("random"))
    return seen


@every_world
@pytest.mark.parametrize(("games", "threads"), [(1, 1), (4, 2), (9, 3)])
def test_it_plays_evals_episodes_and_delivers_what_they_earn(world, games, threads):
    env = sandlot.batch_env(world, games, seed=5, threads=threads, episodes=6, **SMALL[world])
    rewards, metrics = played_out(env, lambda rows: by_features(rows.observation))
    expected = evaluated(world, by_features, 6)
    assert len(rewards) == 6 * len(env.seats)
    for (episode, seat), reward in rewards.items():
        assert reward == pytest.approx(expected.rewards[episode, seat], abs=1e-9)
        assert metrics[episode].tolist() == expected.metrics[episode, env.seats].tolist()


@every_world
def test_game_n_is_the_same_whatever_the_numbers_of_games_and_threads(world):
    def seen(games, threads, seed=7):
        options = SMALL[world] | {"time_limit": 25, "seat": "all"}
        return course(sandlot.batch_env(world, games, seed=seed, threads=threads, **options), 80)

    assert seen(2, 1) == seen(2, 2) == seen(70, 3) != seen(2, 1, seed=8)


@every_world
def test_following_a_scripts_advice_plays_as_the_script_does(world):
    env = sandlot.batch_env(world, 3, seed=5, episodes=3, **SMALL[world])
    _, metrics = played_out(env, lambda rows: env.ask("hand-coded"))
    expected = evaluated(world, "hand-coded", 3).metrics[:, env.seats]
    assert [metrics[episode].tolist() for episode in range(3)] == expected.tolist()


def test_asking_a_script_that_has_its_own_tactics_changes_nothing():
    asked, left = (sandlot.batch_env("soccer", 2, seed=0, **SMALL["soccer"]) for _ in range(2))
    for _ in range(40):
        assert asked.recv().observation.tolist() == left.recv().observation.tolist()
        asked.ask("all-out")
        for env in (asked, left):
            env.send(env.ask("random"))
    with pytest.raises(sandlot.SandlotError, match="takes the controls itself"):
        sandlot.batch_env("tanks").ask("walls")


def test_rewards_are_discounted_between_decisions_and_a_time_limit_keeps_its_value():
    def rows_of(time_limit):
        env, seen = sandlot.batch_env(Chain(time_limit=time_limit), 1, gamma=0.5, episodes=1), []
        while len(rows := env.recv()):
            flags = (rows.first, rows.terminated, rows.truncated)
            seen.append(tuple(it.item() for it in (rows.reward, rows.discount, *flags)))
            env.send([GO_ON])
        return seen

    start, walked = (0, 1, True, False, False), (0, 0.25, False, False, False)
    assert rows_of(100) == [start, walked, walked, (5, 0, False, True, False)]
    assert rows_of(3) == [start, walked, (0, 0.5, False, False, True)]


def test_the_end_of_a_trip_cuts_the_discount():
    env = sandlot.batch_env("intersection", 1, seat=0, seed=0, gamma=0.9)
    while (rows := env.recv()).reward[0] > -100:
        assert rows.discount[0] > 0
        env.send([3])
    assert (rows.discount[0], rows.terminated[0]) == (0, False)


def test_a_caller_drives_both_sides_and_sees_the_global_state():
    env = sandlot.batch_env("keepaway", 2, seat="all", seed=0, global_state=True)
    rows = env.recv()
    assert (rows.game.tolist(), rows.seat.tolist()) == ([0, 0, 1, 1], [3, 4, 3, 4])
    assert rows.state.shape == (4, 3 * 13 + 2 * 16)
    assert rows.state[1::2, -16:].tolist() == rows.observation[1::2].tolist()


@pytest.mark.parametrize("threads", [1, 2])
def test_a_bad_action_is_named_and_changes_nothing(threads):
    env = sandlot.batch_env("corridor", 4, seed=0, threads=threads)
    actions = np.zeros(len(env.recv()), int)
    twin = copy.deepcopy(env)
    with pytest.raises(sandlot.SandlotError, match="game 3, anticlockwise_1 cannot play 5"):
        env.send(np.where(np.arange(24) == 22, 5, 2))
    for bad in (actions[1:], actions + 0.5, actions - 1, actions + 2**32):
        with pytest.raises(sandlot.SandlotError):
            env.send(bad)
    with pytest.raises(sandlot.SandlotError, match=r"send\(\) first"):
        env.recv()
    for each in (env, twin):
        each.send(actions)
    assert course(env, 5, 4) == course(twin, 5, 4)


@pytest.mark.parametrize("learner", ["q", "meta", "sarsa"])
def test_frozen_players_play_inside_as_in_eval_and_survive_a_pickle(learner):
    settings = {"learner.keep_strategy": True} if learner == "meta" else {}
    run = train("corridor", learner, episodes=40, time_limit=30, settings=settings)
    env = sandlot.batch_env("corridor", 4, seed=5, vs=run, threads=2, episodes=4, time_limit=30)
    _, metrics = played_out(copy.deepcopy(env), lambda rows: by_features(rows.observation))
    assert (
        metrics[3].tolist() == evaluated("corridor", by_features, 4, vs=run).metrics[3, :3].tolist()
    )
    course(env, 7)
    twin = pickle.loads(pickle.dumps(env))
    assert course(env, 10, 4) == course(twin, 10, 4)


class Metronome:
    ticks = 0

    def choose(self, situation, stream):
        self.ticks += 1
        return 2 * (self.ticks % 7 == 0)


@kit.compiled
class CompiledMetronome(NamedTuple):
    ticks: np.ndarray

    def choose(self, situation, stream):
        self.ticks[0] += 1
        return 2 * (self.ticks[0] % 7 == 0)


@kit.compiled
class Stumbler(NamedTuple):
    rate: float

    def choose(self, situation, stream):
        return 9 if kit.uniform(stream) < self.rate else 0


def test_each_game_has_its_own_memory_of_a_users_player():
    def seen(player, games):
        return course(sandlot.batch_env("corridor", games, seed=0, vs=player, threads=2), 40)

    assert seen(Metronome, 2) == seen(Metronome, 5) == seen(CompiledMetronome(np.zeros(1, int)), 5)


def test_an_error_on_any_thread_reaches_the_caller_and_the_batch_can_begin_again():
    env = sandlot.batch_env("corridor", 48, seed=0, vs=Stumbler(0.0005), threads=3)
    start = course(env, 1, 48)
    with pytest.raises(sandlot.SandlotError, match="not legal"):
        course(env, 500)
    env.reset(0)
    assert course(env, 1, 48) == start


def test_memory_is_flat_and_games_share_what_is_constant(small_run):
    def held(games, steps):
        gc.collect()
        tracemalloc.start()
        env = sandlot.batch_env("keepaway", games, seat=0, partners=small_run, threads=1)
        for _ in range(steps):
            env.recv()
            env.send(env.ask("random"))
        gc.collect()
        size = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return size

    held(1, 1)
    assert held(8, 2000) - held(8, 10) < 20_000
    assert held(108, 1) - held(8, 1) < 100 * 10_500  # the partner's weights alone take 1 MB


def test_it_plays_the_same_with_the_compiler_off():
    code = (
        "import sandlot; env = sandlot.batch_env('corridor', 2, seed=1, time_limit=3)\n"
        "for _ in range(6): print(env.recv().observation.tolist()); env.send(env.ask('hand-coded'))"
    )
    plain, fast = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"NUMBA_DISABLE_JIT": it}
        )
        for it in "10"
    )
    assert plain == fast


def test_a_dead_tanks_metrics_wait_for_its_teams_result():
    env = sandlot.batch_env("tanks", 4, seed=1, episodes=8, team_size=3)
    early, final = [], []
    while len(rows := env.recv()):
        wins, dead = env.metrics["win_rate"], rows.terminated & ~rows.game_over
        early += wins[rows.game[dead], rows.seat[dead]].tolist()
        final += [wins[game, env.seats] for game in set(rows.game[rows.game_over])]
        env.send(env.ask("hand-coded"))
    judged = sandlot.evaluate("tanks", "hand-coded", episodes=8, seed=1, team_size=3)
    assert early
    assert np.isnan(early).all()
    assert np.mean(final) == pytest.approx(judged.metrics["win_rate"].mean)


def test_calls_out_of_turn_are_explained_and_a_closed_batch_plays_on_one_thread():
    env, twin = (sandlot.batch_env("corridor", 32, seed=0, threads=2) for _ in range(2))
    with pytest.raises(sandlot.SandlotError, match=r"Call recv\(\) first"):
        env.send([0])
    with pytest.raises(sandlot.SandlotError, match="name of a scripted player"):
        env.ask(None)
    env.close()
    assert course(env, 3, 32) == course(twin, 3, 32)
