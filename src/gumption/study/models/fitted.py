"""A learner that has been fitted, and a whole model from rows to predictions."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gumption.study.models.families import Context, Family, Settings
from gumption.study.models.preparation import Matrices, Preparation, View
from gumption.study.models.scoring import Outputs, Task
from gumption.study.portable.learners import chances

_CHUNK = 50_000


@dataclass(frozen=True)
class Fitted:
    learner: Any
    view: View
    features: Sequence[int]
    rows: int
    classes: int
    """Zero for values, which the learner sees standardised by the next two."""
    centre: float = 0.0
    scale: float = 1.0
    sharpness: float = 2.0
    """For a learner that gives margins, how they become chances."""

    def outputs(self, matrices: Matrices) -> Outputs:
        x = matrices.view(self.view, self.features)
        if not self.classes:
            return np.asarray(self.centre + self.scale * self.learner.predict(x)[:, None], float)
        outputs = np.zeros((x.shape[0], self.classes))
        if hasattr(self.learner, "predict_proba"):
            outputs[:, self.learner.classes_] = self.learner.predict_proba(x)
            return outputs
        margins = self.learner.decision_function(x)
        outputs[:, self.learner.classes_] = chances(margins, self.sharpness)
        return outputs


@dataclass(frozen=True)
class Model:
    task: Task
    preparation: Preparation
    members: Sequence[Fitted]
    """One, or the voters."""
    shares: Sequence[float]

    def outputs(self, frame: pd.DataFrame) -> Outputs:
        with_flags = any(member.view != "codes" for member in self.members)
        parts = []
        for first in range(0, len(frame), _CHUNK):
            rows = self.preparation.matrices(
                frame.iloc[first : first + _CHUNK], with_flags=with_flags
            )
            parts.append(np.mean([member.outputs(rows) for member in self.members], axis=0))
        return np.concatenate(parts)

    def decide(self, outputs: Outputs) -> NDArray[Any]:
        return self.task.decide(outputs, np.array(self.shares))


def fit(
    family: Family,
    settings: Settings,
    task: Task,
    training: tuple[Matrices, NDArray[Any]],
    features: Sequence[int],
    most_rows: int,
    seed: int,
    weights: NDArray[np.float64] | None = None,
) -> Fitted:
    """On the first rows. A learner that takes no `weights` gets rows drawn by them."""
    import sklearn
    from sklearn.dummy import DummyClassifier
    from sklearn.utils.validation import has_fit_parameter

    matrices, y = training[0], training[1][:most_rows]
    x, classes = matrices.view(family.view, features, most_rows), len(task.classes)
    kinds, has_words = matrices.is_category[list(features)], "words" in family.view
    context = Context(classes > 0, classes == 2, *x.shape, kinds, has_words, seed)  # type: ignore[call-arg]
    centre, scale = (0.0, 1.0) if classes else (float(y.mean()), float(y.std()) or 1.0)
    y, extra = y if classes else (y - centre) / scale, {}
    learner = (
        DummyClassifier() if classes and y.min() == y.max() else family.build(settings, context)
    )
    if weights is not None and has_fit_parameter(learner, "sample_weight"):
        extra = {"sample_weight": weights[:most_rows]}
    elif weights is not None:
        shares = weights[:most_rows] / weights[:most_rows].sum()
        drawn = np.random.default_rng(seed).choice(len(y), len(y), p=shares)
        x, y = x[drawn], y[drawn]
    if family.view == "codes":  # A column that is all gaps here has no bins.
        x = np.where(np.isnan(x).all(axis=0), 0, x)
    # Searches are cut short on purpose, and the folds judge the result.
    with (
        warnings.catch_warnings(action="ignore"),
        sklearn.config_context(skip_parameter_validation=True),
    ):
        learner.fit(x, y, **extra)
    return Fitted(learner, family.view, list(features), len(y), classes, centre, scale)
