"""`gym_env`, `vector_env` and the Stable-Baselines3 adapter."""

import tracemalloc

import numpy as np
import pytest

import sandlot
from sandlot.maths.streams import subkey


def episode(env, action=0, seed=1):
    env.reset(seed=seed)
    steps = [env.step(action)]
    while not any(steps[-1][2:4]):
        steps.append(env.step(action))
    return steps


def test_one_seat_is_asked_only_when_it_must_decide():
    steps = episode(sandlot.gym_env("keepaway", seat=1, partners="random"), action=1)
    assert all(reward == info["ticks"] for _, reward, _, _, info in steps[1:])
    held = steps[-1][4]["metrics"]["hold_seconds"]
    assert sum(reward for _, reward, *_ in steps) == pytest.approx(10 * held)
    assert max(info["ticks"] for *_, info in steps) > 1
    assert {info["seat"] for *_, info in steps} == {1}
    assert steps[-1][2:4] == (True, False)


def test_a_side_decides_seat_by_seat_and_a_time_limit_truncates():
    steps = episode(sandlot.gym_env("corridor", "side", vs="random", time_limit=2))
    assert [info["seat"] for *_, info in steps] == [1, 2, 0, 1, 2, 2]
    assert [reward for _, reward, *_ in steps] == [0, 0, 1, 0, 0, 1]
    assert steps[-1][2:4] == (False, True)


@pytest.mark.parametrize("make", [sandlot.gym_env, sandlot.vector_env])
def test_a_seat_that_does_not_exist_is_refused(make):
    with pytest.raises(sandlot.SandlotError, match="0 to 4"):
        make("keepaway", seat=5)


@pytest.mark.parametrize(("world", "limit"), [("corridor", 10), ("intersection", 3000)])
def test_a_vector_world_plays_pettingzoos_game_and_returns_its_last_observation(world, limit):
    many = sandlot.vector_env(world, 2, time_limit=limit)
    one = sandlot.parallel_env(world, time_limit=limit)
    many.reset(seed=3)
    seed = subkey(3, 1)
    one._seed = seed
    one.reset()
    while one.agents:
        live = [many.agents.index(agent) for agent in one.agents]
        expected = one.step(dict.fromkeys(one.agents, 1))
        *arrays, infos = many.step(np.ones((2, len(many.agents)), int))
        arrays[0] = infos["final_obs"] if infos["ended"][1] else arrays[0]
        for array, by_agent in zip(arrays, expected):
            assert array[1, live] == pytest.approx(np.array(list(by_agent.values())))
    assert infos["ended"][1]
    name = next(iter(infos["metrics"]))
    assert infos["metrics"][name][1, live[0]] == one.metrics[many.agents[live[0]]][name]
    assert np.array_equal(many._sheets.observations[1], list(one.reset()[0].values()))


def test_vector_steps_allocate_no_arrays():
    env = sandlot.vector_env("intersection", 128, threads=2)
    env.reset(seed=0)
    actions = np.ones((128, 8), np.int64)
    env.step(actions)
    tracemalloc.start()
    for _ in range(200):
        env.step(actions)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8_000  # the observations alone would be 180,000 bytes


def test_a_bad_vector_action_is_named_and_no_world_moves():
    env = sandlot.vector_env("corridor", 4, threads=2)
    env.reset(seed=0)
    actions = np.zeros((4, 6), int)
    actions[3, 4] = 5
    with pytest.raises(sandlot.SandlotError, match="world 3, anticlockwise_1 cannot play 5"):
        env.step(actions)
    with pytest.raises(sandlot.SandlotError, match=r"shape \(4, 6\)"):
        env.step(actions[0])
    assert all(game.buffers.clock.tick == 0 for game in env._games)


def test_stable_baselines_repeats_itself_for_a_seed():
    sb3 = pytest.importorskip("stable_baselines3")

    def weights(seed):
        env = sandlot.sb3_env("intersection", 2, time_limit=20)
        model = sb3.PPO("MlpPolicy", env, n_steps=32, n_epochs=1, seed=seed, device="cpu")
        return model.learn(1024).policy.parameters_to_vector()

    assert np.array_equal(weights(1), weights(1))
    assert not np.array_equal(weights(1), weights(2))


def test_stable_baselines_is_told_of_time_limits():
    pytest.importorskip("stable_baselines3")
    env = sandlot.sb3_env("corridor", 1, time_limit=2)
    first = env.reset()
    assert not env.step(np.zeros(6, int))[2].any()
    observations, _, dones, infos = env.step(np.zeros(6, int))
    assert dones.all()
    assert np.array_equal(observations, first)
    assert infos[0]["TimeLimit.truncated"]
    assert not np.array_equal(infos[0]["terminal_observation"], first[0])


def test_a_seat_that_ends_before_the_world_gets_its_metrics():
    *_, info = episode(sandlot.gym_env("intersection", trips=1), action=3)[-1]
    assert info["metrics"]["crash_rate"] == 1


@pytest.mark.parametrize("options", [{"role": "taker"}, {"seat": "side", "partners": "hold"}])
def test_an_option_that_would_have_no_effect_is_refused(options):
    with pytest.raises(sandlot.SandlotError, match="seat"):
        sandlot.gym_env("keepaway", **options)


def test_a_threads_worlds_share_one_copy_of_a_saved_partner(small_run):
    env = sandlot.vector_env("keepaway", 6, seat=0, partners=small_run, threads=2)
    assert len({id(game.players[1].policy) for game in env._games}) == 2
