"""Metrics. Each is the mean of a value for each row, which gives intervals and paired tests."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gumption.core.statistics import Score, mean_score, wilson

METRICS = ("accuracy", "balanced_accuracy", "r2")

Outputs = NDArray[np.float64]
"""For each row, the chance of each class, or one value."""


@dataclass(frozen=True)
class Task:
    classes: tuple[str, ...]
    """Empty for regression."""
    metric: str

    @property
    def metric_name(self) -> str:
        return "R²" if self.metric == "r2" else self.metric.replace("_", " ")

    def decide(self, outputs: Outputs, shares: NDArray[np.float64]) -> NDArray[Any]:
        """Balanced accuracy is best served by the class that is likeliest for its share."""
        if not self.classes:
            return outputs[:, 0]
        is_balanced = self.metric == "balanced_accuracy"
        return np.asarray((outputs / shares.clip(1e-12) if is_balanced else outputs).argmax(axis=1))

    def shares(self, y: NDArray[Any]) -> NDArray[np.float64]:
        """What the baseline says of every row: each class's share, or the mean."""
        if not self.classes:
            return np.array([y.mean()])
        return np.asarray(np.bincount(y, minlength=len(self.classes)) / len(y))

    def merits(self, y: NDArray[Any], predicted: NDArray[Any]) -> NDArray[np.float64]:
        if not self.classes:
            return np.asarray(1 - (predicted - y) ** 2 / (y.var() or 1))
        counts = np.bincount(y)
        weights = (
            len(y) / np.count_nonzero(counts) / counts[y] if self.metric != "accuracy" else 1.0
        )
        return np.asarray((predicted == y) * weights)

    def squared_errors(self, y: NDArray[Any], outputs: Outputs) -> NDArray[np.float64]:
        """Brier's for classes, which shows changes too small to turn a decision."""
        if not self.classes:
            return 1 - self.merits(y, outputs[:, 0])
        return np.asarray(((outputs - np.eye(len(self.classes))[y]) ** 2).sum(axis=1))

    def score(self, y: NDArray[Any], predicted: NDArray[Any]) -> Score:
        if not self.classes:  # The spread of the target is as uncertain as the errors are.
            errors, spreads = (predicted - y) ** 2, (y - y.mean()) ** 2
            share = errors.mean() / (spreads.mean() or 1)
            swing = mean_score((errors - share * spreads) / (spreads.mean() or 1)).high
            return Score(
                float(1 - share), float(1 - share - swing), min(1.0, float(1 - share + swing))
            )
        groups = [y == each for each in np.unique(y)] if self.metric != "accuracy" else [y >= 0]
        rates = [wilson(int((predicted == y)[rows].sum()), int(rows.sum())) for rows in groups]
        means, lows, highs = np.array([(r.mean, r.low, r.high) for r in rates if r]).T
        below, above = (float(np.linalg.norm(ends - means)) / len(means) for ends in (lows, highs))
        return Score(mean := float(means.mean()), mean - below, mean + above)

    def shown(self, value: float) -> str:
        return f"{value:.1%}" if self.classes else f"{value:.3f}"

    def shown_score(self, score: Score) -> str:
        return f"{self.shown(score.mean)} ({self.shown(score.low)} to {self.shown(score.high)})"


def is_clearly_better(merits: NDArray[np.float64], others: NDArray[np.float64]) -> bool:
    """On the same rows."""
    return mean_score(merits - others).low > 0


def confusion(y: NDArray[Any], predicted: NDArray[Any], classes: int) -> NDArray[np.int64]:
    """By true class, then predicted."""
    return np.bincount(y * classes + predicted, minlength=classes**2).reshape(classes, classes)


def area_under_curve(y: NDArray[Any], outputs: Outputs) -> float | None:
    """For two classes."""
    if outputs.shape[1] != 2 or not 0 < (positives := int(y.sum())) < len(y):
        return None
    negatives = np.sort(outputs[y == 0, 1])
    beaten = (negatives.searchsorted(outputs[y == 1, 1], side) for side in ("left", "right"))
    return float(sum(each.sum() for each in beaten) / 2 / positives / len(negatives))
