"""Supervised fitting: minibatches, dropout, and early stopping on rows held out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import jax
import numpy as np
import optax
from annotated_types import Interval

from gumption.core.errors import GumptionError, InputError
from gumption.core.settings import Count, NonNegative, Positive
from gumption.core.text import Progress
from gumption.nets.compiling import device_for, use_persistent_cache
from gumption.nets.layers import Array
from gumption.nets.network import Inputs, Network
from gumption.nets.optimiser import Moments, Step, descend, initial_moments

Loss = Literal["squared_error", "cross_entropy"]
BelowOne = Annotated[float, Interval(ge=0, lt=1)]
Rows = tuple[Inputs, Array]

_MAX_GRAD_NORM = 10.0


@dataclass(frozen=True, kw_only=True)
class Schedule:
    learning_rate: Positive = 3e-3
    weight_decay: NonNegative = 0.01
    dropout: BelowOne = 0.0
    batch_size: Count = 64
    epochs: Count = 200
    held_out: BelowOne = 0.15
    """The share of rows that decide when to stop. With none, every epoch is run."""
    patience: Count = 10


@dataclass(frozen=True)
class Fit:
    network: Network
    """From the epoch with the lowest held-out loss, or from the last."""
    training_losses: tuple[float, ...]
    held_out_losses: tuple[float, ...]


def fit(
    network: Network,
    inputs: Inputs,
    targets: Array,
    loss: Loss,
    schedule: Schedule,
    seed: int = 0,
    progress: Progress = lambda line: None,
) -> Fit:
    """`targets` has a row of outputs for squared error, or a class index for cross-entropy."""
    _check(network, inputs, targets, loss)
    use_persistent_cache()
    random = np.random.default_rng(seed)
    held, kept = np.split(random.permutation(len(targets)), [int(schedule.held_out * len(targets))])
    rows = jax.device_put((inputs, targets), device_for(pictures=inputs.pixels is not None))
    size = min(schedule.batch_size, len(kept))
    step = Step(schedule.learning_rate, _MAX_GRAD_NORM, schedule.weight_decay)
    best, moments = network, initial_moments(network)
    training: list[float] = []
    held_out: list[float] = []
    for epoch in range(schedule.epochs):
        order = random.permutation(kept)[: len(kept) // size * size].reshape(-1, size)
        keys = random.integers(2**31, size=len(order))
        dropout = schedule.dropout or None
        network, moments, value = _epoch(loss, network, moments, rows, order, keys, dropout, step)
        training.append(float(value))
        if not np.isfinite(training[-1]):
            raise GumptionError("Fitting diverged. Try a lower learning_rate.")
        if len(held):
            held_out.append(float(_mean_loss(loss, network, rows, held)))
        progress(f"epoch {epoch + 1} | loss {training[-1]:.4g}")
        since_best = epoch - np.argmin(held_out) if held_out else 0
        if since_best == 0:
            best = network
        elif since_best >= schedule.patience:
            break
    return Fit(best.map(np.asarray), tuple(training), tuple(held_out))


def _check(network: Network, inputs: Inputs, targets: Array, loss: Loss) -> None:
    outputs, parts = len(network.dense[-1].bias), jax.tree.leaves((inputs, targets))
    if not len(targets) or any(len(part) != len(targets) for part in parts):
        raise InputError("Inputs and targets must have the same number of rows, and at least one.")
    if not all(np.isfinite(part).all() for part in parts):
        raise InputError("Inputs and targets must not hold NaN or infinity.")
    if loss == "squared_error" and targets.shape[1:] != (outputs,):
        raise InputError(f"Targets must have the shape (rows, {outputs}), not {targets.shape}.")
    is_indices = targets.ndim == 1 and targets.dtype.kind in "iu"
    if loss == "cross_entropy" and not (is_indices and np.isin(targets, range(outputs)).all()):
        raise InputError(f"Each target must be a whole number from 0 to {outputs - 1}.")


def _loss(
    loss: Loss,
    network: Network,
    rows: Rows,
    chosen: Array,
    drop: Callable[[Array, int], Array] | None = None,
) -> Array:
    inputs, targets = jax.tree.map(lambda part: part[chosen], rows)
    outputs = network.conclude(network.perceive(inputs)[0], drop)
    if loss == "squared_error":
        return optax.squared_error(outputs, targets).mean()
    return optax.softmax_cross_entropy_with_integer_labels(outputs, targets).mean()


_mean_loss = jax.jit(_loss, static_argnums=0)


def drop_out(share: Array, seed: Array, x: Array, depth: int) -> Array:
    """Silence `share` of the units, and scale the rest so that the mean is unchanged."""
    key = jax.random.fold_in(jax.random.key(seed), depth)
    return x * jax.random.bernoulli(key, 1 - share, x.shape) / (1 - share)


@partial(jax.jit, static_argnums=0)
def _epoch(
    loss: Loss,
    network: Network,
    moments: Moments,
    rows: Rows,
    order: Array,
    keys: Array,
    dropout: Array | None,
    step: Step,
) -> tuple[Network, Moments, Array]:
    def learn(state: tuple[Network, Moments], one: Array) -> tuple[tuple[Network, Moments], Array]:
        (network, moments), (chosen, key) = state, one
        drop = None if dropout is None else partial(drop_out, dropout, key)
        value, gradient = jax.value_and_grad(_loss, 1)(loss, network, rows, chosen, drop)
        return descend(network, gradient, moments, step), value

    (network, moments), values = jax.lax.scan(learn, (network, moments), (order, keys))
    return network, moments, values.mean()
