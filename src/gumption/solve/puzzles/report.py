"""A puzzle's plan, as a result and as a report."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.core.text import wrapped
from gumption.solve.puzzles.boards import DIRECTIONS, Board, Puzzle
from gumption.solve.puzzles.problem import blank_of
from gumption.solve.searching.results import Solution

_MOST_BOARDS = 400
_LINE = 96


@dataclass(frozen=True, repr=False, kw_only=True)
class TilePlan(Solution):
    noun: ClassVar = "plan"
    puzzle: Puzzle

    @cached_property
    def plan(self) -> list[str]:
        """The direction in which the blank moves at each step."""
        names = {step: name for name, step in DIRECTIONS.items()}
        blanks = (
            divmod(blank_of(state), self.puzzle.width)
            for state in np.asarray(self.best.path).tolist()
        )
        return [names[to[0] - at[0], to[1] - at[1]] for at, to in pairwise(blanks)]

    @cached_property
    def boards(self) -> list[Board]:
        return list(self.puzzle.replay(self.plan))

    @property
    def moved(self) -> list[int]:
        """The tile that slides at each step."""
        return [before[after.index(0)] for before, after in pairwise(self.boards)]

    @property
    def valid(self) -> bool:
        """Whether an independent replay makes every move and ends at the goal."""
        return len(self.boards) == len(self.best.path) and self.boards[-1] == self.puzzle.goal

    @property
    def verdict(self) -> str:
        if not self.puzzle.is_solvable:
            return "Unsolvable: no moves lead from this board to the goal. Are two tiles swapped?"
        if self.status == "limit" and self.best.method.weight == 1:
            return f"{super().verdict} For a plan that may be longer, try --algo astar --weight 2."
        replay = f" An independent replay finds it {'valid' if self.valid else 'INVALID'}."
        return super().verdict + replay * (self.status == "solved")

    def details(self) -> dict[str, Any]:
        return {"plan": self.plan, "moved": self.moved, "valid": self.valid}

    def shown_plan(self) -> list[str]:
        if not self.plan:
            return []
        return [wrapped(["The blank moves:", *self.plan], " "), "", self._drawn_boards()]

    def plan_sections(self, run: RunFolder) -> list[Section]:
        steps = zip(["", *self.plan], ["", *self.moved], self.boards, strict=True)
        rows = (
            (step, *move, " ".join(map(str, board))) for step, (*move, board) in enumerate(steps)
        )
        run.write_table("plan", ("step", "blank_moves", "tile", "board"), rows)
        text = "Each board, under the move of the blank that led to it."
        return [Section("The plan", text, listing=self._drawn_boards())]

    def _drawn_boards(self) -> str:
        labels = ["start", *(f"{step} {name}" for step, name in enumerate(self.plan, start=1))]
        shown = zip(labels, self.boards[:_MOST_BOARDS], strict=False)
        blocks = [[label, *self.puzzle.rows(board)] for label, board in shown]
        pitch = 3 + max(len(line) for block in blocks for line in block)
        across = _LINE // pitch
        bands = [
            "\n".join(
                "".join(line.ljust(pitch) for line in lines).rstrip()
                for lines in zip(*blocks[first : first + across], strict=True)
            )
            for first in range(0, len(blocks), across)
        ]
        if more := len(self.boards) - len(blocks):
            bands.append(f"… and {more:,} more. With --out, plan.csv has them all.")
        return "\n\n".join(bands)
