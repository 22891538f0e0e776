"""`gumption solve grid FILE.scen`: every problem in one of MovingAI's scenario files."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any, NamedTuple

from gumption.core.clock import Stopwatch
from gumption.core.commands import command_line
from gumption.core.errors import InputError
from gumption.core.figures import BLUE, chart, thinned
from gumption.core.files import read_text
from gumption.core.interrupts import deferred_interrupt
from gumption.core.kernels import announcing_compilation
from gumption.core.report import Report, Reported, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.text import duration
from gumption.core.workers import default_count
from gumption.solve.maps.landmarks import with_landmarks
from gumption.solve.maps.problem import Grid, Map
from gumption.solve.maps.reading import read_map
from gumption.solve.outcomes import open_run
from gumption.solve.searching.running import Limits, Method, attempt, choose_methods

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PROBLEM = re.compile(r"\d+\s+(.+?)" + r"\s+(\d{1,9})" * 6 + r"\s+(\d+\.?\d*(?:e[-+]?\d+)?)")
_PRECISION = 1e-5  # Some files give six figures.
_WORTH_LANDMARKS = 100  # Problems.


class Answer(NamedTuple):
    line: int
    start: int
    goal: int
    stated: float
    length: float | None = None
    generated: int = 0

    @property
    def matches(self) -> bool:
        return self.length is not None and math.isclose(
            self.length, self.stated, rel_tol=_PRECISION
        )


@dataclass(frozen=True)
class Scenarios(Reported):
    name: str
    total: int
    answers: Sequence[Answer] = field(repr=False)
    checked: bool
    """The file's lengths are for 8 neighbours."""
    seconds: float
    run: Path | None = None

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

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "problems": self.total,
            "solved": self.solved,
            "matched": self.matched,
            "lengths": [answer.length for answer in self.answers],
            "seconds": self.seconds,
            "run": self.run and str(self.run),
        }

    def lines(self) -> list[str]:
        return [self.verdict]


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
    progress: Callable[[str], object] = lambda line: None,
) -> Scenarios:
    """Solve each problem and check its length. The map is found beside the file, unless given."""
    method, *others = choose_methods(algo, weight, None)
    if others or method.algo in ("ids", "idastar"):
        raise InputError("A .scen file takes one of astar, ucs, greedy, bfs, dfs and ehc.")
    reading: dict[str, Any] = {"wall": wall, "read": read, "max_cells": max_cells}
    area, problems = _read(Path(file), source, partial(read_map, **reading))
    grid, clock = area.problem(0, neighbours), Stopwatch()
    options = {"scen": str(file), "algo": algo, "neighbours": neighbours, "weight": weight}
    folder, answers = open_run(out, "solve-grid", area.name, options), list[Answer]()
    with announcing_compilation(progress), deferred_interrupt() as interrupted:
        if method.algo == "astar" and area.costs is None and len(problems) >= _WORTH_LANDMARKS:
            grid = with_landmarks(grid, problems[-1].start)
        with ThreadPoolExecutor(default_count()) as threads:
            for answer in threads.map(partial(_solve, area, grid, method), problems):
                answers.append(answer)
                progress(f"{len(answers):,} of {len(problems):,} problems")
                if interrupted.is_set():
                    threads.shutdown(cancel_futures=True)
                    break
    result = Scenarios(area.name, len(problems), answers, neighbours == 8, clock.wall)
    if folder:
        result = replace(result, run=folder.path)
        named = options | reading | {"scen": None if source is None else file}
        command = command_line("solve grid", file if source is None else source, **named)
        _write_report(folder.finish(result.to_json()), area, result, command)
    return result


def _read(file: Path, source: Any, read: Callable[[Any], Map]) -> tuple[Map, list[Answer]]:
    area, problems = None if source is None else read(source), []
    for line, text in enumerate(read_text(file, 100).splitlines(), start=1):
        if not (text := text.strip()) or text.lower().startswith(("version", "#")):
            continue
        if not (found := _PROBLEM.fullmatch(text)):
            raise InputError(
                f"{file}, line {line}: expected a bucket, a map, its width and height, "
                "the start's x and y, the goal's, and a length."
            )
        width, height, *ends = map(int, found.groups()[1:7])
        area = area or read(_map_beside(file, found[1]))
        if area.passable.shape != (height, width):
            raise InputError(f"{file}, line {line}: {area.name} is not {width} by {height}.")
        start = area.cell((ends[0], ends[1]), f"{file}, line {line}: the start")
        goal = area.cell((ends[2], ends[3]), f"{file}, line {line}: the goal")
        problems.append(Answer(line, start, goal, float(found[8])))
    if not (area and problems):
        raise InputError(f"{file} holds no problems.")
    return area, problems


def _map_beside(file: Path, named: str) -> Path:
    for path in (file.parent / PureWindowsPath(named).name, file.with_suffix("")):
        if path.is_file():
            return path
    raise InputError(f"{named} is not beside {file}. Name the map, and give this file as --scen.")


def _solve(area: Map, grid: Grid, method: Method, problem: Answer) -> Answer:
    grid, limits = grid._replace(goal=area.place(problem.goal)), Limits(stored=len(grid.passable))
    found = attempt(grid, problem.start, method, limits, area.length, lambda line: None)
    return problem._replace(length=found.length, generated=found.generated)


def _write_report(run: RunFolder, area: Map, result: Scenarios, command: str) -> None:
    header = "line", "start_x", "start_y", "goal_x", "goal_y", *Answer._fields[3:]
    rows = ((a.line, *area.points(a[1:3]).ravel().tolist(), *a[3:]) for a in result.answers)
    run.write_table("problems", header, rows)

    def draw(axes: "Axes") -> None:
        shown = result.answers[thinned(len(result.answers))]
        axes.plot([a.stated for a in shown], [a.generated for a in shown], ".", color=BLUE)

    effort = chart("effort", "Optimal length", "States generated", draw)
    headline = {"Problems": f"{result.total:,}", "Time": duration(result.seconds)}
    sections = [Section("Effort", "A dot for each problem, up to a thousand.", effort)]
    write_report(
        run, Report(f"Paths across {area.name}", result.verdict, headline, sections, command)
    )
