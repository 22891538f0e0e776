"""Resolution's main loop: take up the lightest clause, until one is false or none is left."""

import heapq
import itertools
from collections import deque
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field

from gumption.solve.logic.clauses import Clause, Literals
from gumption.solve.logic.inferences import Partners
from gumption.solve.logic.redundancy import Simplifier
from gumption.solve.logic.terms import EQUALS, weight

_OLDEST_EVERY = 6  # Turns, so that each clause has one in the end.
_HEAVIEST = 150  # Symbols in an atom, beyond the heaviest that was given.


@dataclass
class Findings:
    """What the methods know so far. Each is a generator that returns whether it has decided."""

    method: str = ""
    refutations: list[Clause] = field(default_factory=list)
    closure: Sequence[Clause] = ()
    """All that follows, if that ran out."""
    model: dict[str, object] | None = None
    generated: int = 0


Method = Generator[None, None, bool]


def size_limit(clauses: Sequence[Clause]) -> int:
    return _HEAVIEST + max(
        (weight(term) for each in clauses for _, term in each.literals), default=0
    )


class _Waiting:
    def __init__(self) -> None:
        self._lightest: list[tuple[float, int, Clause]] = []
        self._oldest: deque[Clause] = deque()
        self._left: set[Clause] = set()
        self._arrivals, self._turns = itertools.count(), itertools.count(1)

    def add(self, clause: Clause) -> None:
        size = sum(weight(term) for _, term in clause.literals) * (
            1 if clause.is_from_goal else 1.5
        )
        heapq.heappush(self._lightest, (size, next(self._arrivals), clause))
        self._oldest.append(clause)
        self._left.add(clause)

    def take(self) -> Clause | None:
        by_age = not next(self._turns) % _OLDEST_EVERY
        while self._left:
            clause = self._oldest.popleft() if by_age else heapq.heappop(self._lightest)[2]
            if clause in self._left:
                self._left.remove(clause)
                return clause
        return None


def saturate(clauses: Sequence[Clause], findings: Findings, *, selects: bool) -> Method:
    has_equality = any(term[0] == EQUALS for each in clauses for _, term in each.literals)
    simplifier, waiting, seen = Simplifier(), _Waiting(), set[Literals]()
    partners = Partners(simplifier.retired, selects=selects, has_equality=has_equality)
    heaviest, is_complete = size_limit(clauses), True
    for clause in clauses:
        waiting.add(clause)
    while taken := waiting.take():
        yield
        if not (given := simplifier.simplified(taken, fully=True)):
            continue
        if given.is_contradiction:
            findings.method, findings.refutations = "resolution", [given]
            return True
        for stale in simplifier.add(given):
            waiting.add(stale)
        for made in partners.consequences(given):
            yield
            findings.generated += 1
            if any(weight(term) > heaviest for _, term in made.literals):
                is_complete = False
            elif (new := simplifier.simplified(made, fully=False)) and new.literals not in seen:
                seen.add(new.literals)
                waiting.add(new)
                if new.is_contradiction:
                    findings.method, findings.refutations = "resolution", [new]
                    return True
    if is_complete:
        findings.method, findings.closure = "resolution", simplifier.clauses
    return is_complete
