"""Robot paths as a result, and as a report."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from gumption.core.figures import GREY, SERIES, Chart, chart
from gumption.core.files import write_whole
from gumption.core.kernels import Array
from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.core.text import aligned, duration, wrapped
from gumption.solve.budgets import status_after, why_stopped
from gumption.solve.motion.scene import Scene, length_of
from gumption.solve.outcomes import Pictured, shown

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SKETCHES = {
    "visibility": "Lines of sight between the corners that a shortest path could reach.",
    "voronoi": "The lines that lie midway between obstacles.",
    "potential": "Its descents, and its random walks out of the hollows where they ended.",
    "prm": "Random points, joined to the neighbours that they can see.",
}
_MOST_LINES = 40_000


@dataclass(frozen=True)
class Attempt:
    algo: str
    seconds: float
    stopped_by: str = ""
    path: Array = None
    clearance: float | None = None
    sketch: Array = None

    @property
    def status(self) -> str:
        if self.path is not None:
            return "solved"
        return status_after(self.stopped_by) if self.stopped_by else "unsolvable"

    @property
    def length(self) -> float | None:
        return None if self.path is None else length_of(self.path)

    def to_json(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("algo", "status", "length", "clearance")}
        path = None if self.path is None else self.path.tolist()
        return figures | {"seconds": self.seconds, "path": path}


@dataclass(frozen=True, repr=False, kw_only=True)
class RobotPath(Pictured):
    scene: Scene
    ends: Array
    attempts: Sequence[Attempt]

    @property
    def best(self) -> Attempt:
        """The shortest."""
        return min(self.attempts, key=lambda each: (each.path is None, round(each.length or 0, 9)))

    @property
    def status(self) -> str:
        return self.best.status

    @property
    def path(self) -> list[list[float]] | None:
        return None if self.best.path is None else list(self.best.path.tolist())

    @property
    def length(self) -> float | None:
        return self.best.length

    @property
    def clearance(self) -> float | None:
        return self.best.clearance

    @property
    def verdict(self) -> str:
        best, radius = self.best, self.scene.radius
        if best.status == "unsolvable":
            robot = f" for a robot of radius {radius:g}" * bool(radius)
            return f"There is no path{robot}: obstacles shut the goal off from the start."
        if best.path is None:
            why = why_stopped(best.stopped_by)
            return f"There is a path, but {best.algo} has not found it. {why}"
        room = "" if best.clearance is None else f" and clearance {_room(best.clearance)}"
        claim = "None is shorter" if best.algo == "visibility" else "A shorter one may exist"
        found = f"Found a path of length {shown(best.length)}{room}, and checked it for collisions."
        return f"{found} {claim}. {best.algo} took {duration(best.seconds)}."

    @property
    def rows(self) -> list[dict[str, str]]:
        return [
            {
                "Algorithm": each.algo,
                "Status": each.status,
                "Length": shown(each.length),
                "Clearance": _room(each.clearance),
                "Time": duration(each.seconds),
            }
            for each in self.attempts
        ]

    def details(self) -> dict[str, Any]:
        attempts = [attempt.to_json() for attempt in self.attempts]
        return self.best.to_json() | {"bounds": self.scene.bounds.tolist(), "attempts": attempts}

    def lines(self) -> list[str]:
        points = [f"{x:.9g},{y:.9g}" for x, y in self.path or ()]
        lines = [self.verdict, *filter(None, [wrapped(points, " → ", most=40)])]
        return [*lines, "", aligned(self.rows)] if len(self.attempts) > 1 else lines

    def headline(self) -> dict[str, str]:
        row = self.rows[list(map(id, self.attempts)).index(id(self.best))]
        return {name: row[name] for name in ("Length", "Clearance", "Time")}

    def picture(self) -> Chart:
        return chart("path", "x", "y", partial(self._draw, self.attempts, None), square=True)

    def sections(self, run: RunFolder) -> list[Section]:
        solved = [each for each in self.attempts if each.path is not None]
        points = ((each.algo, *point) for each in solved for point in each.path.tolist())
        run.write_table("path", ("algo", "x", "y"), points)
        collection = {"type": "FeatureCollection", "features": list(map(_feature, solved))}
        write_whole(run.path / "path.geojson", json.dumps(collection))
        text = "From the dot to the star. The robot's centre stays in the white."
        rows = self.rows if len(self.attempts) > 1 else []
        sections = [Section("The path" + "s" * bool(rows), text, self.picture(), rows=rows)]
        for each in solved:
            draw = partial(self._draw, [each], each.sketch)
            picture = chart(each.algo, "x", "y", draw, square=True)
            sections.append(Section(f"What {each.algo} saw", SKETCHES[each.algo], picture))
        return sections

    def __repr__(self) -> str:
        return f"RobotPath(status={self.status!r}, length={self.length})"

    def _draw(self, attempts: Sequence[Attempt], sketch: Array, axes: Axes) -> None:
        world = shapely.box(*self.scene.bounds)
        _fill(axes, world - self.scene.free, "#dfe3e8")
        _fill(axes, self.scene.obstacles, GREY)
        if sketch is not None and len(sketch):
            some = sketch[:: -(-len(sketch) // _MOST_LINES)]
            lines = np.pad(some, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2)
            axes.plot(*lines.T, color="#9db4c8", linewidth=0.5, rasterized=True)
        for each in attempts:
            if each.path is not None:
                colour = SERIES[list(SKETCHES).index(each.algo)]
                axes.plot(*each.path.T, color=colour, linewidth=1.8, label=each.algo)
        for end, marker in zip(self.ends, "o*", strict=True):
            axes.plot(*end, marker, color="black", markersize=9, clip_on=False)
        axes.set(xlim=self.scene.bounds[::2], ylim=self.scene.bounds[1::2], aspect="equal")
        axes.set_anchor("N")
        axes.spines[:].set_visible(True)
        axes.grid(visible=False)


def _room(clearance: float | None) -> str:
    return "–" if clearance is None else f"{round(clearance, 9):.4g}"


def _feature(attempt: Attempt) -> dict[str, Any]:
    properties = attempt.to_json()
    line = {"type": "LineString", "coordinates": properties.pop("path")}
    return {"type": "Feature", "properties": properties, "geometry": line}


def _fill(axes: Axes, area: Any, colour: str) -> None:
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area)))
    outline = Path.make_compound_path(*(Path(ring.coords, closed=True) for ring in rings))
    axes.add_artist(PathPatch(outline, color=colour, linewidth=0.8))
