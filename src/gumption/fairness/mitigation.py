"""Ways to narrow a gap between groups, and what each costs in accuracy on held-out rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.core.statistics import Score, wilson
from gumption.fairness.decisions import UNKNOWN, Codes, Grouping
from gumption.fairness.metrics import Gap, break_down

Scores = NDArray[np.float64]
Fit = Callable[[Scores | None, Sequence[str]], Scores]
"""From weights for the training rows, and columns to leave out, to scores of the test rows."""

_FEWEST = 20  # Rows of a group, for it to have a threshold of its own.
_RATES = np.linspace(0.01, 0.99, 99)


class Sample(NamedTuple):
    grouping: Grouping
    truths: Codes
    scores: Scores
    """From a model that never saw these rows."""


@dataclass(frozen=True)
class Remedy:
    name: str
    model: int
    """0 is the plain one, and the others count the calls of `Fit`."""
    thresholds: dict[str, float]
    accuracy: Score
    opportunity: Gap | None
    parity: Gap | None


def reweighing(grouping: Grouping, truths: Codes) -> Scores:
    """Weights under which the truth does not depend on the group (Kamiran and Calders 2012)."""
    groups = grouping.codes - UNKNOWN
    cells = np.bincount(2 * groups + truths, minlength=2 * groups.max() + 2).reshape(-1, 2)
    expected = np.outer(cells.sum(axis=1), cells.sum(axis=0)) / len(truths)
    return np.asarray(expected[groups, truths] / cells[groups, truths])


def equalising(sample: Sample, usual: float, *, among_positives: bool) -> dict[str, float]:
    """Thresholds that give each group the same rate, at whichever rate errs least.

    Errors are weighed as the `usual` threshold implies.
    """
    thresholds, gains = {}, np.zeros(len(_RATES))
    for group, name in enumerate(sample.grouping.names):
        rows = sample.grouping.codes == group
        scores, truths = sample.scores[rows], sample.truths[rows]
        if len(basis := scores[truths == 1] if among_positives else scores) >= _FEWEST:
            thresholds[name] = np.quantile(basis, 1 - _RATES)
            order = scores.argsort()
            above = np.append((truths[order] - usual)[::-1].cumsum()[::-1], 0)
            gains += above[scores[order].searchsorted(thresholds[name])]
    return {name: float(each[gains.argmax()]) for name, each in thresholds.items()}


def thresholded(
    scores: Scores, grouping: Grouping, thresholds: dict[str, float], usual: float
) -> Codes:
    own = np.array([*(thresholds.get(name, usual) for name in grouping.names), usual])
    return np.asarray(scores >= own[grouping.codes], np.int64)


def remedies(
    training: Sample, test: Sample, fit: Fit, proxies: Sequence[str], usual: float, seed: int
) -> list[Remedy]:
    """Thresholds are set on the training rows, and every remedy is measured on the test rows."""
    models = {"plain": test.scores, "reweighed": fit(reweighing(*training[:2]), ())}
    models |= {"no-proxies": fit(None, proxies)} if proxies else {}
    ways = [(name, place, dict[str, float]()) for place, name in enumerate(models)]
    for name, among_positives in (("equal-opportunity", True), ("equal-selection", False)):
        full = equalising(training, usual, among_positives=among_positives)
        half = {group: (threshold + usual) / 2 for group, threshold in full.items()}
        ways += [(f"half-{name}", 0, half), (name, 0, full)] if len(full) > 1 else []
    found = []
    for name, model, thresholds in ways:
        decisions = thresholded(list(models.values())[model], test.grouping, thresholds, usual)
        present = test.grouping.among(np.ones(len(decisions), bool))
        gaps = break_down(present, decisions, test.truths, adverse=False, seed=seed).gaps
        accuracy = wilson(int((decisions == test.truths).sum()), len(decisions))
        assert accuracy
        found.append(Remedy(name, model, thresholds, accuracy, gaps["tpr"], gaps["selection_rate"]))
    return found
