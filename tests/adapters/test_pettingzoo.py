import copy

import numpy as np
import pytest

import sandlot


@pytest.fixture
def env():
    env = sandlot.parallel_env("keepaway", takers=3)
    env.reset(seed=1)
    return env


def finish(env):
    rewards, ticks = dict.fromkeys(env.agents, 0.0), 0
    while env.agents:
        _, paid, _, _, infos = env.step(dict.fromkeys(env.agents, 0))
        rewards = {agent: rewards[agent] + paid[agent] for agent in paid}
        ticks += infos["keeper_0"]["ticks"]
    return rewards, ticks, env.metrics["keeper_0"]


def test_rewards_ticks_and_metrics_agree(env):
    rewards, ticks, metrics = finish(env)
    assert rewards["keeper_2"] == -rewards["taker_0"] == ticks
    assert metrics["hold_seconds"] == pytest.approx(ticks / 10)


def test_a_reset_with_no_seed_goes_on_to_the_seeds_next_episode(env):
    second = env.reset()[0]["keeper_0"]
    assert not np.array_equal(env.reset(seed=1)[0]["keeper_0"], second)
    assert np.array_equal(env.reset()[0]["keeper_0"], second)


@pytest.mark.parametrize("action", [3, -1, 0.5, "hold", None, [0, 1]])
def test_a_bad_action_is_refused_and_the_game_is_untouched(env, action):
    twin = copy.deepcopy(env)
    with pytest.raises(sandlot.SandlotError, match=r"taker_2 cannot play .*\[0, 1, 2\]"):
        env.step(dict.fromkeys(env.agents, 1) | {"taker_2": action})
    assert finish(env) == finish(twin)


def test_only_deciding_agents_need_an_action(env):
    _, infos = env.reset(seed=1)
    deciding = [agent for agent in env.agents if infos[agent]["deciding"]]
    assert deciding == ["taker_0", "taker_1", "taker_2"]
    env.step(dict.fromkeys(deciding, 0))
    with pytest.raises(sandlot.SandlotError, match="taker_0 must decide"):
        env.step({})


def test_an_action_out_of_range_is_refused_even_from_a_waiting_agent(env):
    with pytest.raises(sandlot.SandlotError, match="keeper_0 cannot play 99"):
        env.step(dict.fromkeys(env.agents, 0) | {"keeper_0": 99})


def test_a_step_after_the_end_asks_for_a_reset(env):
    finish(env)
    with pytest.raises(sandlot.SandlotError, match="reset"):
        env.step({})
