"""The report of explorations indoors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from gumption.core.figures import BLUE, GREEN, GREY, ORANGE, Chart, chart, composite
from gumption.core.report import Report, Section
from gumption.rescue.indoors.buildings import CELL
from gumption.rescue.indoors.flights import ENOUGH, SAMPLE, Exploration
from gumption.rescue.indoors.mapping import MARGIN
from gumption.rescue.indoors.result import Explored
from gumption.rescue.indoors.world import TICK

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SHOWN, _MOST_CURVES = 3, 100
_FLOOR, _WALL, _UNSEEN, _UNKNOWN = (255, 255, 255), (55, 60, 70), (250, 190, 120), (220, 224, 230)
_PALETTE = np.array([_FLOOR, _WALL, _UNSEEN, _UNKNOWN], np.uint8)
_ENDINGS = {"home": "home", "lost": "lost", "collision": "crashed", "battery": "out of battery"}
_LIMITS = (
    "Everything here is simulated, on one level floor. No real drone has flown it.",
    "The lidar and the odometry are noisy, and gusts push the drone. There is no smoke, no glass, "
    "and nothing above or below the lidar's plane.",
    "The reachable floor is all that the drone's body could pass over, in any gap wide enough.",
)


def exploring_report(name: str, result: Explored, command: str) -> Report:
    own = result.explorations
    ranked = sorted(range(len(own)), key=lambda index: (own[index].succeeded, own[index].share))
    shown = sorted({*np.linspace(0, len(own) - 1, _SHOWN).astype(int).tolist()})
    key = (
        "Above: the building, the flight from its green start, and in orange any reachable floor "
        "that was not seen. Below: the map that the drone made, with the unknown in grey."
    )
    floors = _floors([(ranked[place] + 1, own[ranked[place]]) for place in shown])
    sections = [
        Section("From the worst flight to the best", key, floors, wide=True),
        Section("Floor seen over time", "A line for each flight, to its end.", _curves(own)),
        Section("By pilot", rows=result.rows()),
        Section("Limits", points=_LIMITS),
    ]
    first = result.rows()[0]
    headline = {label: first[label] for label in ("Succeeded", "Collisions", "Floor seen")}
    return Report(f"Exploring {name}", result.verdict, headline, sections, command)


def _floors(numbered: Sequence[tuple[int, Exploration]]) -> Chart:
    def compose(figure: Figure) -> None:
        margins = {"left": 0.005, "right": 0.995, "bottom": 0.01, "top": 0.91}
        gaps = {"wspace": 0.04, "hspace": 0.04}
        grid = figure.subplots(2, len(numbered), squeeze=False, gridspec_kw=margins | gaps)
        for (number, each), above, below in zip(numbered, *grid, strict=True):
            walls, edge = each.building.walls, round(MARGIN / CELL)
            evidence = each.evidence[edge:-edge, edge:-edge]
            truth = walls + 2 * (each.building.reachable & ~each.seen)
            extent = 0, CELL * walls.shape[1], 0, CELL * walls.shape[0]
            for axes, kinds in ((above, truth), (below, (evidence > 0) + 3 * (evidence == 0))):
                axes.imshow(_PALETTE[kinds], origin="lower", extent=extent, interpolation="nearest")
                axes.set_axis_off()
            above.plot(each.track.real, each.track.imag, color=BLUE, lw=0.8)
            above.plot(*each.building.start, "o", color=GREEN, ms=5)
            if each.ending != "home":
                above.plot(each.track[-1].real, each.track[-1].imag, "X", color=ORANGE, ms=8)
            above.set_title(
                f"Flight {number}, in {extent[1]:.0f} × {extent[3]:.0f} m\n"
                f"{each.share:.1%} seen; {_ENDINGS[each.ending]} after {each.seconds:.0f} s"
            )

    return composite("floors", (10, 5.6), compose)


def _curves(own: Sequence[Exploration]) -> Chart:
    def draw(axes: Axes) -> None:
        for each in own[:_MOST_CURVES]:
            seconds = np.minimum(SAMPLE * TICK * np.arange(len(each.shares)), each.seconds)
            colour = BLUE if each.succeeded else ORANGE
            axes.plot(seconds, 100 * np.array(each.shares), color=colour, lw=0.8, alpha=0.6)
        axes.axhline(100 * ENOUGH, color=GREY, ls="--", lw=1, label=f"{ENOUGH:.0%}")
        axes.set(xlim=(0, None), ylim=(0, 102))

    return chart("floor-seen", "Seconds of flight", "Reachable floor seen, %", draw)
