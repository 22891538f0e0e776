import jax.numpy as jnp
import numpy as np
import pytest

from gumption import InputError
from gumption.nets.design import Design
from gumption.nets.fitting import Schedule, drop_out, fit
from gumption.nets.network import Inputs, InputShape, initialise

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.uniform(-1, 1, (600, 1, 2)).astype(np.float32)


def network(outputs, **design):
    return initialise(Design(**design), InputShape(2), outputs, np.random.default_rng(0))


def test_with_no_hidden_layer_it_finds_the_least_squares_line():
    targets = POINTS[:, 0] @ [[2.0], [-3.0]] + 1
    schedule = Schedule(learning_rate=0.02, weight_decay=0.0, held_out=0.0, epochs=100)
    [line] = fit(
        network(1, hidden=()), Inputs(POINTS), targets, "squared_error", schedule
    ).network.dense
    assert [*line.weight[:, 0], *line.bias] == pytest.approx([2, -3, 1], abs=0.02)


@pytest.mark.parametrize("activation", ["relu", "leaky_relu", "tanh", "sigmoid", "step"])
def test_each_activation_learns_exclusive_or(activation):
    labels = (POINTS[:, 0].prod(axis=1) > 0).astype(int)
    start, schedule = network(2, activation=(activation,)), Schedule(dropout=0.1, patience=30)
    fitted = fit(start, Inputs(POINTS[:400]), labels[:400], "cross_entropy", schedule).network
    assert (fitted(Inputs(POINTS[400:])).argmax(axis=1) == labels[400:]).mean() > 0.85


def test_noise_is_stopped_early_and_the_best_epoch_kept():
    inputs, labels = Inputs(POINTS[:100]), RANDOM.integers(2, size=100)
    stopped = fit(network(2), inputs, labels, "cross_entropy", Schedule(patience=5))
    best = int(np.argmin(stopped.held_out_losses))
    assert len(stopped.held_out_losses) == best + 1 + 5
    cut = fit(network(2), inputs, labels, "cross_entropy", Schedule(epochs=best + 1))
    assert np.array_equal(stopped.network(inputs), cut.network(inputs))


def test_dropout_silences_its_share_and_keeps_the_mean():
    dropped = np.asarray(drop_out(0.25, 0, jnp.ones((100, 100)), depth=0))
    assert ((dropped == 0).mean(), dropped.mean()) == pytest.approx((0.25, 1), abs=0.02)


@pytest.mark.parametrize(
    ("targets", "loss", "message"),
    [
        (np.zeros(5, int), "cross_entropy", "same number of rows"),
        (np.full(600, 2), "cross_entropy", "from 0 to 1"),
        (np.zeros(600), "squared_error", r"shape \(rows, 2\)"),
        (np.full((600, 2), np.nan), "squared_error", "NaN"),
    ],
)
def test_targets_that_do_not_fit_are_refused(targets, loss, message):
    with pytest.raises(InputError, match=message):
        fit(network(2), Inputs(POINTS), targets, loss, Schedule())
