"""Propositional clauses, solved by CaDiCaL through PySAT. A literal is a signed number."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pysat.solvers import Solver

Cnf = Sequence[Sequence[int]]

_STRETCH = 25_000  # Conflicts between looks at the clock.


def satisfy(
    clauses: Cnf, stretch: int = _STRETCH, turns: int = 1
) -> Generator[None, None, set[int] | None]:
    """The true variables of a checked model, or None. It pauses for `turns` after each stretch."""
    if not all(clauses):
        return None
    with _loaded(clauses) as solver:
        while (is_satisfiable := _run(solver, [], stretch)) is None:
            yield from [None] * turns
        if not is_satisfiable:
            return None
        true = {literal for literal in solver.get_model() or () if literal > 0}
    if not all(any((abs(each) in true) == (each > 0) for each in clause) for clause in clauses):
        raise RuntimeError("The SAT solver's model is wrong. Please report this fault.")
    return true


def core_of(clauses: Cnf, variables: int) -> list[int] | None:
    """Some of unsatisfiable clauses that are so by themselves, if that is quick to find."""
    switches = range(variables + 1, variables + 1 + len(clauses))
    with _loaded(
        [[*each, -switch] for each, switch in zip(clauses, switches, strict=True)]
    ) as solver:
        if _run(solver, list(switches), _STRETCH) is None:
            return None
        return sorted(map(switches.index, solver.get_core()))


def _loaded(clauses: Cnf) -> Any:
    return Solver(name="cadical195", bootstrap_with=clauses)


def _run(solver: Any, assumptions: list[int], conflicts: int) -> bool | None:
    """In the main thread, PySAT would take over Ctrl-C, and leave it blocked afterwards."""
    solver.conf_budget(conflicts)
    with ThreadPoolExecutor(1) as thread:
        verdict: bool | None = thread.submit(solver.solve_limited, assumptions).result()
    return verdict
