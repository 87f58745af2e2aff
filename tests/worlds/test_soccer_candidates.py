"""Soccer with the full controls."""

import numpy as np
import pytest

import sandlot
from helpers import train
from sandlot.engines.rcss.pitch import Mode, face, put
from sandlot.runs.plan import Plan, layered
from sandlot.worlds.football.sight import snapshot
from sandlot.worlds.soccer import offers, planning
from sandlot.worlds.soccer.candidates import MOST, Candidate, Kind
from sandlot.worlds.soccer.mind import Occasion
from sandlot.worlds.soccer.observations import CHOICES
from sandlot.worlds.soccer.reading import read_game
from sandlot.worlds.soccer.world import Soccer

FULL = {"controls": "full", "off_ball": True}
COLUMNS = [it.name for it in CHOICES.features]


def on_offer(places, ball):
    """To the first player. Whoever has no place stands in the left side's half."""
    rules = Soccer(player_types=False, **FULL).new_rules()
    for seat, player in enumerate(rules.pitch.players):
        put(player, places.get(seat, -40 + 2j * (seat - 11)))
        face(player, 0.0 if seat < 11 else 180.0)
    rules.pitch.ball.position, rules.pitch.play.mode = ball, Mode.PLAY_ON
    known, mind = snapshot(rules.sight, rules.pitch, 0), rules.minds[0]
    mind.occasion, reading = Occasion.ATTACK, read_game(known, rules.pitch.play)
    offered, legal = Candidate.many(MOST), np.zeros(MOST, bool)
    offers.offer(known, reading, mind, rules.tactics[0], offered, legal)
    return known, reading, offered, legal


def test_passes_are_offered_to_feet_and_into_space_but_not_to_one_who_is_offside():
    places = {0: 0j, 1: 14 + 12j, 2: 25 - 5j, 11: 18 - 20j, 21: 50 + 0j}
    _, _, offered, legal = on_offer(places, 0.6 + 0j)
    passes = offered[legal & (offered.kind == Kind.PASS)]
    assert set(passes.other) == {1}
    leads = abs(passes.place - places[1])
    assert leads.min() < 6 < 13 < leads.max()


@pytest.mark.parametrize(("striker", "chosen"), [({}, 32 - 25j), ({2: 41 + 6j}, 22 + 2j)])
def test_the_planners_give_up_ground_only_if_a_shot_can_follow(striker, chosen):
    known, reading, offered, _ = on_offer(
        {0: 24 - 14j, 11: 48 + 30j, 21: 51 - 6j} | striker, 24 - 14j
    )
    offered.kind, offered.margin = Kind.NONE, -8.0
    offered.kind[-2:], offered.margin[-2:], offered.place[-2:] = Kind.PASS, 3.0, [32 - 25j, 22 + 2j]
    assert offered[planning.best_chain(known, reading, offered)].place == chosen


@pytest.mark.parametrize("sight", ["exact", "limited"])
def test_a_script_plays_the_same_match_with_either_controls(sight):
    options = {"vs": "wingers", "episodes": 2, "half_seconds": 100, "sight": sight}
    paper, full = (
        sandlot.evaluate("soccer", "hand-coded", controls=it, **options) for it in ("paper", "full")
    )
    assert (paper.ticks, paper.metrics) == (full.ticks, full.metrics)


def test_every_kind_is_offered_and_described_within_its_range():
    world, rng, kinds = Soccer(sight="limited", **FULL), np.random.default_rng(0), 0
    role = world.places()[0].role
    bounds = np.array([(it.low, it.high) for it in (*role.features, *world.global_features())])
    with sandlot.batch_env(world, 4, seed=0, vs="strangers", global_state=True) as env:
        for _ in range(600):
            rows = env.recv()
            values = np.hstack([rows.observation, rows.state])
            assert ((bounds[:, 0] - 1e-4 <= values) & (values <= bounds[:, 1] + 1e-4)).all()
            flags = role.split(rows.observation)["choice"][..., : COLUMNS.index("place x")]
            assert (flags.sum(2) == rows.mask)[rows.deciding].all()
            kinds += flags.sum((0, 1))
            env.send((rng.random(rows.mask.shape) * rows.mask).argmax(1))
    assert kinds.all()


def test_a_choice_off_the_ball_is_carried_out():
    def second_defenders_distance(kind):
        world, gaps = Soccer(**FULL), []
        first = [it.name for it in world.global_features()].index("left 1, from the ball, ahead")
        with sandlot.batch_env(world, 8, seed=0, global_state=True) as env:
            for _ in range(600):
                rows = env.recv()
                blocks = world.places()[0].role.split(rows.observation)
                wanted = blocks["choice"][..., COLUMNS.index(kind)]
                is_defending = blocks["situation"][:, 1] == 1
                gaps += np.hypot(*rows.state[is_defending, first : first + 2].T).tolist()
                env.send(np.where(is_defending, wanted.argmax(1), env.ask("hand-coded")))
        return np.mean(gaps)

    press, usual, fall_back = map(second_defenders_distance, ("press", "usual", "fall back"))
    assert press < usual < fall_back


def test_the_strangers_have_other_tactics_in_each_match():
    with sandlot.batch_env("soccer", 8, seed=0, vs="strangers", controls="full") as env:
        for _ in range(60):
            env.recv()
            env.send(env.ask("hand-coded"))
        assert len({float(env.rules(game).tactics[1].keeper_out) for game in range(8)}) > 5


@pytest.mark.parametrize(
    ("given", "controls", "learner"),
    [
        ({}, "full", "ppo"),
        ({"learner.name": "imitate"}, "full", "imitate"),
        ({"learner.name": "q"}, "paper", "q"),
        ({"world.defending": True}, "paper", "q"),
        ({"world.controls": "paper", "learner.name": "ppo"}, "paper", "ppo"),
    ],
)
def test_a_network_trains_with_candidates_and_a_table_as_in_the_paper(given, controls, learner):
    plan = Plan.resolve(layered({"world.name": "soccer"}, given))
    assert (plan.world.controls, plan.learner.name) == (controls, learner)


def test_without_pytorch_the_default_run_names_the_table(monkeypatch):
    monkeypatch.setattr("sandlot.learners.deep.settings.find_spec", lambda name: None)
    with pytest.raises(sandlot.SandlotError, match=r"needs PyTorch.*`--learner q`"):
        train("soccer")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"off_ball": True}, "is for world.controls=full"),
        ({"controls": "full", "defending": True}, "is for world.controls=paper"),
        ({"controls": "full", "reward": "goals"}, "is for world.controls=paper"),
        ({"vs": "planners"}, "need world.controls=full"),
    ],
)
def test_what_belongs_to_the_other_controls_is_refused(options, message):
    with pytest.raises(sandlot.SandlotError, match=message):
        sandlot.evaluate("soccer", "hand-coded", **options)


def test_best_beats_the_planners_and_goes_wherever_a_run_does():
    lead = sandlot.evaluate("soccer", "best", vs="planners", episodes=6).metrics["goal_difference"]
    assert lead.mean > 3
    assert (sandlot.export("best", "rcssserver") / "run" / "policy.safetensors").exists()
    assert sandlot.load("soccer/best").plan == sandlot.load("best", "soccer").plan
    with pytest.raises(sandlot.SandlotError, match="keepaway/best or soccer/best or tanks/best"):
        sandlot.load("best")
