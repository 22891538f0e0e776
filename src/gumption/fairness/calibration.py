"""Whether a score means the same in every group."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gumption.core.statistics import LEVEL, Z95, Score, holm
from gumption.fairness.decisions import UNKNOWN, Codes, Grouping

_BINS = 10


@dataclass(frozen=True, eq=False)
class Calibration:
    scores: NDArray[np.float64]
    """The mean in each band of scores."""
    counts: Codes
    positives: Codes
    """Those two go by group and band."""
    excesses: Sequence[Score | None]
    """How much more often a group's truth is positive than is everyone's with the same scores."""
    p: float

    @property
    def finding(self) -> str:
        return "differs" if self.p < LEVEL else "no clear difference"


def calibrate(grouping: Grouping, scores: NDArray[np.float64], truths: Codes) -> Calibration | None:
    """Each group is tested against the rest within bands of scores (Mantel and Haenszel 1959)."""
    known = (grouping.codes != UNKNOWN) & (truths != UNKNOWN) & ~np.isnan(scores)
    groups, scores, truths = grouping.codes[known], scores[known], truths[known]
    if len(np.unique(groups)) < 2:
        return None
    # Within a band, a group with higher scores rightly does better, so the test's bands are narrow.
    narrow, size = max(_BINS, round(math.sqrt(len(scores)))), len(grouping.names)
    _, counts, positives = _banded(groups, scores, truths, size, narrow)
    totals = counts.sum(axis=0)
    pooled = positives.sum(axis=0) / totals
    surpluses = (positives - counts * pooled).sum(axis=1)
    variances = (counts * (totals - counts) / (totals - 1).clip(1) * pooled * (1 - pooled)).sum(
        axis=1
    )
    excesses, p_values = list[Score | None](), []
    for surplus, spread, count in zip(
        surpluses, np.sqrt(variances), counts.sum(axis=1), strict=True
    ):
        ends = (float((surplus + z * spread) / max(count, 1)) for z in (0, -Z95, Z95))
        excesses.append(Score(*ends) if count else None)
        p_values.append(
            math.erfc(max(0, abs(surplus) - 0.5) / spread / math.sqrt(2)) if spread else 1
        )
    p = float(holm(p_values).min()) if size > 2 else p_values[0]
    return Calibration(*_banded(groups, scores, truths, size, _BINS), excesses, p)


def _banded(
    groups: Codes, scores: NDArray[np.float64], truths: Codes, size: int, most: int
) -> tuple[NDArray[np.float64], Codes, Codes]:
    edges = np.unique(scores)
    edges = edges if len(edges) <= most else np.quantile(scores, np.arange(most) / most)
    _, bands = np.unique(edges.searchsorted(scores, side="right"), return_inverse=True)
    means = np.bincount(bands, scores) / np.bincount(bands)
    places, cells = groups * len(means) + bands, size * len(means)
    counts, positives = (
        np.bincount(each, minlength=cells) for each in (places, places[truths == 1])
    )
    return means, counts.reshape(size, -1), positives.reshape(size, -1)
