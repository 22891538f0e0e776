"""`gumption solve sat`: whether propositional clauses can all be true."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from numbers import Integral
from pathlib import Path
from typing import Any

from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError
from gumption.core.files import read_text
from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_seconds
from gumption.core.text import duration, wrapped
from gumption.solve.budgets import (
    Budget,
    Progress,
    announce_reading,
    silent,
    status_after,
    why_stopped,
)
from gumption.solve.logic.satisfying import satisfy
from gumption.solve.outcomes import Outcome, counted, open_run

_HEADER = re.compile(r"p\s+cnf\s+(\d{1,12})\s+(\d{1,12})", re.IGNORECASE)
_NOT_A_LITERAL = re.compile(r"(?<!\S)(?![-+]?[0-9]{1,12}(?!\S))\S+")
_SECONDS, _MOST_MEGABYTES, _MOST_VARIABLES = 300.0, 500, 20_000_000


@dataclass(frozen=True, repr=False, kw_only=True)
class Satisfaction(Outcome):
    model: list[int] | None
    """Each variable's number, with a minus if it is false."""
    variables: int
    clauses: int
    seconds: float
    stopped_by: str

    @property
    def status(self) -> str:
        if self.stopped_by:
            return status_after(self.stopped_by)
        return "unsatisfiable" if self.model is None else "satisfiable"

    @property
    def verdict(self) -> str:
        clauses, time = counted(self.clauses, "clause"), duration(self.seconds)
        if self.stopped_by:
            return f"Undecided after {time}. {why_stopped(self.stopped_by)}"
        if self.model is None:
            return f"Unsatisfiable: nothing makes its {clauses} true at once. CaDiCaL took {time}."
        return f"Satisfiable: the model was checked against its {clauses}. CaDiCaL took {time}."

    def details(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("model", "variables", "clauses", "seconds")}

    def lines(self) -> list[str]:
        return [*filter(None, [wrapped(self.model or (), " ")]), self.verdict]

    def headline(self) -> dict[str, str]:
        sizes = {"Variables": f"{self.variables:,}", "Clauses": f"{self.clauses:,}"}
        return {"Status": self.status, **sizes, "Time": duration(self.seconds)}

    def sections(self, run: RunFolder) -> list[Section]:
        if not self.model:
            return []
        run.write_table("model", ("variable", "value"), ((abs(n), n > 0) for n in self.model))
        text = "A minus marks a variable that is false. model.csv has them all."
        return [Section("The model", text, listing=wrapped(self.model, " ", 2000))]


def sat(
    source: str | Path | Iterable[Iterable[int]],
    *,
    seconds: float | None = None,
    out: str | Path | None = None,
    progress: Progress = silent,
) -> Satisfaction:
    """`source` is a DIMACS file, or clauses as lists of numbers, with a minus for "not"."""
    check_seconds(seconds)
    if isinstance(source, str | Path):
        announce_reading(Path(source), progress)
        clauses, declared = _read(Path(source))
    else:
        clauses, declared = _listed(source), 0
    count = max(declared, max(map(abs, chain.from_iterable(clauses)), default=0))
    if count > _MOST_VARIABLES:
        raise InputError(f"It has {count:,} variables, and the limit is {_MOST_VARIABLES:,}.")
    name, model = name_of(source, "clauses"), None
    run = open_run(out, "solve-sat", name, {"seconds": seconds})
    with (budget := Budget(seconds, progress, _SECONDS)):
        true = budget.finish(satisfy(clauses), lambda: f"{budget.clock.wall:.0f} s so far")
        if true is not None:
            model = [number if number in true else -number for number in range(1, count + 1)]
    effort: dict[str, Any] = {"seconds": budget.clock.counted, "stopped_by": budget.stopped_by}
    result = Satisfaction(model=model, variables=count, clauses=len(clauses), **effort)
    return result.reported(
        run, f"Satisfying {name}", command_line("solve sat", source, seconds=seconds)
    )


def _listed(source: Iterable[Iterable[int]]) -> list[list[int]]:
    clauses = [list(each) if isinstance(each, Iterable) else [0] for each in source]
    if not all(isinstance(each, Integral) and each for each in chain.from_iterable(clauses)):
        raise InputError("A clause is a list of whole numbers other than 0.")
    return [list(map(int, each)) for each in clauses]


def _read(file: Path) -> tuple[list[list[int]], int]:
    header, clauses, unended = None, list[list[int]](), list[int]()
    for number, line in enumerate(read_text(file, _MOST_MEGABYTES).splitlines(), start=1):
        if (text := line.strip()) == "%":  # SATLIB's files end so, before a stray 0.
            break
        if not text or text[0] in "cC#%" or (not header and (header := _HEADER.fullmatch(text))):
            continue
        if wrong := _NOT_A_LITERAL.search(line):
            raise InputError(
                f"{file}, line {number}, column {wrong.start() + 1}: expected a whole number "
                f"or 'p cnf VARIABLES CLAUSES', but found {wrong[0]!r:.40}."
            )
        for literal in map(int, text.split()):
            if literal:
                unended.append(literal)
            else:
                clauses.append(unended)
                unended = []
    clauses += [unended] * bool(unended)
    if header and len(clauses) == int(header[2]) + 1 and not clauses[-1]:
        clauses.pop()
    if header and (len(clauses) < int(header[2]) or not all(clauses[int(header[2]) :])):
        raise InputError(
            f"{file} promises {counted(int(header[2]), 'clause')} and has {len(clauses):,}. "
            "End each with 0, and mend the 'p cnf' line or the file."
        )
    if not header and (unended or not clauses or not all(clauses)):
        raise InputError(f"{file} needs the line 'p cnf VARIABLES CLAUSES', and a 0 after each.")
    return clauses, int(header[1]) if header else 0
