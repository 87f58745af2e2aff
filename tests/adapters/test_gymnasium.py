"""`gym_env`, `vector_env` and the Stable-Baselines3 adapter."""

import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import sandlot
from sandlot.runs.catalogue import WORLDS

SHORT = {
    "keepaway": {},
    "corridor": {"time_limit": 12},
    "intersection": {"trips": 1, "trip_ticks": 60},
    "tanks": {"team_size": 2},
    "soccer": {"team_size": 4, "half_seconds": 10},
}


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


@pytest.mark.parametrize("world", WORLDS)
def test_every_adapter_plays_evals_first_episode_and_delivers_all_its_rewards(world):
    def always_one(features):
        return 1

    options = SHORT[world] | ({} if world == "corridor" else {"vs": always_one})
    rows = sandlot.batch_env(world, 1, seed=3, episodes=1, **options)
    earned = np.zeros(len(rows.seats))
    while len(some := rows.recv()):
        np.add.at(earned, np.searchsorted(rows.seats, some.seat), some.reward)
        rows.send(np.ones(len(some), int))
    judged = sandlot.evaluate(world, always_one, seed=3, episodes=1, **options).metrics
    name, metric = next((name, it.mean) for name, it in judged.items())

    steps = episode(sandlot.gym_env(world, "side", **options), 1, seed=3)
    assert sum(step[1] for step in steps) == pytest.approx(earned.mean())

    every = sandlot.parallel_env(world, **SHORT[world])
    paid = dict.fromkeys(every.reset(seed=3)[0], 0.0)
    while every.agents:
        for agent, reward in every.step(dict.fromkeys(every.agents, 1))[1].items():
            paid[agent] += reward
    own = [every.possible_agents[seat] for seat in rows.seats]
    assert [paid[agent] for agent in own] == pytest.approx(earned)
    assert np.mean([every.metrics[agent][name] for agent in own]) == pytest.approx(metric)

    many, total, infos = sandlot.vector_env(world, 3, **options), 0.0, {"ended": [False]}
    many.reset(seed=3)
    while not infos["ended"][0]:
        _, rewards, *_, infos = many.step(np.ones(many.action_space.shape, int))
        assert rewards.tolist() == infos["rewards"].mean(axis=1).tolist()
        total += infos["rewards"][0]
    assert total == pytest.approx(earned)
    assert infos["final_info"]["metrics"][name][0].mean() == pytest.approx(metric)


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_a_vector_env_steps_as_gymnasiums_own_would(mode):
    """Keepaway's episodes end at different times, and some have no decision for the seat."""
    ours = sandlot.vector_env("keepaway", 1, seat=1, time_limit=40, autoreset_mode=mode)
    theirs = gymnasium.vector.SyncVectorEnv(
        [lambda: sandlot.gym_env("keepaway", 1, time_limit=40)], autoreset_mode=mode
    )
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    assert np.array_equal(ours.reset(seed=2)[0], theirs.reset(seed=2)[0])
    endings = 0
    for action in np.random.default_rng(0).integers(3, size=(60, 1)):
        (*mine, infos), (*expected, their_infos) = ours.step(action), theirs.step(action)
        assert all(map(np.array_equal, mine, expected))
        endings += (ended := mine[2] | mine[3])[0]
        if ended[0] and mode == AutoresetMode.SAME_STEP:
            assert np.array_equal(infos["final_obs"][0], their_infos["final_obs"][0])
            assert infos["final_info"]["ticks"] == their_infos["final_info"]["ticks"]
        if ended[0] and mode == AutoresetMode.DISABLED:
            assert np.array_equal(
                *(it.reset(options={"reset_mask": ended})[0] for it in (ours, theirs))
            )
    assert endings > 5


@pytest.mark.parametrize("mode", list(AutoresetMode)[:2])
def test_games_that_begin_again_leave_the_others_and_earlier_results_alone(mode):
    def course(games, threads):
        env = sandlot.vector_env("keepaway", games, threads=threads, autoreset_mode=mode)
        steps, mask = [env.reset(seed=0)[:1]], np.arange(games) % 2 == 1
        for turn in range(60):
            steps.append(env.step(np.full((games, 3), turn % 3))[:4])
            kept.extend((array, array.copy()) for array in steps[-1])
            if turn == 20:
                steps.append(env.reset(options={"reset_mask": mask})[:1])
                assert (steps[-1][0] != steps[-2][0]).any(axis=(1, 2)).tolist() == mask.tolist()
        return [array[:2].tolist() for step in steps for array in step]

    kept = []
    assert course(2, 1) == course(9, 3)
    assert all(np.array_equal(*pair) for pair in kept)


@pytest.mark.parametrize("seat", [0, "side"])
@pytest.mark.parametrize(
    "wrapper",
    ["RecordEpisodeStatistics", "NormalizeObservation", "NormalizeReward", "DictInfoToList"],
)
def test_gymnasiums_vector_wrappers_work(wrapper, seat):
    env = sandlot.vector_env("corridor", 3, seat=seat, time_limit=4, autoreset_mode="NextStep")
    env = getattr(gymnasium.wrappers.vector, wrapper)(env)
    env.reset(seed=0)
    *_, truncated, infos = [env.step(env.action_space.sample()) for _ in range(9)][-1]
    assert truncated.all()
    assert wrapper != "RecordEpisodeStatistics" or infos["episode"]["l"].tolist() == [4] * 3


def test_a_bad_vector_action_is_named_and_no_world_moves():
    env = sandlot.vector_env("corridor", 4, threads=2)
    env.reset(seed=0)
    twin, actions = copy.deepcopy(env), np.zeros((4, 6), int)
    with pytest.raises(sandlot.SandlotError, match="game 3, anticlockwise_1 cannot play 5"):
        env.step(np.where(np.arange(24) == 22, 5, 2).reshape(4, 6))
    with pytest.raises(sandlot.SandlotError, match=r"shape \(4, 6\)"):
        env.step(actions[0])
    assert np.array_equal(env.step(actions)[0], twin.step(actions)[0])


def test_unseeded_copies_differ_and_report_the_seed_that_repeats_them():
    env = sandlot.gym_env("keepaway")
    twin, (first, _) = copy.deepcopy(env), env.reset()
    assert not np.array_equal(twin.reset()[0], first)
    assert np.array_equal(twin.reset(seed=env.np_random_seed)[0], first)


@pytest.mark.parametrize("world", WORLDS)
def test_frames_suit_a_video_encoder(world):
    env = sandlot.vector_env(world, 2, render_mode="rgb_array")
    env.reset(seed=0)
    assert [np.remainder(frame.shape, 2).tolist() for frame in env.render()] == [[0, 0, 1]] * 2


def test_gymnasium_can_collect_frames():
    env = gymnasium.make("sandlot.envs:sandlot/Corridor-v0", render_mode="rgb_array_list")
    env.reset(seed=0)
    env.step(0)
    assert len(env.render()) == 2


def test_stable_baselines_gets_whole_lives_and_no_sample_after_one_has_ended():
    pytest.importorskip("stable_baselines3")
    env = sandlot.sb3_env(
        "intersection",
        2,
        cars=3,
        trips=1,
        tick_reward=-1,
        progress_reward=0,
        closeness_reward=0,
        head_on_reward=0,
    )
    env.seed(0)
    env.reset()
    rng, rewards, endings = np.random.default_rng(0), [], 0
    for _ in range(300):
        assert np.shape(env.env_method("action_masks")) == (6, 5)
        _, paid, dones, _ = env.step(rng.choice([1, 3], 6))
        assert ((paid < -100) == dones).all()  # every life here ends in a crash
        rewards.append(paid)
        endings += dones.sum()
    assert endings > 50
    assert np.mean(np.equal(rewards, 0)) < 0.25  # only while a car waits to enter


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


def test_stable_baselines_metrics_favour_no_survivor():
    pytest.importorskip("stable_baselines3")
    env = sandlot.sb3_env("tanks", 4, team_size=3, threads=1)
    env.seed(0)
    env.reset()
    reports = []
    while len(reports) < 12:
        *_, infos = env.step(np.zeros(12, int))
        new = [info["metrics"]["win_rate"] for info in infos if "metrics" in info]
        assert len(new) <= 4
        reports += new
    assert set(reports) <= {0, 1}  # a team's result, and never that of a tank that died early


def test_stable_baselines_must_reset_and_give_every_action():
    pytest.importorskip("stable_baselines3")
    env = sandlot.sb3_env("corridor", 2)
    with pytest.raises(sandlot.SandlotError, match="reset"):
        env.step(np.zeros(12, int))
    env.reset()
    with pytest.raises(sandlot.SandlotError, match=r"shape \(12,\)"):
        env.step(np.zeros(1, int))


def test_a_seat_that_ends_before_the_world_gets_its_metrics():
    *_, info = episode(sandlot.gym_env("intersection", trips=1), action=3)[-1]
    assert info["metrics"]["crash_rate"] == 1


@pytest.mark.parametrize("options", [{"role": "taker"}, {"seat": "side", "partners": "hold"}])
def test_an_option_that_would_have_no_effect_is_refused(options):
    with pytest.raises(sandlot.SandlotError, match="seat"):
        sandlot.gym_env("keepaway", **options)
