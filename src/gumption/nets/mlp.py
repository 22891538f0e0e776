"""A multilayer perceptron as plain arrays.

The same `forward` runs on JAX arrays, to learn, and on NumPy arrays, to act: for a handful of
observations NumPy is quicker than a compiled call, and a saved agent then needs no JAX at all.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

Array = Any
"""A NumPy or a JAX array; the two share no static type."""

_LAST_LAYER_GAIN = 0.1  # First outputs near zero, so that no action starts as the favourite.
_HIDDEN_GAIN = 0.7
_RELU_MEAN = 0.4  # Of a unit normal. Centred inputs make the next layer quicker to fit.


class Layer(NamedTuple):
    weight: Array
    bias: Array


MLP = tuple[Layer, ...]


def initialise(sizes: Sequence[int], random: np.random.Generator) -> MLP:
    """Layers from `sizes[0]` inputs to `sizes[-1]` outputs."""
    layers = []
    for depth, (inputs, outputs) in enumerate(pairwise(sizes)):
        gain = _LAST_LAYER_GAIN if depth == len(sizes) - 2 else _HIDDEN_GAIN
        weight = random.normal(0, gain / inputs**0.5, (inputs, outputs))
        # Without a first bias, normalisation would hide how large the input is.
        bias = random.uniform(-0.4, 0.4, outputs) if depth == 0 else np.zeros(outputs)
        layers.append(Layer(weight.astype(np.float32), bias.astype(np.float32)))
    return tuple(layers)


def rms_normalise(x: Array) -> Array:
    """Scale each row to a root mean square of one, which keeps high learning rates stable."""
    return x * ((x * x).sum(axis=-1, keepdims=True) / x.shape[-1] + 1e-6) ** -0.5


def forward(layers: MLP, x: Array) -> Array:
    xp = x.__array_namespace__()
    for weight, bias in layers[:-1]:
        x = xp.maximum(rms_normalise(x @ weight + bias), 0) - _RELU_MEAN
    return x @ layers[-1].weight + layers[-1].bias


def scale_output(layers: MLP, factor: float) -> MLP:
    return (*layers[:-1], Layer(layers[-1].weight * factor, layers[-1].bias * factor))


def blend(old: MLP, new: MLP, share: Array) -> MLP:
    """Move `share` of the way from `old` to `new`."""
    return tuple(
        Layer(*(before + share * (after - before) for before, after in zip(*pair, strict=True)))
        for pair in zip(old, new, strict=True)
    )
