"""Connect Four positions, played out and solved to the end, many in one call."""

from typing import Any

import numpy as np

from gumption.core.kernels import Array, helper, kernel
from gumption.solve.budgets import Budget
from gumption.solve.games.connect_four import Boards, column_between, dropped, is_over
from gumption.solve.games.memory import Memory, new_memory, suited_to
from gumption.solve.games.negamax import ENDLESS, Rules, begin, search
from gumption.solve.games.trees import bounds

ANSWER = np.dtype([(name, "i8") for name in ("state", "low", "high", "best", "nodes")])
"""The score is known once `low` meets `high`. `best` is a column that secures `low`, or 0."""

_FIRST_STRETCH, _STRETCH = 20_000, 1_000_000  # Nodes between looks at the clock.


def solve_each(answers: Array, budget: Budget) -> None:
    """Fill them in, in order. Each has the budget's time to itself."""
    (memory, tally), position = new_memory(Boards()), 0
    stretch, began = _FIRST_STRETCH, budget.clock.counted
    while not _solve(Boards(), memory, tally, answers, tally.nodes + stretch):
        if tally.position != position:
            position, began = tally.position, budget.clock.counted
        nodes = int(answers["nodes"][position])
        memory, stretch = suited_to(nodes, memory), min(_FIRST_STRETCH + nodes // 4, _STRETCH)
        budget.check(f"Position {position + 1:,} of {len(answers):,}: {nodes:,} nodes", began)


@kernel
def replay(columns: Array, ends: Array, answers: Array) -> int:
    """Set each position, whose moves end at `ends`. It returns the first illegal move, or −1."""
    at = 0
    for position in range(len(ends)):
        answer = answers[position]
        while at < ends[position]:
            if is_over(answer.state) or not dropped(answer.state, columns[at]):
                return at
            answer.state, at = dropped(answer.state, columns[at]), at + 1
        answer.low, answer.high = bounds(Boards(), answer.state)
    return -1


@kernel
def _solve(tree: Boards, memory: Memory, tally: Any, answers: Array, until: int) -> bool:
    """Each search asks only whether the score is above a number, which prunes the most."""
    root = memory.frames[0]
    while tally.position < len(answers):
        answer, before = answers[tally.position], tally.nodes
        if not tally.is_under_way:
            if is_over(answer.state) or (answer.best and answer.low == answer.high):
                tally.position += 1
                continue
            question = float(_next_question(answer.low, answer.high))
            begin(memory, tally, answer.state, ENDLESS, question, question + 1)
        is_done = search(tree, memory, tally, Rules(True, True, True), until)
        answer.nodes += tally.nodes - before
        if not is_done:
            return False
        if root.value > root.alpha or not answer.best:
            answer.best = column_between(answer.state, memory.children[root.choice])
        if root.value > root.alpha:
            answer.low = root.value
        else:
            answer.high = root.value
    return True


@helper
def _next_question(low: int, high: int) -> int:
    """Questions about quick wins and losses are cheap, so it closes in from the outside (Pons)."""
    middle = low + (high - low) // 2
    return min(middle, -(-low // 2)) if middle <= 0 else max(middle, high // 2)
