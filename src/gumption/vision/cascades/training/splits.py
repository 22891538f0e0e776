"""The feature and threshold that best part weighted objects from backgrounds.

Trying every threshold of every feature on every patch takes seconds, and a cascade needs
thousands of such searches. But a feature is linear in the integral image, so its covariance with
the labels is its value on one weighted mean of them: nine reads. That ranks all the features, and
only the leaders have their thresholds tried, first on a sample of the patches and then on all.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.core.kernels import Array, allocating_kernel, helper, kernel
from gumption.vision.cascades import lanes
from gumption.vision.cascades.lanes import WIDTH
from gumption.vision.cascades.training.features import CORNERS, Features, Table
from gumption.vision.threads import shared

_LEADERS = 1000
_OUTSIDERS = 1000
"""Drawn at random. A feature can part the classes by its spread, which the ranking misses."""
_RESERVES = 500
"""Carried over from the last search."""
_SAMPLE = 2048
_FINALISTS = 64
_BINS = 128
_REACH = 3.0
"""Thresholds lie within this many deviations of a feature's mean."""


class Split(NamedTuple):
    feature: int
    threshold: float
    gain: float
    """The fall in weighted squared error, from a guess of 0."""


class Splitter:
    """For one stage's patches. The first `objects` columns of the table are the objects."""

    def __init__(
        self, features: Features, table: Table, objects: int, rng: np.random.Generator, threads: int
    ) -> None:
        self.features, self.table = features, table
        self.labels = np.where(np.arange(table.shape[1]) < objects, 1, -1).astype(np.float32)
        self._rng, self._threads = rng, threads
        sample = table[:, :: max(1, table.shape[1] // _SAMPLE)].astype(float)
        self._means = self._on(sample.mean(axis=1))
        self._deviations = np.empty(len(features), np.float32)
        _deviations(np.cov(sample), features.corners, features.coefficients, self._deviations)
        self._reserves = np.zeros(0, np.intp)

    def best(self, weights: NDArray[np.float32]) -> Split:
        pull = weights * (self.labels - weights @ self.labels / weights.sum())
        promise = np.abs(self._on(self.table @ pull)) / self._deviations
        leaders = _highest(promise, _LEADERS)
        outsiders = self._rng.integers(len(self.features), size=_OUTSIDERS)
        shortlist = np.unique(np.concatenate([leaders, outsiders, self._reserves]))
        drawn, counts = self._resample(weights)
        gains, _ = self._try(shortlist, self.table.take(drawn, axis=1), self.labels[drawn], counts)
        self._reserves = shortlist[_highest(gains, _RESERVES)]
        return self.best_of(shortlist[_highest(gains, _FINALISTS)], weights)

    def best_of(self, candidates: NDArray[np.intp], weights: NDArray[np.float32]) -> Split:
        gains, thresholds = self._try(candidates, self.table, self.labels, weights)
        best = gains.argmax()
        return Split(int(candidates[best]), float(thresholds[best]), float(gains[best]))

    def _on(self, integral: NDArray[Any]) -> NDArray[np.float32]:
        values = np.empty(len(self.features), np.float32)
        features = self.features
        _values(integral.astype(np.float32), features.corners, features.coefficients, values)
        return values

    def _resample(self, weights: NDArray[np.float32]) -> tuple[NDArray[np.intp], NDArray[Any]]:
        """Patches at even steps through their running weight, and how often each is met."""
        running = weights.cumsum(dtype=float)
        marks = (np.arange(_SAMPLE) + self._rng.random()) * (running[-1] / _SAMPLE)
        drawn, counts = np.unique(running[:-1].searchsorted(marks), return_counts=True)
        padding = 0, -len(drawn) % WIDTH  # Fills the last lanes with patches of no weight.
        return np.pad(drawn, padding, "edge"), np.pad(counts, padding).astype(np.float32)

    def _try(
        self, candidates: NDArray[np.intp], table: Table, labels: Array, weights: Array
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each candidate's best gain, and the threshold that gives it."""
        width = self._deviations[candidates] * np.float32(2 * _REACH / _BINS)
        lowest = self._means[candidates] - width * (_BINS // 2)
        corners = self.features.corners[candidates]
        scaled = self.features.coefficients[candidates] / width[:, None]
        starts, objects = lowest / width, int((labels > 0).sum())
        gains, edges = np.empty((2, len(candidates)), np.float32)

        def search(part: slice) -> None:
            own = corners[part], scaled[part], starts[part]
            _best_edges(table, objects, weights, *own, gains[part], edges[part])

        size = -(-len(candidates) // self._threads)
        parts = [slice(start, start + size) for start in range(0, len(candidates), size)]
        shared(search, parts, self._threads)
        return gains, lowest + edges * width


def _highest(scores: NDArray[Any], count: int) -> NDArray[np.intp]:
    """In the order of their places, which does not depend on how NumPy sorts."""
    least = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    return np.flatnonzero(scores >= least)[:count]


@kernel
def _values(integral: Array, corners: Array, coefficients: Array, values: Array) -> None:
    for feature in range(len(values)):
        value = np.float32(0)
        for corner in range(CORNERS):
            value += coefficients[feature, corner] * integral[corners[feature, corner]]
        values[feature] = value


@kernel
def _deviations(covariance: Array, corners: Array, coefficients: Array, deviations: Array) -> None:
    for feature in range(len(deviations)):
        places, weights, variance = corners[feature], coefficients[feature], 0.0
        for one in range(CORNERS):
            for other in range(CORNERS):
                variance += weights[one] * weights[other] * covariance[places[one], places[other]]
        deviations[feature] = np.sqrt(max(variance, 1e-10))


@allocating_kernel
def _best_edges(
    table: Array,
    objects: int,
    weights: Array,
    corners: Array,
    coefficients: Array,
    starts: Array,
    gains: Array,
    edges: Array,
) -> None:
    """For features that are scaled to count bins, the edge between bins that gains most."""
    patches = table.shape[1]
    values, bins = np.empty(patches, np.float32), np.empty(patches, np.uint8)
    mass = np.empty((2, _BINS), np.float32)
    for feature in range(len(corners)):
        _evaluate(table, corners[feature], coefficients[feature], values)
        start = starts[feature]
        for patch in range(patches):
            bins[patch] = np.int32(
                min(max(values[patch] - start, np.float32(0)), np.float32(_BINS - 1))
            )
        mass.fill(0)
        _pour(bins[:objects], weights[:objects], mass[0])
        _pour(bins[objects:], weights[objects:], mass[1])
        gains[feature], edges[feature] = _best_edge(mass[0], mass[1])


@helper
def _evaluate(table: Array, corners: Array, coefficients: Array, values: Array) -> None:
    """The last lanes overlap those before, so there must be at least one set of them."""
    for first in range(0, len(values), WIDTH):
        at = min(first, len(values) - WIDTH)
        total = lanes.load(table[corners[0]], at) * coefficients[0]
        for corner in range(1, CORNERS):
            total = total + lanes.load(table[corners[corner]], at) * coefficients[corner]
        lanes.store(values, at, total)


@helper
def _pour(bins: Array, weights: Array, mass: Array) -> None:
    for patch in range(len(bins)):
        mass[bins[patch]] += weights[patch]


@helper
def _best_edge(objects: Array, backgrounds: Array) -> tuple[float, float]:
    """Where empty bins make several edges equal, the middle one leaves the widest margin."""
    all_mass = all_lead = mass = lead = 0.0
    for place in range(_BINS):
        all_mass += objects[place] + backgrounds[place]
        all_lead += objects[place] - backgrounds[place]
    best, first, last = -1.0, 1, 1
    for edge in range(1, _BINS):
        mass += objects[edge - 1] + backgrounds[edge - 1]
        lead += objects[edge - 1] - backgrounds[edge - 1]
        gain = lead**2 / (mass + 1e-12) + (all_lead - lead) ** 2 / (all_mass - mass + 1e-12)
        if gain > best:
            best, first, last = gain, edge, edge
        elif gain == best and last == edge - 1:
            last = edge
    return best, (first + last) / 2
