import tomllib
from pathlib import Path

import numpy as np
import pytest

import sandlot
from sandlot.runs.plan import Plan, layered
from sandlot.training.session import Session
from sandlot.training.venues import Venue
from sandlot.worlds.corridor.floor_plan import PAPER

pytest.importorskip("torch")

SMALL = {"learner.name": "ppo", "learner.hidden": [8], "learner.batch": 2000, "learner.threads": 1}
SHORT = {"world.name": "intersection", "world.time_limit": 20, "learner.lesson_episodes": 0}
CROWDS = [{"world": {"cars": [2, 6]}}, {"world": {"cars": 12}, "vs": "blind-left"}]


def session(variants, **more):
    tree = layered(SHORT, SMALL, {"variants": variants, "episodes": 200}, more)
    return Session(Plan.resolve(tree))


def test_every_variant_is_played_by_the_one_learner_and_the_run_itself_is_not(monkeypatch):
    played, play = {}, Venue.play

    def noted(venue, episodes, *rest):
        key = venue.world.cars, tuple(venue.seating.names), tuple(venue.sides[0].seats)
        played.setdefault(key, []).extend(episodes)
        assert [it.trainer for it in venue.sides] == [training.trainers["player"]]
        return play(venue, episodes, *rest)

    monkeypatch.setattr(Venue, "play", noted)
    training = session(CROWDS, **{"learner.network": "gru", "learner.team_reward": True})
    list(training.play())
    assert set(played) == {
        (2, (None,), (0, 1)),
        (6, (None,), (0, 1, 2, 3, 4, 5)),
        (12, (None, "blind-left"), (0, 2, 4, 6, 8, 10)),
    }
    episodes = sorted(it for own in played.values() for it in own)
    assert episodes == list(range(len(episodes)))
    assert training.curve.episodes == 200
    assert training.history().has_learned


def test_the_curve_counts_the_seats_that_learn():
    training = session(
        [
            {
                "world": {"cars": 4, "tick_reward": 0, "progress_reward": 0, "time_limit": 1},
                "vs": "blind-left",
            }
        ]
    )
    list(training.play())
    assert training.curve.ticks == 200
    assert np.allclose(training.curve.table()["timeout_rate"], 1.0)


def test_a_resumed_run_is_the_same_and_has_its_own_copy_of_a_map():
    Path("ring.txt").write_text(PAPER)
    variants = [
        {"world": {"map": ["ring.txt", "random 3"], "time_limit": 40}},
        {"vs": "hand-coded"},
    ]
    options = {
        "settings": {**SMALL, "learner.anneal": False, "variants": variants},
        "report": False,
    }
    whole = sandlot.train("corridor", ticks=8000, **options)
    part = sandlot.train("corridor", ticks=3000, **options)
    Path("ring.txt").unlink()
    part = sandlot.resume(part, ticks=5000, report=False)
    for name, array in whole.squads["player"].tensors.items():
        assert np.array_equal(array, part.squads["player"].tensors[name])
    assert tomllib.loads(Path(part, "run.toml").read_text())["world"]["map"] == PAPER


def test_copies_of_the_learner_fill_a_larger_variant():
    training = session([{"world": {"cars": 12}}], vs="self", copy_episodes=50)
    list(training.play())
    assert training.history().has_learned


@pytest.mark.parametrize(
    ("variants", "more", "said"),
    [
        ([{}, {"world": {"car": 3}}], {}, "Variant 2 is at fault.*Did you mean 'world.cars'"),
        ([{"world": {"cars": [4, 99]}}], {}, "Variant 1 is at fault. world.cars cannot be 99"),
        ([{"world": {"cars": []}}], {}, "1 to 256 combinations"),
        (["cars"], {}, "must be a table"),
        ([{"cars": 4}], {}, "Variant 1 is at fault.*cars"),
        ([{"vs": "nobody"}], {}, "Variant 1 is at fault.*nobody"),
        ([{"vs": "self"}], {}, "Only the run's own vs"),
        ([{"vs": "random"}], {"vs": "league"}, "A league chooses"),
        (CROWDS, {"learner.shared": False}, "needs the run's 8"),
        (CROWDS, {"learner.central_critic": True}, "world.cars=2, the features"),
        ([{}] * 65, {}, "variants"),
    ],
)
def test_a_variant_that_cannot_be_played_is_refused_at_once(variants, more, said):
    with pytest.raises(sandlot.SandlotError, match=said):
        session(variants, **more)


def test_a_table_takes_no_variants():
    with pytest.raises(sandlot.SandlotError, match="for the deep learners, and not meta"):
        sandlot.train("corridor", settings={"variants": [{}]})
