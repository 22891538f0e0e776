"""Adam with gradient clipping, whose rates are values and so never force a recompilation."""

from typing import Any, TypeVar

import jax
import numpy as np
import optax

from gumption.nets.mlp import Array

Parameters = TypeVar("Parameters")
Moments = Any

# Flattened, a network's update is a few fused loops, which compile and run faster than many.
# The short memory for squared gradients follows targets that keep moving.
_ADAM = optax.scale_by_adam(b2=0.99)


def _direction(max_norm: Array) -> Any:
    return optax.flatten(optax.chain(optax.clip_by_global_norm(max_norm), _ADAM))


def initial_moments(parameters: object) -> Moments:
    """All zeros, made without compiling anything."""
    shapes = jax.eval_shape(_direction(1.0).init, parameters)
    return jax.tree.map(lambda shape: np.zeros(shape.shape, shape.dtype), shapes)


def descend(
    parameters: Parameters, gradient: Parameters, moments: Moments, rate: Array, max_norm: Array
) -> tuple[Parameters, Moments]:
    direction, moments = _direction(max_norm).update(gradient, moments)
    return jax.tree.map(lambda value, step: value - rate * step, parameters, direction), moments
