"""Means with 95% intervals."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from sandlot.core.records import Doubles

Number = TypeVar("Number", float, Doubles)

_RESAMPLES = 2000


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


def t_quantile(degrees_of_freedom: Number) -> Number:
    from scipy.special import stdtrit

    return cast("Number", stdtrit(degrees_of_freedom, 0.975))


def band_over_seeds(curves: ArrayLike) -> tuple[Doubles, Doubles, Doubles]:
    """The mean of `curves` [seed, point], and its interval, point by point."""
    mean, low, high = np.array([estimate_mean(point) for point in np.transpose(curves)]).T
    return mean, low, high


def estimate_mean(samples: ArrayLike) -> Estimate:
    """Student's t interval, which holds for few samples too."""
    values = np.asarray(samples, float)
    mean = float(values.mean())
    if len(values) < 2:
        return Estimate(mean, math.nan, math.nan)
    margin = float(t_quantile(len(values) - 1.0) * values.std(ddof=1)) / math.sqrt(len(values))
    return Estimate(mean, mean - margin, mean + margin)


def estimate_share(samples: ArrayLike) -> Estimate:
    """Wilson's interval for samples in 0..1, which is not fooled when all of them are 0 or 1.

    A sample that averages several seats counts for as many trials as its variance shows.
    """
    values = np.asarray(samples, float)
    share, variance = float(values.mean()), float(values.var())
    if len(values) < 2:
        return Estimate(share, math.nan, math.nan)
    trials = len(values) * (share * (1.0 - share) / variance if variance > 1e-15 else 1.0)
    pull = float(t_quantile(len(values) - 1.0)) ** 2 / trials
    centre = (share + pull / 2.0) / (1.0 + pull)
    margin = math.sqrt(pull * share * (1.0 - share) + pull**2 / 4.0) / (1.0 + pull)
    return Estimate(
        share, max(0.0, min(share, centre - margin)), min(1.0, max(share, centre + margin))
    )


def interquartile_mean(samples: ArrayLike) -> Estimate:
    from scipy.stats import trim_mean

    return _bootstrapped(lambda values, axis: trim_mean(values, 0.25, axis=axis), samples)


def chance_of_exceeding(samples: ArrayLike, others: ArrayLike) -> Estimate:
    """That one of `samples` exceeds one of `others`. A tie counts half."""
    from scipy.stats import mannwhitneyu

    def chance(ours: Doubles, theirs: Doubles, axis: int) -> Any:
        wins = mannwhitneyu(ours, theirs, axis=axis, method="asymptotic").statistic
        return wins / (ours.shape[axis] * theirs.shape[axis])

    return _bootstrapped(chance, samples, others)


def _bootstrapped(statistic: Callable[..., Any], *samples: ArrayLike) -> Estimate:
    """With a percentile interval, which is the same every time."""
    data = [np.asarray(it, float) for it in samples]
    with np.errstate(invalid="ignore", divide="ignore"):  # of a p-value that is not used
        value = float(statistic(*data, axis=-1))
        if min(map(len, data)) < 2:
            return Estimate(value, math.nan, math.nan)
        rng = np.random.default_rng(0)
        draws = statistic(*(rng.choice(it, (_RESAMPLES, len(it))) for it in data), axis=-1)
    return Estimate(value, *map(float, np.percentile(draws, [2.5, 97.5])))
