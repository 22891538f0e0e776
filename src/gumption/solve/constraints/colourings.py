"""A graph's colouring as a result, and as a report."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gumption.core.figures import GREY, composite
from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.core.text import counted, wrapped
from gumption.solve.budgets import status_after
from gumption.solve.constraints.graphs import Graph
from gumption.solve.constraints.results import Effort
from gumption.solve.outcomes import Outcome

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_EDGES_DRAWN, _MOST_LABELS, _MOST_LISTED = 3000, 60, 40


class Trial(NamedTuple):
    colours: int
    ending: str
    guesses: int
    dead_ends: int


@dataclass(frozen=True, repr=False, kw_only=True)
class Colouring(Outcome):
    graph: Graph
    best: Sequence[int]
    lower: int
    """No fewer colours will do."""
    clique: Sequence[Hashable]
    wanted: int | None
    trials: Sequence[Trial]
    effort: Effort

    @property
    def upper(self) -> int:
        return max(self.best, default=0)

    @property
    def status(self) -> str:
        if self.wanted is not None and self.lower > self.wanted:
            return "unsolvable"
        is_done = self.upper <= (self.wanted or self.lower)
        return "solved" if is_done else status_after(self.effort.stopped_by)

    @property
    def colouring(self) -> dict[Any, int] | None:
        """Each vertex's colour, from 1. None if that takes more than were wanted."""
        fits = self.upper <= (self.wanted or self.upper)
        return dict(zip(self.graph.labels, self.best, strict=True)) if fits else None

    @property
    def colours(self) -> int | None:
        return None if self.colouring is None else self.upper

    @property
    def optimal(self) -> bool:
        return self.colours == self.lower

    @property
    def verdict(self) -> str:
        if self.lower == len(self.clique):
            reason = f"{self.lower:,} of its vertices all touch each other"
        else:
            reason = f"a complete search found no way with {self.lower - 1}"
        if self.status == "unsolvable":
            text = f"It cannot be done with {counted(self.wanted or 0, 'colour')}: {reason}."
        elif self.lower == self.upper:
            text = f"It takes exactly {counted(self.upper, 'colour')}"
            text += f": {reason}." if self.upper > 1 else "."
        else:
            text = f"{self.upper} colours will do. It needs at least {self.lower}, since {reason}."
        loops = f" It left out {counted(self.graph.loops, 'loop')}." * bool(self.graph.loops)
        return f"{text} {self.effort.sentence}{loops}"

    def details(self) -> dict[str, Any]:
        given = self.colouring
        return {
            "colours": self.colours,
            "optimal": self.optimal,
            "lower_bound": self.lower,
            "upper_bound": self.upper,
            "colouring": given and {str(label): colour for label, colour in given.items()},
            "clique": self.clique,
        } | self.effort.to_json()

    def lines(self) -> list[str]:
        classes: dict[int, list[Hashable]] = {}
        for label, colour in (self.colouring or {}).items():
            classes.setdefault(colour, []).append(label)
        listed = (f"{own}: {wrapped(classes[own], ' ', _MOST_LISTED)}" for own in sorted(classes))
        return [*listed, self.verdict]

    def headline(self) -> dict[str, str]:
        span = f"{self.lower}" if self.lower == self.upper else f"{self.lower} to {self.upper}"
        edges = sum(map(len, self.graph.neighbours)) // 2
        return {"Colours needed": span, "Vertices": f"{len(self.best):,}", "Edges": f"{edges:,}"}

    def sections(self, run: RunFolder) -> list[Section]:
        run.write_table(
            "colouring", ("vertex", "colour"), zip(self.graph.labels, self.best, strict=True)
        )
        text = f"Its vertices in order of colour, and up to {_MOST_EDGES_DRAWN:,} of its edges."
        picture = composite("colouring", (5, 5), self._draw)
        rows = [
            {"Colours": each.colours, "Verdict": each.ending}
            | {"Guesses": f"{each.guesses:,}", "Dead ends": f"{each.dead_ends:,}"}
            for each in self.trials
        ]
        clique = f"These vertices all touch each other: {wrapped(self.clique, ', ')}."
        return [
            Section(f"With {counted(self.upper, 'colour')}", text, picture),
            Section(f"Why it needs at least {self.lower}", clique, rows=rows),
        ]

    def _draw(self, figure: Figure) -> None:
        from matplotlib import colormaps

        axes, count = figure.add_axes((0, 0, 1, 1), aspect="equal"), len(self.best)
        axes.set_axis_off()
        places = np.argsort(self.best, kind="stable").argsort() + np.multiply(
            self.best, count / 100
        )
        spots = np.exp(2j * np.pi * places / (count + self.upper * count / 100 or 1))
        edges = [
            (one, to) for one, own in enumerate(self.graph.neighbours) for to in own if one < to
        ]
        some = np.array(edges[:: -(-len(edges) // _MOST_EDGES_DRAWN) or 1], int).reshape(-1, 2)
        lines = np.pad(spots[some], ((0, 0), (0, 1)), constant_values=np.nan).ravel()
        axes.plot(
            lines.real, lines.imag, color=GREY, linewidth=min(0.8, 8 / (1 + len(some)) ** 0.6)
        )
        palette = colormaps["tab10" if self.upper <= 10 else "tab20"]
        colours = palette((np.array(self.best, int) - 1) % palette.N)
        size = min(300, max(12, 9000 / (count or 1)))
        axes.scatter(spots.real, spots.imag, size, colours, zorder=3, rasterized=count > 1000)
        for label, spot in zip(self.graph.labels, spots * 1.14, strict=True):
            if count <= _MOST_LABELS:
                axes.text(spot.real, spot.imag, str(label)[:12], ha="center", va="center")
        axes.set(xlim=(-1.3, 1.3), ylim=(-1.3, 1.3))
