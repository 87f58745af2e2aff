from pathlib import Path

import pytest

import sandlot
from sandlot.runs.plan import Plan, layered, read_config

CONFIG = (
    'seed = 3\nepisodes = 9\nvs = "slides"\n\n[world]\nname = "keepaway"\nkeepers = 4\nsize = 25\n'
)


def test_single_settings_go_over_the_file_and_that_over_the_defaults():
    Path("a.toml").write_text(CONFIG)
    plan = Plan.resolve(layered(read_config("a.toml"), {"world.size": 30, "ticks": 50}))
    assert (plan.world.keepers, plan.world.takers, plan.world.size) == (4, 2, 30)
    assert (plan.setup.seed, plan.setup.ticks, plan.setup.episodes) == (3, 50, None)
    assert plan.setup.vs == ("slides",)


def test_a_file_saved_on_windows_reads_the_same():
    Path("a.toml").write_text(CONFIG)
    Path("b.toml").write_bytes(b"\xef\xbb\xbf" + CONFIG.replace("\n", "\r\n").encode())
    assert read_config("b.toml") == read_config("a.toml")
    Path("c.toml").write_text(CONFIG, encoding="utf-16")
    with pytest.raises(sandlot.SandlotError, match="Save it as UTF-8"):
        read_config("c.toml")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keeprs": 4}, "Did you mean 'world.keepers'"),
        ({"settings": {"keepers": 4}}, "Did you mean 'world.keepers'"),
        ({"settings": {"wrold.size": 9}}, "Did you mean 'world.size'"),
        ({"settings": {"learner.alpah": 1}}, "Did you mean 'learner.alpha'"),
        ({"settings": {"alpha": 0.1}}, "Did you mean 'learner.alpha'"),
        ({"alpha": 0.1}, "Did you mean 'learner.alpha'"),
        ({"learner": "ppo", "settings": {"learner.hidden": 64}}, "a list in brackets"),
        ({"settings": {"world": 3}}, "world is a table"),
        ({"settings": {"world.name": "tanks"}}, "two worlds"),
        ({"settings": {"learner.width_scale": 1e-9}}, "tiles"),
        ({"learner": "sarsaa"}, "Did you mean 'sarsa'"),
        ({"keepers": 1}, "world.keepers cannot be 1: it should be greater than or equal to 2"),
        ({"takers": True}, "world.takers cannot be True"),
        ({"size": float("nan")}, "finite"),
        ({"sight": "quantized"}, "'exact', 'quantised' or 'limited'"),
        ({"seed": -1}, "seed cannot be -1"),
        ({"ticks": 0}, "ticks cannot be 0"),
        ({"ticks": 5, "episodes": 5}, "not both"),
        ({"role": "takers"}, "Did you mean 'taker'"),
        ({"vs": "handcoded"}, "Did you mean 'hand-coded'"),
        ({"vs": "hold"}, "scripted taker 'hold'"),
        ({"seats": {5: "random"}}, "no seat 5"),
        ({"seats": dict.fromkeys(range(3), "hold")}, "Leave one"),
        ({"init": "nowhere"}, "does not exist"),
        ({"config": "absent.toml"}, "Cannot read absent.toml"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(options, message):
    with pytest.raises(sandlot.SandlotError, match=message):
        sandlot.train("keepaway", **options)
    assert not list(Path().iterdir())


def test_a_path_can_name_a_settings_file():
    Path("rewards.txt").write_text("1 2 3 4 5 6\n" * 6)
    plan = Plan.resolve(layered({"world.name": "soccer", "world.matrix": Path("rewards.txt")}))
    assert plan.world.matrix == "1 2 3 4 5 6\n" * 6
