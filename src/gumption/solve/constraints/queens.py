"""`gumption solve queens`: a queen in each row, and no two in a column or on a diagonal."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gumption.core.commands import command_line
from gumption.core.errors import InputError
from gumption.core.figures import ORANGE, chart
from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least, check_seconds
from gumption.core.text import Progress, wrapped
from gumption.solve.attempts import until_interrupted
from gumption.solve.budgets import silent
from gumption.solve.constraints.problems import COMPARED_SECONDS, MAX_SIZE, MOST_LISTED, Constraints
from gumption.solve.constraints.results import (
    Assignments,
    Effort,
    compared_lines,
    compared_sections,
)
from gumption.solve.constraints.running import algorithms_for
from gumption.solve.outcomes import Outcome, open_run

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LARGEST_DRAWN = 40


@dataclass(frozen=True, repr=False, kw_only=True)
class Queens(Outcome):
    size: int
    attempts: Sequence[Assignments]

    @property
    def best(self) -> Assignments:
        return min(self.attempts, key=lambda each: each.effort.rank)

    @property
    def status(self) -> str:
        return self.best.status

    @property
    def solutions(self) -> list[list[int]]:
        """Each gives every row's column, from 1."""
        return [[each[row] for row in range(self.size)] for each in self.best.solutions]

    @property
    def solution(self) -> list[int] | None:
        return next(iter(self.solutions), None)

    @property
    def count(self) -> int | None:
        """Of all solutions, if that is known."""
        return self.best.count if self.best.is_complete else None

    @property
    def verdict(self) -> str:
        return self.best.verdict

    def details(self) -> dict[str, Any]:
        found = {"solution": self.solution, "solutions": self.solutions, "count": self.count}
        attempts = [effort.to_json() for effort in self._efforts]
        return found | self.best.effort.to_json() | {"attempts": attempts}

    def lines(self) -> list[str]:
        shown = [wrapped(columns, " ") for columns in self.solutions]
        if len(shown) == 1 and self.size <= _LARGEST_DRAWN:
            across = range(1, self.size + 1)
            shown += [" ".join(".Q"[at == own] for at in across) for own in self.solutions[0]]
        return [*shown, self.verdict, *compared_lines(self._efforts)]

    def headline(self) -> dict[str, str]:
        return {"Solutions found": f"{self.best.count:,}", **self.best.effort.cells}

    def sections(self, run: RunFolder) -> list[Section]:
        sections = compared_sections(self._efforts)
        if self.solution:
            header = [f"row_{row + 1}" for row in range(self.size)]
            run.write_table("solutions", header, self.solutions)
        # A count keeps no solution, so one is found again to be drawn.
        if not (columns := self.solution or (self.best.count and queens(self.size).solution)):
            return sections
        board = chart("board", "Column", "Row", partial(self._draw, columns), square=True)
        return [Section("A solution", picture=board), *sections]

    @property
    def _efforts(self) -> list[Effort]:
        return [each.effort for each in self.attempts]

    def _draw(self, columns: Sequence[int], axes: Axes) -> None:
        edges = 0.5, self.size + 0.5, self.size + 0.5, 0.5
        shades = np.indices((self.size,) * 2).sum(axis=0) % 2 * (self.size <= _LARGEST_DRAWN)
        axes.imshow(shades, cmap="Greys", vmin=0, vmax=6, extent=edges, interpolation="none")
        rows, size = range(1, self.size + 1), max(1.5, 200 / self.size)
        axes.plot(columns, rows, "o", color=ORANGE, markersize=size)
        axes.locator_params(integer=True)
        axes.grid(visible=False)


def queens(
    size: int,
    algo: str | None = None,
    *,
    count: bool = False,
    all: bool = False,
    compare: bool = False,
    limit: int | None = None,
    seconds: float | None = None,
    max_size: int | None = None,
    out: str | Path | None = None,
    progress: Progress = silent,
) -> Queens:
    """One way to place them; or `all`, up to `limit`; or their `count`."""
    if not (isinstance(size, int | np.integer) and size >= 1):
        raise InputError(f"The number of queens must be a whole number from 1, not {size!r}.")
    check_at_least(limit=(limit, 1), max_size=(max_size, 1))
    check_seconds(seconds)
    if 4 * size**2 > (max_size or MAX_SIZE):
        raise InputError(f"{size:,} queens need --max-size {4 * size**2}.")
    names, model = algorithms_for(algo, compare=compare), _model(int(size))
    options: dict[str, Any] = {"algo": algo, "count": count, "all": all, "compare": compare}
    options |= {"limit": limit, "seconds": seconds, "max_size": max_size}
    run = open_run(out, "solve-queens", str(size), options, always=compare)
    solve: Any = partial(model.all, limit=limit or MOST_LISTED) if all else model.solve
    solve = model.count if count and not all else solve
    allowed = seconds or (COMPARED_SECONDS if compare else None)
    if len(names) > 1:
        model.prepare(progress)
    attempts = until_interrupted(
        solve(None, name, seconds=allowed, progress=progress) for name in names
    )
    command = command_line("solve queens", str(size), **options)
    return Queens(size=size, attempts=attempts).reported(run, f"{size:,} queens", command)


def _model(size: int) -> Constraints:
    """From the middle outwards, where a queen attacks the most, which fails soonest."""
    rows = sorted(range(size), key=lambda row: abs(2 * row + 1 - size))
    model = Constraints(max_size=4 * size**2)
    model.variables(rows, [row + 1 for row in rows])
    for slope in (0, 1, -1):
        model.all_different(rows, [slope * row for row in rows])
    return model
