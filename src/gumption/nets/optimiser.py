"""AdamW with gradient clipping, whose rates are values and so never force a recompilation."""

from typing import Any, NamedTuple

import jax
import numpy as np
import optax

from gumption.nets.layers import Array
from gumption.nets.network import STAGES, Network

# Here, because the network's own module stays free of JAX.
jax.tree_util.register_dataclass(Network, data_fields=STAGES, meta_fields=["design"])

Moments = Any


class Step(NamedTuple):
    rate: Array
    max_norm: Array
    weight_decay: Array


def initial_moments(parameters: object) -> Moments:
    """All zeros, made without compiling anything."""
    shapes = jax.eval_shape(_optimiser(Step(0.0, 1.0, 0.0)).init, parameters)
    return jax.tree.map(lambda shape: np.zeros(shape.shape, shape.dtype), shapes)


def descend[Parameters](
    parameters: Parameters, gradient: Parameters, moments: Moments, step: Step
) -> tuple[Parameters, Moments]:
    direction, moments = _optimiser(step).update(gradient, moments)
    kept = 1 - step.rate * step.weight_decay
    moved = jax.tree.map(lambda old, up: kept * old - step.rate * up, parameters, direction)
    return moved, moments


def _optimiser(step: Step) -> Any:
    # Flattened, a network's update is a few fused loops, which compile and run faster than many.
    # The short memory for squared gradients follows targets that keep moving.
    adam = optax.scale_by_adam(b2=0.99)
    return optax.flatten(optax.chain(optax.clip_by_global_norm(step.max_norm), adam))
