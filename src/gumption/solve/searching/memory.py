"""What a search keeps: lists in Python, and arrays in a kernel, which then allocates nothing.

A state's latest node is `index[slot_of(memory, state)]`, or 0 for none. The index is a dictionary
in Python, an array with a slot for each state where states are ints, and a hash table where they
are tuples of WORDS ints.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from gumption.core.kernels import INLINED, Array, allocating_kernel, either, helper, kernel
from gumption.solve.searching.problems import State

WORDS = 3

_FIRST_ROOM, _GROWTH = 4096, 4
_TALLY = np.dtype(
    [
        *((name, np.int64) for name in ("nodes", "waiting", "generated", "expanded")),
        ("node", np.int64),  # The next to expand, and in the end the goal's.
        ("round", np.int64),  # Of deepening, or for a climb, the node that it last started from.
        *((name, np.float64) for name in ("bound", "next_bound")),
    ]
)


class Nodes(NamedTuple):
    """In columns. Node 0 stands for none."""

    states: Array
    costs: Array
    parents: Array
    links: Array


class Memory(NamedTuple):
    index: Array
    nodes: Nodes
    waiting: Nodes
    """The frontier, where that is not simply the latest nodes."""


class _Dictionary(dict[State, int]):
    def __missing__(self, state: State) -> int:
        return 0


def new_memory(problem: Any, start: State) -> tuple[Memory, Any]:
    """Empty, and with a tally of how far the search has come."""
    if not isinstance(problem, tuple):
        lists = (Nodes(*([0] * _FIRST_ROOM for _ in Nodes._fields)) for _ in range(2))
        return Memory(_Dictionary(), *lists), SimpleNamespace(
            **dict.fromkeys(_TALLY.names or (), 0)
        )
    is_hashed = isinstance(start, tuple)
    slots = 2 * _FIRST_ROOM if is_hashed else problem.state_count()  # type: ignore[attr-defined]
    # Room that is never used costs nothing, and copying to a larger one does.
    rooms = _FIRST_ROOM if is_hashed else slots + 2, min(slots + 2, _FIRST_ROOM)
    columns = (_arrays(room, (WORDS,) * is_hashed) for room in rooms)
    return Memory(np.zeros(slots, np.uint32), *columns), np.zeros(1, (np.record, _TALLY))[0]


def enlarged(memory: Memory, tally: Any) -> Memory:
    """With more room in whichever part has less left."""
    index, nodes, waiting = memory
    if len(waiting.costs) - tally.waiting <= len(nodes.costs) - tally.nodes:
        return Memory(index, nodes, _grown(waiting))
    nodes = _grown(nodes)
    if getattr(nodes.states, "ndim", 1) == 2:
        _fill_index(
            Memory(index := np.zeros(2 * len(nodes.costs), np.uint32), nodes, waiting), tally.nodes
        )
    return Memory(index, nodes, waiting)


def path_to(problem: Any, nodes: Nodes, node: int) -> Any:
    """The states from the start to this node."""
    lineage = either(_lineage, problem)(nodes.parents, node)
    if isinstance(nodes.states, list):
        return [nodes.states[each] for each in lineage]
    return nodes.states[lineage]


def state_of(nodes: Nodes, node: int) -> State:
    return nodes.states[node]


def keep_state(nodes: Nodes, node: int, state: State) -> None:
    nodes.states[node] = state


def slot_of(memory: Memory, state: State) -> Any:
    return state


@helper
def keep(nodes: Nodes, node: int, state: State, cost: float, parent: int) -> None:
    keep_state(nodes, node, state)
    nodes.costs[node], nodes.parents[node] = cost, parent


def _arrays(room: int, state_shape: tuple[int, ...]) -> Nodes:
    """Unsigned, so that a kernel need not check for an index from the end."""
    states = np.empty((room, *state_shape), np.int64 if state_shape else np.uint32)
    return Nodes(states, np.empty(room), np.empty(room, np.uint32), np.empty(room, np.uint32))


def _grown(nodes: Nodes) -> Nodes:
    room = len(nodes.costs)
    if isinstance(nodes.states, list):
        return Nodes(*(column + [0] * room for column in nodes))
    larger = _arrays(_GROWTH * room, nodes.states.shape[1:])
    for new, old in zip(larger, nodes, strict=True):
        new[:room] = old
    return larger


@kernel
def _fill_index(memory: Memory, count: int) -> None:
    for node in range(1, count):
        memory.index[slot_of(memory, state_of(memory.nodes, node))] = node


@allocating_kernel
def _lineage(parents: Array, last: int) -> Array:
    length, node = 0, last
    while node:
        length, node = length + 1, parents[node]
    lineage, node = np.empty(length, np.int64), last
    while node:
        length -= 1
        lineage[length], node = node, parents[node]
    return lineage


def _words_of(nodes: Nodes, node: int) -> State:
    return nodes.states[node, 0], nodes.states[node, 1], nodes.states[node, 2]


def _keep_words(nodes: Nodes, node: int, state: State) -> None:
    nodes.states[node, 0], nodes.states[node, 1], nodes.states[node, 2] = state


def _probe(memory: Memory, state: State) -> Any:
    mixed = 0
    for word in state:
        mixed = (mixed ^ word) * 0x2545F4914F6CDD1D
        mixed ^= mixed >> 29
    mask = len(memory.index) - 1
    slot = (mixed >> 16) & mask
    while memory.index[slot] and state_of(memory.nodes, memory.index[slot]) != state:
        slot = (slot + 1) & mask
    return slot


def _for_tuples(plain: Callable[..., Any], hashed: Callable[..., Any]) -> None:
    @overload(plain, jit_options=INLINED, strict=False)
    def _(owner: Any, *arguments: Any) -> Any:
        nodes = owner if owner.instance_class is Nodes else owner[1]
        return hashed if nodes[0].ndim == 2 else plain


_for_tuples(state_of, _words_of)
_for_tuples(keep_state, _keep_words)
_for_tuples(slot_of, _probe)
