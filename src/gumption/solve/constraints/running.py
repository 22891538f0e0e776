"""From a model to its solutions, part by part."""

import itertools
import math
from collections.abc import Generator, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from gumption.core.kernels import Array, call_pinned
from gumption.solve.budgets import Budget
from gumption.solve.choices import chosen
from gumption.solve.constraints.backtracking import (
    ASKS,
    ENOUGH,
    EXHAUSTED,
    PAUSED,
    Rules,
    backtrack,
    start_over,
)
from gumption.solve.constraints.inference import State, new_state
from gumption.solve.constraints.model import Constraint, Model

ALGORITHMS = {
    "forward": Rules(False, fewest_values=False, least_constraining=False, learns=False),
    "mrv": Rules(False, fewest_values=True, least_constraining=False, learns=False),
    "lcv": Rules(False, fewest_values=True, least_constraining=True, learns=False),
    "ac3": Rules(True, fewest_values=True, least_constraining=True, learns=False),
    "weighted": Rules(True, fewest_values=True, least_constraining=True, learns=True),
}
ALL = 2**62
_STRETCH, _BATCH = 2_000_000, 256  # Steps of work, and solutions, between looks at the clock.


class Compiled(NamedTuple):
    model: Model
    constraints: Sequence[Constraint]
    values: Array
    """Of each literal."""
    parts: Sequence[Array]
    fresh: dict[bool, tuple[State, Any]]
    """The state to start from, with cascades and without."""


def algorithms_for(algo: str | None, *, compare: bool) -> list[str]:
    return chosen(algo or (",".join(ALGORITHMS) if compare else "weighted"), ALGORITHMS)


class Search:
    """It is run in steps, so that it can be stopped, or take turns with others."""

    def __init__(self, compiled: Compiled, rules: Rules, givens: Sequence[int] = ()) -> None:
        self.compiled, self.rules, self.is_complete = compiled, rules, False
        if rules.cascades not in compiled.fresh:
            compiled.fresh[rules.cascades] = new_state(compiled.model, cascades=rules.cascades)
        state, tally = compiled.fresh[rules.cascades]
        self.state, self.tally = State(*[each.copy() for each in state]), tally.copy()
        self._order(givens)
        self._rows: list[list[Array]] = [[] for _ in compiled.parts]
        self._counts = [0] * len(compiled.parts)
        self._is_consistent = False

    @property
    def count(self) -> int:
        """Of the solutions that are known."""
        return math.prod(self._counts) * self._is_consistent

    @property
    def effort(self) -> tuple[int, int]:
        return int(self.tally["guesses"]), int(self.tally["dead_ends"])

    def solutions(self, most: int) -> list[list[Any]]:
        """Each lists the variables' values."""
        if not self.count:
            return []
        places = np.concatenate([np.empty(0, int), *self.compiled.parts]).argsort().tolist()
        rows = [self.compiled.values[np.concatenate(own)].tolist() for own in self._rows]
        mixes = itertools.islice(itertools.product(*rows), most)
        joined = (list(itertools.chain.from_iterable(mix)) for mix in mixes)
        return [[values[place] for place in places] for values in joined]

    def run(self, most: int, budget: Budget, *, keeps: bool = True) -> None:
        budget.finish(self.solving(most, keeps=keeps), lambda: f"{self.effort[0]:,} guesses so far")

    def narrowing(self) -> Iterator[None]:
        """What follows before any guess."""
        part, unused = np.empty(0, np.uint32), np.empty((1, 0), np.uint32)
        yield from (None for ending in self._advance(part, unused, 1) if ending == PAUSED)
        self._is_consistent = bool(self.tally["found"])

    def solving(self, most: int, *, keeps: bool = True) -> Generator[None]:
        yield from self.narrowing()
        mark, parts, is_complete = int(self.tally["changes"]), self.compiled.parts, True
        # Before any part is counted at length, see that each has a solution.
        for wanted in [1, most] if len(parts) > 1 and most > 1 else [most]:
            is_complete, others = True, 1
            for number in range(len(parts) if self._is_consistent else 0):
                self._call(start_over, mark)
                is_complete &= yield from self._solving_part(number, -(-wanted // others), keeps)
                if not self._counts[number]:
                    self._is_consistent = False
                    break
                others *= self._counts[number] if wanted < ALL else 1
        self.is_complete = is_complete or not self._is_consistent

    def _solving_part(self, number: int, wanted: int, keeps: bool) -> Generator[None, None, bool]:
        """It returns whether the part has no more solutions."""
        part, rows, before = self.compiled.parts[number], list[Array](), 0
        batch = np.empty((min(_BATCH, wanted) * keeps, len(part)), np.uint32)
        for ending in self._advance(part, batch, wanted):
            if (found := int(self.tally["found"])) > before:
                rows.append(batch[: found - before].copy())
                self._rows[number], self._counts[number], before = rows, found, found
            if ending == PAUSED:
                yield
        return bool(ending == EXHAUSTED)

    def _advance(self, part: Array, batch: Array, wanted: int) -> Iterator[int]:
        """The kernel's endings. Now and then a question counts as a pause."""
        for call in itertools.count(1):
            until = int(self.tally["work"]) + _STRETCH
            ending = self._call(backtrack, self.rules, part, batch, wanted, until)
            if ending == ASKS:
                self._ask(self.compiled.constraints[self.tally["asked"]])
            yield PAUSED if ending == ASKS and not call % 64 else ending
            if ending in (ENOUGH, EXHAUSTED):
                return

    def _ask(self, constraint: Constraint) -> None:
        """Try each value of the one variable that is still open, or if none is, of the last."""
        chosen, values = self.state.chosen[constraint.scope], self.compiled.values
        place = int(chosen.argmin())
        first, end = self.compiled.model.members.starts[constraint.scope[place] :][:2].tolist()
        arguments, refused = values[chosen].tolist(), []
        for literal in (first + self.state.alive[first:end].nonzero()[0]).tolist():
            arguments[place] = values[literal]
            if not constraint.holds(*arguments):
                refused.append(~literal)
        self._order(refused)

    def _order(self, changes: Sequence[int]) -> None:
        self.state.orders[: len(changes)], self.tally["orders"] = changes, len(changes)

    def _call(self, function: Any, *more: Any) -> Any:
        return call_pinned(function, self.compiled.model, self.state, self.tally, *more)
