"""`gumption solve sat`: whether propositional clauses can all be true."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError
from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_seconds
from gumption.core.text import Progress, counted, duration, wrapped
from gumption.solve.budgets import Budget, announce_reading, silent, status_after, why_stopped
from gumption.solve.logic.dimacs import listed_clauses, read_dimacs
from gumption.solve.logic.satisfying import Cnf, core_of, satisfy
from gumption.solve.outcomes import Outcome, open_run

_SECONDS, _MOST_VARIABLES, _MOST_SHOWN = 300.0, 20_000_000, 30


@dataclass(frozen=True, repr=False, kw_only=True)
class Satisfaction(Outcome):
    model: list[int] | None
    """Each variable's number, with a minus if it is false."""
    variables: int
    cnf: Cnf
    seconds: float
    stopped_by: str

    @property
    def clauses(self) -> int:
        return len(self.cnf)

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
        answer = {"satisfiable": "yes", "unsatisfiable": "no"}.get(self.status, "unknown")
        sizes = {"Variables": f"{self.variables:,}", "Clauses": f"{self.clauses:,}"}
        return {"Satisfiable": answer, **sizes, "Time": duration(self.seconds)}

    def sections(self, run: RunFolder) -> list[Section]:
        widths = sorted(Counter(map(len, self.cnf)).items())[:_MOST_SHOWN]
        shape = {counted(width, "literal"): f"{count:,}" for width, count in widths}
        evidence = []
        if self.model:
            run.write_table("model", ("variable", "value"), ((abs(n), n > 0) for n in self.model))
            text = "A minus marks a variable that is false. model.csv has them all."
            evidence = [Section("The model", text, listing=wrapped(self.model, " ", 2000))]
        elif self.status == "unsatisfiable":
            evidence = [self._conflict(run, core_of(self.cnf))]
        return [*evidence, Section("The clauses, by length", table=shape)]

    def _conflict(self, run: RunFolder, core: Sequence[int] | None) -> Section:
        if not core:
            text = "CaDiCaL's search was complete. Naming the clauses at fault would take too long."
            return Section("Why not", text)
        rows = [(place + 1, f"({' '.join(map(str, self.cnf[place]))})") for place in core]
        run.write_table("core", ("clause", "literals"), rows)
        text = f"By themselves, {len(core):,} of its {counted(self.clauses, 'clause')} cannot all "
        text += "be true, though fewer might do. core.csv has each, with its place in the file."
        listing = "\n".join(f"{place:>5}  {literals}" for place, literals in rows[:_MOST_SHOWN])
        return Section("The clauses at fault", text, listing=listing)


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
        clauses, declared = read_dimacs(Path(source))
    else:
        clauses, declared = listed_clauses(source), 0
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
    result = Satisfaction(model=model, variables=count, cnf=clauses, **effort)
    return result.reported(
        run, f"Satisfiability of {name}", command_line("solve sat", source, seconds=seconds)
    )
