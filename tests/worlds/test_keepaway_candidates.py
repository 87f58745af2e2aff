import numpy as np
import pytest

import sandlot
from sandlot.worlds.keepaway.observations import CHOICES
from sandlot.worlds.keepaway.options import Kind
from sandlot.worlds.keepaway.world import Keepaway

COLUMN = {it.name: number for number, it in enumerate(CHOICES.features)}


def offers(steps=150, **settings):
    """Each decision of random players on both sides: its seat, situation and legal candidates."""
    rng, role = np.random.default_rng(0), Keepaway(**settings).places()[0].role
    with sandlot.batch_env("keepaway", 4, seat="all", **settings) as batch:
        batch.reset(0)
        for _ in range(steps):
            rows = batch.recv()
            blocks = role.split(rows.observation)
            for row in np.flatnonzero(rows.deciding & (rows.tick > 0)):
                yield (
                    rows.seat[row],
                    blocks["situation"][row],
                    blocks["choice"][row][rows.mask[row]],
                )
            batch.send((rng.random(rows.mask.shape) * rows.mask).argmax(axis=1))


@pytest.mark.parametrize("sight", ["exact", "quantised", "limited"])
def test_scripts_play_the_same_games_with_either_controls(sight):
    options = {"episodes": 20, "sight": sight, "keepers": 4, "takers": 3}
    paper = sandlot.evaluate("keepaway", "hand-coded", **options)
    assert sandlot.evaluate("keepaway", "hand-coded", off_ball=True, **options) == paper
    assert sandlot.evaluate("keepaway", "hand-coded", controls="full", **options) == paper


def test_the_roles_have_one_shape_for_any_numbers_and_size():
    small, large = Keepaway(off_ball=True, takers=1), Keepaway(off_ball=True, keepers=7, size=40)
    for name, role in small.roles().items():
        assert (role.features, role.actions) == large.roles()[name][1:3]


def test_each_occasion_has_its_own_kinds_of_candidate():
    seen = set()
    for seat, situation, choices in offers(off_ball=True):
        assert (choices[:, : len(Kind)].sum(axis=1) == 1).all()
        kinds = frozenset(map(Kind, choices[:, : len(Kind)].argmax(axis=1)))
        seen.add((seat < 3, bool(situation[0]), len(choices), kinds))
    assert seen == {
        (True, True, 10, frozenset({Kind.HOLD, Kind.TOUCH, Kind.PASS})),
        (True, False, 16, frozenset({Kind.GET_OPEN, Kind.RUN})),
        (False, False, 7, frozenset({Kind.CHASE, Kind.CLOSE_IN, Kind.BLOCK, Kind.MARK})),
    }


def test_without_off_ball_a_keeper_decides_only_on_the_ball():
    on_the_ball = [situation[0] for seat, situation, _ in offers(controls="full") if seat < 3]
    assert set(on_the_ball) == {1.0}


def test_a_narrow_lane_has_a_smaller_margin_than_a_wide_one():
    passes = np.concatenate([it[it[:, Kind.PASS] == 1] for *_, it in offers(600, off_ball=True)])
    passes = passes[passes[:, COLUMN["speed of the pass"]] > 1.2]
    lanes = passes[:, COLUMN["angle at the hub to the nearest taker"]]
    margins = passes[:, COLUMN["margin of a pass there"]]
    assert np.median(margins[lanes < 5]) < 0 < np.median(margins[lanes > 40])


@pytest.mark.parametrize(("keepers", "takers", "size"), [(3, 2, 20), (5, 4, 30)])
def test_best_keeps_the_ball_far_longer_than_the_script(keepers, takers, size):
    options = {"keepers": keepers, "takers": takers, "size": size, "sight": "quantised"}
    best, script = (
        sandlot.evaluate("keepaway", it, episodes=20, **options).metrics["hold_seconds"].mean
        for it in ("best", "hand-coded")
    )
    assert best > 2 * script


def test_best_is_a_taker_too_and_as_an_opponent_brings_its_settings():
    as_player = sandlot.evaluate("keepaway", "best", role="taker", episodes=100)
    as_opponent = sandlot.evaluate("keepaway", "hand-coded", vs="best", episodes=100)
    script = sandlot.evaluate("keepaway", "hand-coded", episodes=100)
    assert as_player.metrics == as_opponent.metrics
    assert as_player.metrics["hold_seconds"].mean < 0.5 * script.metrics["hold_seconds"].mean
