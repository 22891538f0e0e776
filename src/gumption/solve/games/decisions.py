"""A chosen move as a result, and as a report."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from gumption.core.figures import bar_panels
from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.core.text import aligned, counted, duration
from gumption.solve.attempts import draw_bars, write_attempts
from gumption.solve.budgets import status_after, why_stopped
from gumption.solve.outcomes import Outcome, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Round(NamedTuple):
    """A search that finished."""

    depth: int | None
    best: Any
    value: float | None
    exact: bool
    nodes: int
    """So far."""


@dataclass(frozen=True)
class Attempt:
    algo: str
    rounds: Sequence[Round]
    """The first is a move to fall back on."""
    nodes: int
    seconds: float
    stopped_by: str

    @property
    def status(self) -> str:
        if self.stopped_by:
            return status_after(self.stopped_by)
        return "solved" if self.rounds[-1].exact else "estimated"

    def to_json(self) -> dict[str, Any]:
        last = self.rounds[-1]
        best = json.loads(json.dumps(last.best, default=str))  # A move can be any object.
        last = last._replace(best=best, value=plain(last.value), nodes=self.nodes)
        return {"algo": self.algo, "status": self.status, **last._asdict(), "seconds": self.seconds}


@dataclass(frozen=True, repr=False, kw_only=True)
class Decision(Outcome):
    attempts: Sequence[Attempt]
    drawing: str = ""

    @property
    def chosen(self) -> Attempt:
        """The one that saw furthest, for the fewest nodes."""
        return max(
            self.attempts,
            key=lambda each: (each.rounds[-1].exact, each.rounds[-1].depth or 0, -each.nodes),
        )

    @property
    def status(self) -> str:
        return self.chosen.status

    @property
    def best(self) -> Any:
        return self.chosen.rounds[-1].best

    @property
    def value(self) -> float | None:
        """For the player to move."""
        return plain(self.chosen.rounds[-1].value)

    @property
    def score(self) -> float | None:
        """The value, if it rests on no estimate."""
        return self.value if self.exact else None

    @property
    def exact(self) -> bool:
        return self.chosen.rounds[-1].exact

    @property
    def depth(self) -> int | None:
        return self.chosen.rounds[-1].depth

    @property
    def nodes(self) -> int:
        return self.chosen.nodes

    @property
    def verdict(self) -> str:
        attempt = self.chosen
        effort = f"{attempt.algo} searched {counted(self.nodes, 'node')} in "
        effort += f"{duration(attempt.seconds)}."
        if self.value is None:
            return f"No search finished. {effort} {why_stopped(attempt.stopped_by)}"
        sight = (
            "with best play" if self.exact else f"as seen {counted(self.depth or 0, 'move')} ahead"
        )
        return f"The best move is {self.best}, worth {self.value + 0:.4g} {sight}. {effort}"

    @property
    def rows(self) -> list[dict[str, str]]:
        most = max(each.nodes for each in self.attempts) or 1
        return [
            {"Algorithm": each.algo, "Status": each.status}
            | _row(each.rounds[-1]._replace(nodes=each.nodes))
            | {"Share": f"{100 * each.nodes / most:.3g}%", "Time": duration(each.seconds)}
            for each in self.attempts
        ]

    def details(self) -> dict[str, Any]:
        attempts = [each.to_json() for each in self.attempts]
        return self.chosen.to_json() | {"score": self.score, "attempts": attempts}

    def lines(self) -> list[str]:
        table = ["", aligned(self.rows)] * (len(self.attempts) > 1)
        return [*filter(None, [self.drawing]), self.verdict, *table]

    def headline(self) -> dict[str, str]:
        return _row(self.chosen.rounds[-1]._replace(nodes=self.nodes))

    def sections(self, run: RunFolder) -> list[Section]:
        write_attempts(run, [each.to_json() for each in self.attempts])
        sections = [Section("The position", listing=self.drawing)] * bool(self.drawing)
        if len(self.attempts) > 1:
            draws = {name.title(): partial(self._draw, name) for name in ("nodes", "seconds")}
            picture = bar_panels("comparison", [each.algo for each in self.attempts], draws)
            text = "pruning adds alpha-beta to minimax, ordering tries promising moves first, and "
            text += "alphabeta adds a table of states and iterative deepening."
            sections.append(Section("What pruning saves", text, picture, rows=self.rows, wide=True))
        rounds = list(map(_row, self.chosen.rounds[1:][-50:]))
        return [*sections, Section("Depth by depth", "Nodes count from the start.", rows=rounds)]

    def __repr__(self) -> str:
        return f"Decision(best={self.best!r}, value={self.value}, exact={self.exact})"

    def _draw(self, measure: str, axes: Axes) -> None:
        values = [getattr(each, measure) for each in self.attempts]
        draw_bars(values, [not each.stopped_by for each in self.attempts], axes)


def _row(found: Round) -> dict[str, str]:
    if found.value is None:
        return {"Depth": "–", "Move": "–", "Value": "–", "Nodes": f"{found.nodes:,}"}
    depth, value = "the end" if found.exact else str(found.depth), f"{found.value + 0:.4g}"
    return {"Depth": depth, "Move": str(found.best), "Value": value, "Nodes": f"{found.nodes:,}"}
