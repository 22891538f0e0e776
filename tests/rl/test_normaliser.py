import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption.rl.normaliser import ObservationStatistics


def fitted(rows, measured=True, chunks=1):
    statistics = ObservationStatistics(np.full(rows.shape[1], measured))
    for chunk in np.array_split(rows, chunks):
        statistics.add(chunk)
    return statistics.normaliser()


@given(st.integers(-6, 6), st.sampled_from([0, 1, 1000]), st.integers(1, 9))
def test_units_and_batching_make_no_difference(exponent, offset, chunks):
    rows = np.random.default_rng(0).normal(offset, 1, (500, 2))
    scaled = rows * 10.0**exponent
    inputs = fitted(scaled, chunks=chunks).apply(scaled)
    assert inputs == pytest.approx(fitted(rows).apply(rows), abs=1e-3)
    assert np.sqrt((inputs**2).mean(axis=0)) == pytest.approx(1, abs=1e-3)


def test_a_nearby_zero_stays_zero_and_a_distant_one_moves():
    rows = np.random.default_rng(0).normal([1, 1000], 1, (500, 2))
    assert fitted(rows).centre == pytest.approx([0, 1000], abs=0.2)


@pytest.mark.parametrize("constant", [0.0, 0.1, 1e6])
def test_a_constant_feature_is_silent(constant):
    rows = np.full((300, 1), constant, np.float32)
    assert not fitted(rows, chunks=7).apply(rows).any()
