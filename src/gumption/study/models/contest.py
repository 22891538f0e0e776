"""Cross-validation of each family, with its settings and its features chosen inside the folds.

Every setting is tried on every fold. Each fold is then scored with the setting that did best on
the other folds, so its own rows never choose it.
"""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.core.statistics import Score
from gumption.study.dataset import Dataset, deal
from gumption.study.models.families import Family, Settings
from gumption.study.models.fitted import fit
from gumption.study.models.preparation import Matrices, Preparation
from gumption.study.models.scoring import Outputs, Task, confusion, is_clearly_better
from gumption.study.models.selection import ALL, feature_sets

BASELINE, VOTE = "baseline", "vote"

_MOST_ROWS, _MOST_JUDGED = 60_000, 2000  # In all, and in a fold.
_FEW_ROWS = 3000
_USUAL_WIDTH = 60
_VOTERS = 3


class Fold(NamedTuple):
    training: tuple[Matrices, NDArray[Any]]
    judged: Matrices
    y: NDArray[Any]
    feature_sets: dict[str, list[int]]


@dataclass(frozen=True)
class Contest:
    task: Task
    folds: Sequence[Fold]
    repeats: int
    seed: int

    @property
    def y(self) -> NDArray[Any]:
        return np.concatenate([fold.y for fold in self.folds])

    def predicted(self, outputs: Sequence[Outputs]) -> NDArray[Any]:
        shares = (self.task.shares(fold.training[1]) for fold in self.folds)
        return np.concatenate(list(map(self.task.decide, outputs, shares, strict=True)))

    def merits(self, outputs: Sequence[Outputs]) -> NDArray[np.float64]:
        return self.task.merits(self.y, self.predicted(outputs))

    def confusion(self, outputs: Sequence[Outputs]) -> NDArray[np.int64]:
        """Empty for regression."""
        classes = len(self.task.classes)
        return confusion(self.y, self.predicted(outputs), classes) if classes else np.zeros(0, int)

    def score(self, outputs: Sequence[Outputs]) -> Score:
        """Repeats see the same rows again, so they narrow no interval."""
        score, wider = self.task.score(self.y, self.predicted(outputs)), self.repeats**0.5
        low, high = (score.mean + wider * (end - score.mean) for end in (score.low, score.high))
        return Score(score.mean, low, min(1.0, high))

    def best_elsewhere(self, rivals: Sequence[Sequence[Outputs]]) -> NDArray[np.intp]:
        """For each fold, the rivals from best to worst on the other folds of its repeat."""
        firsts = np.cumsum([0, *(len(fold.y) for fold in self.folds[:-1])])
        totals = np.array([np.add.reduceat(self.merits(each), firsts) for each in rivals])
        totals = totals.reshape(len(rivals), self.repeats, -1)
        elsewhere = (totals.sum(axis=2, keepdims=True) - totals).reshape(len(rivals), -1)
        return np.asarray(np.argsort(-elsewhere, axis=0, kind="stable").T)


@dataclass(frozen=True)
class Entry:
    """One family with one set of features."""

    name: str
    features: str
    outputs: Sequence[Outputs] = field(repr=False)
    score: Score
    settings: Settings = field(default_factory=dict)
    rows: int | None = None
    """How many it learned from in a fold, if that was not all."""
    tried: Sequence[tuple[Settings, float]] = ()
    voters: Sequence[Entry] = ()

    @property
    def title(self) -> str:
        return self.name if self.features == ALL else f"{self.name}, {self.features}"


def new_contest(data: Dataset, repeats: int, seed: int) -> Contest:
    task, data, folds = data.task, data.among(slice(_MOST_ROWS)), []
    assert task
    count = 5 if len(data) <= _FEW_ROWS else 3
    for repeat in range(repeats):
        parts = deal(data, count, seed, 1 + repeat)
        for part in range(count):
            known = data.among(np.flatnonzero(parts != part))
            unknown = data.among(np.flatnonzero(parts == part)[:_MOST_JUDGED])
            matrices = (preparation := Preparation.of(known)).matrices(known.frame)
            judged, sets = preparation.matrices(unknown.frame), feature_sets(matrices, known.y)
            folds.append(Fold((matrices, known.y), judged, unknown.y, sets))
    return Contest(task, folds, repeats, seed)


def contend(
    contest: Contest, family: Family, seconds: float | None, deadline: float
) -> list[Entry]:
    """With `seconds`, it tries settings while they last. At the `deadline` it stops where it is."""
    began, folds = time.time(), contest.folds
    most = rows_for(family, folds[0].training[0], final=False)

    def outputs(fold: Fold, settings: Settings, features: str) -> Outputs:
        if time.time() > deadline:
            raise TimeoutError
        chosen = fold.feature_sets[features]
        fitted = fit(family, settings, contest.task, fold.training, chosen, most, contest.seed)
        return fitted.outputs(fold.judged)

    tried: list[list[Outputs]] = []
    entries: list[Entry] = []
    try:
        for settings in family.candidates[: None if seconds else family.usual]:
            tried.append([outputs(fold, settings, ALL) for fold in folds])
            if (time.time() - began) * (1 + 3 / len(tried)) > (seconds or math.inf):
                break
    except TimeoutError:
        if not tried:
            return []
    choices = contest.best_elsewhere(tried)[:, 0].tolist()
    scores = [
        (own, contest.score(each).mean) for own, each in zip(family.candidates, tried, strict=False)
    ]
    best, rows = (
        max(scores, key=lambda pair: pair[1])[0],
        most if most < len(folds[0].training[1]) else None,
    )
    for features in folds[0].feature_sets:
        is_same = [
            f.feature_sets[features] == f.feature_sets[ALL] or family.view == "words" for f in folds
        ]
        if features != ALL and all(is_same):
            continue
        try:
            found = [
                tried[choice][place] if same else outputs(fold, family.candidates[choice], features)
                for place, (fold, choice, same) in enumerate(
                    zip(folds, choices, is_same, strict=True)
                )
            ]
        except TimeoutError:
            break
        entries.append(
            Entry(family.name, features, found, contest.score(found), best, rows, scores)
        )
    return entries


def rows_for(family: Family, matrices: Matrices, *, final: bool) -> int:
    """Fewer where the table is wide."""
    width = matrices.codes.shape[1] if family.view == "codes" else matrices.flags.shape[1]
    return max(300, int(family.rows[final] * min(1, _USUAL_WIDTH / max(1, width))))


def standings(contest: Contest, entries: Sequence[Entry]) -> list[Entry]:
    """With the baseline and a vote, best first. Of equals, the earlier family leads."""
    usual = [np.tile(contest.task.shares(f.training[1]), (len(f.y), 1)) for f in contest.folds]
    field_ = [Entry(BASELINE, ALL, usual, contest.score(usual)), *entries]
    if len(whole := [entry for entry in entries if entry.features == ALL]) >= _VOTERS:
        ranks = contest.best_elsewhere([entry.outputs for entry in whole])[:, :_VOTERS]
        votes = [
            np.mean([whole[n].outputs[fold] for n in top], axis=0) for fold, top in enumerate(ranks)
        ]
        voters = [whole[n] for n, _ in Counter(ranks.ravel().tolist()).most_common(_VOTERS)]
        field_.append(Entry(VOTE, ALL, votes, contest.score(votes), voters=voters))
    return sorted(field_, key=lambda entry: -round(entry.score.mean, 12))


def ties(contest: Contest, ranked: Sequence[Entry]) -> list[bool]:
    """Whether the leader's edge over each could be chance."""
    merits = [contest.merits(entry.outputs) for entry in ranked]
    once = slice(len(merits[0]) // contest.repeats)
    return [not is_clearly_better(merits[0][once], each[once]) for each in merits]
