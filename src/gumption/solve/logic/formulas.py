"""Formulas, as the parsers make them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gumption.solve.logic.terms import Term, variables


class Formula(NamedTuple):
    kind: str
    """atom, not, and, or, iff, forall or exists."""
    parts: tuple[Any, ...] = ()
    """Formulas, or an atom's one term."""
    names: tuple[str, ...] = ()
    """A quantifier's variables."""


class Statement(NamedTuple):
    formula: Formula
    name: str
    is_goal: bool = False


TRUE, FALSE = Formula("and"), Formula("or")


def atom(term: Term) -> Formula:
    return Formula("atom", (term,))


def negation(formula: Formula) -> Formula:
    return Formula("not", (formula,))


def closed(formula: Formula) -> Formula:
    """True for all values of its free variables."""
    return Formula("forall", (formula,), names) if (names := free_in(formula)) else formula


def free_in(formula: Formula) -> tuple[str, ...]:
    if formula.kind == "atom":
        return tuple(dict.fromkeys(variables(formula.parts[0])))
    inner = dict.fromkeys(name for part in formula.parts for name in free_in(part))
    return tuple(name for name in inner if name not in formula.names)


def atoms_in(formula: Formula) -> Iterator[Term]:
    for part in formula.parts:
        yield from [part] if formula.kind == "atom" else atoms_in(part)
