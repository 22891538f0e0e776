import numpy as np
import pytest

from gumption.fairness.decisions import Grouping
from gumption.fairness.mitigation import Sample, equalising, reweighing, thresholded


def test_reweighing_worked_by_hand():
    groups, truths = np.repeat([0, 1], 4), np.array([1, 1, 1, 0, 1, 0, 0, 0])
    weights = reweighing(Grouping(("g",), "ab", groups), truths)
    assert weights == pytest.approx([2 / 3] * 3 + [2, 2] + [2 / 3] * 3)


def test_thresholds_undo_a_shift_and_spare_a_group_that_is_too_small():
    scores, codes = np.tile(np.linspace(0.2, 1, 200), 2), np.repeat([0, 1], 200)
    truths, grouping = 1 * (scores > 0.6), Grouping(("g",), "abc", codes)
    scores -= 0.2 * codes
    thresholds = equalising(Sample(grouping, truths, scores), 0.5, among_positives=True)
    assert thresholds == pytest.approx({"a": 0.6, "b": 0.4}, abs=0.01)
    assert (thresholded(scores, grouping, thresholds, 0.5) == truths).mean() >= 0.99
