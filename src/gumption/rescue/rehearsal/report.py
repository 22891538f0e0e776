"""Found, informed and reached over time, and one mission as it unfolds."""

from dataclasses import astuple
from typing import Any

import numpy as np

from gumption.core import figures
from gumption.core.figures import BLUE, GREEN, GREY, ORANGE, Chart
from gumption.core.report import Animation, Report, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.rescue.planning.radio import Links, rough_trajectories
from gumption.rescue.planning.report import draw_scenario, drone_colour
from gumption.rescue.rehearsal.mission import Mission
from gumption.rescue.rehearsal.result import STAGES, Rehearsals
from gumption.rescue.triage.model import DISCLAIMER
from gumption.rl.animation import as_gif

_FRAMES, _FRAME_MILLISECONDS = 70, 130
_STAGE_COLOURS = (ORANGE, BLUE, GREEN)
_SHOWN_EVENTS = 40
_LEGEND = (
    "A drone is hollow while it has no link. A survivor is a cross: grey while hidden, then "
    "orange, blue and green as in the chart."
)


def write_rehearsal_report(folder: RunFolder, result: Rehearsals, command: str) -> None:
    first = result.missions[0]
    headline = {"Found": f"{result.share('found').mean:.0%}"}
    for stage in STAGES:
        if time := result.time_to(stage):
            headline[f"Minutes until {stage}"] = f"{time.mean:.0f}"
    weather = " and ".join(first.weather) or "clear daylight"
    log = [_told(**row) for row in event_rows(first) if row["what"] != "false sighting"]
    counts = {what.capitalize(): f"{count:.2f}" for what, count in result.happenings.items()}
    sections = [
        Section("Survivors over time", "The bands are 95% intervals.", _curves(result)),
        Section("The first mission", f"In {weather}. {_LEGEND}", _animation(first)),
        Section("Outcomes", rows=result.rows()),
        Section("Events in an average mission", table=counts),
        Section("The first mission's log", DISCLAIMER, points=log[:_SHOWN_EVENTS]),
        Section("Assumptions", "Change them with --set.", table=vars(first.conditions)),
    ]
    title = f"Rehearsals of the search of {first.plan.scheduler.board.scenario.name}"
    write_report(folder, Report(title, result.answer, headline, sections, command))


def event_rows(mission: Mission) -> list[dict[str, object]]:
    drones = mission.plan.scheduler.board.scenario.fleet.drones
    return [
        {"minute": round(seconds / 60, 1), "who": drones[drone].name if drone >= 0 else "a team"}
        | {"what": what, "survivor": "" if survivor is None else survivor + 1, "detail": detail}
        for seconds, drone, what, survivor, detail in mission.events
    ]


def _told(minute: object, who: object, what: object, survivor: object, detail: object) -> str:
    about = f", survivor {survivor}" if survivor else ""
    return f"{minute} min, {who}{about}: {what}" + (f" ({detail})" if detail else "")


def _curves(result: Rehearsals) -> Chart:
    reached = result.minutes("reached")
    times = np.linspace(0, reached[reached < np.inf].max(initial=10), 80)

    def draw(axes: Any) -> None:
        for stage, colour in zip(STAGES, _STAGE_COLOURS, strict=True):
            mean, low, high = 100 * np.transpose([astuple(result.share(stage, by)) for by in times])
            axes.plot(times, mean, color=colour, label=stage)
            axes.fill_between(times, low, high, color=colour, alpha=0.15, lw=0)
        axes.set(xlim=(0, times[-1]), ylim=(0, 100))

    return figures.chart("outcomes", "Minutes", "Survivors (%)", draw)


def _animation(mission: Mission) -> Animation:
    """The map is drawn once, and each frame is painted over it."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from PIL import Image, ImageDraw

    board = mission.plan.scheduler.board
    canvas = FigureCanvasAgg(figure := Figure(figsize=(6, 5), dpi=100, layout="constrained"))
    draw_scenario(axes := figure.add_subplot(), board.scenario)
    canvas.draw()  # type: ignore[no-untyped-call]
    trails = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]

    def pixels(points: Any) -> list[tuple[float, float]]:
        return [(x, trails.height - y) for x, y in axes.transData.transform(points)]

    flights = rough_trajectories(board, mission.moves)
    times = np.linspace(0, mission.moves["time"].max(), _FRAMES)
    links, frames = Links.among(board.scenario, flights, times), []
    for moment, now in enumerate(times):
        before = times[max(moment - 1, 0)]
        for drone, flight in enumerate(flights):
            steps = np.union1d(
                flight.times[(before < flight.times) & (flight.times < now)], [before, now]
            )
            if links.is_airborne[max(moment - 1, 0) : moment + 1, drone].any():
                ImageDraw.Draw(trails).line(pixels(flight.at(steps)[0]), drone_colour(drone))
        pen = ImageDraw.Draw(frame := trails.copy())
        for survivor in mission.survivors:
            stage = sum(getattr(survivor, each) <= now for each in STAGES)
            [(x, y)], colour = pixels([survivor.place]), (GREY, *_STAGE_COLOURS)[stage]
            pen.circle((x, y), 9, "white")
            for lean in (6, -6):
                pen.line([(x - 6, y - lean), (x + 6, y + lean)], colour, 4)
        for drone in np.flatnonzero(links.is_airborne[moment]).tolist():
            [spot], colour = pixels(flights[drone].at(np.array([now]))[0]), drone_colour(drone)
            pen.circle(spot, 6, colour if links.hops[moment, drone] else "white", colour, 2)
        pen.text((8, frame.height - 20), f"{now / 60:.0f} min", "black", font_size=14)
        frames.append(frame.quantize(48, Image.Quantize.FASTOCTREE))
    return Animation("mission", as_gif(frames, _FRAME_MILLISECONDS))
