"""The winner, fitted to all the training rows, meets the test rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gumption.core.statistics import Score, mean_score
from gumption.study.dataset import Dataset
from gumption.study.models.contest import BASELINE, Entry, rows_for
from gumption.study.models.families import Family
from gumption.study.models.fitted import Fitted, Model, fit
from gumption.study.models.preparation import Preparation
from gumption.study.models.scoring import Outputs, area_under_curve, is_clearly_better
from gumption.study.models.selection import feature_sets

_MOST_SHUFFLED_ROWS, _MOST_SHUFFLED_CELLS = 1000, 2_000_000


@dataclass(frozen=True)
class Recipe:
    """How to fit the winner to any rows."""

    entry: Entry
    families: Mapping[str, Family]
    judged: NDArray[Any]
    """The target of the rows that the entry's outputs are for."""
    most_rows: int
    seed: int

    def fit(self, data: Dataset, weights: NDArray[np.float64] | None = None) -> Model:
        task = data.task
        assert task
        members = self.entry.voters or [self.entry]
        most = min(self.most_rows, max(self.families[each.name].rows[1] for each in members))
        data, weights = data.among(slice(most)), None if weights is None else weights[:most]
        with_flags = any(self.families[each.name].view != "codes" for each in members)
        matrices = (preparation := Preparation.of(data)).matrices(data.frame, with_flags=with_flags)
        sets, fitted = feature_sets(matrices, data.y), []
        for each in members:
            family, training = self.families[each.name], (matrices, data.y)
            rows = rows_for(family, matrices, final=True)
            own = fit(
                family,
                each.settings,
                task,
                training,
                sets[each.features],
                rows,
                self.seed,
                weights,
            )
            fitted.append(own if self.entry.voters else self._sharpened(own))
        return Model(task, preparation, fitted, task.shares(data.y).tolist())

    def _sharpened(self, fitted: Fitted) -> Fitted:
        """Margins become the chances that would have suited the folds best."""
        if not fitted.classes or hasattr(fitted.learner, "predict_proba"):
            return fitted
        from scipy.special import log_softmax

        margins = np.log(np.concatenate(self.entry.outputs).clip(1e-300)) / fitted.sharpness
        truths = np.arange(len(margins)), self.judged
        options = np.geomspace(1e-3, 30, 40).tolist()
        return replace(
            fitted,
            sharpness=max(options, key=lambda s: log_softmax(s * margins, axis=1)[truths].sum()),
        )


@dataclass(frozen=True)
class Test:
    outputs: Outputs
    predicted: NDArray[Any]
    score: Score
    baseline: Score
    beats_baseline: bool
    auc: float | None
    importances: dict[str, Score]
    """How far the squared error rises when a column is shuffled, most first."""


def best_learner(ranked: Sequence[Entry]) -> Entry:
    """The test rows then say whether it beats the baseline."""
    return next(entry for entry in ranked if entry.name != BASELINE)


def take_test(model: Model, data: Dataset, seed: int) -> Test:
    task, outputs = model.task, model.outputs(data.frame)
    predicted, usual = model.decide(outputs), model.decide(np.tile(model.shares, (len(data), 1)))
    merits = (task.merits(data.y, each) for each in (predicted, usual))
    return Test(
        outputs,
        predicted,
        task.score(data.y, predicted),
        task.score(data.y, usual),
        is_clearly_better(*merits),
        area_under_curve(data.y, outputs),
        _importances(model, data, outputs, seed),
    )


def _importances(model: Model, data: Dataset, outputs: Outputs, seed: int) -> dict[str, Score]:
    names = model.preparation.names
    rows = min(len(data), _MOST_SHUFFLED_ROWS, max(20, _MOST_SHUFFLED_CELLS // len(names) ** 2))
    if rows * len(names) ** 2 > 10 * _MOST_SHUFFLED_CELLS:
        return {}
    data, order = data.among(slice(rows)), np.random.default_rng(seed).permutation(rows)
    # One copy of the rows for each column, in which that column is shuffled.
    places = np.where(np.eye(len(names), dtype=bool)[..., None], order, np.arange(rows))
    copies = {
        name: data.frame[name].array.take(own.ravel())
        for name, own in zip(names, places, strict=True)
    }
    shuffled = np.split(model.outputs(pd.DataFrame(copies)), len(names))
    errors = model.task.squared_errors(data.y, outputs[:rows])
    falls = (mean_score(model.task.squared_errors(data.y, each) - errors) for each in shuffled)
    return dict(sorted(zip(names, falls, strict=True), key=lambda pair: -pair[1].mean))
