"""Nearest neighbours, plain or weighted by a kernel, in a form that can be stored with no code."""

from typing import Any, Self

import numpy as np


class Neighbours:
    def __init__(self, count: int, weighted: bool, is_classes: bool) -> None:
        self.count, self.weighted, self.is_classes = count, weighted, is_classes

    def fit(self, x: Any, y: Any) -> Self:
        self.x_, self.y_ = x, y
        self.classes_ = np.unique(y) if self.is_classes else None
        return self

    def predict(self, x: Any) -> Any:
        return self._learner("Regressor").predict(x)

    def predict_proba(self, x: Any) -> Any:
        return self._learner("Classifier").predict_proba(x)

    def _learner(self, kind: str) -> Any:
        from sklearn import neighbors

        weights, count = _gaussian if self.weighted else "uniform", min(self.count, len(self.y_))
        learner = getattr(neighbors, f"KNeighbors{kind}")(count, weights=weights, algorithm="brute")
        return learner.fit(self.x_, self.y_)


def _gaussian(distances: Any) -> Any:
    """Its width follows the farthest neighbour."""
    return np.exp(-4 * (distances / distances[:, -1:].clip(1e-12)) ** 2)
