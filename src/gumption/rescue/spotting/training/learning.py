"""One step of learning."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

from gumption.nets.hourglass import CELL, Hourglass
from gumption.nets.layers import Array
from gumption.rescue.spotting.cells import centres, vote_for
from gumption.rescue.spotting.training.crops import IGNORED, PERSON, Batch

_SPREAD = 1 / 6  # Of the heat around a centre, as a share of the box.
_BOX_WEIGHT = 1.0
_PEAK_RATE, _WEIGHT_DECAY, _WARM_UP, _COOL_DOWN = 1.5e-3, 0.05, 0.02, 0.6
_AVERAGED = 0.02  # The spotter is the mean of the weights over about this share of the run.


class Learner(NamedTuple):
    network: Hourglass
    average: Hourglass
    moments: Any


def new_learner(network: Hourglass) -> Learner:
    return Learner(network, network, _optimiser(0.0).init(network))


def loss(votes: Array, marks: Array) -> Array:
    """The focal loss of the sureness and the error of the boxes, for each crop."""
    cells = centres(*votes.shape[1:3])
    centre, size, kind = (marks[:, :, None, None, part] for part in (slice(2), slice(2, 4), 4))
    gap = abs(cells - centre)
    is_centre = ((gap <= CELL / 2).all(axis=-1) & (kind == PERSON)).any(axis=1)
    is_ignored = ((gap <= size / 2).all(axis=-1) & (kind == IGNORED)).any(axis=1)
    spread = jnp.maximum(_SPREAD * size, CELL / 2)
    heats = jnp.exp(-0.5 * ((gap / spread) ** 2).sum(axis=-1)) * (kind == PERSON)
    heat = heats.max(axis=1)

    odds = votes[..., 0]
    missed = jax.nn.sigmoid(-odds) ** 2 * jax.nn.softplus(-odds)
    false = jax.nn.sigmoid(odds) ** 2 * jax.nn.softplus(odds) * (1 - heat) ** 4 * ~is_ignored
    sureness = jnp.where(is_centre, missed, false).sum()

    # Each cell near a person learns the box of the nearest, and each person counts the same.
    nearest = jnp.take_along_axis(
        marks, heats.argmax(axis=1).reshape(len(marks), -1, 1), axis=1
    ).reshape(*heat.shape, -1)
    shares = (heats / jnp.maximum(heats.sum(axis=(2, 3), keepdims=True), 1e-3)).max(axis=1)
    errors = abs(votes[..., 1:] - vote_for(nearest[..., :2], nearest[..., 2:4], cells))
    # An offset matters in proportion to the box, as it does to the overlap.
    weights = jnp.concat([2 * CELL / nearest[..., 2:4], jnp.ones_like(nearest[..., :2])], axis=-1)
    boxes = (shares * (heat > 0.05) * (errors * weights).sum(axis=-1)).sum()
    return (sureness + _BOX_WEIGHT * boxes) / len(marks)


@jax.jit
def learn(learner: Learner, batch: Batch, step: Array, steps: Array) -> tuple[Learner, Array]:
    done = (step + 1) / steps
    rate = _PEAK_RATE * jnp.minimum(jnp.minimum(done / _WARM_UP, (1.01 - done) / _COOL_DOWN), 1)
    value, gradient = jax.value_and_grad(lambda net: loss(net(batch.pictures), batch.marks))(
        learner.network
    )
    change, moments = _optimiser(rate).update(gradient, learner.moments, learner.network)
    network = optax.apply_updates(learner.network, change)
    share = jnp.maximum(1 / (step + 1), 1 / jnp.maximum(_AVERAGED * steps, 1))
    average = optax.incremental_update(network, learner.average, share)
    return Learner(network, average, moments), value


def _optimiser(rate: Array) -> Any:
    """Muon evens out the directions of each update, which stands in for normalised layers."""
    muon = optax.contrib.muon(rate, weight_decay=_WEIGHT_DECAY, consistent_rms=0.2)
    return optax.chain(optax.clip_by_global_norm(5.0), muon)
