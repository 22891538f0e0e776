"""A fully convolutional network: a picture of any size in, some numbers for each 4×4 cell out.

It narrows to an eighth of the picture's size for context, and widens again to a quarter, where
it joins the detail that it had there. It runs on JAX, whose own convolution is quick outside a
scan.
"""

import math
from typing import NamedTuple

import jax
import numpy as np

from gumption.nets.layers import Array, Layer, new_layer

CELL = 4
MULTIPLE = 8
"""A picture's sides must be multiples of this."""
REACH = 48
"""No cell depends on a pixel further than this from it."""

_FIRST, _DETAIL, _CONTEXT, _DEPTH = 16, 48, 64, 3
_RELU_GAIN, _BRANCH_GAIN, _HEAD_GAIN = 1.4, 0.5, 0.1


class Hourglass(NamedTuple):
    """A weight has a row for each value in its window, by row, column and channel."""

    halve: Layer
    quarter: Layer
    detail: Layer
    narrow: Layer
    context: tuple[Layer, ...]
    widen: Layer
    join: Layer
    head: Layer

    def __call__(self, pictures: Array) -> Array:
        """Both are by picture, row, column and channel."""
        relu = jax.nn.relu
        fine = relu(convolve(self.quarter, relu(convolve(self.halve, pictures, 2)), 2))
        fine = relu(fine + convolve(self.detail, fine))
        coarse = relu(convolve(self.narrow, fine, 2))
        for layer in self.context:
            coarse = relu(coarse + convolve(layer, coarse))
        fine = relu(fine + _unfolded(self.widen(coarse)))
        return self.head(relu(convolve(self.join, fine)))

    @property
    def channels(self) -> int:
        return len(self.halve.weight) // 16

    def for_channels(self, channels: int) -> Hourglass:
        """The same network for grey pictures, with that many channels."""
        if channels == self.channels:
            return self
        grey = self.halve.weight.reshape(16, self.channels, -1).sum(axis=1)
        weight = np.repeat(grey / channels, channels, axis=0)
        return self._replace(halve=self.halve._replace(weight=weight))


def new_hourglass(channels: int, outputs: int, random: np.random.Generator) -> Hourglass:
    def layer(kernel: int, inputs: int, outputs: int, gain: float = _RELU_GAIN) -> Layer:
        return new_layer(kernel**2 * inputs, outputs, random, gain)

    return Hourglass(
        halve=layer(4, channels, _FIRST),
        quarter=layer(4, _FIRST, _DETAIL),
        detail=layer(3, _DETAIL, _DETAIL, _BRANCH_GAIN),
        narrow=layer(2, _DETAIL, _CONTEXT),
        context=tuple(layer(3, _CONTEXT, _CONTEXT, _BRANCH_GAIN) for _ in range(_DEPTH)),
        widen=layer(1, _CONTEXT, 4 * _DETAIL, _BRANCH_GAIN),
        join=layer(3, _DETAIL, _DETAIL),
        head=layer(1, _DETAIL, outputs, _HEAD_GAIN),
    )


def convolve(layer: Layer, x: Array, stride: int = 1) -> Array:
    """With zeros beyond the edges, so that only the stride changes the size."""
    kernel = math.isqrt(len(layer.weight) // x.shape[3])
    weight = layer.weight.reshape(kernel, kernel, x.shape[3], -1)
    axes = ("NHWC", "HWIO", "NHWC")
    strides = (stride, stride)
    return jax.lax.conv_general_dilated(x, weight, strides, "SAME", None, None, axes) + layer.bias


def _unfolded(x: Array) -> Array:
    """Each place becomes 2×2 places, with a quarter of its channels each."""
    count, rows, columns, channels = x.shape
    blocks = x.reshape(count, rows, columns, 2, 2, channels // 4).transpose(0, 1, 3, 2, 4, 5)
    return blocks.reshape(count, 2 * rows, 2 * columns, channels // 4)
