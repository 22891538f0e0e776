"""One search, of which minimax, alpha-beta and expectiminimax are variants.

A state is worth the most that any child is worth to its mover, or for chance, their average. The
recursion is kept in frames, so that it can pause and has no limit on its depth.
"""

import math
from typing import Any, NamedTuple

from gumption.core.kernels import helper, kernel
from gumption.solve.games.memory import Memory, recall, remember
from gumption.solve.games.trees import State, Tree, bounds, branch, guess, key, side

ENDLESS = 10_000
"""A depth that stands for the end of the game."""

_CERTAIN = 2 * ENDLESS  # The depth of a result that rests on no guess.
_UNOPENED = -1


class Rules(NamedTuple):
    prunes: bool
    orders: bool
    remembers: bool


@kernel
def look_ahead(
    tree: Tree, memory: Memory, tally: Any, rules: Rules, state: State, depth: int, stretch: int
) -> tuple[int, bool, State, float, bool]:
    """Begin a search, or go on with the one that paused.

    It returns the nodes so far, whether it is done, and if so the best child, the value, and
    whether that is exact.
    """
    if not tally.is_under_way:
        begin(memory, tally, state, depth, -math.inf, math.inf)
    if not search(tree, memory, tally, rules, tally.nodes + stretch):
        return tally.nodes, False, state, 0.0, False
    root = memory.frames[0]
    is_exact = tally.guesses == root.guesses_before
    return tally.nodes, True, memory.children[root.choice], root.value, is_exact


@helper
def begin(memory: Memory, tally: Any, state: State, depth: int, alpha: float, beta: float) -> None:
    tally.ply, tally.is_under_way = 0, True
    _enter(memory.frames[0], state, depth, alpha, beta, 0)


@helper
def search(tree: Tree, memory: Memory, tally: Any, rules: Rules, until: int) -> bool:
    """Whether the root's frame has its value and choice. It pauses at `until` nodes.

    A value that is not above alpha is only an upper bound, and one not below beta a lower bound.
    """
    while tally.nodes < until:
        frame = memory.frames[tally.ply]
        is_settled = frame.next == _UNOPENED and _open(tree, memory, tally, rules, frame)
        if not is_settled:
            if frame.next < frame.end and (frame.value < frame.beta or not frame.side):
                _descend(tree, memory, tally, rules, frame)
                continue
            _close(tree, memory, tally, rules, frame)
        if not tally.ply:
            tally.is_under_way = False
            return True
        tally.ply -= 1
        _back_up(memory, memory.frames[tally.ply], frame)
    return False


@helper
def _enter(frame: Any, state: State, depth: int, alpha: float, beta: float, first: int) -> None:
    frame.state, frame.depth, frame.alpha, frame.beta = state, depth, alpha, beta
    frame.first, frame.next = first, _UNOPENED


@helper
def _open(tree: Tree, memory: Memory, tally: Any, rules: Rules, frame: Any) -> bool:
    """List its children, unless its value is settled without them. The root needs a choice."""
    frame.nodes_before, frame.guesses_before = tally.nodes, tally.guesses
    tally.nodes += 1
    frame.side = side(tree, frame.state)
    frame.low, frame.high = bounds(tree, frame.state)
    if tally.ply:
        if _is_settled(frame):
            return True
        if not frame.depth:
            tally.guesses += 1
            frame.value = min(max(guess(tree, frame.state), frame.low), frame.high)
            return True
        if rules.remembers:
            depth, low, high = recall(memory.table, key(tree, frame.state))
            if depth >= frame.depth:
                tally.guesses += depth < _CERTAIN
                frame.low, frame.high = max(frame.low, low), min(frame.high, high)
                if _is_settled(frame):
                    return True
    ranks = rules.orders and frame.side != 0
    frame.end = branch(tree, frame.state, memory.children, memory.weights, frame.first, ranks)
    frame.next = frame.choice = frame.first
    frame.value = -math.inf if frame.side else 0.0
    if ranks:
        if rules.remembers:
            _consult_table(tree, memory, frame)
        _sort(memory, frame.first, frame.end)
    return False


@helper
def _is_settled(frame: Any) -> bool:
    frame.value = frame.high if frame.high <= frame.alpha else frame.low
    return bool(frame.low >= min(frame.high, frame.beta) or frame.high <= frame.alpha)


@helper
def _consult_table(tree: Tree, memory: Memory, frame: Any) -> None:
    """Put first a child that is known to end the search here, or did in a shallower one."""
    for place in range(frame.first, frame.end):
        child = memory.children[place]
        depth, low, high = recall(memory.table, key(tree, child))
        if depth >= 0:
            least = low if (side(tree, child) or 1) == frame.side else -high
            if least > frame.alpha:
                memory.weights[place] = 1e9 * (1 + (depth >= frame.depth - 1)) + least


@helper
def _sort(memory: Memory, first: int, end: int) -> None:
    children, weights = memory.children, memory.weights
    for last in range(first + 1, end):
        place, child, weight = last, children[last], weights[last]
        while place > first and weights[place - 1] < weight:
            children[place], weights[place] = children[place - 1], weights[place - 1]
            place -= 1
        children[place], weights[place] = child, weight


@helper
def _descend(tree: Tree, memory: Memory, tally: Any, rules: Rules, frame: Any) -> None:
    """An average needs its parts exactly, so chance hands down no window."""
    child, alpha, beta = memory.children[frame.next], -math.inf, math.inf
    if rules.prunes and frame.side:
        alpha, beta = max(frame.alpha, frame.value), frame.beta
        if (side(tree, child) or 1) != frame.side:
            alpha, beta = -beta, -alpha
    tally.ply += 1
    _enter(memory.frames[tally.ply], child, frame.depth - 1, alpha, beta, frame.end)


@helper
def _back_up(memory: Memory, frame: Any, child: Any) -> None:
    value = child.value * (child.side or 1) * (frame.side or 1)
    if not frame.side:
        frame.value += memory.weights[frame.next] * value
    elif value > frame.value:
        frame.value, frame.choice = value, frame.next
    frame.next += 1


@helper
def _close(tree: Tree, memory: Memory, tally: Any, rules: Rules, frame: Any) -> None:
    frame.value = value = min(max(frame.value, frame.low), frame.high)
    if rules.remembers:
        low = value if value > frame.alpha or not frame.side else frame.low
        high = value if value < frame.beta or not frame.side else frame.high
        depth = _CERTAIN if tally.guesses == frame.guesses_before else frame.depth
        nodes = tally.nodes - frame.nodes_before
        remember(memory.table, key(tree, frame.state), (depth, low, high), nodes)
