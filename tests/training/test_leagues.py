from pathlib import Path

import numpy as np
import pytest

import sandlot
from helpers import Chain, resume, train
from sandlot.training.session import Session
from tasks import RockPaperScissors


def standings(run):
    return {it.name: it for it in run.checkpoint().league}


def test_the_hardest_member_is_drawn_most_and_the_report_has_the_table():
    # Without copies, since takers are not keepers. Random takers hardly ever win the ball.
    run = sandlot.train(
        "keepaway",
        ticks=300_000,
        vs=["league", "random", "slides"],
        settings={"copy_episodes": 20},
        time_limit=400,
    )
    easy, hard = standings(run).values()
    assert easy.total / easy.episodes > hard.total / hard.episodes
    assert 0.1 <= easy.odds < 0.2
    assert easy.episodes + hard.episodes == run.history.episodes > 4 * easy.episodes
    page = (run.path / "report.html").read_text()
    assert all(it in page for it in ("The league of", f"{hard.episodes:,}", f"{hard.odds:.1%}"))


def test_alone_it_takes_every_script_of_another_role():
    run = train("keepaway", episodes=3, vs="league", time_limit=50)
    assert list(standings(run)) == sandlot.catalogue()["worlds"]["keepaway"]["players"]["taker"]


def test_copies_span_the_run_and_partners_are_drawn_evenly():
    settings = {"copy_episodes": 2, "league_copies": 5}
    run = train(
        "corridor", "q", episodes=64, vs=["league", "random"], settings=settings, time_limit=10
    )
    births = sorted(it.born for it in standings(run).values() if it.born is not None)
    assert (births[0], births[-1], len(births)) == (0, 64, 5)
    assert np.diff(births).max() <= 32
    assert [it.odds for it in standings(run).values()] == pytest.approx([1 / 6] * 6)


def test_a_table_in_a_league_resumes_to_the_same_bits():
    options = {"vs": ["league", "rock"], "settings": {"copy_episodes": 30, "league_copies": 3}}
    whole = train(RockPaperScissors, "q", episodes=200, **options)
    broken = resume(train(RockPaperScissors, "q", ticks=77, **options), ticks=123)
    assert len({Path(it, "checkpoint.safetensors").read_bytes() for it in (whole, broken)}) == 1


def test_an_opponent_stays_for_a_whole_game_and_may_learn_beside_scripts():
    pytest.importorskip("torch")
    own = {"learner": {"hidden": [4], "batch": 300, "threads": 1}}
    plan = train(RockPaperScissors, episodes=1, vs=["rock", "ppo"], settings=own).plan
    session = Session(type(plan)(plan.world, plan.learner, plan.setup.changed({"episodes": 1000})))
    lineups = np.concatenate([it.lineups for it in session.play()])
    assert 400 < lineups.sum() < 600
    assert all(it.playing.steps for it in session.trainers.values())


@pytest.mark.parametrize(
    ("world", "options", "said"),
    [
        ("tanks", {"vs": ["league", "self"]}, "no --vs self"),
        (Chain, {"vs": "league"}, "no opposing seats"),
        ("tanks", {"settings": {"league_copies": 3}}, "league_copies would have no effect"),
    ],
)
def test_a_mistake_is_named(world, options, said):
    with pytest.raises(sandlot.SandlotError, match=said):
        train(world, "q", **options)
