"""Stores of fixed size that keep the newest rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gumption.rl.layout import Window

Ids = NDArray[np.int64]
NO_ID = -1


class Ring:
    """Rows are numbered as they arrive, and row i lives in slot i modulo the capacity."""

    STATE = ("added", "content")

    def __init__(self, capacity: int) -> None:
        self.capacity, self.added = capacity, 0
        self.columns: list[NDArray[Any]] = []

    def add(self, columns: Sequence[NDArray[Any]]) -> Ids:
        self.columns = self.columns or self._empty_like(columns)
        ids = np.arange(self.added, self.added + len(columns[0]))
        slots = ids % self.capacity
        for stored, column in zip(self.columns, columns, strict=True):
            stored[slots] = column
        self.added += len(ids)
        return ids

    def take(self, column: int, ids: Ids) -> NDArray[Any]:
        rows: NDArray[Any] = self.columns[column].take(ids % self.capacity, axis=0)
        return rows

    @property
    def content(self) -> list[NDArray[Any]]:
        return [column[: self.added] for column in self.columns]

    @content.setter
    def content(self, columns: list[NDArray[Any]]) -> None:
        self.columns = self._empty_like(columns)
        for stored, column in zip(self.columns, columns, strict=True):
            stored[: len(column)] = column

    def _empty_like(self, columns: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
        # The system lends no memory for zeros until they are written to.
        return [np.zeros((self.capacity, *column.shape[1:]), column.dtype) for column in columns]


class ObservationLog:
    """Each observation, stored once and linked to the one before it in its episode.

    Everything else holds ids. Stacks of frames and runs of memory are put together on demand.
    """

    STATE = ("_ring",)
    _ROW, _PREVIOUS, _MEMORY = range(3)

    def __init__(self, capacity: int, memory_size: int) -> None:
        self._ring, self._memory_size = Ring(capacity), memory_size

    @property
    def oldest(self) -> int:
        return self._ring.added - self._ring.capacity

    def add(self, rows: NDArray[Any], previous: Ids | None = None, memory: Any = None) -> Ids:
        """With no `previous`, the rows begin episodes. `memory` is the actor's before them."""
        if previous is None:
            previous = np.full(len(rows), NO_ID)
        if memory is None:
            memory = np.zeros((len(rows), self._memory_size), np.float32)
        return self._ring.add((rows, previous, memory))

    def rows(self, ids: Ids) -> NDArray[Any]:
        return self._ring.take(self._ROW, ids)

    def window(self, ids: Ids, length: int) -> Window:
        """Each observation with those that led to it."""
        chain, earliest = [ids], ids
        for _ in range(length - 1):
            chain.insert(0, self._ring.take(self._PREVIOUS, earliest))
            earliest = np.where(chain[0] == NO_ID, earliest, chain[0])
        linked = np.stack(chain, axis=-1) if length > 1 else ids[..., None]
        rows, real = self.rows(linked), linked != NO_ID
        if length > 1:
            rows[~real] = 0
        memory = self._ring.take(self._MEMORY, earliest) if self._memory_size else None
        return Window(rows, real, memory)
