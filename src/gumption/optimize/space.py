"""What can be searched: typed dimensions, alone or by name, and their coding as points."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gumption.core.errors import InputError
from gumption.optimize.genes import CHOICE, GENE, INTEGER, ORDER, REAL
from gumption.optimize.moves import NUMBER_MOVES, ORDER_MOVES

Points = NDArray[np.float64]
_LARGEST_WHOLE = 2**52


@dataclass(frozen=True)
class Real:
    low: float
    high: float
    log: bool = False
    size: ClassVar = 1
    count: ClassVar = math.inf

    def __post_init__(self) -> None:
        _check_range(self)

    def gene(self) -> tuple[Any, ...]:
        return REAL, self.low, self.high, self.log, NUMBER_MOVES

    def decode(self, slots: Points) -> Any:
        return float(slots[0])

    def encode(self, value: Any) -> Any:
        return value


@dataclass(frozen=True)
class Integer:
    """Both ends are included."""

    low: int
    high: int
    log: bool = False
    size: ClassVar = 1

    def __post_init__(self) -> None:
        _check_range(self)
        if any(end % 1 or abs(end) > _LARGEST_WHOLE for end in (self.low, self.high)):
            raise InputError(f"{self} needs whole numbers, of at most 2**52.")

    @property
    def count(self) -> float:
        return self.high - self.low + 1

    def gene(self) -> tuple[Any, ...]:
        return INTEGER, self.low, self.high, self.log, NUMBER_MOVES

    def decode(self, slots: Points) -> Any:
        return int(slots[0])

    def encode(self, value: Any) -> Any:
        return value


@dataclass(frozen=True)
class Choice:
    """One of several things, which have no order."""

    options: Sequence[Any]
    size: ClassVar = 1

    def __post_init__(self) -> None:
        if isinstance(self.options, str) or len(self.options) < 2:
            raise InputError(f"{self} needs a list of two or more options.")

    @property
    def count(self) -> float:
        return len(self.options)

    def gene(self) -> tuple[Any, ...]:
        return CHOICE, 0, self.count - 1, False, self.count - 1

    def decode(self, slots: Points) -> Any:
        return self.options[int(slots[0])]

    def encode(self, value: Any) -> Any:
        # By identity first, since 1 == True, and arrays have no one answer to ==.
        same = [index for index, option in enumerate(self.options) if option is value]
        return same[0] if same else list(self.options).index(value)


@dataclass(frozen=True)
class Bits:
    """An array of zeros and ones."""

    size: int

    def __post_init__(self) -> None:
        _check_size(self, least=1)

    @property
    def count(self) -> float:
        return 2.0 ** min(self.size, 1000)

    def gene(self) -> tuple[Any, ...]:
        return CHOICE, 0, 1, False, 1

    def decode(self, slots: Points) -> Any:
        return slots.astype(np.int64)

    def encode(self, value: Any) -> Any:
        return value


@dataclass(frozen=True)
class Permutation:
    """An array of 0 to `size` - 1, in any order.

    Row i of `near` can list the items that go well beside item i. Moves then join such pairs.
    """

    size: int
    near: ArrayLike | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        _check_size(self, least=2)
        if self.near is not None:
            near = np.asarray(self.near)
            if (
                near.ndim != 2
                or len(near) != self.size
                or not np.isin(near, range(self.size)).all()
            ):
                raise InputError(f"near needs a row of items for each of the {self.size} items.")

    @property
    def count(self) -> float:
        return float(math.factorial(min(self.size, 100)))

    def gene(self) -> tuple[Any, ...]:
        partners = self.size if self.near is None else np.shape(self.near)[1]
        return ORDER, 0, self.size - 1, False, ORDER_MOVES * partners

    def decode(self, slots: Points) -> Any:
        return slots.astype(np.int64)

    def encode(self, value: Any) -> Any:
        if sorted(value) != list(range(self.size)):
            raise ValueError
        return value


Dimension = Real | Integer | Choice | Bits | Permutation


class Space:
    """A candidate is a value of the one dimension, or a dict with a value for each name."""

    def __init__(self, dimensions: Dimension | Mapping[str, Dimension]) -> None:
        self._named = isinstance(dimensions, Mapping)
        self.dimensions = dict(dimensions) if isinstance(dimensions, Mapping) else {"": dimensions}
        parts = list(self.dimensions.values())
        if not parts or not all(isinstance(part, Dimension) for part in parts):
            raise InputError(
                "A space is a Real, Integer, Choice, Bits or Permutation, or a dict of them."
            )
        stops = np.cumsum([part.size for part in parts]).tolist()
        self._slices = [
            slice(stop - part.size, stop) for part, stop in zip(parts, stops, strict=True)
        ]
        self.count = math.prod(float(part.count) for part in parts)
        self.genes = np.zeros(stops[-1], GENE)
        for part, slots in zip(parts, self._slices, strict=True):
            *facts, moves = part.gene()
            self.genes[slots] = (*facts, slots.start, slots.stop, moves)
        self.near = self._partners()

    def decode(self, point: Points) -> Any:
        if not self._named:
            return self.dimensions[""].decode(point)
        pairs = zip(self.dimensions.items(), self._slices, strict=True)
        return {name: part.decode(point[slots]) for (name, part), slots in pairs}

    def encode(self, candidates: Sequence[Any]) -> Points:
        points = np.empty((len(candidates), len(self.genes)))
        for point, candidate in zip(points, candidates, strict=True):
            try:
                for (name, part), slots in zip(self.dimensions.items(), self._slices, strict=True):
                    point[slots] = part.encode(candidate[name] if self._named else candidate)
                inside = (self.genes["low"] <= point) & (point <= self.genes["high"])
                if not inside.all() or (point % 1)[self.genes["kind"] != REAL].any():
                    raise ValueError
            except ValueError, LookupError, TypeError:
                raise InputError(f"{candidate!r:.200} is not in the space.") from None
        return points

    def _partners(self) -> NDArray[np.int64]:
        """By slot, as if each item were in its own place. A row of -1 allows any partner."""
        nears = [getattr(part, "near", None) for part in self.dimensions.values()]
        widest = max((np.shape(near)[1] for near in nears if near is not None), default=1)
        table = np.full((len(self.genes), widest), -1, np.int64)
        for near, slots in zip(nears, self._slices, strict=True):
            if near is not None:
                table[slots, : np.shape(near)[1]] = near
        return table


def _check_range(part: Real | Integer) -> None:
    if not (part.low < part.high and math.isfinite(part.high - part.low)):
        raise InputError(f"{part} needs finite bounds, with low below high.")
    if part.log and part.low <= 0:
        raise InputError(f"{part} needs a low above zero for its logarithmic scale.")


def _check_size(part: Bits | Permutation, least: int) -> None:
    if not isinstance(part.size, Integral) or part.size < least:
        raise InputError(f"{part} needs a whole size of at least {least}.")
