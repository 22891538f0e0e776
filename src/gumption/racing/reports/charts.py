"""Lap time by round, the racing line, traces along the lap, and a replay."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gumption.core import figures
from gumption.core.figures import BLUE, GREEN, GREY, ORANGE, Chart
from gumption.core.report import Animation
from gumption.racing.laps import Lap
from gumption.racing.results import Demonstration, Round
from gumption.racing.sensors import KMH, Records
from gumption.racing.tracks.ideal import ideal_lap
from gumption.racing.tracks.track import Track

_FRAMES, _FRAME_SIZE, _FRAME_MILLISECONDS = 150, (480, 340), 80
_WIDENED = 0.035  # Of the map, or the line could not be told from the edges.


def by_round(rounds: Sequence[Round], track: Track, shown: Demonstration) -> Chart:
    numbered = list(enumerate(rounds))

    def draw(axes: Any) -> None:
        kept = [(number, each.seconds) for number, each in numbered if each.kept and each.seconds]
        if kept:
            kept.append((len(rounds) - 1, kept[-1][1]))
            axes.step(*zip(*kept, strict=True), where="post", color="black", label="best so far")
        methods = dict.fromkeys(each.method for each in rounds if each.method != "start")
        for method, colour in zip(methods, (ORANGE, BLUE, GREEN), strict=False):
            own = [(n, r.seconds or np.nan) for n, r in numbered if r.method == method]
            axes.scatter(*zip(*own, strict=True), s=16, color=colour, label=method, zorder=3)
        if failed := [number for number, each in numbered if each.seconds is None]:
            top, frame = [0.97] * len(failed), axes.get_xaxis_transform()
            axes.plot(failed, top, "x", color=GREY, ms=5, transform=frame, label="not clean")
        if shown.lap:
            axes.axhline(shown.lap.seconds, color=GREY, ls=":", label=shown.label)
        axes.axhline(ideal_lap(track).seconds, color=GREY, ls="--", label="ideal")
        axes.margins(y=0.1)
        axes.locator_params(axis="x", integer=True)

    return figures.chart("rounds", "Round", "Lap time (s)", draw)


def racing_line(lap: Lap, track: Track) -> Chart:
    centre = track.locate(track.distances)[0]
    size = max(np.ptp(centre.real), np.ptp(centre.imag))
    half = max(track.width, min(_WIDENED * size, 1.8 / np.abs(track.curvature).max())) / 2

    def compose(figure: Any) -> None:
        figure.set_layout_engine("constrained")
        axes = figure.add_subplot(aspect="equal", xlabel="metres")
        for side in (half, -half):
            edge = track.locate(np.append(track.distances, 0), side)[0]
            axes.plot(edge.real, edge.imag, color=GREY, lw=0.7)
        ticks = _from_the_line(lap)[figures.thinned(len(lap.ticks) // 2)]
        line = track.locate(ticks["distFromStart"], half * ticks["trackPos"])[0]
        dots = axes.scatter(line.real, line.imag, c=ticks["speedX"], s=4, cmap="plasma", zorder=3)
        axes.annotate("start →", (0, -half), (0, -14), textcoords="offset points", ha="center")
        axes.grid(visible=False)
        axes.margins(0.04, 0.1)
        figure.colorbar(dots, label="km/h", shrink=0.7)

    return figures.composite("line", (6.8, 4.4), compose)


def traces(laps: Mapping[str, Lap], track: Track) -> Chart:
    ideal = ideal_lap(track)

    def compose(figure: Any) -> None:
        figure.set_layout_engine("constrained")
        speed, *_ = rows = figure.subplots(4, sharex=True, height_ratios=(2, 1, 1, 1))
        speed.plot(ideal.distances, KMH * ideal.speeds, "--", color=GREY, lw=1, label="ideal")
        rows[3].plot(ideal.distances, 2 * ideal.offsets / track.width, "--", color=GREY, lw=1)
        for (label, lap), colour in zip(laps.items(), (BLUE, ORANGE), strict=False):
            ticks = _from_the_line(lap)[figures.thinned(len(lap.ticks))]
            pedals = ticks["accel"] - ticks["brake"]
            values = ticks["speedX"], pedals, ticks["steer"], ticks["trackPos"]
            for axes, value in zip(rows, values, strict=True):
                axes.plot(ticks["distFromStart"], value, color=colour, lw=1.1, label=label)
        labels = "km/h", "throttle − brake", "steer (left +)", "place (left +)"
        for axes, label in zip(rows, labels, strict=True):
            axes.set(ylabel=label, xlim=(0, track.length))
        rows[3].set_xlabel("Metres from the line")
        speed.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderpad=0)

    return figures.composite("traces", (10, 6), compose)


def replay(lap: Lap, ghost: Lap | None, track: Track) -> Animation:
    from PIL import Image

    from gumption.racing.view import View
    from gumption.rl.animation import as_gif

    view, frames = View(track, _FRAME_SIZE), list[Image.Image]()
    for tick in lap.ticks[:: -(-len(lap.ticks) // _FRAMES)]:
        beside = None
        if ghost:
            then = ghost.ticks["curLapTime"].searchsorted(tick["curLapTime"])
            beside = ghost.ticks[min(then, len(ghost.ticks) - 1)]
        picture = Image.fromarray(view.picture(tick, beside))
        frames.append(picture.quantize(32, Image.Quantize.FASTOCTREE))
    return Animation("lap", as_gif(frames, _FRAME_MILLISECONDS))


def _from_the_line(lap: Lap) -> Records:
    """Without the run from the grid."""
    return lap.ticks[lap.ticks["distFromStart"].argmin() :]
