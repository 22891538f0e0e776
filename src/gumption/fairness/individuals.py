"""What the other columns show: who can be told apart by them, and whether like is treated alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gumption.core.statistics import Z95, Score, mean_score
from gumption.core.tables.features import Feature, binned
from gumption.fairness.decisions import UNKNOWN, Codes, Grouping

Columns = Mapping[str, "pd.Series[Any]"]

TELLING = 0.6
"""An area under the ROC curve from which a column counts as a proxy."""

_MOST_ROWS, _FEWEST_ROWS = 20_000, 40
_MOST_CLASSES = 6
_NEIGHBOURS, _QUERIES = 5, 1000


@dataclass(frozen=True)
class Proxies:
    """Areas under the ROC curve on held-out rows: 0.5 is chance, and 1 gives the group away."""

    together: Score
    alone: dict[str, float]
    """Highest first."""

    @property
    def telling(self) -> list[str]:
        """Those that clear the bar by more than chance would allow."""
        doubt = self.together.mean - self.together.low
        return [name for name, area in self.alone.items() if area >= max(TELLING, 0.5 + 2 * doubt)]


@dataclass(frozen=True)
class Consistency:
    agreement: Score
    """The share of a row's nearest neighbours that got the same decision (Zemel 2013)."""
    by_chance: float


def find_proxies(columns: Columns, grouping: Grouping, seed: int) -> Proxies | None:
    from sklearn.ensemble import HistGradientBoostingClassifier
    from threadpoolctl import threadpool_limits

    rows = np.random.default_rng(seed).permutation(np.flatnonzero(grouping.codes != UNKNOWN))
    counts = np.bincount(grouping.codes[rows[:_MOST_ROWS]])
    common = np.argsort(-counts, kind="stable")[
        : min(_MOST_CLASSES, (counts >= _FEWEST_ROWS / 2).sum())
    ]
    rows = rows[:_MOST_ROWS][np.isin(grouping.codes[rows[:_MOST_ROWS]], common)]
    if len(common) < 2 or not columns:
        return None
    rows = rows[grouping.codes[rows].argsort(kind="stable")]  # So that each half has every group.
    _, classes = np.unique(grouping.codes[rows], return_inverse=True)
    sampled = {name: column.iloc[rows] for name, column in columns.items()}
    features = [Feature.of(name, column.iloc[::2]) for name, column in sampled.items()]
    codes = np.column_stack([each.code(sampled[each.name]) for each in features])
    model = HistGradientBoostingClassifier(
        learning_rate=0.25,
        max_iter=30,
        max_leaf_nodes=12,
        l2_regularization=1,
        categorical_features=[bool(each.categories) for each in features],
        early_stopping=False,
    )
    known = np.where(np.isnan(codes[::2]).all(axis=0), 0, codes[::2])
    # So few rows gain nothing from threads, which on a busy machine wait for each other for long.
    with threadpool_limits(1, "openmp"):
        chances = model.fit(known, classes[::2]).predict_proba(codes[1::2])
    alone = {
        feature.name: _area(_by_lookup(column, feature, classes), classes[1::2]).mean
        for feature, column in zip(features, codes.T, strict=True)
    }
    return Proxies(_area(chances, classes[1::2]), dict(sorted(alone.items(), key=lambda p: -p[1])))


def _by_lookup(codes: NDArray[np.float64], feature: Feature, classes: Codes) -> NDArray[np.float64]:
    """For the odd rows, each group's share among the even rows with the same category or range."""
    column = pd.Series(codes)
    is_fine = feature.categories is None and column.nunique() > 16
    bins = pd.factorize(binned(column, 16) if is_fine else column, use_na_sentinel=False)[0]
    counts = np.tile(np.bincount(classes) / len(classes), (int(bins.max()) + 1, 1))
    np.add.at(counts, (bins[::2], classes[::2]), 1)
    return np.asarray((counts / counts.sum(axis=1, keepdims=True))[bins[1::2]])


def _area(chances: NDArray[np.float64], classes: Codes) -> Score:
    """Each group against the rest, weighted by its size, with the widest interval it could have."""
    ranks, sizes = pd.DataFrame(chances).rank().to_numpy(), np.bincount(classes)
    own = np.bincount(classes, ranks[np.arange(len(classes)), classes]) / sizes
    area = float(sizes @ ((own - (sizes + 1) / 2) / (len(classes) - sizes)) / len(classes))
    reach = float(np.sqrt(area * (1 - area) / (len(classes) - sizes.max())) * Z95)
    return Score(area, max(0.0, area - reach), min(1.0, area + reach))


def measure_consistency(columns: Columns, decisions: Codes, seed: int) -> Consistency | None:
    if not columns or len(decisions) < _FEWEST_ROWS:
        return None
    rows = np.random.default_rng(seed).permutation(len(decisions))[:_MOST_ROWS]
    sampled = {name: column.iloc[rows] for name, column in columns.items()}
    features = [Feature.of(name, column) for name, column in sampled.items()]
    points = np.hstack([each.spread(each.code(sampled[each.name])) for each in features])
    asked, decided = np.arange(min(_QUERIES, len(rows))), decisions[rows]
    distances = (points**2).sum(axis=1) - 2 * points[asked] @ points.T
    distances[asked, asked] = np.inf
    nearest = distances.argpartition(_NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
    agreements, share = (decided[nearest] == decided[asked, None]).mean(axis=1), decided.mean()
    return Consistency(mean_score(agreements), float(share**2 + (1 - share) ** 2))
