import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gumption.core.statistics import (
    holm,
    interquartile_mean,
    interquartile_score,
    mean_score,
    rank_test,
    readable,
    repeat_error,
    trailing_mean,
)

samples = st.lists(st.integers(-1000, 1000), min_size=2, max_size=50)


@given(samples.filter(lambda values: len(set(values)) > 1))
def test_the_interval_is_scipys(values):
    score = mean_score(values)
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    assert (score.low, score.high) == pytest.approx(tuple(interval), abs=1e-9)


def test_identical_samples_have_no_spread():
    score = mean_score([500] * 10)
    assert score.low == score.mean == score.high == 500


def test_a_repeat_counts_both_samples():
    # The variance is 2, and 2/2 + 2/8 = 1.25.
    assert repeat_error([1, 3], repeats=8) == pytest.approx(1.25**0.5)


@given(samples, st.integers(1, 60))
def test_trailing_means_match_slices(values, window):
    slices = [values[max(0, end - window) : end] for end in range(1, len(values) + 1)]
    assert trailing_mean(values, window) == pytest.approx([np.mean(part) for part in slices])


@given(samples)
def test_the_interquartile_mean_is_scipys_trimmed_mean(values):
    assert interquartile_mean(values) == pytest.approx(stats.trim_mean(values, 0.25))
    score = interquartile_score(values)
    assert min(values) <= score.low <= score.high <= max(values)


def test_five_runs_that_never_overlap_five_others_have_two_orders_in_252():
    assert rank_test([1, 2, 3, 4, 5], [6, 7, 8, 9, np.inf]) == pytest.approx(2 / 252)
    assert rank_test([1, 1, 1], [1, 1, 1]) == 1


def test_holms_correction():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_numbers_read_plainly():
    assert [readable(x) for x in (250.44, -0.001234, 123456.7)] == ["250.4", "-0.001234", "123,457"]
