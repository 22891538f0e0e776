"""What a game's search keeps: dictionaries in Python, and arrays in a kernel."""

import math
from collections import defaultdict
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from gumption.core.kernels import Array, helper, method
from gumption.solve.games.trees import State

Entry = tuple[int, float, float]
"""How deep a state was searched, or −1, and the least and the most that it is worth."""

_MOST_PLIES, _MOST_MOVES = 64, 8  # In a compiled game.
_FEWEST_ENTRIES, _MOST_ENTRIES, _MOST_PYTHON_ENTRIES = 2**12, 2**24, 2_000_000
_CACHED_ENTRIES = 2**16
_UNIT = 256  # A compiled game's values are whole numbers of these parts, from −127 to 127.

_ENTRY = np.dtype([("key", "i8"), *((name, "i2") for name in ("depth", "low", "high", "effort"))])
_FRAME = np.dtype(
    [(name, "i8") for name in ("state", "side", "depth", "first", "next", "end", "choice")]
    + [(name, "i8") for name in ("nodes_before", "guesses_before")]
    + [(name, "f8") for name in ("alpha", "beta", "low", "high", "value")]
)
_TALLY = np.dtype(
    [(name, "i8") for name in ("ply", "nodes", "guesses", "is_under_way", "position")]
)


class PackedTable(NamedTuple):
    """Each key has a pair of places: for the costliest result that came there, and the latest."""

    entries: Array

    def recall(self, key: int) -> Entry:
        place = _place(self.entries, key)
        entry = self.entries[place + np.uint64(self.entries[place].key != key)]
        if entry.key != key:
            return -1, -math.inf, math.inf
        return entry.depth, entry.low / _UNIT, entry.high / _UNIT

    def remember(self, key: int, found: Entry, nodes: int) -> None:
        place, effort = _place(self.entries, key), min(nodes, 2**15 - 1)
        costliest = self.entries[place]
        is_minor = costliest.key != key and effort < costliest.effort
        costliest.effort -= is_minor  # So that it does not stay for ever.
        entry = self.entries[place + np.uint64(is_minor)]
        entry.key, entry.depth, entry.effort = key, found[0], effort
        entry.low, entry.high = found[1] * _UNIT, found[2] * _UNIT


class _Table(dict[State, Entry]):
    def recall(self, key: State) -> Entry:
        return self.get(key, (-1, -math.inf, math.inf))

    def remember(self, key: State, found: Entry, nodes: int) -> None:
        if len(self) >= _MOST_PYTHON_ENTRIES:
            self.clear()
        self[key] = found


class Memory(NamedTuple):
    frames: Array
    """One for each state on the way from the root."""
    children: Array
    weights: Array
    """Of all those states, one after another."""
    table: Any


def new_memory(tree: object) -> tuple[Memory, Any]:
    """Empty, and with a tally of how far the search has come."""
    if not isinstance(tree, tuple):
        tally = SimpleNamespace(**dict.fromkeys(_TALLY.names or (), 0))
        return Memory(defaultdict(SimpleNamespace), {}, {}, _Table()), tally
    room, table = _MOST_PLIES * _MOST_MOVES, PackedTable(np.zeros(_FEWEST_ENTRIES, _ENTRY))
    frames = np.zeros(_MOST_PLIES, (np.record, _FRAME))
    memory = Memory(frames, np.zeros(room, np.int64), np.zeros(room), table)
    return memory, np.zeros(1, (np.record, _TALLY))[0]


def suited_to(nodes: int, memory: Memory) -> Memory:
    """After a pause. A small table stays in the processor's cache, so it grows with the need."""
    if isinstance(memory.table, PackedTable):
        size = len(memory.table.entries)
        if size < min(max(nodes // 8, _CACHED_ENTRIES), _MOST_ENTRIES):
            return memory._replace(table=PackedTable(np.zeros(4 * size, _ENTRY)))
    return memory


@method
def recall(table: Any, key: State) -> Entry:
    return table.recall(key)  # type: ignore[no-any-return]


@method
def remember(table: Any, key: State, found: Entry, nodes: int) -> None:
    table.remember(key, found, nodes)


@helper
def _place(entries: Array, key: int) -> Any:
    mixed = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed >> np.uint64(39)) & np.uint64(len(entries) - 2)
