"""Rates by group, and the criteria that compare them.

Everything follows from six counts for each group, so a resample draws counts rather than rows.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gumption.core.statistics import LEVEL, Score, holm, wilson
from gumption.fairness.decisions import UNKNOWN, Codes, Grouping

FOUR_FIFTHS = Fraction(4, 5)
SMALL_SHARE = Fraction(2, 100)
RESAMPLES = 1000

# A group's cells go by decision (no, yes), then by truth (no, yes, unknown).
RATES = {
    "selection_rate": ((3, 4, 5), (0, 1, 2, 3, 4, 5)),
    "tpr": ((4,), (1, 4)),
    "fpr": ((3,), (0, 3)),
    "precision": ((4,), (3, 4)),
    "accuracy": ((0, 4), (0, 1, 3, 4)),
    "base_rate": ((1, 4), (0, 1, 3, 4)),
}
CRITERIA = {
    "statistical_parity": ("selection_rate",),
    "equal_opportunity": ("tpr",),
    "equalised_odds": ("tpr", "fpr"),
    "predictive_parity": ("precision",),
}


@dataclass(frozen=True)
class Group:
    name: str
    count: int
    selected: int
    rates: dict[str, Score | None]
    """None where there is nobody to take the rate of."""
    ratio: Fraction | None
    """Its rate of the favourable decision over the highest."""
    ratio_interval: tuple[float, float] | None
    p: float
    """Fisher's test against the group with the highest, corrected for the number of groups."""

    @property
    def flagged(self) -> bool:
        return self.ratio is not None and self.ratio < FOUR_FIFTHS

    @property
    def highest_ratio(self) -> float:
        return self.ratio_interval[1] if self.ratio_interval else math.inf

    @property
    def significant(self) -> bool:
        return self.p < LEVEL


@dataclass(frozen=True)
class Gap:
    """In one rate, from the lowest group to the highest."""

    rate: str
    lowest: str
    highest: str
    size: Score
    p: float
    """Of so much spread among all the groups, if their true rates were the same."""
    is_complete: bool
    """Whether every group has the rate at all."""

    @property
    def finding(self) -> str:
        if self.p < LEVEL:
            return "differs"
        return "no clear difference" if self.is_complete else "undefined for some groups"


@dataclass(frozen=True, eq=False)
class Breakdown:
    grouping: Grouping
    groups: Sequence[Group]
    gaps: dict[str, Gap | None]
    adverse: bool

    @property
    def unknown(self) -> int:
        return int((self.grouping.codes == UNKNOWN).sum())

    @property
    def highest(self) -> Group:
        """The one that the ratios are against."""
        return max(self.groups, key=lambda group: (group.ratio or 0, group.count))

    def criterion(self, name: str) -> Gap | None:
        """Of its rates, the one with the widest gap."""
        gaps = [self.gaps[rate] for rate in CRITERIA[name]]
        return max(filter(None, gaps), key=lambda gap: gap.size.mean) if all(gaps) else None

    def ratios_without_small_groups(self) -> list[Fraction | None]:
        """Local Law 144 lets a category under 2% of the data be left out of the ratios."""
        least = SMALL_SHARE * len(self.grouping.codes)
        rates = [
            _favour(g.selected, g.count, self.adverse) * (g.count >= least) for g in self.groups
        ]
        pairs = zip(self.groups, rates, strict=True)
        return [r / max(rates) if g.count >= least and max(rates) else None for g, r in pairs]


def break_down(
    grouping: Grouping, decisions: Codes, truths: Codes, *, adverse: bool, seed: int
) -> Breakdown:
    """With `adverse`, a positive decision is the unwanted one, and ratios are of the other."""
    known, size = grouping.codes != UNKNOWN, len(grouping.names)
    places = 6 * grouping.codes + 3 * decisions + truths % 3
    cells = np.bincount(places[known], minlength=6 * size).reshape(size, 6)
    resampled = _resampled(cells, seed)
    selected, counts = (each.tolist() for each in _parts(cells, "selection_rate"))
    favours = [_favour(*pair, adverse) for pair in zip(selected, counts, strict=True)]
    top = max(range(size), key=lambda group: (favours[group], counts[group]))
    drawn = _rate(resampled, "selection_rate")
    drawn = 1 - drawn if adverse else drawn
    p_values = np.ones(size)
    others = [group for group in range(size) if group != top]
    p_values[others] = holm([_fisher(selected, counts, group, top) for group in others])
    groups = [
        Group(
            name,
            counts[group],
            selected[group],
            {rate: wilson(*map(int, _parts(cells[group], rate))) for rate in RATES},
            favours[group] / favours[top] if favours[top] else None,
            _interval(drawn[:, group] / drawn[:, top].clip(1e-9)) if favours[top] else None,
            float(p_values[group]),
        )
        for group, name in enumerate(grouping.names)
    ]
    gaps = {rate: _gap(rate, grouping.names, cells, resampled) for rate in RATES}
    return Breakdown(grouping, groups, gaps, adverse)


def _favour(selected: int, count: int, adverse: bool) -> Fraction:
    return Fraction(count - selected if adverse else selected, count)


def _resampled(cells: Codes, seed: int) -> Codes:
    """Within each group. Half a row is added to each cell, or a rate of 0 would seem certain."""
    possible = np.tile(cells.reshape(-1, 2, 3).any(axis=(0, 1)), 2)
    shares = cells + 0.5 * possible
    shares /= shares.sum(axis=1, keepdims=True)
    return np.random.default_rng(seed).multinomial(
        cells.sum(axis=1), shares, (RESAMPLES, len(cells))
    )


def _parts(cells: Codes, rate: str) -> tuple[Any, Any]:
    hits, trials = RATES[rate]
    return cells[..., hits].sum(axis=-1), cells[..., trials].sum(axis=-1)


def _rate(cells: Codes, rate: str) -> NDArray[np.float64]:
    hits, trials = _parts(cells, rate)
    return np.asarray(np.where(trials > 0, hits / trials.clip(1), np.nan))


def _interval(draws: NDArray[np.float64]) -> tuple[float, float]:
    low, high = np.percentile(draws[~np.isnan(draws)], [2.5, 97.5])
    return float(low), float(high)


def _fisher(selected: Sequence[int], counts: Sequence[int], one: int, other: int) -> float:
    from scipy.stats import fisher_exact

    return float(
        fisher_exact([(selected[g], counts[g] - selected[g]) for g in (one, other)]).pvalue
    )


def _gap(rate: str, names: Sequence[str], cells: Codes, resampled: Codes) -> Gap | None:
    rates = _rate(cells, rate)
    if (defined := ~np.isnan(rates)).sum() < 2:
        return None
    lowest, *_, highest = np.flatnonzero(defined)[rates[defined].argsort(kind="stable")]
    drawn = _rate(resampled[:, [highest, lowest]], rate)
    size = Score(float(rates[highest] - rates[lowest]), *_interval(drawn[:, 0] - drawn[:, 1]))
    p = _homogeneity(*_parts(cells[defined], rate))
    return Gap(rate, names[lowest], names[highest], size, p, bool(defined.all()))


def _homogeneity(hits: Codes, trials: Codes) -> float:
    """Pearson's statistic against shuffles of the rows, which holds for small groups too."""
    shuffled = np.random.default_rng(0).multivariate_hypergeometric(trials, int(hits.sum()), 4999)
    spreads = (
        (np.vstack([hits, shuffled]) - trials * hits.sum() / trials.sum()) ** 2 / trials
    ).sum(axis=1)
    return float(np.mean(spreads >= spreads[0] * (1 - 1e-12)))
