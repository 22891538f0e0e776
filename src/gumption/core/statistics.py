"""Scores with their intervals."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Score:
    """A mean and its 95% confidence interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{readable(self.mean)} (95% interval {readable(self.low)} to {readable(self.high)})"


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
