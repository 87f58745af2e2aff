"""An interval that says 95% must cover the truth, whatever the outcomes look like."""

import numpy as np
import pytest
from scipy import stats

from sandlot.core.world import AMOUNT, ANY_NUMBER, SHARE
from sandlot.evaluation.statistics import (
    Estimate,
    elo_ratings,
    estimate_mean,
    interquartile_mean,
    probability_of_improvement,
)

SEEDS = (2, 3, 4, 5, 8, 12, 30)
REPEATS = 600
LEAST_COVERAGE = 0.93
OUTCOMES = {
    "normal": (ANY_NUMBER, lambda rng, size: rng.normal(3, 2, size)),
    "exponential": (AMOUNT, lambda rng, size: rng.exponential(5, size)),
    "skewed to the left": (ANY_NUMBER, lambda rng, size: 3 - rng.lognormal(0, 0.5, size)),
    "a rare count": (AMOUNT, lambda rng, size: rng.poisson(0.2, size)),
    "won or lost": (SHARE, lambda rng, size: rng.binomial(1, 0.9, size)),
    "an even win rate": (SHARE, lambda rng, size: rng.binomial(1000, 0.5, size) / 1000),
    "nearly always won": (SHARE, lambda rng, size: rng.binomial(20, 0.99, size) / 20),
    "seeds of unlike skill": (SHARE, lambda rng, size: rng.beta(8, 1, size)),
}


def coverage(estimates, truth):
    assert all(it.low < it.high for it in estimates)
    return np.mean([it.low <= truth <= it.high for it in estimates])


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.parametrize(("estimator", "trim"), [(estimate_mean, 0), (interquartile_mean, 0.25)])
def test_intervals_cover_the_truth_and_keep_within_bounds(estimator, trim, outcome):
    (bounds, draw), rng = OUTCOMES[outcome], np.random.default_rng(0)
    truth = stats.trim_mean(draw(rng, 400_000), trim)
    for seeds in SEEDS:
        found = [estimator(it, bounds) for it in draw(rng, (REPEATS, seeds))]
        assert coverage(found, truth) >= LEAST_COVERAGE, seeds
        assert all(bounds.low <= it.low <= it.mean <= it.high <= bounds.high for it in found)


@pytest.mark.parametrize("lead", [0.0, 1.0, 3.0])
def test_the_probability_of_improvement_is_covered(lead):
    rng, truth = np.random.default_rng(0), stats.norm.cdf(lead / 2**0.5)
    for seeds in (2, 3, 5, 30):
        pairs = rng.normal([[lead], [0]], size=(200, 2, seeds))
        assert coverage([probability_of_improvement(*it) for it in pairs], truth) >= LEAST_COVERAGE


@pytest.mark.parametrize("truth", [[0, 0, 0], [100, 0, -100], [500, -100, -400]])
def test_elo_ratings_are_covered(truth):
    rng = np.random.default_rng(0)
    odds = 10 ** (np.subtract.outer(truth, truth) / 400)
    for starts in (2, 5, 30):
        wins = np.triu(rng.binomial(2 * starts, odds / (1 + odds), (150, 3, 3)), 1)
        wins += np.tril(2 * starts - wins.transpose(0, 2, 1), -1)
        assert coverage([elo_ratings(it, starts)[0] for it in wins], truth[0]) >= LEAST_COVERAGE


def test_with_many_samples_the_interval_of_a_mean_is_students():
    samples = np.random.default_rng(0).normal(size=2000)
    students = stats.ttest_1samp(samples, 0).confidence_interval()
    assert estimate_mean(samples)[1:] == pytest.approx(students, rel=0.01)


@pytest.mark.parametrize("wins", [0, 30, 1000])
def test_the_interval_of_wins_is_clopper_and_pearsons(wins):
    exact = stats.binomtest(wins, 1000).proportion_ci()
    assert estimate_mean(np.arange(1000) < wins, SHARE)[1:] == pytest.approx(exact)


@pytest.mark.parametrize("estimator", [estimate_mean, interquartile_mean])
@pytest.mark.parametrize("outcome", ["normal", "an even win rate"])
def test_intervals_over_ten_seeds_are_not_needlessly_wide(estimator, outcome):
    bounds, draw = OUTCOMES[outcome]
    samples = draw(np.random.default_rng(0), (200, 10))
    widths = [it.high - it.low for it in (estimator(row, bounds) for row in samples)]
    assert np.median(widths) < 1.8 * 2 * stats.t.isf(0.025, 9) * samples.std() / 10**0.5


def test_the_statistics_agree_with_values_worked_out_by_hand():
    assert interquartile_mean([1, 2, 3, 4, 5, 6, 7, 1000]).mean == 4.5
    assert probability_of_improvement([1, 3, 5], [1, 2]).mean == pytest.approx(4.5 / 6)
    assert probability_of_improvement(range(5, 10), range(5)).low > 0.5
    strong, weak = elo_ratings(np.array([[0, 2.5], [0.5, 0]]), 2)
    assert strong.mean - weak.mean == pytest.approx(400 * np.log10(3))


def test_one_sample_has_no_interval():
    assert estimate_mean([2.0]).as_json() == {"mean": 2.0, "low": None, "high": None}


def test_an_estimate_prints_the_digits_that_its_interval_supports():
    assert str(Estimate(22.3817, 21.1, 23.66)) == "22.4 (21.1 to 23.7)"


def test_a_figure_that_could_not_be_measured_says_so():
    assert str(estimate_mean([np.nan, 1.0])) == "n/a"
