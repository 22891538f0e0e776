"""`gumption solve grid FILE.scen`: every problem in one of MovingAI's scenario files."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gumption.core.clock import Stopwatch
from gumption.core.commands import command_line
from gumption.core.errors import InputError
from gumption.core.figures import BLUE, chart, thinned
from gumption.core.interrupts import deferred_interrupt
from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.core.text import Progress, duration
from gumption.core.workers import default_count
from gumption.solve.budgets import silent
from gumption.solve.compiling import timing
from gumption.solve.maps.landmarks import with_landmarks
from gumption.solve.maps.problem import Grid, Map
from gumption.solve.maps.reading import read_map
from gumption.solve.maps.scenario_files import Answer, read_scenarios
from gumption.solve.outcomes import Outcome, open_run
from gumption.solve.searching.running import Limits, Method, attempt, choose_methods

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WORTH_LANDMARKS = 100  # Problems.


@dataclass(frozen=True, repr=False, kw_only=True)
class Scenarios(Outcome):
    area: Map
    total: int
    answers: Sequence[Answer]
    checked: bool
    """The file's lengths are for 8 neighbours."""
    seconds: float

    @property
    def solved(self) -> int:
        return sum(answer.length is not None for answer in self.answers)

    @property
    def matched(self) -> int | None:
        return sum(answer.matches for answer in self.answers) if self.checked else None

    @property
    def status(self) -> str:
        if len(self.answers) < self.total:
            return "interrupted"
        return "solved" if self.solved == self.total else "unsolvable"

    @property
    def verdict(self) -> str:
        text = f"Solved {self.solved:,} of {self.total:,} problems in {duration(self.seconds)}."
        if not self.checked:
            return f"{text} The file's lengths are for 8 neighbours, so they were not compared."
        text += f" {self.matched:,} have the length that the file gives as optimal."
        odd = next((answer for answer in self.answers if not answer.matches), None)
        return f"{text} The first that differs is on line {odd.line}." if odd else text

    def details(self) -> dict[str, Any]:
        counts = {"problems": self.total, "solved": self.solved, "matched": self.matched}
        return counts | {"lengths": [each.length for each in self.answers], "seconds": self.seconds}

    def headline(self) -> dict[str, str]:
        return {"Problems": f"{self.total:,}", "Time": duration(self.seconds)}

    def sections(self, run: RunFolder) -> list[Section]:
        header = "line", "start_x", "start_y", "goal_x", "goal_y", *Answer._fields[3:]
        rows = ((a.line, *self.area.points(a[1:3]).ravel().tolist(), *a[3:]) for a in self.answers)
        run.write_table("problems", header, rows)
        effort = chart("effort", "Optimal length", "States generated", self._draw)
        return [Section("Effort", "A dot for each problem, up to a thousand.", effort)]

    def _draw(self, axes: Axes) -> None:
        some = self.answers[thinned(len(self.answers))]
        axes.plot([a.stated for a in some], [a.generated for a in some], ".", color=BLUE)


def scenarios(
    file: str | Path,
    source: Any = None,
    algo: str = "astar",
    *,
    neighbours: int = 8,
    weight: float | None = None,
    wall: float | None = None,
    read: Mapping[str, object] | None = None,
    max_cells: int | None = None,
    out: str | Path | None = None,
    progress: Progress = silent,
) -> Scenarios:
    """Solve each problem and check its length. The map is found beside the file, unless given."""
    method, *others = choose_methods(algo, weight, None)
    if others or method.algo in ("ids", "idastar"):
        raise InputError("A .scen file takes one of astar, ucs, greedy, bfs, dfs and ehc.")
    reading: dict[str, Any] = {"wall": wall, "read": read, "max_cells": max_cells}
    area, problems = read_scenarios(Path(file), source, partial(read_map, **reading))
    grid, clock = area.problem(0, neighbours), Stopwatch()
    options = {"scen": str(file), "algo": algo, "neighbours": neighbours, "weight": weight}
    run, answers = open_run(out, "solve-grid", area.name, options), list[Answer]()
    with timing(clock, progress), deferred_interrupt() as interrupted:
        if method.algo == "astar" and area.costs is None and len(problems) >= _WORTH_LANDMARKS:
            grid = with_landmarks(grid, problems[-1].start)
        with ThreadPoolExecutor(default_count()) as threads:
            for answer in threads.map(partial(_solve, area, grid, method), problems):
                answers.append(answer)
                progress(f"{len(answers):,} of {len(problems):,} problems")
                if interrupted.is_set():
                    threads.shutdown(cancel_futures=True)
                    break
    result = Scenarios(
        area=area,
        total=len(problems),
        answers=answers,
        checked=neighbours == 8,
        seconds=clock.counted,
    )
    named = options | reading | {"scen": None if source is None else file}
    command = command_line("solve grid", file if source is None else source, **named)
    return result.reported(run, f"Paths across {area.name}", command)


def _solve(area: Map, grid: Grid, method: Method, problem: Answer) -> Answer:
    grid, limits = grid._replace(goal=area.place(problem.goal)), Limits(stored=len(grid.passable))
    found = attempt(grid, problem.start, method, limits, area.length, silent)
    return problem._replace(length=found.length, generated=found.generated)
