"""The winner's held-out predictions, audited by group, and ways to mend what that finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gumption.core.errors import InputError, unknown_name
from gumption.core.tables.features import category_key
from gumption.fairness.auditing import audit
from gumption.fairness.decisions import UNKNOWN, YES, Grouping
from gumption.fairness.individuals import find_proxies
from gumption.fairness.mitigation import Remedy, Sample, Scores, remedies
from gumption.fairness.result import Audit
from gumption.fairness.wording import WordAudit, audit_words
from gumption.study.dataset import Dataset, deal
from gumption.study.models.finale import Recipe
from gumption.study.models.fitted import Model

_FOLDS, _MOST_ROWS = 3, 100_000


@dataclass(frozen=True)
class Concern:
    """Whom to audit for. Each grouping covers all the rows of the table."""

    groupings: Sequence[Grouping]
    positive: int
    adverse: bool


@dataclass(frozen=True)
class Equity:
    audit: Audit
    remedies: Sequence[Remedy]
    """For the first grouping, where there are two classes."""
    words: WordAudit | None


def positive_class(data: Dataset, given: object) -> int:
    """The one that is named, or one that says yes, or else the rarer of two."""
    if not (data.task and (classes := data.task.classes)):
        raise InputError("--group audits decisions, so it needs a --target of classes.")
    keys = list(map(category_key, classes))
    if given is not None and category_key(given) not in keys:
        raise unknown_name(f"value of {data.target}", str(given), classes)
    if given is None and len(classes) > 2:
        raise InputError(f"Say which of {', '.join(classes[:12])} to audit with --positive.")
    wanted = YES if given is None else [category_key(given)]
    return next(
        (n for n, key in enumerate(keys) if key in wanted), int(np.bincount(data.y).argmin())
    )


def assess(
    concern: Concern, recipe: Recipe, model: Model, training: Dataset, test: Dataset, outputs: Any
) -> tuple[Equity, list[Model]]:
    """Also gives the models that the remedies use, with the plain one first."""
    positive, first, models = concern.positive, concern.groupings[0], [model]
    training, scores = training.among(slice(_MOST_ROWS)), outputs[:, positive]
    columns: Any = {name: training.frame[name] for name in training.plain}
    proxies = {
        each.title: found
        for each in concern.groupings
        if (found := find_proxies(columns, _among(each, training), recipe.seed))
    }

    def refit(weights: Scores | None, without: Sequence[str]) -> Scores:
        models.append(
            recipe.fit(replace(training, frame=training.frame.drop(columns=list(without))), weights)
        )
        return models[-1].outputs(test.frame)[:, positive]

    found_remedies = []
    if len(model.task.classes) == 2:
        telling = proxies[first.title].telling if first.title in proxies else []
        telling = telling[: len(training.plain) - 1]
        known = Sample(
            _among(first, training),
            (training.y == positive) * 1,
            _cross_fitted(recipe, training, positive),
        )
        unknown = Sample(_among(first, test), (test.y == positive) * 1, scores)
        found_remedies = remedies(
            known, unknown, refit, telling, usual_threshold(model, positive), recipe.seed
        )
    audited = replace(_audit(concern, model, test, outputs), proxies=proxies)
    return Equity(audited, found_remedies, _words(concern, model, test)), models


def usual_threshold(model: Model, positive: int) -> float:
    return model.shares[positive] if model.task.metric == "balanced_accuracy" else 0.5


def _among(grouping: Grouping, data: Dataset) -> Grouping:
    return replace(grouping, codes=grouping.codes[data.frame.index])


def _names(grouping: Grouping, data: Dataset) -> Any:
    return np.array([*grouping.names, None])[_among(grouping, data).codes]


def _cross_fitted(recipe: Recipe, data: Dataset, positive: int) -> Scores:
    parts, scores = deal(data, _FOLDS, recipe.seed), np.empty(len(data))
    for part in range(_FOLDS):
        model = recipe.fit(data.among(np.flatnonzero(parts != part)))
        scores[parts == part] = model.outputs(data.frame[parts == part])[:, positive]
    return scores


def _audit(concern: Concern, model: Model, test: Dataset, outputs: Any) -> Audit:
    positive, label = concern.positive, model.task.classes[concern.positive]
    groups = {each.title: _names(each, test) for each in concern.groupings}
    own = {"[decision]": model.decide(outputs) == positive, "[truth]": test.y == positive}
    frame = pd.DataFrame(groups | own | {"[score]": outputs[:, positive]})
    frame = frame.join(test.frame[test.plain].reset_index(drop=True).add_prefix("[feature] "))
    result = audit(
        frame, list(groups), *own, score="[score]", adverse=concern.adverse, report=False
    )
    return replace(
        result, decision=f"the model predicts {label}", truth=f"{test.target} is {label}"
    )


def _words(concern: Concern, model: Model, test: Dataset) -> WordAudit | None:
    if not test.texts or len(test) < 20:
        return None
    name, first = test.texts[0], concern.groupings[0]

    def scorer(texts: list[str]) -> Scores:
        """With one row's values in the other columns."""
        frame = test.frame.iloc[[0] * len(texts)].assign(**{name: texts})
        return model.outputs(frame)[:, concern.positive]

    known = test.among(np.flatnonzero(_among(first, test).codes != UNKNOWN)[:5000])
    return audit_words(scorer, known.frame[name], _names(first, known))
