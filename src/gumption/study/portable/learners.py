"""A learner that is a few named arrays, and the formulas that predict from them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from gumption.core.archive import Arrays
from gumption.nets.layers import Array
from gumption.study.models.neighbours import Neighbours
from gumption.study.models.neural import Neural

_ROWS_AT_ONCE = 1000  # Each has a kernel's value for every support vector.


@dataclass(frozen=True)
class Portable:
    """It has the methods of a scikit-learn learner that `Fitted` calls."""

    kind: str
    arrays: Arrays
    classes_: list[int]
    sharpness: float | None = None
    """How scores become chances, unless they are chances or values already."""

    def __post_init__(self) -> None:
        if self.kind not in _SCORES:
            raise ValueError(f"it has a learner of the unknown kind {self.kind!r:.40}")

    def predict(self, x: Any) -> Array:
        return _SCORES[self.kind](self.arrays, x)[:, 0]

    def predict_proba(self, x: Any) -> Array:
        scores = _SCORES[self.kind](self.arrays, x)
        return scores if self.sharpness is None else chances(scores, self.sharpness)


def chances(margins: Array, sharpness: float) -> Array:
    """A single margin is the second class's lead over the first."""
    margins = margins.reshape(len(margins), -1)
    margins = np.hstack([-margins, margins]) / 2 if margins.shape[1] == 1 else margins
    odds = np.exp(sharpness * (margins - margins.max(axis=1, keepdims=True)))
    return odds / odds.sum(axis=1, keepdims=True)


def _linear(own: Arrays, x: Any) -> Array:
    return x @ own["weight"] + own["bias"]


def _gaussians(own: Arrays, x: Array) -> Array:
    classes = zip(own["means"], own["variances"], strict=True)
    surprises = [((x - mean) ** 2 / spread + np.log(spread)).sum(1) for mean, spread in classes]
    return np.log(own["priors"]) - np.transpose(surprises) / 2


def _machine(own: Arrays, x: Array) -> Array:
    """A polynomial kernel, or at degree 0 a Gaussian one."""
    support, gamma, parts = own["support"], own["gamma"], []
    for rows in np.array_split(x.astype(float), 1 + len(x) // _ROWS_AT_ONCE):
        products = rows @ support.T
        if own["degree"]:
            likeness = (gamma * products + own["shift"]) ** own["degree"]
        else:
            squares = (rows**2).sum(axis=1, keepdims=True) + (support**2).sum(axis=1)
            likeness = np.exp(-gamma * (squares - 2 * products))
        parts.append(_linear(own, likeness))
    return np.vstack(parts)


def _duels(own: Arrays, x: Array) -> Array:
    """A machine for each pair of classes. Wins count first, and their margins break ties."""
    margins, count = _machine(own, x), int(own["count"])
    firsts, seconds = np.eye(count)[np.transpose(list(combinations(range(count), 2)))]
    wins, leads = (margins >= 0) @ firsts + (margins < 0) @ seconds, margins @ (firsts - seconds)
    return wins + leads / (3 * (np.abs(leads) + 1))


def _forest(own: Arrays, x: Array) -> Array:
    from gumption.study.portable.forests import Forest, summed  # Only trees need Numba.

    return summed(Forest(*(own[name] for name in Forest._fields)), x)


def _median_of_forest(own: Arrays, x: Array) -> Array:
    order = (guesses := _forest(own, x)).argsort(axis=1)
    below = own["weights"][order].cumsum(axis=1)
    middle = (below >= below[:, -1:] / 2).argmax(axis=1, keepdims=True)
    return np.take_along_axis(guesses, np.take_along_axis(order, middle, 1), 1)


def _neighbours(own: Arrays, x: Array) -> Array:
    learner = Neighbours(int(own["count"]), bool(own["weighted"]), bool(own["is_classes"]))
    return _scores_of(learner.fit(own["x"], own["y"]), x)


def _network(own: Arrays, x: Array) -> Array:
    settings = {"width": len(own["bias.0"]), "slope": float(own["slope"])}
    learner = Neural(settings, bool(own["is_classes"]), 0)
    learner.layers_ = [[own[f"weight.{n}"], own[f"bias.{n}"]] for n in range(2)]
    return _scores_of(learner, x)


def _scores_of(learner: Neighbours | Neural, x: Array) -> Array:
    return learner.predict_proba(x) if learner.is_classes else learner.predict(x)[:, None]


_SCORES: dict[str, Callable[[Arrays, Any], Array]] = {
    "linear": _linear,
    "gaussians": _gaussians,
    "machine": _machine,
    "duels": _duels,
    "forest": _forest,
    "median_of_forest": _median_of_forest,
    "neighbours": _neighbours,
    "network": _network,
}
