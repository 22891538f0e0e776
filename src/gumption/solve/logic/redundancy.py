"""Clauses that others make needless or simpler: subsumption, and rewriting by equations."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from typing import NamedTuple

from gumption.solve.logic.clauses import Clause, Literals, derived, is_tautology, numbered
from gumption.solve.logic.terms import (
    EQUALS,
    Binding,
    Index,
    Term,
    bound,
    is_greater,
    match,
    subterms,
    variables,
    weight,
)

_WHOLLY = -1
_MOST_TRIES = 2000  # Subsumption is NP-complete, and to miss a case costs only time.


class _Known(NamedTuple):
    clause: Clause
    patterns: Literals
    """Its literals, heaviest first, with variables of their own."""
    symbols: frozenset[str]
    """It can only subsume a clause that has them all."""
    number: int


class _Rewrite(NamedTuple):
    old: Term
    new: Term
    always_shrinks: bool
    clause: Clause


class Simplifier:
    def __init__(self) -> None:
        self.retired: set[Clause] = set()
        self._known: dict[int, _Known] = {}
        self._numbers = itertools.count()
        self._with = defaultdict[str, set[int]](set)
        """By symbol, the clauses that have it."""
        self._filed = defaultdict[str, set[int]](set)
        """Each clause of several literals, under one of its rarest symbols."""
        self._units, self._rewrites = Index[_Known](), Index[_Rewrite]()
        self._has_rewrites = False

    @property
    def clauses(self) -> list[Clause]:
        return [each.clause for each in self._known.values()]

    def simplified(self, clause: Clause, *, fully: bool) -> Clause | None:
        """None if it adds nothing. Only clauses of one literal are used, unless `fully`."""
        clause = self._rewritten(clause)
        if is_tautology(clause.literals):
            return None
        for known in self._candidates(clause, fully):
            if (number := _subsumes(known.patterns, clause.literals)) == _WHOLLY:
                return None
            if number is not None:  # Resolving them gives a part of the clause.
                rest = clause.literals[:number] + clause.literals[number + 1 :]
                return self.simplified(
                    derived(rest, "resolution", (clause, known.clause)), fully=fully
                )
        return clause

    def add(self, clause: Clause) -> list[Clause]:
        """Keep a simplified clause. It returns those that it retires, as copies to try afresh."""
        patterns = numbered(sorted(clause.literals, key=lambda each: -weight(each[1])), -1)
        new = _Known(clause, patterns, _symbols(clause.literals), next(self._numbers))
        rarest = min(sorted(new.symbols), key=lambda symbol: len(self._with[symbol]))
        rewrites = list(_rewrites_of(new))
        suspects = self._with[rarest].union(*(self._with[each.old[0]] for each in rewrites))
        stale = [
            old
            for old in self._in_order(suspects)
            if (new.symbols <= old.symbols and _subsumes(patterns, old.clause.literals) is not None)
            or (rewrites and _can_rewrite(rewrites, old))
        ]
        for old in stale:
            self._retire(old)
        self._known[new.number] = new
        for symbol in new.symbols:
            self._with[symbol].add(new.number)
        if len(patterns) > 1:
            self._filed[rarest].add(new.number)
        for rewrite in rewrites:
            self._rewrites.add(rewrite.old, rewrite)
            self._has_rewrites = True
        for atom in _turns(patterns[0][1]) if len(patterns) == 1 else ():
            self._units.add(atom, new)
        return [copy(old.clause) for old in stale]

    def _retire(self, old: _Known) -> None:
        self.retired.add(old.clause)
        del self._known[old.number]
        for symbol in old.symbols:
            self._with[symbol].discard(old.number)
            self._filed[symbol].discard(old.number)

    def _in_order(self, numbers: Iterable[int]) -> Iterator[_Known]:
        """Oldest first, so that the same problem always gets the same proof."""
        return map(self._known.__getitem__, sorted(numbers))

    def _candidates(self, clause: Clause, fully: bool) -> Iterator[_Known]:
        for _, atom in clause.literals:
            yield from (unit for unit in self._units.near(atom) if unit.clause not in self.retired)
        if fully:
            symbols = _symbols(clause.literals)
            filed = itertools.chain.from_iterable(map(self._filed.__getitem__, symbols))
            yield from (each for each in self._in_order(filed) if each.symbols <= symbols)

    def _rewritten(self, clause: Clause) -> Clause:
        used: dict[Clause, None] = {}

        def normal(term: Term, rival: Term = None) -> Term:
            if type(term) is not tuple:
                return term
            term = (term[0], *map(normal, term[1:]))
            for rewrite in self._rewrites.near(term):
                if rewrite.clause not in self.retired and (new := _applied(rewrite, term, rival)):
                    used[rewrite.clause] = None
                    return normal(new, rival)
            return term

        literals = []
        for sign, atom in clause.literals:
            if self._has_rewrites and sign and atom[0] == EQUALS:
                left = normal(atom[1], atom[2])
                atom = EQUALS, left, normal(atom[2], left)
            elif self._has_rewrites:
                atom = atom[0], *map(normal, atom[1:])
            if sign or atom[0] != EQUALS or atom[1] != atom[2]:
                literals.append((sign, atom))
        if not used and len(literals) == len(clause.literals):
            return clause
        return derived(literals, "rewriting" if used else "reflexivity", (clause, *used))


def _symbols(literals: Literals) -> frozenset[str]:
    return frozenset(term[0] for _, atom in literals for _, term in subterms(atom))


def _can_rewrite(rewrites: list[_Rewrite], known: _Known) -> bool:
    return any(each.old[0] in known.symbols for each in rewrites) and any(
        _applied(each, term, atom[3 - place[0]] if is_equation and not place[1:] else None)
        for sign, atom in known.clause.literals
        for is_equation in [sign and atom[0] == EQUALS]
        for place, term in subterms(atom)
        for each in (rewrites if place else ())
    )


def _rewrites_of(known: _Known) -> Iterator[_Rewrite]:
    (sign, atom), *others = known.patterns
    for _, old, new in _turns(atom) if sign and atom[0] == EQUALS and not others else ():
        can_shrink = type(old) is tuple and not is_greater(new, old)
        if can_shrink and set(variables(new)) <= set(variables(old)):
            yield _Rewrite(old, new, is_greater(old, new), known.clause)


def _applied(rewrite: _Rewrite, term: Term, rival: Term) -> Term:
    """The smaller term, or None. `rival` is the other side, if this is a side of an equation.

    Such a side is not rewritten by an equation that is as specific and greater, or proofs are lost.
    """
    binding: Binding = {}
    if not match(rewrite.old, term, binding):
        return None
    new = bound(rewrite.new, binding)
    if not (rewrite.always_shrinks or is_greater(term, new)):
        return None
    if rival is None or len({each for each in binding.values() if type(each) is int}) < len(
        binding
    ):
        return new
    return new if new == rival or is_greater(rival, new) or is_greater(rival, term) else None


def _subsumes(patterns: Literals, literals: Literals) -> int | None:
    """_WHOLLY if each pattern matches a literal of its own, or the one whose sign alone differs."""
    if len(patterns) > len(literals):
        return None
    waiting: list[tuple[tuple[int, ...], Binding, int]] = [((), {}, _WHOLLY)]
    for _ in range(_MOST_TRIES):
        if not waiting:
            break
        taken, binding, flipped = waiting.pop()
        if len(taken) == len(patterns):
            return flipped
        sign, pattern = patterns[len(taken)]
        for number, (own, atom) in enumerate(literals):
            if (
                atom[0] == pattern[0]
                and (own == sign or flipped == _WHOLLY)
                and number not in taken
            ):
                for turned in _turns(atom):
                    if match(pattern, turned, extended := binding.copy()):
                        waiting.append(
                            ((*taken, number), extended, flipped if own == sign else number)
                        )
    return None


def _turns(atom: Term) -> tuple[Term, ...]:
    return (atom, (EQUALS, atom[2], atom[1])) if atom[0] == EQUALS else (atom,)
