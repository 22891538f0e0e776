"""`gumption.solve.Constraints`: a problem of your own."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gumption.core.errors import InputError, unknown_name
from gumption.core.settings import check_at_least
from gumption.core.text import Progress
from gumption.solve.budgets import Budget, silent
from gumption.solve.choices import one_of
from gumption.solve.compiling import spending
from gumption.solve.constraints.model import (
    ASKED,
    DIFFERENT,
    TOTAL,
    Constraint,
    build,
    independent_parts,
    is_whole,
)
from gumption.solve.constraints.results import Assignments, Effort
from gumption.solve.constraints.running import ALGORITHMS, ALL, Compiled, Search

SECONDS, COMPARED_SECONDS, MAX_SIZE, MOST_LISTED = 60.0, 5.0, 20_000_000, 100_000
_UNBOUNDED = 2**61

Given = Mapping[Any, Any] | None


class Constraints:
    """Variables with their domains, and what must hold between them.

    Its size is the number of values, counted again for each constraint that they are in.
    """

    def __init__(
        self, domains: Mapping[Any, Iterable[Hashable]] | None = None, *, max_size: int = MAX_SIZE
    ) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._domains: list[Sequence[Any]] = []
        self._constraints: list[Constraint] = []
        self._compiled: Compiled | None = None
        self._room = max_size
        for _, run in itertools.groupby((domains or {}).items(), key=lambda pair: id(pair[1])):
            names, shared = zip(*run, strict=True)
            self.variables(names, shared[0])

    def variables(self, names: Iterable[Hashable], domain: Iterable[Hashable]) -> None:
        """Add variables that can each take any of these values, which are tried in this order."""
        if isinstance(domain, range):  # Too long a one is refused before it is listed.
            self._check_room(len(domain[: max(self._room, 0) + 1]))
        try:
            values = tuple(dict.fromkeys(itertools.islice(domain, max(self._room, 0) + 1)))
        except TypeError:
            raise InputError(
                f"A domain lists hashable values, and {domain!r:.60} does not."
            ) from None
        for name in names:
            if name in self._numbers:
                raise InputError(f"There is already a variable called {name!r}.")
            self._grow(len(values))
            self._numbers[name] = len(self._domains)
            self._domains.append(values)

    def require(self, holds: Callable[..., object], *names: Hashable) -> None:
        """`holds` must be true of these variables' values, which it is given in this order."""
        if not (callable(holds) and names):
            raise InputError('require takes a function, then its variables: require(f, "a", "b").')
        scope = self._scope(names)
        if len(scope) > 1:
            self._add(Constraint(ASKED, scope, holds))
        else:  # Node consistency.
            self._domains[scope[0]] = tuple(filter(holds, self._domains[scope[0]]))
            self._compiled = None

    def all_different(
        self, names: Iterable[Hashable], offsets: Iterable[int] | None = None
    ) -> None:
        """No two take the same value, after each has had its offset added."""
        scope = self._scope(names)
        numbers = () if offsets is None else self._whole(scope, offsets, "offset")
        self._add(Constraint(DIFFERENT, scope, numbers=numbers))

    def total(
        self,
        terms: Mapping[Any, int] | Iterable[Hashable],
        equals: int | None = None,
        *,
        at_least: int | None = None,
        at_most: int | None = None,
    ) -> None:
        """Limit the sum of some variables, or of each times its weight in a mapping."""
        scope = self._scope(terms)
        given = terms.values() if isinstance(terms, Mapping) else [1] * len(scope)
        weights = self._whole(scope, given, "weight")
        lows = [limit for limit in (equals, at_least) if limit is not None]
        highs = [limit for limit in (equals, at_most) if limit is not None]
        if not (scope and lows + highs and all(map(is_whole, lows + highs))):
            raise InputError("total takes variables, and a whole equals, at_least or at_most.")
        largest = (max(map(abs, map(int, self._domains[each])), default=0) for each in scope)
        if (
            sum(abs(weight) * size for weight, size in zip(weights, largest, strict=True))
            >= _UNBOUNDED
        ):
            raise InputError("This total could overflow. Use require for it.")
        limits = max(lows, default=-_UNBOUNDED), min(highs, default=_UNBOUNDED)
        self._add(Constraint(TOTAL, scope, numbers=weights, limits=limits))

    def solve(
        self,
        given: Given = None,
        algo: str = "weighted",
        *,
        most: int = 1,
        seconds: float | None = None,
        progress: Progress = silent,
    ) -> Assignments:
        """One solution, or up to `most`. `given` fixes some variables for this call alone."""
        check_at_least(most=(most, 1))
        return self._answer(given, algo, min(most, ALL), Budget(seconds, progress, SECONDS))

    def all(
        self,
        given: Given = None,
        algo: str = "weighted",
        *,
        limit: int = MOST_LISTED,
        seconds: float | None = None,
        progress: Progress = silent,
    ) -> Assignments:
        """Every solution. Its status is "limit" if there are more than that."""
        check_at_least(limit=(limit, 1))
        found = self.solve(given, algo, most=limit + 1, seconds=seconds, progress=progress)
        return found.cut_to(limit)

    def count(
        self,
        given: Given = None,
        algo: str = "weighted",
        *,
        seconds: float | None = None,
        progress: Progress = silent,
    ) -> Assignments:
        """Its `count` is the number of solutions. None is listed."""
        return self._answer(given, algo, None, Budget(seconds, progress, SECONDS))

    def narrow(self, given: Given = None) -> dict[Any, list[Any]] | None:
        """The values that node consistency and AC-3 leave, or None if they show a contradiction."""
        search = self.search(given, "ac3")
        list(search.narrowing())
        if not search.tally["found"]:
            return None
        alive = iter(search.state.alive.tolist())
        kept = ([value for value in domain if next(alive)] for domain in self._domains)
        return dict(zip(self._numbers, kept, strict=True))

    def prepare(self, progress: Progress = silent) -> None:
        """Build the model and load the kernels, so that no algorithm's time has them in it."""
        self.solve(seconds=1e-9, progress=progress)

    def search(self, given: Given, algo: str, *, interchangeable: bool = False) -> Search:
        """For a caller that runs it step by step."""
        rules = ALGORITHMS[one_of(algo, ALGORITHMS, "algorithm")]
        if self._compiled is None:
            values = np.fromiter(itertools.chain.from_iterable(self._domains), object)
            parts = independent_parts(len(self._domains), self._constraints)
            model = build(self._domains, self._constraints)
            self._compiled = Compiled(model, self._constraints, values, parts, {})
        literals, scope = [], self._scope(given := given or {})
        firsts = self._compiled.model.members.starts[scope].tolist()
        for variable, first, value in zip(scope, firsts, given.values(), strict=True):
            if value in (domain := self._domains[variable]):
                literals.append(first + domain.index(value))
            else:  # Then there is no solution, so rule out every value.
                literals += [~each for each in range(first, first + len(domain))]
        return Search(self._compiled, rules._replace(interchangeable=interchangeable), literals)

    def _answer(self, given: Given, algo: str, most: int | None, budget: Budget) -> Assignments:
        search = self.search(given, algo)
        with spending(budget):
            search.run(most or ALL, budget, keeps=most is not None)
        rows = search.solutions(most) if most else []
        return Assignments(
            solutions=[dict(zip(self._numbers, values, strict=True)) for values in rows],
            count=search.count if search.is_complete or not most else len(rows),
            is_complete=search.is_complete,
            parts=len(search.compiled.parts),
            effort=Effort(algo, *search.effort, budget.clock.counted, budget.stopped_by),
        )

    def _scope(self, names: Iterable[Hashable]) -> list[int]:
        try:
            scope = [self._numbers[name] for name in names]
        except TypeError:
            raise InputError(f"Expected variables' names, not {names!r:.80}.") from None
        except KeyError as error:
            raise unknown_name("variable", str(error.args[0]), map(str, self._numbers)) from None
        if len(set(scope)) < len(scope):
            raise InputError(f"Name each variable only once in {names!r:.80}.")
        return scope

    def _whole(self, scope: Sequence[int], given: Iterable[int], noun: str) -> list[int]:
        numbers, domains = list(given), {id(self._domains[each]): each for each in scope}
        values = (value for each in domains.values() for value in self._domains[each])
        if len(numbers) != len(scope) or not all(map(is_whole, itertools.chain(numbers, values))):
            raise InputError(
                f"Each variable needs one whole {noun}, and whole values. Use require for others."
            )
        return list(map(int, numbers))

    def _add(self, constraint: Constraint) -> None:
        self._grow(sum(len(self._domains[variable]) for variable in constraint.scope))
        self._constraints.append(constraint)

    def _grow(self, size: int) -> None:
        self._check_room(size)
        self._room, self._compiled = self._room - size, None

    def _check_room(self, size: int) -> None:
        if size > self._room:
            raise InputError("The problem has too many values. Raise --max-size (max_size).")
