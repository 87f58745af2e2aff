import numpy as np
import pytest
from scipy import stats

from sandlot.lab.statistics import Estimate, estimate_mean, estimate_share


def test_the_interval_of_a_mean_is_students():
    samples = [3.0, 4.5, 9.0, 5.5]
    assert estimate_mean(samples)[1:] == pytest.approx(
        stats.ttest_1samp(samples, 0).confidence_interval()
    )


@pytest.mark.parametrize("successes", [0, 30, 1000])
def test_the_interval_of_a_share_is_wilsons(successes):
    wilson = stats.binomtest(successes, 1000).proportion_ci(method="wilson")
    assert estimate_share(np.arange(1000) < successes)[1:] == pytest.approx(wilson, abs=1e-4)


def test_shares_averaged_over_seats_are_covered_95_times_in_100():
    trials = np.random.default_rng(0).binomial(8, 0.1, (1000, 50)) / 8
    covered = [it.low <= 0.1 <= it.high for it in map(estimate_share, trials)]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)


def test_one_sample_has_no_interval():
    assert estimate_mean([2.0]).as_json() == {"mean": 2.0, "low": None, "high": None}


def test_an_estimate_prints_the_digits_that_its_interval_supports():
    assert str(Estimate(22.3817, 21.1, 23.66)) == "22.4 (21.1 to 23.7)"


def test_a_figure_that_could_not_be_measured_says_so():
    assert str(estimate_mean([np.nan, 1.0])) == "n/a"
