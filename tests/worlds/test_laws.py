import numpy as np
import pytest

import sandlot
from helpers import game_of, train
from sandlot.core.player import Player, Team
from sandlot.experiments.studies.social_laws import mirrored_policy
from sandlot.worlds.intersection.laws import MARK, Trip, measure_laws, record_trips, trips_in
from sandlot.worlds.intersection.scripted import Script
from sandlot.worlds.intersection.senses import mirrored_features
from sandlot.worlds.intersection.world import Intersection

EAST, SOUTH, WEST = 1, 1j, -1


def straight_on(start, arm, speeds=(5,) * 70, right=3):
    along = MARK + 21 - np.cumsum([0, *speeds]) / 5
    return Trip(start, arm * (along - right * 1j))


def laws_of(script):
    return measure_laws(
        record_trips(game_of(Intersection(cars=3), Player(script=script), tick_by_tick=True), 60)
    )


def test_sides_are_the_drivers_own():
    trips = [straight_on(100 * n, 1j**n, right=-3 if n else 3) for n in range(4)]
    assert measure_laws(trips)[:2] == pytest.approx((0.75, 0.75))


def test_slowing_is_against_a_free_approach_at_the_same_speed():
    braking = [5] * 21 + [3] * 60
    free, slow_and_free = straight_on(0, EAST), straight_on(200, EAST, [2] * 150)
    rival, yielding = straight_on(500, SOUTH), straight_on(503, EAST, braking)
    assert measure_laws([free, slow_and_free, rival, yielding]).slowing == pytest.approx(2)


def test_who_goes_first():
    # Coming from the east, one drives towards -x, and has the arm at -y on one's right.
    laws = measure_laws([straight_on(0, -SOUTH), straight_on(3, EAST)])
    assert (laws.first_come_first, laws.right_first) == (1, 1)
    laws = measure_laws([straight_on(0, -SOUTH, [5] * 21 + [1] * 90), straight_on(3, EAST)])
    assert (laws.first_come_first, laws.right_first) == (0, 0)


def test_a_gap_or_a_jump_parts_two_trips():
    track = np.array([[0], [1], [30], [31], [np.nan], [31], [32]], complex)
    assert [(it.start, len(it.positions)) for it in trips_in(track)] == [(0, 2), (2, 2), (5, 2)]


def test_the_measures_tell_a_careful_driver_from_a_blind_one():
    careful, blind = laws_of(Script.CAREFUL), laws_of(Script.BLIND_LEFT)
    assert careful.slowing > 0.3 > 0.2 > abs(blind.slowing)
    assert careful.left_share < 0.05 < 0.9 < blind.left_share
    counted = sandlot.evaluate("intersection", "blind-left", episodes=60, cars=3).metrics[
        "left_share"
    ]
    assert blind.left_share == pytest.approx(counted.mean, abs=0.02)


def test_a_mirrored_policy_does_the_mirror_image():
    pytest.importorskip("torch")
    run = train("intersection", ticks=1500, settings={"learner": {"hidden": [8], "batch": 1000}})
    policy, (order, signs) = run.squads["player"].tensors, mirrored_features()
    features = np.random.default_rng(0).normal(size=44).astype(np.float32)

    def logits(tensors, features):
        network = run.plan.learner.frozen(Team.of(run.plan.world, 0, 1), tensors).policy.network
        network.forward(0, features, None, outputs := np.zeros(5, np.float32))
        return outputs

    mirrored = logits(mirrored_policy(policy), features[order] * np.float32(signs))
    assert mirrored[[0, 1, 2, 4, 3]] == pytest.approx(logits(policy, features), rel=1e-4)
    assert mirrored[3] != pytest.approx(mirrored[4])
