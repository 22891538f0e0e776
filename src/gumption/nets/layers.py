"""Dense and convolutional layers, as functions of plain arrays.

They keep to the array API standard, so one definition learns on JAX, acts on NumPy (which is
quicker than a compiled call for a handful of rows) and is traced into ONNX.
"""

from typing import Any, Literal, NamedTuple

import numpy as np

Array = Any
"""An array of any of those libraries, which share no static type."""
Activation = Literal["relu", "leaky_relu", "tanh", "sigmoid", "step"]


class Layer(NamedTuple):
    weight: Array
    bias: Array

    def __call__(self, x: Array) -> Array:
        return x @ self.weight + self.bias


def new_layer(
    inputs: int, outputs: int, random: np.random.Generator, gain: float, bias_spread: float = 0.0
) -> Layer:
    weight = random.normal(0, gain / inputs**0.5, (inputs, outputs))
    bias = random.uniform(-bias_spread, bias_spread, outputs)
    return Layer(weight.astype(np.float32), bias.astype(np.float32))


def rms_normalise(x: Array) -> Array:
    """Scale each row to a root mean square of one, which keeps high learning rates stable."""
    return x * ((x * x).sum(axis=-1, keepdims=True) / x.shape[-1] + 1e-6) ** -0.5


def sigmoid(x: Array) -> Array:
    return 0.5 + 0.5 * x.__array_namespace__().tanh(x / 2)


def activate(x: Array, name: Activation, slope: float) -> Array:
    xp = x.__array_namespace__()
    match name:
        case "relu":
            return xp.maximum(x, 0.0)
        case "leaky_relu":
            return xp.maximum(x, slope * x)
        case "tanh":
            return xp.tanh(x)
        case "sigmoid":
            return sigmoid(x)
        case "step":
            # The second term is all but zero, yet lends the flat step a sigmoid's gradient.
            soft = sigmoid(x) * 2.0**60
            return xp.astype(x > 0, x.dtype) + (soft - xp.floor(soft)) / 2.0**60


def patches(images: Array, kernel: int, stride: int) -> Array:
    """Each window of `images` (batch, height, width, channels), laid along the last axis.

    A convolution is then a matrix product, which inside a scan is ten times faster than XLA's
    own. `stride` must divide `kernel`.
    """
    xp = images.__array_namespace__()
    tiles = _tiles(images, stride)
    _, rows, columns, *_ = tiles.shape
    tiles = xp.reshape(tiles, (-1, rows, columns, stride * stride * images.shape[3]))
    across = kernel // stride
    if across == 1:
        return tiles
    rows, columns = rows - across + 1, columns - across + 1
    offsets = np.ndindex(across, across)
    return xp.concat([tiles[:, i : i + rows, j : j + columns, :] for i, j in offsets], axis=3)


def max_pool(images: Array, size: int) -> Array:
    xp, tiles = images.__array_namespace__(), _tiles(images, size)
    _, rows, columns, _, _, channels = tiles.shape
    # ONNX would lose track of the shape without the reshape.
    return xp.reshape(xp.max(tiles, axis=(3, 4)), (-1, rows, columns, channels))


def _tiles(images: Array, size: int) -> Array:
    """Squares that do not overlap: (batch, row, column, size, size, channels)."""
    xp = images.__array_namespace__()
    _, height, width, channels = images.shape
    rows, columns = height // size, width // size
    whole = images[:, : rows * size, : columns * size, :]
    split = xp.reshape(whole, (-1, rows, size, columns, size, channels))
    return xp.permute_dims(split, (0, 1, 3, 2, 4, 5))
