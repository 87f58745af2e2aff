"""Estimates with 95% intervals. Every interval that Sandlot shows is made here.

The textbook intervals cover far less than they say when a few samples are skewed or nearly all
alike, which is the usual case with seeds. Each below is widened just enough for that, and
`tests/evaluation/test_statistics.py` measures how often it covers.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from sandlot.core.world import ANY_NUMBER, SHARE, Bounds
from sandlot.jit.records import Doubles

Band: TypeAlias = tuple[Doubles, Doubles, Doubles]
"""Means, and the low and high ends of their intervals."""

_TAIL = 0.025
_ELO_SCALE = 400.0 / math.log(10.0)


class Estimate(NamedTuple):
    """With one sample there is no interval, and `low` and `high` are NaN."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        if math.isnan(self.low):
            return "n/a" if math.isnan(self.mean) else f"{self.mean:.4g}"
        margin = (self.high - self.low) / 2.0
        digits = min(4, max(0, 1 - math.floor(math.log10(margin)))) if margin > 1e-9 else 2
        return f"{self.mean:.{digits}f} ({self.low:.{digits}f} to {self.high:.{digits}f})"

    def as_json(self) -> dict[str, float | None]:
        return {
            name: None if math.isnan(value) else value for name, value in self._asdict().items()
        }


def estimate_mean(samples: ArrayLike, bounds: Bounds = ANY_NUMBER) -> Estimate:
    values = np.asarray(samples, float)
    mean, variance = float(values.mean()), float(values.var())
    skewness = float(((values - mean) ** 3).mean()) / variance**1.5 if variance > 1e-100 else 0.0
    if values.min() >= 0.0 and mean > 0.0:
        # What spreads widely and cannot go below zero has a long tail, seen or not.
        skewness = max(skewness, 1.5 * math.sqrt(variance) / mean, key=abs)
    return estimate_from_moments(len(values), mean, variance, bounds, skewness)


def estimate_from_moments(
    count: int, mean: float, variance: float, bounds: Bounds, skewness: float = 0.0
) -> Estimate:
    """Student's interval, longer on the side of any tail; for shares, Clopper and Pearson's."""
    if count < 2 or math.isnan(mean):
        return Estimate(mean, math.nan, math.nan)
    error = math.sqrt(max(variance, 0.0) / (count - 1))
    doubt = 5.0 / (count + 5.0)  # that the samples show the tails
    if bounds == SHARE:
        return _share(mean, error * (1.0 + doubt / 2.0), count, count - 1)
    if _is_negligible(error, mean):
        return _unanimous(mean, count, bounds)
    margin = _t_quantile(count - 1) * error
    below, above = (margin * (1.0 + doubt * max(1.0, 2.0 * side * skewness)) for side in (-1, 1))
    return _within(bounds, mean, mean - below, mean + above)


def band_over_seeds(curves: ArrayLike, bounds: Bounds = ANY_NUMBER) -> Band:
    """The mean of `curves` [seed, point], and its interval, point by point."""
    mean, low, high = np.array([estimate_mean(it, bounds) for it in np.transpose(curves)]).T
    return mean, low, high


def interquartile_mean(samples: ArrayLike, bounds: Bounds = ANY_NUMBER) -> Estimate:
    """With Tukey and McLaughlin's interval (1963), from the variance of the winsorised samples."""
    from scipy.special import bdtr
    from scipy.stats import mstats, trim_mean

    values = np.asarray(samples, float)
    mean, count = float(trim_mean(values, 0.25)), len(values)
    if count < 2 or math.isnan(mean):
        return Estimate(mean, math.nan, math.nan)
    kept = count - 2 * (count // 4)
    spread = float(np.var(np.asarray(mstats.winsorize(values, (0.25, 0.25)))))
    error = math.sqrt(spread * count / (kept * (kept - 1))) * (1.0 + 1.0 / math.sqrt(count))
    margin = _t_quantile(kept - 1) * error
    if bounds == SHARE:
        found = _share(mean, error, kept, kept - 1)
    elif _is_negligible(error, mean):
        found = _unanimous(mean, kept, bounds)
    else:
        found = _within(bounds, mean, mean - margin, mean + margin)

    def end(usual: float, bound: float) -> float:
        """The truth is the bound itself if three quarters of all seeds would reach it."""
        reached = int((values == bound).sum())
        return bound if reached and bdtr(reached, count, 0.75) > _TAIL else usual

    return Estimate(mean, end(found.low, bounds.low), end(found.high, bounds.high))


def probability_of_improvement(samples: ArrayLike, others: ArrayLike) -> Estimate:
    """That one of `samples` exceeds one of `others`, with Newcombe's score interval (2006)."""
    from scipy.optimize import brentq
    from scipy.stats import norm, rankdata

    ours, theirs = np.size(samples), np.size(others)
    ranks = rankdata(np.concatenate([np.ravel(samples), np.ravel(others)]))[:ours]
    seen = float(ranks.mean() - (ours + 1) / 2.0) / theirs  # a tie counts half
    if min(ours, theirs) < 2 or math.isnan(seen):
        return Estimate(seen, math.nan, math.nan)

    def excess(true: float) -> float:
        overlap = (1.0 - true) / (2.0 - true) + true / (1.0 + true)
        variance = true * (1.0 - true) * (1.0 + ((ours + theirs) / 2.0 - 1.0) * overlap)
        unseen = abs(seen - true) - 0.5 / (ours * theirs)  # the statistic moves in steps
        return unseen - float(norm.isf(_TAIL)) * math.sqrt(variance / (ours * theirs))

    low, high = (brentq(excess, seen, end) if excess(end) > 0.0 else end for end in (0.0, 1.0))
    return Estimate(seen, float(low), float(high))


def elo_ratings(wins: Doubles, starts: int) -> list[Estimate]:
    """Bradley and Terry's model, with Wald's intervals. `wins[a, b]` counts a draw as half.

    Each pair gets one draw more, or the unbeaten would be infinitely strong.
    """
    wins = (wins + 0.5) * (1.0 - np.eye(len(wins)))
    games, strength = wins + wins.T, np.zeros(len(wins))
    for _ in range(30):  # Newton's method
        probability = 1.0 / (1.0 + np.exp(strength[None, :] - strength[:, None]))
        weights = games * probability * probability.T
        covariance = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
        strength += (covariance @ (wins - games * probability).sum(axis=1)).clip(-1.0, 1.0)
    ratings = _ELO_SCALE * (strength - strength.mean())
    margins = _ELO_SCALE * _t_quantile(starts - 1) * np.sqrt(np.diag(covariance))
    return [Estimate(*map(float, (it, it - by, it + by))) for it, by in zip(ratings, margins)]


def _share(share: float, error: float, count: int, degrees_of_freedom: int) -> Estimate:
    """A sample that averages many trials counts for more than one (Korn and Graubard, 1998)."""
    from scipy.special import betaincinv, ndtri

    share, trials = min(max(share, 0.0), 1.0), float(count)
    if not _is_negligible(error, share):
        error *= _t_quantile(degrees_of_freedom) / -float(ndtri(_TAIL))
        trials = max(trials, share * (1.0 - share) / error**2)
    won, lost = share * trials, (1.0 - share) * trials
    low = float(betaincinv(won, lost + 1.0, _TAIL)) if won > 0.0 else 0.0
    high = float(betaincinv(won + 1.0, lost, 1.0 - _TAIL)) if lost > 0.0 else 1.0
    return Estimate(share, low, high)


def _unanimous(value: float, count: int, bounds: Bounds) -> Estimate:
    """All samples agree. Another outcome may be this common, and as far off as the value, or 1."""
    margin = (1.0 - _TAIL ** (1.0 / count)) * max(abs(value), 1.0)
    return _within(bounds, value, value - margin, value + margin)


def _within(bounds: Bounds, mean: float, low: float, high: float) -> Estimate:
    return Estimate(mean, max(low, min(bounds.low, mean)), min(high, max(bounds.high, mean)))


def _is_negligible(error: float, mean: float) -> bool:
    """No more than rounding leaves of the variance of equal numbers."""
    return error <= 1e-8 * abs(mean)


def _t_quantile(degrees_of_freedom: int) -> float:
    from scipy.special import stdtrit  # scipy.stats takes half a second to import

    return float(stdtrit(degrees_of_freedom, 1.0 - _TAIL))
