"""Scores with their intervals."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

LEVEL = 0.05
Z95 = 1.959963984540054
_RESAMPLES = 5000


@dataclass(frozen=True)
class Score:
    """A mean and its 95% confidence interval."""

    mean: float
    low: float
    high: float

    @property
    def interval(self) -> str:
        return f"{readable(self.low)} to {readable(self.high)}"

    def clearly_above(self, other: Score) -> bool:
        """Whether the interval of the difference leaves out zero, rounding aside."""
        reach = math.hypot(self.mean - self.low, other.high - other.mean)
        return self.mean - other.mean > reach + 1e-9 * abs(other.mean)

    def __str__(self) -> str:
        return f"{readable(self.mean)} (95% interval {self.interval})"


def certain(value: float) -> Score:
    return Score(value, value, value)


def readable(number: float) -> str:
    """Four significant figures, with no exponent for everyday sizes."""
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"


def mean_score(samples: ArrayLike) -> Score:
    """The mean of two or more samples, with Student's t interval."""
    from scipy.special import stdtrit

    values = np.asarray(samples, dtype=float)
    mean = float(values.mean())
    reach = float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1)) / math.sqrt(len(values))
    return Score(mean, mean - reach, mean + reach)


def interquartile_mean(samples: ArrayLike) -> NDArray[np.float64]:
    """The mean of the middle half along the last axis: steadier than a mean or a median."""
    ranked = np.sort(np.asarray(samples, dtype=float))
    quarter = ranked.shape[-1] // 4
    return np.asarray(ranked[..., quarter : ranked.shape[-1] - quarter].mean(axis=-1))


def interquartile_score(samples: ArrayLike) -> Score:
    """The interquartile mean, with a percentile bootstrap interval (Agarwal 2021)."""
    values = np.asarray(samples, dtype=float)
    resamples = np.random.default_rng(0).choice(values, (_RESAMPLES, len(values)))
    low, high = np.percentile(interquartile_mean(resamples), [2.5, 97.5])
    return Score(float(interquartile_mean(values)), float(low), float(high))


def rank_test(first: ArrayLike, second: ArrayLike) -> float:
    """The chance of ranks this far apart if the two samples came from one source (two-sided)."""
    from scipy import stats

    method = stats.PermutationMethod(rng=np.random.default_rng(0))
    return float(stats.mannwhitneyu(first, second, method=method).pvalue)


def difference_test(first: ArrayLike, second: ArrayLike) -> float:
    """The chance of means this far apart if they were really equal (Welch's test, two-sided)."""
    from scipy import stats

    one, other = (
        (np.mean(each), np.std(each, ddof=1), np.size(each))
        for each in map(np.asarray, (first, second))
    )
    if not (one[1] or other[1]):
        return float(np.isclose(one[0], other[0]))
    return float(stats.ttest_ind_from_stats(*one, *other, equal_var=False).pvalue)


def wilson(hits: int, trials: int) -> Score | None:
    """A rate with Wilson's interval, which holds up at small counts. None with no trials."""
    if not trials:
        return None
    centre = (hits + Z95**2 / 2) / (trials + Z95**2)
    reach = Z95 * math.sqrt(hits * (trials - hits) / trials + Z95**2 / 4) / (trials + Z95**2)
    return Score(hits / trials, max(0.0, centre - reach), min(1.0, centre + reach))


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """P-values raised so that the chance of any false finding among them stays at their level."""
    values = np.asarray(p_values, dtype=float)
    order = values.argsort()
    raised = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.asarray(np.minimum(raised, 1)[order.argsort()])


def repeat_error(samples: ArrayLike, repeats: int) -> float:
    """How far the mean of `repeats` new samples typically falls from the mean of these.

    Both means are uncertain, so both standard errors count.
    """
    values = np.asarray(samples, dtype=float)
    return float(values.std(ddof=1)) * math.sqrt(1 / len(values) + 1 / repeats)


def trailing_mean(samples: ArrayLike, window: int) -> NDArray[np.float64]:
    """At each position, the mean of the last `window` samples, or of all so far if fewer."""
    totals = np.cumsum(np.asarray(samples, dtype=float))
    totals[window:] -= totals[:-window].copy()
    totals /= np.minimum(np.arange(1, len(totals) + 1), window)
    return totals
