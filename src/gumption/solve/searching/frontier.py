"""A priority queue of nodes. Among equals, the newest comes first.

Nodes of equal priority hang in a chain from one entry of a heap. Where steps cost the same, few
priorities are in play at a time, so the heap stays tiny and each operation is constant. The heap
is `memory.waiting`, from place 1: its costs are priorities, and its links the first of each chain.
"""

from typing import Any

from gumption.core.kernels import helper
from gumption.solve.searching.memory import Memory


@helper
def push(memory: Memory, tally: Any, node: int, priority: float) -> None:
    priorities, firsts, place = memory.waiting.costs, memory.waiting.links, tally.waiting
    joined = 0
    if place > 1:
        joined = (
            1 if priorities[1] == priority else (place - 1) * (priorities[place - 1] == priority)
        )
    if joined:
        memory.nodes.links[node], firsts[joined] = firsts[joined], node
        return
    tally.waiting += 1
    while place > 1 and priority <= priorities[place >> 1]:
        priorities[place], firsts[place] = priorities[place >> 1], firsts[place >> 1]
        place >>= 1
    priorities[place], firsts[place], memory.nodes.links[node] = priority, node, 0


@helper
def first(memory: Memory) -> int:
    node: int = memory.waiting.links[1]
    return node


@helper
def drop_first(memory: Memory, tally: Any) -> None:
    priorities, firsts = memory.waiting.costs, memory.waiting.links
    firsts[1] = memory.nodes.links[firsts[1]]
    if firsts[1]:
        return
    tally.waiting -= 1
    last, place = tally.waiting, 1
    while 2 * place < last:
        child = 2 * place + (priorities[2 * place + 1] < priorities[2 * place])
        if child == last or priorities[last] < priorities[child]:
            break
        priorities[place], firsts[place] = priorities[child], firsts[child]
        place = child
    priorities[place], firsts[place] = priorities[last], firsts[last]
