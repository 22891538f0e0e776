"""A path across a map, as a result and as a picture."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gumption.core.figures import GREEN, ORANGE, Chart, chart
from gumption.core.files import safe_name
from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.core.text import wrapped
from gumption.solve.maps.problem import Map
from gumption.solve.outcomes import Pictured, shown
from gumption.solve.searching.results import Solution
from gumption.solve.searching.running import Attempt

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WALL, _EARLY, _LATE = (45, 52, 64), (205, 230, 247), (70, 150, 205)
_LARGEST_IN_TEXT = 60, 100


@dataclass(frozen=True, repr=False, kw_only=True)
class GridPath(Solution, Pictured):
    area: Map
    ends: tuple[int, int]

    @property
    def path(self) -> list[list[int]]:
        """Each cell's x and y, from the start to the goal."""
        points: list[list[int]] = self.area.points(self.best.path).tolist()
        return points

    def picture(self, attempt: Attempt | None = None) -> Chart:
        name = "path" if attempt is None else f"path-{safe_name(attempt.method.name)}"
        return chart(name, "x", "y", partial(self._draw, attempt or self.best), square=True)

    def details(self) -> dict[str, Any]:
        return {"path": self.path}

    def shown_plan(self) -> list[str]:
        lines = [wrapped((f"{x},{y}" for x, y in self.path), " → ", most=60)] if self.path else []
        if all(np.less_equal(self.area.passable.shape, _LARGEST_IN_TEXT)):
            lines += [self._in_text(), "The path is *, and the other states explored are ·."]
        return lines if self.run else [*lines, "--out DIR draws it."]

    def plan_sections(self, run: RunFolder) -> list[Section]:
        run.write_table("path", ("x", "y"), self.path)
        key = "States explored are blue, and darker the later they were reached."
        key += " Costly ground is shaded." * (self.area.costs is not None)
        if len(self.attempts) == 1:
            return [Section("The path", key, self.picture())]
        return [
            Section(f"{each.method.name}: length {shown(each.length)}", key, self.picture(each))
            for each in self.attempts
        ]

    def _explored(self, attempt: Attempt) -> Any:
        """By row and column: a number that grows with time, or 0."""
        return attempt.index.reshape(-1, self.area.stride)[1:-1, 1:-1]

    def _in_text(self) -> str:
        cells = np.where(self.area.passable, np.where(self._explored(self.best), "·", " "), "#")
        for places, marks in ((self.best.path, "*"), (self.ends, ["S", "G"])):
            x, y = self.area.points(places).T
            cells[y, x] = marks
        return "\n".join("".join(row).rstrip() for row in cells)

    def _draw(self, attempt: Attempt, axes: Axes) -> None:
        area, explored = self.area, self._explored(attempt)[..., None]
        lateness = explored / np.float32(explored.max())
        pixels = np.where(explored, _EARLY + lateness * np.subtract(_LATE, _EARLY), 255)
        if area.costs is not None:
            costs = np.log1p(np.where(area.passable, area.costs, area.costs.min()))
            pixels *= 1 - 0.45 * (costs - costs.min())[..., None] / (np.ptp(costs) or 1)
        pixels[~area.passable] = _WALL
        axes.imshow(pixels.astype(np.uint8))
        if len(attempt.path):
            axes.plot(*area.points(attempt.path).T, color=ORANGE, linewidth=1.8, label="Path")
        for point, marker, label in zip(
            area.points(self.ends), "o*", ("Start", "Goal"), strict=True
        ):
            axes.plot(*point, marker, color=GREEN, markersize=11, markeredgecolor="w", label=label)
        axes.locator_params(integer=True, min_n_ticks=1)
        axes.grid(visible=False)
