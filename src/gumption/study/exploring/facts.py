"""Gaps, repeats, tests and warnings, from the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gumption.core.statistics import holm
from gumption.study.dataset import Dataset
from gumption.study.models.preparation import Matrices
from gumption.study.models.scoring import confusion
from gumption.study.models.selection import bins_of, information, repeats

_LEAK = 0.97  # Of the baseline's errors, the share that one column does away with.


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    gaps: float
    information: float | None
    """The share of the target's entropy that it explains."""
    p: float | None
    """Of so strong a link to the target by chance, corrected for the number of columns."""


@dataclass(frozen=True)
class Facts:
    columns: Sequence[Column]
    redundant: Sequence[dict[str, Any]]
    warnings: Sequence[str]


def gather_facts(data: Dataset, matrices: Matrices) -> Facts:
    names, features = data.plain, list(zip(matrices.codes.T, matrices.is_category, strict=True))
    told: Any = [None] * len(names)
    p_values: Any = told
    warnings = [f"{name} {reason}, and is left out." for name, reason in data.left_out.items()]
    if data.task:
        told = information(matrices, data.y).clip(0).tolist()
        p_values = holm([_p_value(*feature, data.y) for feature in features]).tolist()
        warnings += [
            f"{name} alone nearly gives {data.target} away. If it is not known until afterwards, "
            f"it is a leak: --ignore {name}."
            for name, feature in zip(names, features, strict=True)
            if _explained(*feature, data.y) >= _LEAK
        ]
    if copies := int(data.frame.duplicated().sum()):
        warnings.append(f"{copies:,} of {len(data):,} rows looked at repeat another's features.")
    if data.unlabelled:
        warnings.append(f"{data.unlabelled:,} rows have no {data.target}, and are left out.")
    kinds = ["category" if each else "number" for each in matrices.is_category]
    rows = [
        *zip(names, kinds, told, p_values, strict=True),
        *((n, "text", None, None) for n in data.texts),
    ]
    columns = [
        Column(n, kind, float(data.frame[n].isna().mean()), *rest) for n, kind, *rest in rows
    ]
    redundant = [
        {
            "feature": names[feature],
            "of": names[other],
            "correlation": round(correlation, 6),
            "identical": data.frame[names[feature]].equals(data.frame[names[other]]),
        }
        for feature, other, correlation in repeats(matrices)
    ]
    return Facts(columns, redundant, warnings)


def _p_value(values: NDArray[Any], is_category: bool, y: NDArray[Any]) -> float:
    """Chi-square between categories, Kruskal-Wallis for numbers by category, or else Spearman."""
    from scipy import stats

    is_classes, present = y.dtype.kind == "i", ~np.isnan(values)
    values, y = values[present], y[present]
    if len(np.unique(values)) < 2 or len(np.unique(y)) < 2:
        return 1.0
    if is_category and is_classes:
        return float(stats.chi2_contingency(stats.contingency.crosstab(values, y).count).pvalue)
    if not (is_category or is_classes):
        return float(np.nan_to_num(stats.spearmanr(values, y).pvalue, nan=1))
    numbers, kinds = (y, values) if is_category else (values, y)
    return float(stats.kruskal(*(numbers[kinds == kind] for kind in np.unique(kinds))).pvalue)


def _explained(values: NDArray[Any], is_category: bool, y: NDArray[Any]) -> float:
    """By a lookup that is made from the even rows and judged on the odd ones."""
    if y.dtype.kind != "i" and not is_category:
        ranks = np.nan_to_num(values).argsort().argsort(), y.argsort().argsort()
        return float(np.corrcoef(*ranks)[0, 1] ** 2) if len(np.unique(values)) > 2 else 0.0
    bins = bins_of(values, is_category)
    if y.dtype.kind != "i":
        means = np.bincount(bins[::2], y[::2], bins.max() + 1) / np.bincount(
            bins[::2], minlength=bins.max() + 1
        ).clip(1)
        return float(1 - ((means[bins[1::2]] - y[1::2]) ** 2).mean() / (y.var() or 1))
    if is_category:
        size = int(max(bins.max(), y.max())) + 1
        guesses = confusion(bins[::2], y[::2], size).argmax(axis=1)[bins[1::2]]
    else:  # The nearest value, since bins would blur a sharp edge.
        known, order = np.nan_to_num(values, nan=-99), np.nan_to_num(values[::2], nan=-99).argsort()
        guesses = y[::2][order][
            known[::2][order].searchsorted(known[1::2]).clip(max=len(order) - 1)
        ]
    usual_errors = (y[1::2] != np.bincount(y[::2]).argmax()).sum()
    return float(1 - (guesses != y[1::2]).sum() / usual_errors) if usual_errors >= 5 else 0.0
