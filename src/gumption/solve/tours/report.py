"""A tour as a result, and as a report."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gumption.core.figures import BLUE, ORANGE, SERIES, Chart, chart
from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.core.text import aligned
from gumption.optimize import Minimum
from gumption.solve.outcomes import Pictured, plain, shown
from gumption.solve.tours.cities import Cities, Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELS = 30


@dataclass(frozen=True)
class Attempt:
    algo: str
    order: NDArray[np.intp]
    length: float
    search: Minimum | None

    @property
    def status(self) -> str:
        return self.search.status if self.search else "exhausted"

    def to_json(self) -> dict[str, Any]:
        effort = (self.search.evaluations, self.search.seconds) if self.search else (0, 0.0)
        figures = self.algo, plain(self.length), *effort
        return dict(zip(("algo", "length", "evaluations", "seconds"), figures, strict=True))


@dataclass(frozen=True, repr=False)
class Tour(Pictured):
    cities: Cities
    attempts: Sequence[Attempt]
    """Shortest first."""

    @property
    def length(self) -> float:
        return plain(self.attempts[0].length)

    @property
    def tour(self) -> list[int | str]:
        """Each city once, from the first, by its name or its number in the file."""
        return [self.cities.labels[city] for city in self.attempts[0].order]

    @property
    def status(self) -> str:
        statuses = [attempt.status for attempt in self.attempts]
        return "interrupted" if "interrupted" in statuses else statuses[0]

    @property
    def verdict(self) -> str:
        best, unit = self.attempts[0].to_json(), " km" * self.cities.on_globe
        text = f"A tour of {len(self.tour):,} cities, of length {shown(self.length)}{unit}."
        if not self.attempts[0].search:
            return f"{text} There is no other."
        effort = f"{best['seconds']:.2f} s and {best['evaluations']:,} evaluations"
        stopped = " before it was interrupted" * (self.status == "interrupted")
        return f"{text} {best['algo']} found it in {effort}{stopped}. A shorter one may exist."

    @property
    def rows(self) -> list[dict[str, str]]:
        return [
            {
                "Algorithm": row["algo"],
                "Length": shown(row["length"]),
                "Evaluations": f"{row['evaluations']:,}",
                "Seconds": f"{row['seconds']:.2f}",
            }
            for row in map(Attempt.to_json, self.attempts)
        ]

    def picture(self) -> Chart:
        names = ("Longitude", "Latitude") if self.cities.on_globe else ("x", "y")
        return chart("tour", *names, partial(_draw_tour, self), square=True)

    def details(self) -> dict[str, Any]:
        return {
            **self.attempts[0].to_json(),
            "tour": self.tour,
            "attempts": [attempt.to_json() for attempt in self.attempts],
        }

    def lines(self) -> list[str]:
        lines = [self.verdict, textwrap.fill(" → ".join(map(str, [*self.tour, self.tour[0]])), 100)]
        if len(self.attempts) > 1:
            lines.append(aligned(self.rows))
        return lines if self.run else [*lines, "--out DIR draws it."]

    def headline(self) -> dict[str, str]:
        return {"Length": shown(self.length), "Cities": f"{len(self.tour):,}"}

    def sections(self, run: RunFolder) -> list[Section]:
        order = self.attempts[0].order
        legs = map(plain, self.cities.distances[order, np.roll(order, -1)].tolist())
        run.write_table("tour", ("city", "distance_to_next"), zip(self.tour, legs, strict=True))
        placed = "The file gives no positions, so these are fitted to its distances. "
        text = placed * (self.cities.positions is None) + "The orange city is the first."
        sections = [Section("The tour", text, self.picture())]
        if self.attempts[0].search:
            progress = chart("progress", "Seconds", "Length", partial(_draw_progress, self))
            sections.append(Section("Progress", "The shortest tour so far.", progress))
        return [*sections, Section("Algorithms", rows=self.rows)]

    def __repr__(self) -> str:
        return f"Tour({len(self.tour)} cities, length={self.length})"


def _draw_tour(result: Tour, axes: Axes) -> None:
    cities, order = result.cities, result.attempts[0].order
    positions = (
        _fitted_positions(cities.distances) if cities.positions is None else cities.positions
    )
    size = min(5, 50 / len(order) ** 0.5)
    axes.plot(*positions[[*order, order[0]]].T, "o-", color=BLUE, markersize=size, linewidth=1)
    axes.plot(*positions[order[0]], "o", color=ORANGE)
    for label, position in zip(cities.labels, positions, strict=True):
        if len(order) <= _MOST_LABELS:
            axes.annotate(str(label), position, (3, 3), textcoords="offset points", size=8)
    squeeze = np.cos(np.radians(positions[:, 1].mean())) if cities.on_globe else 1
    axes.set_aspect(1 / max(squeeze, 0.1), "datalim")
    axes.grid(visible=False)


def _fitted_positions(distances: Floats) -> Floats:
    """Classical multidimensional scaling."""
    squares = distances**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    sizes, directions = np.linalg.eigh(-centred / 2)
    leading = np.arange(-1, -3, -1) % len(sizes)
    return np.asarray(directions[:, leading] * np.sqrt(sizes[leading].clip(0)))


def _draw_progress(result: Tour, axes: Axes) -> None:
    for attempt, colour in zip(result.attempts, SERIES, strict=False):
        assert attempt.search
        _, seconds, lengths = zip(*attempt.search.history, strict=True)
        ends = [*seconds, attempt.search.seconds], [*lengths, attempt.length]
        axes.step(*ends, where="post", color=colour, label=attempt.algo)
    if result.length > 0:
        worst = max(attempt.length for attempt in result.attempts)
        axes.set_ylim(0.95 * result.length, 1.6 * worst)
