"""A world in which every clause is true, which shows that the goal does not follow."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from gumption.solve.logic.clauses import ANSWER, Clause
from gumption.solve.logic.satisfying import core_of, satisfy
from gumption.solve.logic.saturation import Findings, Method, saturate
from gumption.solve.logic.terms import EQUALS, Term, text_of

_Flat = list[tuple[bool, str, bool, tuple[int, ...]]]
"""Of each literal: its sign, its symbol, whether that is a function, and its variables."""

_MOST_INSTANCES, _LARGEST_WORLD = 300_000, 12
_EXPLAINING_STEPS = 3000


def decide_ground(clauses: Sequence[Clause], findings: Findings, *, explains: bool) -> Method:
    """With no variables and no equality. A short proof is then sought in the clauses at fault."""
    numbers = _numbering()
    cnf = [
        [numbers[atom] * (1 if sign else -1) for sign, atom in each.literals] for each in clauses
    ]
    true = yield from satisfy(cnf)
    if true is not None:
        named = {text_of(atom): number in true for atom, number in numbers.items()}
        findings.model = {name: value for name, value in named.items() if name[0] != "$"}
    elif explains and (core := core_of(cnf)):
        blamed = tuple(clauses[number] for number in core)
        for _ in itertools.islice(saturate(blamed, findings, selects=False), _EXPLAINING_STEPS):
            pass
        if findings.refutations:
            return True
        is_from_goal = any(each.is_from_goal for each in blamed)
        findings.refutations = [Clause((), "the SAT solver", blamed, is_from_goal=is_from_goal)]
    else:
        findings.refutations = [Clause((), "the SAT solver", is_from_goal=True)]
    findings.method = "the SAT solver"
    return True


def find_world(clauses: Sequence[Clause], findings: Findings) -> Method:
    """Of one thing, then two, and so on, by the SAT solver (McCune's MACE, 1994)."""
    flats = list(map(_flattened, clauses))
    functions = {(name, len(at) - 1): None for own, _ in flats for _, name, is_f, at in own if is_f}
    for size in range(1, _LARGEST_WORLD + 1):
        if sum(size**count for _, count in flats) > _MOST_INSTANCES:
            break
        numbers, cnf = _numbering(), []
        for step, clause in enumerate(_instances(flats, functions, size)):
            cnf.append([numbers[atom] * (1 if sign else -1) for sign, atom in clause])
            if not step % 50:
                yield
        if (true := (yield from satisfy(cnf, stretch=500, turns=200))) is not None:
            findings.method = "a search for small worlds"
            findings.model = {"things": list(range(1, size + 1))} | _described(numbers, true)
            return True
    return False


def _numbering() -> dict[Any, int]:
    return defaultdict(itertools.count(1).__next__)


def _flattened(clause: Clause) -> tuple[_Flat, int]:
    """With a variable for each term, so that P(f(x)) is f(x) != y | P(y). Also how many."""
    flat: _Flat = []
    slots: dict[Term, int] = {}

    def slot(term: Term) -> int:
        if term not in slots:
            arguments = tuple(map(slot, term[1:])) if type(term) is tuple else None
            slots[term] = len(slots)
            if arguments is not None:
                flat.append((False, term[0], True, (*arguments, slots[term])))
        return slots[term]

    for sign, atom in clause.literals:
        if atom[0] != ANSWER:
            flat.append((sign, atom[0], False, tuple(map(slot, atom[1:]))))
    return flat, len(slots)


def _instances(
    flats: Sequence[tuple[_Flat, int]], functions: dict[tuple[str, int], None], size: int
) -> Iterator[list[tuple[bool, Any]]]:
    things = range(1, size + 1)
    for name, arity in functions:  # Each has exactly one value.
        for arguments in itertools.product(things, repeat=arity):
            values = [(name, True, (*arguments, value)) for value in things]
            yield [(True, value) for value in values]
            yield from ([(False, a), (False, b)] for a, b in itertools.combinations(values, 2))
    for flat, count in flats:
        equations = [(sign, *at) for sign, name, _, at in flat if name == EQUALS]
        others = [literal for literal in flat if literal[1] != EQUALS]
        for values_ in itertools.product(things, repeat=count):
            if not any(sign == (values_[one] == values_[other]) for sign, one, other in equations):
                pick = values_.__getitem__
                yield [
                    (sign, (name, is_f, tuple(map(pick, at)))) for sign, name, is_f, at in others
                ]


def _described(numbers: dict[Any, int], true: set[int]) -> dict[str, object]:
    world: dict[str, object] = {}
    for (name, is_function, at), number in sorted(numbers.items()):
        if not name.startswith("$d") and (number in true or not is_function):
            arguments = at[:-1] if is_function else at
            text = text_of((name, *((str(each),) for each in arguments)))
            world[text] = at[-1] if is_function else number in true
    return world
