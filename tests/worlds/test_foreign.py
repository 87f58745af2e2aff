"""PettingZoo environments as worlds."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from gymnasium import spaces
from PIL import Image

import sandlot
from helpers import command, resume, train
from sandlot.worlds.foreign.spaces import AgentSpaces, ForeignCodec

ODD = f"pettingzoo:{Path(__file__).with_name('odd_env.py')}"
SPREAD = "pettingzoo:mpe2.simple_spread_v4"
SMALL = {"learner": {"hidden": [16], "batch": 200, "minibatch": 100, "learning_rate": 0.01}}


def test_agents_with_unlike_spaces_get_roles_and_their_rewards_add_up():
    roles = sandlot.describe(ODD)["roles"]
    assert {name: len(it["features"]) for name, it in roles.items()} == {"picker": 3, "aimer": 2}
    assert roles["picker"]["actions"] == ["1", "2", "3", "4"]
    with sandlot.batch_env(ODD, 5, seat="all", seed=0, episodes=5, threads=2, steps=6) as env:
        decisions, earned = np.zeros((2, 2))
        while rows := env.recv():
            np.add.at(decisions, rows.seat, rows.deciding)
            np.add.at(earned, rows.seat, rows.reward)
            assert not rows.truncated[rows.seat == 0].any()
            assert not rows.terminated[rows.seat == 1].any()
            env.send(env.ask("random"))
        assert decisions.tolist() == [5 * 2, 5 * 5]
        assert earned == pytest.approx(env.metrics["return"].sum(axis=0))


def test_every_role_learns_and_plays_as_a_function_of_the_environments_own_observations():
    pytest.importorskip("torch")
    run = train(ODD, episodes=2500, settings=SMALL)
    best, random = (2 + 3) / 2, sandlot.evaluate(ODD, "random").metrics["return"].mean
    assert random < 0 < best - 0.7 < sandlot.evaluate(ODD, run).metrics["return"].mean
    assert run.policy().probabilities({"observation": 2}, [1, 1, 1, 0])[2] > 0.9
    masked = {"observation": 2, "action_mask": np.array([1, 0, 0, 0], np.int8)}
    assert run.policy()([masked] * 3).tolist() == [1, 1, 1]
    aims = run.policy("aimer", seed=0)(np.tile([[0.5, 2]], (200, 1, 1)))
    assert all(map(sys.modules["odd_env"].ACTIONS["aimer"].contains, aims))
    assert np.mean(aims, axis=0).ravel() == pytest.approx([0.5, 1], abs=0.15)
    assert "--trust odd_env" in command("resume", run).stderr


@pytest.mark.parametrize("line_up", [{}, {"role": "aimer", "vs": "ppo"}])
def test_each_role_starts_from_its_own_policy_whichever_side_it_was_on(line_up):
    pytest.importorskip("torch")
    earlier = train(ODD, episodes=100, vs="ppo", settings=SMALL)
    later = train(ODD, episodes=1, init=earlier, **line_up)
    for role in ("picker", "aimer"):
        before, after = (it.squad_of(role).tensors["weight.0"] for it in (earlier, later))
        assert (before == after).all()


def test_a_role_that_never_comes_does_not_keep_the_others_from_learning():
    pytest.importorskip("torch")
    run = train(ODD, episodes=300, role="aimer", vs="ppo", arrival=99, settings=SMALL)
    assert run.history.has_learned


def test_neither_a_banner_nor_a_want_of_pictures_spoils_a_command(caplog):
    assert (
        json.loads(command("eval", ODD, "random", "--episodes", 2, "--json").stdout)["ticks"] == 8
    )
    sandlot.watch(ODD, "random", out="odd.html")
    assert caplog.text.count("The replay shows only the agents") == 1


def test_an_observation_that_is_a_tuple_is_told_from_a_tuple_of_them():
    own = AgentSpaces(spaces.Tuple([spaces.Discrete(2)] * 2), spaces.Discrete(2))
    codec = ForeignCodec(own.role("agent"), own)
    assert codec.features((0, 1)).tolist() == [1, 0, 0, 1]
    assert codec.features(((0, 1), (1, 1))).tolist() == [[1, 0, 0, 1], [0, 1, 0, 1]]


def test_mixing_says_when_it_cannot_make_one_team(caplog):
    pytest.importorskip("torch")
    pytest.importorskip("mpe2")
    train("pettingzoo:mpe2.simple_speaker_listener_v4", "vdn", episodes=1)
    assert "2 roles learn as separate teams" in caplog.text


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("raises", r"odd_env.py, line \d+: RuntimeError: The wheels came off"),
        ("dies", "died, with exit status 7"),
        ("gives-nan", "not finite"),
        ("revives", "picker_0 is among its agents after it has ended"),
    ],
)
def test_one_that_fails_gives_a_clear_error_and_the_run_resumes_to_the_same_bits(fault, said):
    pytest.importorskip("torch")
    fault = str(Path(fault).resolve())
    with pytest.raises(sandlot.SandlotError, match=f"{said}.*sandlot resume broken"):
        train(ODD, episodes=500, out="broken", settings=SMALL, fault=fault)
    with pytest.raises(sandlot.SandlotError, match=said):
        sandlot.evaluate(ODD, "random", fault=fault)
    assert 0 < sandlot.load("broken").history.episodes < 500
    Path(f"{fault}.mended").touch()
    runs = resume("broken"), train(ODD, episodes=500, settings=SMALL, fault=fault)
    assert len({(it.path / "policy.safetensors").read_bytes() for it in runs}) == 1


@pytest.mark.parametrize(
    ("world", "settings", "said"),
    [
        ("pettingzoo:nowhere", {}, "no module 'nowhere'"),
        ("pettingzoo:json", {}, "json has no parallel_env"),
        (ODD, {"stepps": 3}, "unexpected keyword argument 'stepps'"),
        (ODD, {"steps": object()}, "world.steps must be a number"),
    ],
)
def test_a_mistake_is_named(world, settings, said):
    with pytest.raises(sandlot.SandlotError, match=re.escape(said)):
        sandlot.evaluate(world, "random", **settings)


def test_mpe_is_swept_and_watched_and_its_runs_need_no_trust():
    pytest.importorskip("torch")
    pytest.importorskip("mpe2")
    Path("sweep.toml").write_text(
        f'seeds = 1\neval_episodes = 2\nepisodes = 4\nworld.name = "{SPREAD}"\n'
        'learner.batch = 10\nworld.max_cycles = 5\n[grid]\n"world.N" = [2, 3]\n'
    )
    sandlot.sweep("sweep.toml", out="swept", workers=1)
    runs = {
        it.plan.world.N: it
        for it in (sandlot.load(it.parent) for it in Path("swept").rglob("run.toml"))
    }
    assert {count: len(it.plan.world.places()) for count, it in runs.items()} == {2: 2, 3: 3}
    assert json.loads(command("report", runs[2], "--json").stdout)["runs"]
    sandlot.watch(SPREAD, runs[3], out="spread.gif")
    with Image.open("spread.gif") as gif:
        assert gif.n_frames > 3
        assert len(gif.convert("RGB").getcolors()) > 3
