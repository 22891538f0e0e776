"""One network for every job: convolutions, then a recurrent cell, then dense layers.

The first two are optional, and without them it is a multilayer perceptron.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from gumption.nets import recurrent
from gumption.nets.design import Design, Picture
from gumption.nets.layers import Array, Layer, activate, max_pool, new_layer, patches, rms_normalise

STAGES = ("convolutions", "cell", "dense")

_CONVOLUTION_GAIN = 1.4
_MOVEMENT_GAIN, _PEAK_GAIN = 3.0, 5.0  # Few pixels move, and peaks are few beside the places.
_HIDDEN_GAIN = 0.7
_LAST_LAYER_GAIN = 0.1  # First outputs near zero, so that no choice starts as the favourite.
_FIRST_BIAS = 0.4  # Without one, normalisation would hide how large the input is.
_RELU_MEAN = 0.4  # Of a unit normal. Centred inputs make the next layer quicker to fit.


class Inputs(NamedTuple):
    """The first two axes are batch and time, oldest first. A part that is absent is None.

    A network with memory reads the steps in turn. One without sees them side by side.
    """

    vector: Array = None
    pixels: Array = None
    """Bytes, by channel, row and column."""
    real: Array = None
    """False for padding before a sequence began, which memory skips."""
    state: Array = None
    """The memory before the first step. It has no time axis."""


@dataclass(frozen=True, eq=False)
class Network:
    design: Design
    convolutions: tuple[Layer, ...]
    cell: tuple[Layer, ...]
    dense: tuple[Layer, ...]

    def __call__(self, inputs: Inputs, extra: Array = None) -> Array:
        """`extra` joins the features before the dense layers, as a critic's action does."""
        features, _ = self.perceive(inputs)
        return self.conclude(_join(features, extra))

    def perceive(self, inputs: Inputs) -> tuple[Array, Array]:
        """The features that the dense layers take, and the memory after the last step."""
        if not self.design.memory:
            return self._features(inputs, slice(None)), None
        xp, state = inputs.state.__array_namespace__(), inputs.state
        for time in range((inputs.pixels if inputs.vector is None else inputs.vector).shape[1]):
            now = slice(time, time + 1)
            features = self._features(inputs, now)
            advanced = recurrent.advance(self.design.memory, self.cell, features, state)
            state = xp.where(inputs.real[:, now], advanced, state)
        return _join(features, state[:, : self.design.memory_size]), state

    def conclude(self, x: Array, drop: Callable[[Array, int], Array] | None = None) -> Array:
        """The dense layers. `drop` gets each hidden layer's output and depth, for dropout."""
        for depth, layer in enumerate(self.dense[:-1]):
            x = self._activate(layer(x), depth)
            x = drop(x, depth) if drop else x
        return self.dense[-1](x)

    def map(self, change: Callable[..., Array], *others: Self) -> Self:
        """Apply `change` to each array, beside the matching arrays of `others`."""

        def changed(stage: str) -> tuple[Layer, ...]:
            matching = zip(*(getattr(network, stage) for network in (self, *others)), strict=True)
            return tuple(Layer(*map(change, *layers, strict=True)) for layers in matching)

        return type(self)(self.design, *map(changed, STAGES))

    def map_head(self, change: Callable[[Array], Array]) -> Self:
        """Fold a linear function of the outputs into the last layer."""
        return replace(self, dense=(*self.dense[:-1], Layer(*map(change, self.dense[-1]))))

    def blend(self, towards: Self, share: Array) -> Self:
        return self.map(lambda old, new: old + share * (new - old), towards)

    def _features(self, inputs: Inputs, steps: slice) -> Array:
        seen = None if inputs.pixels is None else self._convolve(inputs.pixels[:, steps, ...])
        return _join(seen, None if inputs.vector is None else _flat(inputs.vector[:, steps, :]))

    def _convolve(self, pixels: Array) -> Array:
        xp, (_, steps, channels, height, width) = pixels.__array_namespace__(), pixels.shape
        x = xp.permute_dims(xp.reshape(pixels, (-1, steps * channels, height, width)), (0, 2, 3, 1))
        layers = list(self.convolutions)
        if self.design.differences and layers and steps > 1:
            layers[0] = _on_differences(layers[0], steps, channels)
        for layer, (_, kernel, stride) in zip(layers, self.design.convolutions, strict=True):
            x = patches(x, kernel, 1 if self.design.pooling else stride)
            _, rows, columns, size = x.shape
            # Not normalised: that would make an empty patch as loud as one with something in it.
            x = layer(_brightness(xp.reshape(x, (-1, size))))
            x = activate(x, self.design.activation[0], self.design.slope)
            x = xp.reshape(x, (-1, rows, columns, x.shape[1]))
            x = max_pool(x, stride) if self.design.pooling else x
        x, placed = _brightness(x), self.design.placed_channels
        if placed is None:
            return _flat(x)
        peaks = _PEAK_GAIN * xp.reshape(xp.max(x, axis=(1, 2)), (-1, x.shape[3]))
        return _join(_flat(x[..., : min(placed, x.shape[3])]) if placed else None, peaks)

    def _activate(self, x: Array, depth: int) -> Array:
        name = self.design.activation_at(depth)
        if not self.design.layer_norm:
            return activate(x, name, self.design.slope)
        x = activate(rms_normalise(x), name, self.design.slope)
        return x - _RELU_MEAN if name.endswith("relu") else x


class InputShape(NamedTuple):
    features: int
    picture: Picture | None = None
    steps: int = 1


def initialise(
    design: Design, shape: InputShape, outputs: int, random: np.random.Generator, extra: int = 0
) -> Network:
    together = 1 if design.memory else shape.steps
    features = together * shape.features
    convolutions: tuple[Layer, ...] = ()
    if shape.picture:
        channels, height, width = shape.picture
        pictures = design.convolved((together * channels, height, width))
        pairs = zip(pictures, design.convolutions, strict=False)
        convolutions = tuple(
            new_layer(into[0] * kernel**2, out, random, _CONVOLUTION_GAIN)
            for into, (out, kernel, _) in pairs
        )
        features += design.picture_features(pictures[0])
    cell: tuple[Layer, ...] = ()
    if design.memory:
        cell = recurrent.new_cell(design.memory, features, design.memory_size, random)
        features += design.memory_size
    widths = [features + extra, *design.hidden]
    hidden = [
        new_layer(*sizes, random, _HIDDEN_GAIN, _FIRST_BIAS * (depth == 0))
        for depth, sizes in enumerate(pairwise(widths))
    ]
    head = new_layer(widths[-1], outputs, random, _LAST_LAYER_GAIN)
    return Network(design, convolutions, cell, (*hidden, head))


def _on_differences(layer: Layer, steps: int, channels: int) -> Layer:
    """The same layer, for raw frames. Changing its few weights is quicker than every pixel."""
    xp, outputs = layer.weight.__array_namespace__(), layer.weight.shape[1]
    mix = -_MOVEMENT_GAIN * np.eye(steps, dtype=np.float32)
    mix[-1] = [*[_MOVEMENT_GAIN] * (steps - 1), 1]
    by_step = xp.reshape(layer.weight, (-1, steps, channels * outputs))
    return layer._replace(weight=xp.reshape(xp.asarray(mix) @ by_step, (-1, outputs)))


def _brightness(x: Array) -> Array:
    """Bytes become floats as late as they can, since bytes are quicker to rearrange."""
    xp = x.__array_namespace__()
    return xp.astype(x, xp.float32) * (1 / 64) if x.dtype == xp.uint8 else x


def _flat(x: Array) -> Array:
    return x.__array_namespace__().reshape(x, (-1, math.prod(x.shape[1:])))


def _join(first: Array, second: Array) -> Array:
    if first is None or second is None:
        return second if first is None else first
    return first.__array_namespace__().concat([first, second], axis=1)
