"""New clauses from old: ordered resolution, and superposition for equality.

Only a clause's greatest literals take part, or one negative literal that is selected in their
place. That loses no proof (Bachmair and Ganzinger 1994), and often leaves nothing more to derive.
"""

from collections.abc import Iterator

from gumption.solve.logic.clauses import ANSWER, Clause, Literal, Literals, derived, numbered
from gumption.solve.logic.terms import (
    EQUALS,
    Index,
    Place,
    Term,
    bound,
    is_greater,
    replaced,
    subterms,
    unify,
    weight,
)

Spot = tuple[Clause, Literals, int, Place]
"""A clause, its literals (perhaps renamed), which of those, and a place in that one's atom."""


class Partners:
    """The clauses that have been taken up, filed by what they can do."""

    def __init__(self, retired: set[Clause], *, selects: bool, has_equality: bool) -> None:
        self._retired, self._selects, self._has_equality = retired, selects, has_equality
        self._atoms = {True: Index[Spot](), False: Index[Spot]()}
        self._sides, self._subterms = Index[Spot](), Index[Spot]()

    def consequences(self, clause: Clause) -> Iterator[Clause]:
        """File it, and derive all that follows from it in one step."""
        eligible, apart = self._eligible(clause.literals), numbered(clause.literals, -1)
        for number in eligible:
            for index, _, term, place in self._roles(apart[number]):
                index.add(term, (clause, apart, number, place))
        for number in eligible:
            yield from _from_itself(clause, number)
            for index, opposite, term, place in self._roles(clause.literals[number]):
                own = clause, clause.literals, number, place
                for other in opposite.near(term):
                    if other[0] in self._retired:
                        continue
                    if index is self._sides or index is self._subterms:
                        yield from _superposed(
                            *((own, other) if index is self._sides else (other, own))
                        )
                    else:
                        yield from _resolved(own, other)

    def _eligible(self, literals: Literals) -> list[int]:
        numbers = [number for number, (_, term) in enumerate(literals) if term[0] != ANSWER]
        if self._selects and (denials := [each for each in numbers if not literals[each][0]]):
            return [max(denials, key=lambda number: weight(literals[number][1]))]
        sides = {number: _sides_of(literals[number][1]) for number in numbers}
        every = [side for own in sides.values() for side in own]
        return [
            number
            for number, own in sides.items()
            if not any(all(is_greater(other, side) for side in own) for other in every)
        ]

    def _roles(self, literal: Literal) -> Iterator[tuple[Index[Spot], Index[Spot], Term, Place]]:
        """Where it is filed, where its partners are, and the term in question with its place."""
        sign, atom = literal
        steps = range(1, len(atom)) if self._has_equality else ()
        if atom[0] != EQUALS:
            yield self._atoms[sign], self._atoms[not sign], atom, ()
        for step in steps:
            if atom[0] == EQUALS and is_greater(atom[3 - step], atom[step]):
                continue
            if atom[0] == EQUALS and sign:
                yield self._sides, self._subterms, atom[step], (step,)
            for place, term in subterms(atom[step], (step,)):
                yield self._subterms, self._sides, term, place


def _resolved(one: Spot, other: Spot) -> Iterator[Clause]:
    (clause, literals, number, _), (partner, theirs, their_number, _) = one, other
    if (binding := unify(theirs[their_number][1], literals[number][1])) is not None:
        rest = _without(literals, number) + _without(theirs, their_number)
        yield derived(rest, "resolution", (clause, partner), binding)


def _superposed(source: Spot, target: Spot) -> Iterator[Clause]:
    """Put one side of an equation in place of the other, unless that makes the term greater."""
    (clause, literals, number, [step]), (partner, theirs, their_number, place) = source, target
    old, new = literals[number][1][step], literals[number][1][3 - step]
    sign, atom = theirs[their_number]
    inner = atom
    for each in place:
        inner = inner[each]
    if (binding := unify(old, inner)) is None:
        return
    before, after = bound(old, binding), bound(new, binding)
    if before != after and not is_greater(after, before):
        rest = _without(theirs, their_number) + _without(literals, number)
        changed = sign, replaced(atom, place, new)
        parents = (clause, partner) if literals is clause.literals else (partner, clause)
        yield derived((changed, *rest), "paramodulation", parents, binding)


def _from_itself(clause: Clause, number: int) -> Iterator[Clause]:
    (sign, atom), rest = clause.literals[number], _without(clause.literals, number)
    if not sign:
        if atom[0] == EQUALS and (binding := unify(atom[1], atom[2])) is not None:
            yield derived(rest, "reflexivity", (clause,), binding)
        return
    for other in (term for affirms, term in rest if affirms and term[0] == atom[0]):
        if atom[0] != EQUALS:
            if (binding := unify(atom, other)) is not None:
                yield derived(rest, "factoring", (clause,), binding)
            continue
        for own, theirs in ((1, 1), (1, 2), (2, 1), (2, 2)):
            if (binding := unify(atom[own], other[theirs])) is not None:
                differ = False, (EQUALS, atom[3 - own], other[3 - theirs])
                yield derived((differ, *rest), "factoring", (clause,), binding)


def _sides_of(atom: Term) -> tuple[Term, ...]:
    return atom[1:] if atom[0] == EQUALS else (atom,)


def _without(literals: Literals, number: int) -> Literals:
    return literals[:number] + literals[number + 1 :]
