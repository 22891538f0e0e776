"""What every search gives back, and the parts that their reports share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from gumption.core.figures import bar_panels
from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.core.text import aligned, duration
from gumption.solve.attempts import draw_bars, write_attempts
from gumption.solve.outcomes import Outcome, plain, shown
from gumption.solve.searching.running import INFORMED, Attempt, Status

_ORDER = ("solved", "unsolvable", "interrupted", "limit")


@dataclass(frozen=True, repr=False, kw_only=True)
class Solution(Outcome):
    """The best of one or more attempts. Each kind of problem adds its own plan and pictures."""

    noun: ClassVar = "path"
    steps_are_equal: bool = False
    trusts_estimates: bool = False
    """Whether the heuristic is the user's, and so might overestimate."""
    attempts: Sequence[Attempt]

    @property
    def best(self) -> Attempt:
        """The shortest, and of those, the first that is sure to be."""
        return min(
            self.attempts,
            key=lambda each: (
                _ORDER.index(each.status),
                round(each.length or 0, 9),
                not self._is_optimal(each),
                each.generated,
            ),
        )

    @property
    def status(self) -> Status:
        return self.best.status

    @property
    def length(self) -> float | None:
        return plain(self.best.length)

    @property
    def generated(self) -> int:
        return self.best.generated

    @property
    def optimal(self) -> bool:
        return self._is_optimal(self.best)

    @property
    def verdict(self) -> str:
        best = self.best
        states = f"{best.generated:,} {'unique ' * best.counts_are_unique}states"
        effort = f"{best.method.name} generated {states} in {duration(best.seconds)}."
        if best.status == "solved":
            proviso = ", unless the heuristic overestimates" * self.trusts_estimates
            sure = f"None is shorter{proviso * (best.method.algo in INFORMED)}."
            claim = sure if self.optimal else "A shorter one may exist."
            return f"Found a {self.noun} of length {shown(best.length)}. {claim} {effort}"
        if best.status == "unsolvable":
            return f"There is no {self.noun}: everything within reach was tried. {effort}"
        if best.status == "interrupted":
            return f"Interrupted before it found a {self.noun}. {effort}"
        return f"Stopped at the limit, with no {self.noun} yet. {effort} Raise {best.stopped_by}."

    @property
    def rows(self) -> list[dict[str, str]]:
        return [
            {
                "Algorithm": each.method.name,
                "Status": each.status,
                "Length": shown(each.length),
                "Generated": f"{each.generated:,}" + "*" * (not each.counts_are_unique),
                "Expanded": f"{each.expanded:,}",
                "Time": duration(each.seconds),
            }
            for each in self.attempts
        ]

    def shown_plan(self) -> list[str]:
        """For a terminal."""
        return []

    def plan_sections(self, run: RunFolder) -> list[Section]:
        """For a report. It may write tables too."""
        return []

    def to_json(self) -> dict[str, Any]:
        attempts = [self._describe(attempt) for attempt in self.attempts]
        own = self._describe(self.best) | self.details()
        return own | {"attempts": attempts, "run": self.run and str(self.run)}

    def headline(self) -> dict[str, str]:
        return {
            "Length": shown(self.best.length),
            "States generated": f"{self.best.generated:,}",
            "Time": duration(self.best.seconds),
        }

    def sections(self, run: RunFolder) -> list[Section]:
        write_attempts(run, list(map(self._describe, self.attempts)))
        return [*self._comparison(), *self.plan_sections(run)]

    def lines(self) -> list[str]:
        lines = [self.verdict, *self.shown_plan()]
        if len(self.attempts) > 1:
            lines += ["", aligned(self.rows), *filter(None, [self._footnote])]
        return lines

    def __repr__(self) -> str:
        return f"{type(self).__name__}(status={self.status!r}, length={self.length})"

    @property
    def _footnote(self) -> str:
        repeats = not all(attempt.counts_are_unique for attempt in self.attempts)
        return repeats * "* It forgot some states, which then count more than once."

    def _is_optimal(self, attempt: Attempt) -> bool:
        method = attempt.method
        sure = method.finds_the_cheapest or (self.steps_are_equal and method.finds_the_fewest_steps)
        return sure and attempt.status == "solved"

    def _describe(self, attempt: Attempt) -> dict[str, Any]:
        return {
            "status": attempt.status,
            "algo": attempt.method.algo,
            "heuristic": attempt.method.heuristic,
            "length": plain(attempt.length),
            "optimal": self._is_optimal(attempt),
            "generated": attempt.generated,
            "unique": attempt.counts_are_unique,
            "expanded": attempt.expanded,
            "seconds": attempt.seconds,
        }

    def _comparison(self) -> list[Section]:
        if len(self.attempts) < 2:
            return []
        measures: dict[str, Sequence[float]] = {
            "Seconds": [each.seconds for each in self.attempts],
            "States generated": [each.generated for each in self.attempts],
            "Length": [each.length or 0 for each in self.attempts],
        }
        solved = [each.status == "solved" for each in self.attempts]
        draws = {name: partial(draw_bars, values, solved) for name, values in measures.items()}
        picture = bar_panels("comparison", [each.method.name for each in self.attempts], draws)
        text = f"Grey marks an attempt that found no {self.noun}. {self._footnote}"
        return [Section("The algorithms", text, picture, rows=self.rows, wide=True)]
