"""Recurrent cells. A state is one row of numbers, zero at the start, with the output first."""

from typing import Literal

import numpy as np

from gumption.nets.layers import Array, Layer, new_layer, sigmoid

Cell = Literal["rnn", "lstm", "gru"]


def state_size(cell: Cell | None, size: int) -> int:
    return {None: 0, "rnn": size, "gru": size, "lstm": 2 * size}[cell]


def new_cell(cell: Cell, inputs: int, size: int, random: np.random.Generator) -> tuple[Layer, ...]:
    gates = {"rnn": [1], "lstm": [4], "gru": [2, 1]}[cell]
    return tuple(new_layer(inputs + size, count * size, random, gain=1.0) for count in gates)


def advance(cell: Cell, layers: tuple[Layer, ...], x: Array, state: Array) -> Array:
    return {"rnn": _rnn, "lstm": _lstm, "gru": _gru}[cell](layers, x, state)


def _rnn(layers: tuple[Layer, ...], x: Array, state: Array) -> Array:
    xp = x.__array_namespace__()
    return xp.tanh(layers[0](xp.concat([x, state], axis=1)))


def _lstm(layers: tuple[Layer, ...], x: Array, state: Array) -> Array:
    """Hochreiter 1997. The forget gate starts open, so that gradients reach far back."""
    xp = x.__array_namespace__()
    hidden, kept = _split(state, 2)
    admit, forget, candidate, show = _split(layers[0](xp.concat([x, hidden], axis=1)), 4)
    kept = sigmoid(forget + 1) * kept + sigmoid(admit) * xp.tanh(candidate)
    return xp.concat([sigmoid(show) * xp.tanh(kept), kept], axis=1)


def _gru(layers: tuple[Layer, ...], x: Array, state: Array) -> Array:
    """Cho 2014."""
    xp = x.__array_namespace__()
    reset, keep = _split(sigmoid(layers[0](xp.concat([x, state], axis=1))), 2)
    candidate = xp.tanh(layers[1](xp.concat([x, reset * state], axis=1)))
    return keep * state + (1 - keep) * candidate


def _split(x: Array, count: int) -> list[Array]:
    size = x.shape[1] // count
    return [x[:, start : start + size] for start in range(0, count * size, size)]
