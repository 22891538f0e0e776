"""Solved Connect Four positions as a result, and as a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from gumption.core.figures import BLUE, GREY, ORANGE, Chart, chart, composite, thinned
from gumption.core.kernels import Array
from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.core.text import aligned, counted, duration
from gumption.solve.budgets import status_after, why_stopped
from gumption.solve.games.connect_four import CELLS, COLUMNS, ROWS, ConnectFour, is_over
from gumption.solve.games.positions import Position
from gumption.solve.outcomes import Outcome

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS = 200


@dataclass(frozen=True, repr=False, kw_only=True)
class Analysis(Outcome):
    """`score`, `best` and `nodes` are lists, unless one position was typed."""

    positions: Sequence[Position]
    answers: Array
    is_single: bool
    seconds: float
    stopped_by: str
    line: str = ""
    """Best play to the end, which is worked out only for a report."""

    @property
    def status(self) -> str:
        return status_after(self.stopped_by) if None in self._scores else "solved"

    @property
    def score(self) -> Any:
        """For the side to move: 0 for a draw, or 22 less the winner's stones, or minus that."""
        return self._each(self._scores)

    @property
    def best(self) -> Any:
        return self._each([column or None for column in self.answers["best"].tolist()])

    @property
    def nodes(self) -> Any:
        return self._each(self.answers["nodes"].tolist())

    @property
    def matched(self) -> int | None:
        """How many have the score that the file gives."""
        pairs = zip(self.positions, self._scores, strict=True)
        matches = [each.stated == score for each, score in pairs if each.stated is not None]
        return sum(matches) if matches else None

    @property
    def verdict(self) -> str:
        nodes = counted(int(self.answers["nodes"].sum()), "node")
        effort = f"It searched {nodes} in {duration(self.seconds)}."
        effort += f" {why_stopped(self.stopped_by)}" * (self.status != "solved")
        if self.is_single:
            return f"{self._meaning()} {effort}"
        solved = len(self.positions) - self._scores.count(None)
        text = f"Solved {solved:,} of {counted(len(self.positions), 'position')}. {effort}"
        return text if self.matched is None else f"{text} {self.matched:,} match the file's score."

    def details(self) -> dict[str, Any]:
        ranges = self._each(self.answers[["low", "high"]].tolist())
        found = {"score": self.score, "best": self.best, "nodes": self.nodes, "range": ranges}
        return found | {"matched": self.matched, "seconds": self.seconds}

    def lines(self) -> list[str]:
        if self.is_single:
            return [ConnectFour().show(int(self.answers["state"][0])), self.verdict]
        return [aligned(self._rows()), "", self.verdict]

    def headline(self) -> dict[str, str]:
        if self.is_single:
            return {name: cell for name, cell in self._rows()[0].items() if name != "Moves"}
        return {"Positions": f"{len(self.positions):,}", "Time": duration(self.seconds)}

    def sections(self, run: RunFolder) -> list[Section]:
        moves, (best, nodes) = [p.moves for p in self.positions], self._columns("best", "nodes")
        rows = zip(moves, self._scores, [each or None for each in best], nodes, strict=True)
        run.write_table("positions", ("moves", "score", "best", "nodes"), rows)
        if not self.is_single:
            some = thinned(len(moves))
            effort = chart(
                "effort",
                "Moves played",
                "Nodes",
                lambda axes: axes.semilogy(list(map(len, moves[some])), nodes[some], ".", c=BLUE),
            )
            table = Section(
                "The positions", "positions.csv has all.", rows=self._rows()[:_MOST_ROWS]
            )
            return [Section("Effort", "A dot for each position, up to a thousand.", effort), table]
        legend = "X is orange and O is blue. The numbers give the order of play."
        sections = [Section("The position", legend, _board("position", moves[0], ""))]
        if self.line:
            text = f"Columns {self.line}. The winner is as quick as can be, and the loser as slow."
            sections.append(Section("Best play", text, _board("line", moves[0], self.line)))
        return sections

    @property
    def _scores(self) -> list[int | None]:
        return [
            low if low == high else None for low, high in self.answers[["low", "high"]].tolist()
        ]

    def _columns(self, *names: str) -> list[list[int]]:
        return [self.answers[name].tolist() for name in names]

    def _each(self, values: list[Any]) -> Any:
        return values[0] if self.is_single else values

    def _rows(self) -> list[dict[str, str]]:
        columns = zip(self.positions, self._scores, *self._columns("best", "nodes"), strict=True)
        return [
            {"Moves": each.moves, "Score": "–" if score is None else str(score)}
            | {"Best column": str(best or "–"), "Nodes": f"{nodes:,}"}
            for each, score, best, nodes in columns
        ]

    def _meaning(self) -> str:
        state, low, high, best, _ = self.answers[0].tolist()
        mover, other = "OX" if len(self.positions[0].moves) % 2 else "XO"
        if low != high:
            return f"{mover} is to move, and the score is from {low} to {high}."
        if is_over(state):
            return f"The game is over: {f'{other} has won' if low else 'it is a draw'}."
        winner = f"{mover if low > 0 else other} wins with stone {CELLS // 2 + 1 - abs(low)}"
        ending = f"{winner if low else 'it is a draw'} (score {low})"
        return f"{mover} should play column {best}. With best play, {ending}."


def _board(name: str, moves: str, line: str) -> Chart:
    return composite(name, (4.2, 3.9), partial(_draw_board, moves, line))


def _draw_board(moves: str, line: str, figure: Figure) -> None:
    from matplotlib.patches import Circle

    axes, game = figure.add_axes((0.02, 0.08, 0.96, 0.9), yticks=[]), moves + line
    for number, column in enumerate(game):
        centre = int(column), game[: number + 1].count(column)
        is_old = bool(line) and number < len(moves)
        colour = BLUE if number % 2 else ORANGE
        axes.add_patch(Circle(centre, 0.44, color=colour, alpha=0.4 if is_old else 1, linewidth=0))
        axes.text(
            *centre, str(number + 1), color="black" if is_old else "white", ha="center", va="center"
        )
    axes.set(xlim=(0.5, COLUMNS + 0.5), ylim=(0.5, ROWS + 0.5), aspect="equal")
    axes.set_xticks(range(1, COLUMNS + 1))
    axes.spines[:].set(visible=True, color=GREY)
