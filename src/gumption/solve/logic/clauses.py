"""Clauses, each with the step that made it, and the clause form of a formula."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from gumption.solve.logic.formulas import Formula, atom, closed, free_in
from gumption.solve.logic.terms import EQUALS, Binding, Term, bound, renamed, text_of, variables

Literal = tuple[bool, Term]
"""Whether it affirms its atom, and the atom."""
Literals = tuple[Literal, ...]

ANSWER = "$answer"
"""Its arguments follow a question's variables through a proof (Green 1969)."""

_MOST_MULTIPLIED = 24  # Clauses that one distribution may make.


@dataclass(eq=False, slots=True)
class Clause:
    """At least one of its literals is true. Its variables are numbered 1, 2… in order."""

    literals: Literals
    rule: str
    parents: tuple[Clause, ...] = ()
    binding: Binding = field(default_factory=dict)
    is_from_goal: bool = False

    @property
    def is_contradiction(self) -> bool:
        return all(term[0] == ANSWER for _, term in self.literals)

    def __str__(self) -> str:
        return " | ".join(map(_text_of, self.literals)) or "false"


def derived(
    literals: Iterable[Literal],
    rule: str,
    parents: tuple[Clause, ...],
    binding: Binding | None = None,
) -> Clause:
    if binding:
        literals = [(sign, bound(term, binding)) for sign, term in literals]
    is_from_goal = any(parent.is_from_goal for parent in parents)
    return Clause(numbered(dict.fromkeys(literals)), rule, parents, binding or {}, is_from_goal)


def numbered(literals: Iterable[Literal], step: int = 1) -> Literals:
    """With a step of −1, they share no variable with any clause."""
    names: Binding = {}
    return tuple([(sign, renamed(term, names, step)) for sign, term in literals])


def is_tautology(literals: Literals) -> bool:
    denied = {term for sign, term in literals if not sign}
    return any(
        term in denied or (term[0] == EQUALS and term[1] == term[2])
        for sign, term in literals
        if sign
    )


class ClauseForm:
    """It invents `$sk1` for what is said to exist, and `$d1` for a part that would multiply.

    So the clauses are not the formula's equal, but they are satisfiable exactly when it is.
    """

    def __init__(self) -> None:
        self._variables, self._symbols = itertools.count(1), itertools.count(1)
        self._definitions: list[Literals] = []

    def of(self, formula: Formula, name: str, *, is_from_goal: bool = False) -> list[Clause]:
        self._definitions = []
        found = self._clauses(self._flattened(closed(formula))[0], True, {})
        distinct = dict.fromkeys(
            numbered(dict.fromkeys(each)) for each in found + self._definitions
        )
        kept = itertools.filterfalse(is_tautology, distinct)
        return [Clause(each, name, is_from_goal=is_from_goal) for each in kept]

    def _flattened(self, formula: Formula) -> tuple[Formula, int]:
        """Each equivalence doubles what is in it, so nested ones are named. Also their depth."""
        if formula.kind == "atom":
            return formula, 0
        done = list(map(self._flattened, formula.parts))
        depth = max((depth for _, depth in done), default=0) + (formula.kind == "iff")
        formula = formula._replace(parts=tuple(part for part, _ in done))
        if depth < 2:
            return formula, depth
        name = atom((f"$d{next(self._symbols)}", *free_in(formula)))
        definition = self._clauses(closed(Formula("iff", (name, formula))), True, {})
        self._definitions += definition
        return name, 0

    def _clauses(self, formula: Formula, sign: bool, scope: Binding) -> list[Literals]:
        """Of the formula, or of its negation. `scope` has a term for each free variable."""
        kind, parts, names = formula
        if kind == "atom":
            return [((sign, bound(parts[0], scope)),)]
        if kind == "not":
            return self._clauses(parts[0], not sign, scope)
        if kind == "iff":
            ways = zip(parts, (False, sign), strict=True), zip(parts, (True, not sign), strict=True)
            halves = ((self._clauses(*pair, scope) for pair in way) for way in ways)
            return [clause for half in halves for clause in self._either(half, scope)]
        if names and (kind == "forall") == sign:
            fresh = {name: next(self._variables) for name in names}
            return self._clauses(parts[0], sign, scope | fresh)
        if names:
            outer = _variables_in(scope[name] for name in free_in(formula))
            witnesses = {name: (f"$sk{next(self._symbols)}", *outer) for name in names}
            return self._clauses(parts[0], sign, scope | witnesses)
        each = (self._clauses(part, sign, scope) for part in parts)
        if (kind == "and") == sign:
            return list(itertools.chain.from_iterable(each))
        return self._either(each, scope)

    def _either(self, choices: Iterator[list[Literals]], scope: Binding) -> list[Literals]:
        product: list[Literals] = [()]
        for clauses in choices:
            if (
                len(product) * len(clauses) > _MOST_MULTIPLIED
                and min(len(product), len(clauses)) > 1
            ):
                used = _variables_in(term for clause in clauses for _, term in clause)
                shared = [each for each in _variables_in(scope.values()) if each in used]
                name = f"$d{next(self._symbols)}", *shared
                self._definitions += [((False, name), *clause) for clause in clauses]
                clauses = [((True, name),)]
            product = [one + other for one in product for other in clauses]
        return product


def _variables_in(terms: Iterable[Term]) -> dict[int, None]:
    return dict.fromkeys(variable for term in terms for variable in variables(term))


def _text_of(literal: Literal) -> str:
    sign, term = literal
    if sign:
        return text_of(term)
    return " != ".join(map(text_of, term[1:])) if term[0] == EQUALS else f"~{text_of(term)}"
