"""Groups that the rows fall into, by five methods, and the two features that show them best."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gumption.study.dataset import Dataset
from gumption.study.models.preparation import Matrices
from gumption.study.models.scoring import confusion
from gumption.study.models.selection import DISTINCT, feature_sets, information

MOST_ROWS = 1000

_MOST_CLUSTERS, _PAIRED_FEATURES, _PARTNERS = 8, 4, 24
_MOST_COLUMNS = 50
_FARTHEST = 4.0  # Standard deviations, so that a stray row makes no cluster of its own.

Labels = NDArray[np.intp]


@dataclass(frozen=True)
class Clustering:
    method: str
    clusters: int
    silhouette: float | None
    noise: float
    rand_index: float | None
    """Adjusted. This and the next are against the target's classes."""
    accuracy: float | None
    """With each cluster matched to a class of its own."""


@dataclass(frozen=True)
class Pair:
    features: tuple[str, str]
    accuracy: float | None
    """On the test rows, which did not choose it."""
    places: tuple[int, int] = field(repr=False)
    labels: Labels = field(repr=False)


@dataclass(frozen=True)
class Clusters:
    silhouettes: dict[int, float]
    """Of k-means, by k."""
    by_chance: float
    """At the best k, on simulated rows that are alike but have no clusters."""
    methods: Sequence[Clustering]
    pair: Pair | None
    labels: Labels = field(repr=False)
    """From k-means, for every row that was given."""

    @property
    def k(self) -> int:
        return max(self.silhouettes, key=self.silhouettes.__getitem__)


def find_clusters(
    data: Dataset, matrices: Matrices, test: tuple[Matrices, NDArray[Any]] | None, seed: int
) -> Clusters | None:
    from sklearn import cluster, metrics, mixture

    everything = _reduced(matrices.flags)
    x, y = everything[:MOST_ROWS], data.y[:MOST_ROWS] if data.task and data.task.classes else None
    if not x.size or (most := min(_MOST_CLUSTERS, len(np.unique(x, axis=0)), len(x) // 4)) < 2:
        return None
    distances = metrics.pairwise_distances(x)

    def silhouette(labels: Labels) -> float | None:
        kept = np.flatnonzero(labels >= 0)
        if not 1 < len(np.unique(labels[kept])) < len(kept):
            return None
        return float(
            metrics.silhouette_score(
                distances[np.ix_(kept, kept)], labels[kept], metric="precomputed"
            )
        )

    with warnings.catch_warnings(action="ignore"):
        means = {
            k: cluster.KMeans(k, n_init=2, random_state=seed).fit(x) for k in range(2, most + 1)
        }
        silhouettes = {k: silhouette(each.labels_) or 0.0 for k, each in means.items()}
        k, near = max(silhouettes, key=silhouettes.__getitem__), min(10, len(x) - 1)
        reach = np.quantile(np.partition(distances, 5, axis=1)[:, 5], 0.9)
        others = {
            "Gaussian mixture": mixture.GaussianMixture(
                k, reg_covar=1e-3, max_iter=30, random_state=seed
            ),
            "hierarchical (Ward)": cluster.AgglomerativeClustering(k),
            "spectral": cluster.SpectralClustering(
                k,
                affinity="nearest_neighbors",
                n_neighbors=near,
                assign_labels="cluster_qr",
                random_state=seed,
            ),
            "DBSCAN": cluster.DBSCAN(max(reach, 1e-9), algorithm="brute"),
        }
        found = {"k-means": means[k].labels_} | {
            name: each.fit_predict(x) for name, each in others.items()
        }
        blank = _reduced(_structureless(matrices, np.random.default_rng(seed)))
        guesses = cluster.KMeans(k, n_init=2, random_state=seed).fit_predict(blank)
        by_chance = float(metrics.silhouette_score(blank, guesses)) if guesses.any() else 1.0
        pair = _best_pair(data, matrices, test, k, seed)
    methods = [
        Clustering(
            name,
            int(labels.max()) + 1,
            silhouette(labels),
            float((labels < 0).mean()),
            None if y is None else float(metrics.adjusted_rand_score(y, labels)),
            None if y is None else float((_matching(labels, y)[labels] == y).mean()),
        )
        for name, labels in found.items()
    ]
    return Clusters(silhouettes, by_chance, methods, pair, means[k].predict(everything))


def principal_axes(x: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The directions of most variance, and each one's share of it."""
    _, sizes, directions = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    return directions, sizes**2 / max((sizes**2).sum(), 1e-30)


def _reduced(flags: NDArray[Any]) -> NDArray[np.float64]:
    x = flags.clip(-_FARTHEST, _FARTHEST).astype(float)
    is_wide = x.shape[1] > _MOST_COLUMNS
    return np.asarray(x @ principal_axes(x[:MOST_ROWS])[0][:_MOST_COLUMNS].T if is_wide else x)


def _structureless(matrices: Matrices, random: np.random.Generator) -> NDArray[np.float64]:
    """k-means splits any cloud. This one is a Gaussian of the same shape, categories shuffled."""
    x = matrices.flags[:MOST_ROWS].clip(-_FARTHEST, _FARTHEST).astype(float)
    blank = random.standard_normal((len(x), len(x))) @ (x - x.mean(axis=0)) / len(x) ** 0.5
    for feature in np.flatnonzero(matrices.is_category):
        columns = matrices.owners == feature
        blank[:, columns] = random.permutation(x[:, columns])
    return np.asarray(blank)


def _matching(labels: Labels, y: NDArray[Any]) -> Labels:
    """For each cluster, its class. Noise, at the end, has none."""
    from scipy.optimize import linear_sum_assignment

    size, kept = int(max(labels.max(), y.max())) + 1, labels >= 0
    return np.append(linear_sum_assignment(-confusion(labels[kept], y[kept], size))[1], -1)


def _best_pair(
    data: Dataset, matrices: Matrices, test: tuple[Matrices, NDArray[Any]] | None, k: int, seed: int
) -> Pair | None:
    """The one whose k-means best finds the classes, or with none, best fits its own points."""
    from sklearn.cluster import KMeans

    classes = len(data.task.classes) if data.task else 0
    x, y = _points(matrices)[: 3 * MOST_ROWS], data.y[: 3 * MOST_ROWS]
    numbers = [f for f in feature_sets(matrices, data.y)[DISTINCT] if not matrices.is_category[f]]
    # With no classes to go by, a feature with two humps has light tails.
    promise = information(matrices, data.y) if classes else -(x**4).mean(axis=0)
    numbers = [f for f in numbers if len(np.unique(x[:, f])) > 10]
    numbers = [f for f in numbers if data.frame[data.plain[f]].dtype.kind != "M"]
    leaders = sorted(numbers, key=(-promise).__getitem__)[:_PARTNERS]
    if len(leaders) < 2 or classes > len(x) / 4:
        return None
    # A partner that says little can be the best, since it leaves the leader's split alone.
    pairs = [
        *combinations(leaders[:_PAIRED_FEATURES], 2),
        *product(leaders[:1], leaders[_PAIRED_FEATURES:]),
    ]
    fits = {
        pair: KMeans(classes or k, n_init=1, random_state=seed).fit(x[:, pair]) for pair in pairs
    }

    def merit(pair: tuple[int, int]) -> float:
        labels = fits[pair].labels_
        return float(
            (_matching(labels, y)[labels] == y).mean() if classes else -fits[pair].inertia_
        )

    best, accuracy = max(fits, key=merit), None
    if classes and test:
        guesses = _matching(fits[best].labels_, y)[fits[best].predict(_points(test[0])[:, best])]
        accuracy = float((guesses == test[1]).mean())
    return Pair((data.plain[best[0]], data.plain[best[1]]), accuracy, best, fits[best].labels_)


def _points(matrices: Matrices) -> NDArray[np.float64]:
    return np.asarray(np.nan_to_num(matrices.codes).clip(-_FARTHEST, _FARTHEST), float)
