"""Solutions as a result, and the parts that the built-in problems' reports share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

from gumption.core.figures import bar_panels
from gumption.core.report import Section
from gumption.core.text import aligned, counted, duration, wrapped
from gumption.solve.attempts import draw_bars
from gumption.solve.budgets import status_after, why_stopped
from gumption.solve.outcomes import Outcome

_LADDER = (
    "forward checks ahead, and takes the variables in order. mrv takes the one with the fewest "
    "values, and lcv also its least constraining value. ac3 follows up every change. weighted "
    "also learns which variables fail. Grey marks one that was stopped."
)


class Effort(NamedTuple):
    algo: str
    guesses: int
    dead_ends: int
    seconds: float
    stopped_by: str

    @property
    def sentence(self) -> str:
        work = f"{counted(self.guesses, 'guess')} and met {counted(self.dead_ends, 'dead end')}"
        text = f"It made {work} in {duration(self.seconds)}."
        return f"{text} {why_stopped(self.stopped_by)}" if self.stopped_by else text

    @property
    def cells(self) -> dict[str, str]:
        counts = {"Guesses": f"{self.guesses:,}", "Dead ends": f"{self.dead_ends:,}"}
        return counts | {"Time": duration(self.seconds)}

    @property
    def rank(self) -> tuple[bool, int]:
        """Lower is better."""
        return bool(self.stopped_by), self.guesses

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"stopped_by": self.stopped_by or None}


@dataclass(frozen=True, repr=False, kw_only=True)
class Assignments(Outcome):
    solutions: Sequence[dict[Any, Any]]
    count: int
    is_complete: bool
    """Whether there are no more than `count`."""
    parts: int
    effort: Effort

    @property
    def solution(self) -> dict[Any, Any] | None:
        return self.solutions[0] if self.solutions else None

    @property
    def status(self) -> str:
        if self.effort.stopped_by:
            return status_after(self.effort.stopped_by)
        return "solved" if self.count else "unsolvable"

    @property
    def verdict(self) -> str:
        if self.count.bit_length() > 200:
            found = f"about 2^{self.count.bit_length() - 1} solutions"
        else:
            found = counted(self.count, "solution")
        text = f"It has {found}." if self.is_complete else f"Found {found}, and there may be more."
        apart = f" Its {self.parts:,} independent parts were solved apart." * (self.parts > 1)
        if not self.count:
            text = "There is no solution." if self.is_complete else "Found no solution yet."
        return f"{text}{apart} {self.effort.sentence}"

    def cut_to(self, limit: int) -> Self:
        if len(self.solutions) <= limit:
            return self
        effort, kept = self.effort._replace(stopped_by="--limit"), self.solutions[:limit]
        return replace(self, solutions=kept, count=limit, is_complete=False, effort=effort)

    def details(self) -> dict[str, Any]:
        found = {"count": self.count, "complete": self.is_complete, "solutions": self.solutions}
        return found | self.effort.to_json()

    def lines(self) -> list[str]:
        pairs = [f"{name}={value!r}" for name, value in (self.solution or {}).items()]
        return [self.verdict, *filter(None, [wrapped(pairs, ", ")])]

    def __repr__(self) -> str:
        return f"Assignments(status={self.status!r}, solution={self.solution!r:.200})"


def compared_lines(efforts: Sequence[Effort]) -> list[str]:
    return ["", aligned(_rows(efforts))] if len(efforts) > 1 else []


def compared_sections(efforts: Sequence[Effort]) -> list[Section]:
    if len(efforts) < 2:
        return []
    finished = [not each.stopped_by for each in efforts]
    draws = {
        "Guesses": partial(draw_bars, [each.guesses for each in efforts], finished),
        "Seconds": partial(draw_bars, [each.seconds for each in efforts], finished),
    }
    picture = bar_panels("comparison", [each.algo for each in efforts], draws)
    return [Section("The algorithms", _LADDER, picture, rows=_rows(efforts), wide=True)]


def _rows(efforts: Sequence[Effort]) -> list[dict[str, str]]:
    return [
        {"Algorithm": each.algo, **each.cells, "Finished": "no" if each.stopped_by else "yes"}
        for each in efforts
    ]
