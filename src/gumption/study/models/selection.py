"""Which features repeat others, and which say most about the target."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gumption.study.models.preparation import Matrices

ALL, DISTINCT, BEST = "all", "no redundant", "best few"

_REDUNDANT = 0.95
_MOST_ROWS, _BINS = 5000, 12


class Repeat(NamedTuple):
    feature: int
    of: int
    correlation: float
    """One for categories that match one for one."""


def correlations(matrices: Matrices) -> NDArray[np.float64]:
    """Pearson's, with gaps at the mean. Zero for a category."""
    values = np.nan_to_num(matrices.codes[:_MOST_ROWS].astype(float)) * ~matrices.is_category
    values -= values.mean(axis=0)
    values /= np.linalg.norm(values, axis=0).clip(1e-12)
    return np.asarray(values.T @ values)


def repeats(matrices: Matrices) -> list[Repeat]:
    """Each feature that says what an earlier one does, with the closest of those."""
    likeness, firsts = correlations(matrices), dict[bytes, int]()
    for feature, column in enumerate(matrices.codes[:_MOST_ROWS].T):
        pattern, kinds = pd.factorize(column)
        if 1 < len(kinds) < len(column) / 5:
            first = firsts.setdefault(pattern.tobytes(), feature)
            if matrices.is_category[[first, feature]].any():
                likeness[feature, first] = 1
    closest: Any = np.abs(np.tril(likeness, -1)).argmax(axis=1) if len(likeness) else []
    return [
        Repeat(feature, int(other), float(likeness[feature, other]))
        for feature, other in enumerate(closest)
        if other < feature and abs(likeness[feature, other]) >= _REDUNDANT
    ]


def bins_of(values: NDArray[Any], is_category: bool) -> NDArray[np.intp]:
    """Numbered from zero, with one for gaps."""
    present = values[~np.isnan(values)]
    if not is_category and len(np.unique(present)) > _BINS:
        edges = np.unique(np.quantile(present, np.arange(1, _BINS) / _BINS))
        values = np.where(np.isnan(values), -1, edges.searchsorted(values))
    return np.asarray(pd.factorize(values, use_na_sentinel=False)[0])


def information(matrices: Matrices, y: NDArray[Any]) -> NDArray[np.float64]:
    """The share of the target's entropy that each feature explains, less what chance would."""
    target = bins_of(y[:_MOST_ROWS].astype(float), y.dtype.kind == "i")

    def entropy(labels: NDArray[np.intp]) -> float:
        counts = np.bincount(labels)
        shares = counts[counts > 0] / len(labels)
        return float(-shares @ np.log(shares))

    whole, shares = entropy(target), []
    for column, is_category in zip(
        matrices.codes[:_MOST_ROWS].T, matrices.is_category, strict=True
    ):
        bins = bins_of(column, is_category)
        shared = whole + entropy(bins) - entropy(bins * (target.max() + 1) + target)
        shares.append((shared - bins.max() * target.max() / 2 / len(bins)) / (whole or 1))
    return np.array(shares)


def feature_sets(matrices: Matrices, y: NDArray[Any]) -> dict[str, list[int]]:
    every = list(range(matrices.codes.shape[1]))
    repeated = {repeat.feature for repeat in repeats(matrices)}
    distinct = [feature for feature in every if feature not in repeated]
    ranked = sorted(distinct, key=(-information(matrices, y)).__getitem__)
    return {ALL: every, DISTINCT: distinct, BEST: sorted(ranked[: 1 + math.isqrt(len(every))])}
