"""`gumption solve sudoku`: 81 variables, and 27 times all different."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError
from gumption.core.figures import BLUE, ORANGE, composite
from gumption.core.files import is_file
from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_seconds
from gumption.core.text import Progress, counted
from gumption.solve.attempts import until_interrupted
from gumption.solve.budgets import Budget, silent, status_after
from gumption.solve.compiling import spending
from gumption.solve.constraints.grids import UNITS, Puzzle, read_puzzles
from gumption.solve.constraints.problems import COMPARED_SECONDS, SECONDS, Constraints
from gumption.solve.constraints.results import Effort, compared_lines, compared_sections
from gumption.solve.constraints.running import algorithms_for
from gumption.solve.outcomes import Outcome, open_run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NOTES = 10


class Filled(NamedTuple):
    puzzle: Puzzle
    solutions: Sequence[str] = ()
    """Up to two."""
    guesses: int = 0
    dead_ends: int = 0
    is_finished: bool = False

    @property
    def note(self) -> str:
        if len(self.solutions) > 1:
            return f"{self.puzzle.place}It has several solutions."
        if self.is_finished and not self.solutions:
            return self.puzzle.clash or f"{self.puzzle.place}It has no solution."
        return ""


@dataclass(frozen=True, repr=False, kw_only=True)
class Sudokus(Outcome):
    filled: Sequence[Filled]
    effort: Effort
    efforts: Sequence[Effort]
    """Of every algorithm that was run."""

    @property
    def solutions(self) -> list[str | None]:
        return [each.solutions[0] if each.solutions else None for each in self.filled]

    @property
    def several(self) -> list[bool | None]:
        """None where it was stopped before it knew."""
        return [len(each.solutions) > 1 if each.is_finished else None for each in self.filled]

    @property
    def status(self) -> str:
        if self.effort.stopped_by:
            return status_after(self.effort.stopped_by)
        return "unsolvable" if None in self.solutions else "solved"

    @property
    def verdict(self) -> str:
        first, solved = self.filled[0], len(self.filled) - self.solutions.count(None)
        if len(self.filled) > 1:
            text = f"Solved {solved:,} of {counted(len(self.filled), 'puzzle')}, of which "
            text += f"{self.several.count(True) or 'none'} had several solutions."
        elif first.is_finished:
            text = first.note.removeprefix(first.puzzle.place) or "It has exactly one solution."
        else:
            text = "It has a solution, and perhaps more." if solved else "Found no solution yet."
        return f"{text} {self.effort.sentence}"

    @property
    def notes(self) -> list[str]:
        return [note for each in self.filled if (note := each.note)]

    def details(self) -> dict[str, Any]:
        found = {"solutions": self.solutions, "several": self.several, "notes": self.notes}
        attempts = [effort.to_json() for effort in self.efforts]
        return found | self.effort.to_json() | {"attempts": attempts}

    def lines(self) -> list[str]:
        if len(self.filled) == 1:
            shown = [f"{_drawn(solution)}\n" for solution in self.filled[0].solutions]
        else:
            shown = [*(each or "none" for each in self.solutions), "", *self.notes[:_MOST_NOTES]]
        return [*shown, self.verdict, *compared_lines(self.efforts)]

    def headline(self) -> dict[str, str]:
        return {"Puzzles": f"{len(self.filled):,}", **self.effort.cells}

    def sections(self, run: RunFolder) -> list[Section]:
        columns = zip(self.filled, self.solutions, self.several, strict=True)
        rows = ((each.puzzle.digits, *found, each.guesses) for each, *found in columns)
        run.write_table("solutions", ("puzzle", "solution", "several", "guesses"), rows)
        hardest, sections = max(self.filled, key=lambda each: each.guesses), []
        legend = (
            "Black digits were given, blue ones follow with no guess, and orange ones took one."
        )
        titles = "The solution" if len(self.filled) == 1 else "The hardest", "Another solution"
        for number, solution in enumerate(hardest.solutions):
            draw = partial(_draw, hardest.puzzle, solution)
            picture = composite(f"solution-{number + 1}", (3.6, 3.6), draw)
            sections.append(Section(titles[number], f"{hardest.puzzle.place}{legend}", picture))
        sections += [Section("Notes", points=self.notes[:200])] * bool(self.notes)
        return [*sections, *compared_sections(self.efforts)]


def sudoku(
    puzzles: Any,
    algo: str | None = None,
    *,
    compare: bool = False,
    seconds: float | None = None,
    out: str | Path | None = None,
    progress: Progress = silent,
) -> Sudokus:
    """Solve a puzzle, or a file or a list of them, and see whether each has a second solution."""
    names, read = algorithms_for(algo, compare=compare), read_puzzles(puzzles)
    if len(read) == 1 and read[0].clash:
        raise InputError(f"The givens contradict each other. {read[0].clash}")
    check_seconds(seconds)
    source = puzzles if is_file(puzzles) or len(read) > 1 else read[0].digits
    name = name_of(puzzles, "") if is_file(puzzles) else "puzzle"
    options: dict[str, Any] = {"algo": algo, "compare": compare, "seconds": seconds}
    run = open_run(out, "solve-sudoku", name, options, always=compare)
    usual = COMPARED_SECONDS if compare else SECONDS
    if len(names) > 1:
        _model().prepare(progress)
    attempts = until_interrupted(
        _attempt(read, each, Budget(seconds, progress, usual)) for each in names
    )
    best = min(attempts, key=lambda each: each.effort.rank)
    result = replace(best, efforts=[each.effort for each in attempts])
    return result.reported(run, f"Sudoku: {name}", command_line("solve sudoku", source, **options))


@cache
def _model() -> Constraints:
    model = Constraints(dict.fromkeys(range(81), "123456789"))
    for cells in UNITS.values():
        model.all_different(cells)
    return model


def _givens(puzzle: Puzzle) -> dict[int, str]:
    return {cell: digit for cell, digit in enumerate(puzzle.digits) if digit != "0"}


def _attempt(puzzles: Sequence[Puzzle], algo: str, budget: Budget) -> Sudokus:
    """Each puzzle has the budget's time to itself."""
    filled = list(map(Filled, puzzles))
    with spending(budget):
        for number, puzzle in enumerate(puzzles):
            search = _model().search(_givens(puzzle), algo)
            budget.progress(f"{number:,} of {len(puzzles):,} puzzles")
            try:
                search.run(2, budget)
            finally:
                solutions = list(map("".join, search.solutions(2)))
                filled[number] = Filled(puzzle, solutions, *search.effort)
            filled[number] = filled[number]._replace(is_finished=True)
    guesses, dead_ends = sum(each.guesses for each in filled), sum(e.dead_ends for e in filled)
    effort = Effort(algo, guesses, dead_ends, budget.clock.counted, budget.stopped_by)
    return Sudokus(filled=filled, effort=effort, efforts=[effort])


def _drawn(digits: str) -> str:
    rows = [digits[first : first + 9] for first in range(0, 81, 9)]
    lines = [" | ".join(" ".join(row[at : at + 3]) for at in (0, 3, 6)) for row in rows]
    return "\n------+-------+------\n".join("\n".join(lines[at : at + 3]) for at in (0, 3, 6))


def _draw(puzzle: Puzzle, solution: str, figure: Figure) -> None:
    axes = figure.add_axes((0.01, 0.01, 0.98, 0.98), xlim=(0, 9), ylim=(9, 0), frame_on=False)
    axes.set(xticks=[], yticks=[])
    widths = [0.5 if line % 3 else 1.8 for line in range(10)]
    for draw_lines in (axes.hlines, axes.vlines):
        draw_lines(range(10), 0, 9, color="black", linewidths=widths, clip_on=False)
    left = _model().narrow(_givens(puzzle)) or {}
    for cell, digit in enumerate(solution):
        colour = "black" if puzzle.digits[cell] != "0" else ORANGE if left[cell][1:] else BLUE
        axes.text(
            cell % 9 + 0.5, cell // 9 + 0.55, digit, c=colour, size=15, ha="center", va="center"
        )
