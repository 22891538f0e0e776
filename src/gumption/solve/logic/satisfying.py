"""Propositional clauses, solved by CaDiCaL through PySAT. A literal is a signed number."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

from pysat.solvers import Solver

Cnf = Sequence[Sequence[int]]

_STRETCH = 25_000  # Conflicts between looks at the clock.
_MOST_EXPLAINED = 20_000  # Clauses.


def satisfy(
    clauses: Cnf, stretch: int = _STRETCH, turns: int = 1
) -> Generator[None, None, set[int] | None]:
    """The true variables of a checked model, or None. It pauses for `turns` after each stretch."""
    if not all(clauses):
        return None
    packed, variables = _packed(clauses)
    with _loaded(packed) as solver:
        while (is_satisfiable := _run(solver, [], stretch)) is None:
            yield from [None] * turns
        if not is_satisfiable:
            return None
        true = {variables[literal] for literal in solver.get_model() or () if literal > 0}
    if not all(any((abs(each) in true) == (each > 0) for each in clause) for clause in clauses):
        raise RuntimeError("The SAT solver's model is wrong. Please report this fault.")
    return true


def core_of(clauses: Cnf) -> list[int] | None:
    """Some of unsatisfiable clauses that are so by themselves, if that is quick to find."""
    if len(clauses) > _MOST_EXPLAINED:
        return None
    packed, variables = _packed(clauses)
    switches = range(len(variables), len(variables) + len(clauses))
    switched = [[*each, -switch] for each, switch in zip(packed, switches, strict=True)]
    with _loaded(switched) as solver:
        if _run(solver, list(switches), _STRETCH) is None:
            return None
        return sorted(map(switches.index, solver.get_core()))


def _packed(clauses: Cnf) -> tuple[Cnf, Sequence[int]]:
    """CaDiCaL takes room for every number up to the highest, so a few high ones are renumbered.

    It also gives, for each number from 0, the variable that it stands for.
    """
    used = {0, *map(abs, chain.from_iterable(clauses))}
    if max(used) < 2 * len(used):
        return clauses, range(max(used) + 1)
    variables = sorted(used)
    new = {sign * old: sign * number for number, old in enumerate(variables) for sign in (1, -1)}
    return [[new[literal] for literal in each] for each in clauses], variables


def _loaded(clauses: Cnf) -> Any:
    return Solver(name="cadical195", bootstrap_with=clauses)


def _run(solver: Any, assumptions: list[int], conflicts: int) -> bool | None:
    """In the main thread, PySAT would take over Ctrl-C, and leave it blocked afterwards."""
    solver.conf_budget(conflicts)
    with ThreadPoolExecutor(1) as thread:
        verdict: bool | None = thread.submit(solver.solve_limited, assumptions).result()
    return verdict
