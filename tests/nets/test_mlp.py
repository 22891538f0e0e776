import jax
import numpy as np
import optax
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption.nets.mlp import Layer, forward, initialise
from gumption.nets.optimiser import Step, descend, initial_moments


def test_a_worked_forward_pass():
    # (1, -7) has a root mean square of 5, so the hidden layer is (0.2 - 0.4, 0 - 0.4).
    layers = (Layer(np.eye(2), np.zeros(2)), Layer(np.array([[10.0], [100]]), np.ones(1)))
    assert forward(layers, np.array([[1.0, -7]])).item() == pytest.approx(-2 - 40 + 1)


@given(st.integers(0, 1000))
def test_numpy_and_jax_agree_and_rows_are_independent(seed):
    random = np.random.default_rng(seed)
    layers, rows = initialise([3, 8, 8, 2], random), random.standard_normal((5, 3), np.float32)
    alone = np.vstack([forward(layers, row[None]) for row in rows])
    assert np.asarray(jax.jit(forward)(layers, rows)) == pytest.approx(alone, abs=1e-5)


def test_descent_is_clipped_adamw():
    ours = theirs = {"a": np.float32([1, 2]), "b": np.float32([[3]])}
    oracle = optax.chain(
        optax.clip_by_global_norm(1.0), optax.adamw(0.1, b2=0.99, weight_decay=0.5)
    )
    moments, state = initial_moments(ours), oracle.init(theirs)
    for size in (0.1, 50.0, -0.3):
        gradient = {"a": np.float32([size, 0.2]), "b": np.float32([[-size]])}
        ours, moments = descend(ours, gradient, moments, Step(0.1, 1.0, 0.5))
        updates, state = oracle.update(gradient, state, theirs)
        theirs = optax.apply_updates(theirs, updates)
    for name in ours:
        np.testing.assert_allclose(ours[name], theirs[name], rtol=1e-5)
