"""A table of values, which stands in a policy where a network would."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from gymnasium.spaces import Box, MultiBinary
from numpy.typing import NDArray

from gumption.core.run_folder import RunFolder
from gumption.nets.design import Design
from gumption.nets.layers import Array
from gumption.nets.network import Inputs
from gumption.rl.codec import Codec
from gumption.rl.layout import forbid
from gumption.rl.spaces import Space, categories

MAX_CELLS = 10_000_000


class Numbering(NamedTuple):
    """From an observation's features to its row: each part is a digit, and the last the lowest."""

    firsts: tuple[int, ...]
    counts: tuple[int, ...]
    """For each part of an observation, its lowest value and how many it has."""
    low: Array
    high: Array
    weights: Array
    """For each feature."""

    def __call__(self, features: Array) -> Array:
        xp = features.__array_namespace__()
        low, high, weights = map(xp.asarray, (self.low, self.high, self.weights))
        return xp.astype((xp.minimum(xp.maximum(features, low), high) - low) @ weights, xp.int64)

    def parts(self, rows: Any) -> NDArray[np.int64]:
        """The values that make up the observation in each row."""
        return np.asarray(np.column_stack(np.unravel_index(rows, self.counts)) + self.firsts)


def cell_count(codec: Codec) -> float:
    """Of the table that these spaces need. It is infinite unless they are all discrete."""
    spaces = [space for _, space in codec.parts]
    if not codec.layout.choices or any(np.dtype(space.dtype).kind == "f" for space in spaces):
        return math.inf
    counts = [count for space in spaces for count in _digits(space)[1].tolist()]
    return float(math.prod(map(float, (*counts, *codec.layout.choices))))


def numbering(codec: Codec) -> Numbering:
    digits = [
        (int(first), int(count), isinstance(space, Box | MultiBinary))
        for _, space in codec.parts
        for first, count in zip(*_digits(space), strict=True)
    ]
    firsts, counts, _ = zip(*digits, strict=True)
    features = []
    for place, (first, count, is_raw) in enumerate(digits):
        stride = math.prod(counts[place + 1 :])
        one_hot = [(0, 1, stride * value) for value in range(count * (not is_raw))]
        features += one_hot or [(first, first + count - 1, stride)]
    return Numbering(firsts, counts, *np.array(features, np.float32).T.copy())


def _digits(space: Space) -> tuple[Array, Array]:
    if not isinstance(space, Box):
        return categories(space)
    low, high = space.low.ravel().astype(float), space.high.ravel().astype(float)
    return low, high - low + 1


@dataclass(frozen=True, eq=False)
class Table:
    """Each array is indexed by the parts of an observation, then by those of an action.

    A part counts from its space's lowest value.
    """

    design: ClassVar = Design()
    numbering: Numbering
    values: Array
    visits: Array
    allowed: Array
    """As the environment's masks last had it."""

    @cached_property
    def actions(self) -> NDArray[np.intp]:
        """The best for each row, numbered as the table's columns are."""
        return np.asarray(self.by_row(forbid(self.values, self.allowed)).argmax(axis=1))

    def by_row(self, array: Array) -> Array:
        return array.reshape(math.prod(self.numbering.counts), -1)

    def __call__(self, inputs: Inputs) -> Array:
        return self.conclude(self.perceive(inputs)[0])

    def perceive(self, inputs: Inputs) -> tuple[Array, None]:
        return self.numbering(inputs.vector[:, -1, :]), None

    def conclude(self, rows: Array) -> Array:
        xp = rows.__array_namespace__()
        return xp.take(xp.asarray(self._scores), rows, axis=0)

    @cached_property
    def _scores(self) -> Array:
        """For each option of each part of an action, the best value that it can be part of."""
        scores, choices = self.by_row(forbid(self.values, self.allowed)), self._choices
        best = np.arange(len(scores)), self.actions
        scores[best] = np.nextafter(scores[best], np.inf)  # So that the parts agree in a tie.
        scores, axes = scores.reshape(-1, *choices), range(1, len(choices) + 1)
        return np.hstack([scores.max(axis=tuple({*axes} - {kept})) for kept in axes])

    @property
    def _choices(self) -> tuple[int, ...]:
        return tuple(self.values.shape[len(self.numbering.counts) :])


def new_table(codec: Codec, values: Array, visits: Array, allowed: Array) -> Table:
    """From arrays by row and column, which it copies."""
    numbers = numbering(codec)
    shape = *numbers.counts, *codec.layout.choices
    return Table(numbers, *(np.array(each).reshape(shape) for each in (values, visits, allowed)))


def write_values(run: RunFolder, table: Table) -> None:
    """For each state that was visited or planned for."""
    values, visits, allowed = map(table.by_row, (table.values, table.visits, table.allowed))
    known = (visits if visits.any() else values).any(axis=1, keepdims=True)
    rows, actions = np.nonzero(known & allowed)
    parts = table.numbering.parts(rows).T
    names = [f"state_{n}" for n in range(len(parts))] if len(parts) > 1 else ["state"]
    is_best = (actions == table.actions[rows]).astype(int)
    columns = *parts, actions, values[rows, actions], visits[rows, actions], is_best
    header = *names, "action", "value", "visits", "best"
    run.write_table("values", header, zip(*(column.tolist() for column in columns), strict=True))
