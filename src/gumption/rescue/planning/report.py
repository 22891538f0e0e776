"""The plan's map, its timeline, and what it gains over the usual patterns."""

from itertools import cycle
from typing import Any

import numpy as np
import shapely

from gumption.core import figures
from gumption.core.figures import BLUE, GREY, SERIES, Chart
from gumption.core.report import Report, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.rescue.planning.result import CAUTION, Plan
from gumption.rescue.scenarios.ground import Ground
from gumption.rescue.scenarios.scenario import Scenario

_CHECKED = (
    "A checker that shares no logic with the planner read the mission files. Every sortie lands "
    "with its reserve, keeps out of the zones and inside its geofence, and stays clear of the "
    "other drones at any timing. The coverage is as claimed."
)


def drone_colour(drone: int) -> str:
    return SERIES[drone % len(SERIES)]


def draw_scenario(axes: Any, scenario: Scenario) -> None:
    """In metres, with axes that read in kilometres."""
    from shapely import plotting

    for part in shapely.get_parts(scenario.area):
        plotting.plot_polygon(part, axes, False, facecolor="none", edgecolor="black", zorder=3)
    zones = [part for part in shapely.get_parts(scenario.zones) if part.area]
    for number, zone in enumerate(zones):
        style = {"facecolor": "#fbdcd5", "edgecolor": "#b3261e", "hatch": "///", "zorder": 3}
        plotting.plot_polygon(zone, axes, False, label=None if number else "no-fly", **style)
    for number, road in enumerate(shapely.get_parts(scenario.roads)):
        axes.plot(
            *road.xy, color="#7a5230", lw=1.4, ls="--", label=None if number else "road", zorder=4
        )
    marks = {"color": "black", "mec": "white", "zorder": 5}
    for number, (road, _) in enumerate(scenario.stations):
        label = {0: "base", 1: "station"}.get(number)
        axes.plot(
            *road.xy, marker="o" if number else "s", markevery=[0], ms=8, label=label, **marks
        )
    if not scenario.last_known.is_empty:
        axes.plot(*scenario.last_known.xy, "*", ms=15, label="last known", **marks)
    near = shapely.GeometryCollection([scenario.area, *(each.road for each in scenario.stations)])
    left, bottom, right, top = near.envelope.buffer(0.04 * near.envelope.length / 4).bounds
    axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal", ylabel="km north")
    axes.set_xlabel(f"km east of {scenario.frame.spelled((0, 0))}")
    axes.grid(visible=False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(lambda metres, _: f"{metres / 1000:g}")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=5, borderpad=0, columnspacing=1)


def write_plan_report(folder: RunFolder, plan: Plan, ground: Ground, command: str) -> None:
    score = plan.outcome.best.score
    headline = {
        "Coverage": f"{plan.coverage:.1%}",
        "Expected find": f"{score.find:,.0f} min",
        "Base informed": f"{score.inform:,.0f} min",
        "Connected": f"{score.connected:.0%}",
        "Whole search": f"{plan.minutes:,.0f} min",
    }
    sections = [
        Section("Routes", "A colour for each drone. A ring is a relay's post.", _routes(plan)),
        Section("When each place is seen", "White ground is never seen.", _seen(plan, ground)),
        Section("Chance of a find by time", "If the camera misses nothing.", _curves(plan, ground)),
        Section(
            "The trade-off", "Each dot is a plan. --weight moves the choice.", _trade_off(plan)
        ),
        Section("Against the usual patterns", "Times are expected values.", rows=plan.comparison()),
        Section("Timeline", "Hatched sorties are relays.", _timeline(plan), wide=True),
        Section("Before you fly", points=[CAUTION, _CHECKED]),
        Section("Sorties", rows=sortie_rows(plan)),
    ]
    title = f"Search plan for {plan.scenario.name}"
    write_report(folder, Report(title, plan.answer, headline, sections, command))


def sortie_rows(plan: Plan) -> list[dict[str, object]]:
    return [
        {"Drone": s["drone"], "Starts, min": s["start"], "Minutes": s["minutes"]}
        | {"Height, m": f"{s['altitude_m']:g}", "Job": "relay" if s["relay"] else "search"}
        | {"File": file.name}
        for s, file in zip(plan.to_json()["sorties"], plan.plan_files, strict=True)
    ]


def _routes(plan: Plan) -> Chart:
    def compose(figure: Any) -> None:
        figure.set_layout_engine("constrained")
        axes = figure.add_subplot()
        for sortie in plan.outcome.best.sorties:
            colour = drone_colour(sortie.drone)
            axes.plot(*sortie.points.T, color=colour, lw=0.6)
            axes.plot(*sortie.points[sortie.holds > 0].T, "o", color=colour, mfc="white", zorder=5)
        draw_scenario(axes, plan.scenario)

    return figures.composite("routes", (6.8, 5.6), compose)


def _seen(plan: Plan, ground: Ground) -> Chart:
    minutes = np.where(ground.chances > 0, plan.outcome.best.seen_at / 60, np.inf)
    far = ground.corner + ground.cell * np.array(minutes.shape)

    def compose(figure: Any) -> None:
        figure.set_layout_engine("constrained")
        axes, extent = figure.add_subplot(), np.column_stack([ground.corner, far]).ravel()
        image = axes.imshow(minutes.T, "viridis_r", origin="lower", extent=extent, vmin=0)
        draw_scenario(axes, plan.scenario)
        figure.colorbar(image, label="Minutes", shrink=0.7)

    return figures.composite("seen", (6.8, 5.6), compose)


def _curves(plan: Plan, ground: Ground) -> Chart:
    def draw(axes: Any) -> None:
        for (name, flights), colour in zip(plan.compared.items(), cycle(SERIES)):
            edges = np.linspace(0, flights.score.minutes, 200)
            found = np.histogram(flights.seen_at / 60, edges, weights=ground.chances)[0]
            axes.plot(edges, 100 * np.append(0, found.cumsum()), color=colour, label=name)

    return figures.chart("chance", "Minutes", "Chance (%)", draw)


def _trade_off(plan: Plan) -> Chart:
    def draw(axes: Any) -> None:
        whole = [each.score for each in plan.outcome.tried if not len(each.unflown)]
        spots = [100 * each.connected for each in whole], [each.inform for each in whole]
        axes.scatter(*spots, s=9, color=GREY, alpha=0.4, lw=0)
        for (name, flights), colour in zip(plan.compared.items(), cycle(SERIES)):
            own, marker = flights.candidate.score, "*" if colour == BLUE else "o"
            size = 15 if colour == BLUE else 7
            axes.plot(100 * own.connected, own.inform, marker, ms=size, color=colour, label=name)
        axes.set_ylim(0, 2 * max(each.candidate.score.inform for each in plan.compared.values()))

    return figures.chart("trade-off", "Time connected (%)", "Minutes to inform", draw)


def _timeline(plan: Plan) -> Chart:
    def draw(axes: Any) -> None:
        for sortie in plan.outcome.best.sorties:
            start, end, hatch = sortie.start / 60, sortie.end / 60, "//" * int(sortie.holds.any())
            colour = drone_colour(sortie.drone)
            axes.barh(sortie.drone, end - start, left=start, color=colour, hatch=hatch, ec="white")

    names = [drone.name for drone in plan.scenario.fleet.drones]
    return figures.bar_panels("timeline", names, {"Minutes": draw})
