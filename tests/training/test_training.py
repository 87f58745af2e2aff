import shutil
from pathlib import Path

import numpy as np
import pytest

import sandlot
from helpers import resume, train
from sandlot import SandlotError
from sandlot.files.folders import claimed
from sandlot.runs.curve import ROWS, Curve
from sandlot.runs.run import CHECKPOINT, CURVE, POLICY, SETTINGS
from sandlot.runtime.loop import Episodes


def contents(folder):
    return {it.name: it.read_bytes() for it in Path(folder).iterdir() if it.name != ".lock"}


def hold(player, **options):
    return sandlot.evaluate("keepaway", player, episodes=400, **options).metrics["hold_seconds"]


def test_keepers_learn_to_beat_the_hand_coded_ones_by_passing():
    result = sandlot.evaluate("keepaway", train("keepaway", ticks=3_000_000), episodes=400)
    seconds = result.metrics["hold_seconds"]
    assert seconds.low > 1.15 * hold("hand-coded").mean
    assert result.metrics["passes"].mean > seconds.mean / 2
    assert result.metrics["drop_balls"].mean < 0.01


def test_takers_learn_against_fixed_keepers():
    run = train("keepaway", role="taker", takers=3, ticks=500_000)
    assert hold(run).high < 0.6 * hold("random", role="taker", takers=3).low


def test_both_sides_can_learn_at_once_and_each_can_play_afterwards():
    run = train("keepaway", vs="sarsa", takers=3, ticks=20_000)
    assert {it.role: it.seats for it in run.squads.values()} == {
        "keeper": [0, 1, 2],
        "taker": [3, 4, 5],
    }
    assert hold(run, vs=run) == hold(run, role="taker", vs=run)


def test_a_runs_settings_file_repeats_it_to_the_bit():
    changes = {"learner.shared": False, "world.size": 22}
    first = train("keepaway", episodes=200, seed=7, seats={2: "hold"}, settings=changes)
    again = train("keepaway", config=first.path / SETTINGS)
    assert (first.path.name, again.path.name) == ("keepaway-1", "keepaway-2")
    assert contents(again) == contents(first)
    assert first.curve()["episodes"][-1] == 200


def test_training_further_gives_the_bits_of_one_longer_run(small_run):
    resume(small_run, ticks=10_000)
    assert contents(small_run) == contents(train("keepaway", ticks=30_000))


@pytest.mark.parametrize("lost", [[], [CURVE, POLICY], [CURVE, POLICY, CHECKPOINT]])
def test_resuming_mends_a_run_killed_between_two_files(small_run, lost):
    whole = contents(small_run)
    for name in lost:
        (small_run.path / name).unlink()
    assert contents(resume(small_run)) == whole


def test_init_starts_from_the_policy_and_settings_of_another_run():
    first = train("keepaway", ticks=20_000, size=25, settings={"learner.tilings": 8})
    second = train("keepaway", init=first, ticks=1, settings={"learner.alpha": 1e-9})
    assert (second.plan.world.size, second.plan.learner.tilings) == (25, 8)
    weights = [run.squads["player"].tensors["weights"] for run in (first, second)]
    assert weights[0].any()
    assert np.allclose(*weights, atol=1e-6)


def test_a_run_plays_in_its_own_world_unless_told_otherwise():
    run = train("keepaway", ticks=5000, keepers=4, size=25)
    assert hold(run) == hold(run, keepers=4, size=25) != hold(run, size=30)
    with pytest.raises(SandlotError, match="does not fit"):
        hold(run, keepers=3)
    with pytest.raises(SandlotError, match="not a taker"):
        hold(run, role="taker")


def test_a_seat_that_did_not_train_borrows_a_member_that_did():
    run = train("keepaway", ticks=5000, seats={0: "hold"})
    assert run.squads["player"].members([0, 1, 2]) == [0, 0, 1]


def test_an_opponent_run_is_found_again_from_another_folder(monkeypatch):
    train("keepaway", ticks=2000, out="keepers")
    run = train("keepaway", role="taker", vs="keepers", ticks=2000).path.resolve()
    monkeypatch.chdir("runs")
    assert resume(run, ticks=1000).curve()["ticks"][-1] >= 3000


def test_a_run_is_never_overwritten(small_run):
    before = contents(small_run)
    with pytest.raises(SandlotError, match="already holds a run"):
        train("keepaway", ticks=10, out=small_run.path)
    with claimed(small_run.path), pytest.raises(SandlotError, match="Another command"):
        resume(small_run, ticks=10)
    assert contents(small_run) == before


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[-100] ^= 1
    path.write_bytes(content)


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


@pytest.mark.parametrize("damage", [flip_a_bit, halve, Path.unlink, lambda it: it.write_text("")])
@pytest.mark.parametrize("name", [SETTINGS, POLICY, CHECKPOINT])
def test_damage_is_named_and_nothing_more_is_lost(small_run, name, damage):
    damage(small_run.path / name)
    before = contents(small_run)
    with pytest.raises(SandlotError, match=name):
        resume(small_run) if name == CHECKPOINT else hold(small_run.path)
    assert contents(small_run) == before


def test_weights_of_another_shape_never_reach_a_kernel(small_run):
    other = train("keepaway", ticks=100, settings={"learner.tilings": 4})
    shutil.copy(other.path / POLICY, small_run.path / POLICY)
    with pytest.raises(SandlotError, match="'weights' does not fit"):
        hold(small_run.path)


def test_a_later_format_asks_for_an_upgrade(small_run):
    path = small_run.path / SETTINGS
    path.write_text(path.read_text().replace("format = 2", "format = 3"))
    with pytest.raises(SandlotError, match="upgrade"):
        sandlot.load(small_run)


def test_the_curve_is_bounded_and_the_same_however_it_is_fed():
    rng, count = np.random.default_rng(0), 5000
    episodes = Episodes(
        rng.integers(1, 99, count),
        rng.random((count, 2)),
        rng.random((count, 2, 1)),
        np.zeros((count, 2), bool),
        np.zeros(count, int),
    )
    whole, pieces = Curve(["score"]), Curve(["score"])
    whole.add(episodes, [1])
    for part in np.array_split(np.arange(count), 37):
        pieces.add(Episodes(*(column[part] for column in episodes)), [1])
    assert whole.sums.tobytes() == pieces.sums.tobytes()
    table = whole.table()
    assert ROWS / 2 < len(table["score"]) <= ROWS
    assert (table["episodes"][-1], table["ticks"][-1]) == (count, episodes.ticks.sum())
    assert table["score"][0] == pytest.approx(episodes.metrics[:16, 1].mean())
    assert np.diff(table["episodes"]).min() == 16
    assert table["score"][-1] == pytest.approx(episodes.metrics[-24:, 1].mean())


def test_many_short_episodes_do_not_make_spells_grow_without_end():
    assert (
        sandlot.evaluate("corridor", "hand-coded", episodes=100_000, time_limit=1).ticks == 100_000
    )


@pytest.mark.parametrize("episodes", [2.5, "5", True])
def test_a_count_must_be_a_whole_number(episodes):
    with pytest.raises(SandlotError, match="whole number"):
        sandlot.evaluate("keepaway", "hold", episodes=episodes)


def test_a_short_run_has_its_whole_schedule_and_init_does_not_repeat_it():
    first = train("corridor", episodes=64)
    assert (first.plan.learner.guided_episodes, first.plan.learner.cooling_episodes) == (16, 14)
    second = train("corridor", episodes=64, init=first).plan.learner
    assert (second.guided_episodes, second.cooling_episodes) == (0, 0)


def test_more_ticks_never_shorten_a_stopped_run(small_run):
    path = small_run.path / SETTINGS
    path.write_text(path.read_text().replace("ticks = 20000", "ticks = 40000"))
    assert resume(small_run, ticks=1000).plan.setup.ticks == 41_000


def test_init_refuses_tiles_of_another_width(small_run):
    with pytest.raises(SandlotError, match="width_scale"):
        train("keepaway", init=small_run, settings={"learner.width_scale": 2})


@pytest.mark.parametrize(
    ("world", "options", "message"),
    [
        ("corridor", {"compass": True}, "trained with world.compass=false"),
        ("corridor", {"settings": {"learner.shared": False}}, "trained with learner.shared=true"),
        ("corridor", {"learner": "meta"}, "its learner is q, not meta"),
        ("keepaway", {}, "its world is corridor, not keepaway"),
    ],
)
def test_a_start_that_does_not_fit_names_what_differs(world, options, message):
    run = train("corridor", "q", episodes=2)
    with pytest.raises(SandlotError, match=message):
        train(world, init=run, episodes=1, **options)
    with pytest.raises(SandlotError, match="Name its folder"):
        sandlot.evaluate("corridor", run.path / POLICY)


def test_a_run_too_short_to_learn_says_so(caplog):
    def warnings():
        return [it.message for it in caplog.records if it.levelname == "WARNING"]

    train("corridor", "meta", episodes=8)
    assert not warnings()
    train("corridor", "meta", episodes=8, settings={"learner.guided_episodes": 5})
    pytest.importorskip("torch")
    train("keepaway", "ppo", episodes=2)
    pretraining, nothing = warnings()
    assert "ended within the learner's pre-training" in pretraining
    assert "Nothing was learned" in nothing
