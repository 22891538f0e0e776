"""From a state to its latest node: `index[slot_of(index, nodes, state)]`, which is 0 for none.

The index is a dictionary in Python, an array with a slot for each state where states are ints,
and a hash table where they are tuples.
"""

from typing import Any

import numba
import numpy as np
from numba.extending import overload

from gumption.core.kernels import INLINED_WITH_LISTS, allocating_helper
from gumption.solve.searching.problems import State

Nodes = list[tuple[State, float, int]]
"""A state, the cost of reaching it, and the node that it was reached from. The first is unused."""

_GROWTH = 4


class Dictionary(dict[State, int]):
    def __missing__(self, state: State) -> int:
        return 0


def hash_table() -> Any:
    return np.zeros(4096, np.int32)


def slot_of(index: Any, nodes: Nodes, state: State) -> Any:
    return state


def is_crowded(index: Any, nodes: Nodes, state: State) -> bool:
    return False


@allocating_helper
def enlarged(index: Any, nodes: Nodes) -> Any:
    larger = np.zeros(_GROWTH * len(index), np.int32)
    for node in range(1, len(nodes)):
        larger[slot_of(larger, nodes, nodes[node][0])] = node
    return larger


def _probe(index: Any, nodes: Nodes, state: State) -> Any:
    mixed = 0
    for word in state:
        mixed = (mixed ^ word) * 0x2545F4914F6CDD1D
        mixed ^= mixed >> 29
    mask = len(index) - 1
    slot = (mixed >> 16) & mask
    while index[slot] and nodes[index[slot]][0] != state:
        slot = (slot + 1) & mask
    return slot


def _is_half_full(index: Any, nodes: Nodes, state: State) -> bool:
    return 2 * len(nodes) > len(index)


def _for_tuples(plain: Any, hashed: Any) -> None:
    @overload(plain, jit_options=INLINED_WITH_LISTS, strict=False)
    def _(index: Any, nodes: Any, state: Any) -> Any:
        return hashed if isinstance(state, numba.types.BaseTuple) else plain


_for_tuples(slot_of, _probe)
_for_tuples(is_crowded, _is_half_full)
