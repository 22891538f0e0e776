"""The report of a search through pictures."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gumption.core.figures import BLUE, GREEN, GREY, ORANGE, Chart, chart
from gumption.core.report import Report, Section
from gumption.rescue.spotting.cameras import EARTH
from gumption.rescue.spotting.looking import Look
from gumption.rescue.spotting.merging import Find
from gumption.rescue.spotting.result import Spotted
from gumption.vision.boxes import widened
from gumption.vision.drawing import Tile, close_up, gallery, legible, short, thumbnail
from gumption.vision.pictures import Pixels
from gumption.vision.sightings import skipped_sections

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PORTRAITS, _SCENES, _MOST_ROWS, _MOST_LABELS = 24, 6, 50, 200


class Album:
    """Small pictures for the report, kept while their frames are at hand."""

    def __init__(self) -> None:
        self._portraits: dict[Find, Tile] = {}
        self._scenes: list[tuple[float, Tile]] = []

    def keep(self, pixels: Pixels, look: Look, owners: Sequence[Find]) -> None:
        least = min((find.confidence for find in self._portraits), default=0)
        for find in owners:
            has_room = len(self._portraits) < _PORTRAITS
            if find.best is look.moment and (has_room or find.confidence >= least):
                whole = Tile(
                    pixels, f"Find {find.number}: {find.confidence:.2f}", [(find.box[None], GREEN)]
                )
                self._portraits[find] = close_up(whole, widened(find.box[None], 0.4))
        for find in self._ranked()[_PORTRAITS:]:
            del self._portraits[find]
        # A frame is worth showing for the people who first appear in it.
        news = sum(find.confidence for find in owners if find.sightings == 1)
        if not self._scenes or news > (self._scenes[-1][0] if len(self._scenes) == _SCENES else 0):
            file, frame, _ = look.moment
            caption = short(Path(file).name, 36) + ("" if frame is None else f", frame {frame}")
            self._scenes.append((news, thumbnail(pixels, look.found.boxes, caption)))
            self._scenes = sorted(self._scenes, key=lambda scene: -scene[0])[:_SCENES]

    def sections(self) -> list[Section]:
        scenes = gallery("frames", [tile for _, tile in self._scenes], 3)
        sections = [Section("Frames with the most new finds", picture=scenes, wide=True)]
        if self._portraits:
            sheet = gallery("finds", [self._portraits[find] for find in self._ranked()], 6)
            text = "Each at its surest, with its confidence. Check them by eye."
            sections.insert(0, Section("The surest finds", text, sheet, wide=True))
        return sections

    def _ranked(self) -> list[Find]:
        return sorted(self._portraits, key=lambda find: -find.confidence)


def spotting_report(name: str, result: Spotted, album: Album, about: str, command: str) -> Report:
    sections = album.sections()
    if placed := [find for find in result.finds if find.is_placed]:
        text = (
            "A ring is the error to expect from 2 m in position and 1.5° in aim, on level ground. "
            "Where finds are crowded, only the surest is numbered."
        )
        sections.insert(1, Section("Where they are", text, _map(placed, result.looks)))
    if result.finds:
        rest = "finds.csv has them all." * (len(result.finds) > _MOST_ROWS)
        sections.append(Section("Finds, surest first", rest, rows=result.table(_MOST_ROWS)))
    sections += [
        Section("Limits", points=[*result.notes, about]),
        *skipped_sections(result.skipped),
    ]
    headline = {"Finds": f"{len(result.finds):,}", "Frames": f"{len(result.looks):,}"}
    headline["Frames a second"] = f"{result.frames_a_second:.0f}"
    return Report(f"People in {name}", result.verdict, headline, sections, command)


def _map(finds: Sequence[Find], looks: Sequence[Look]) -> Chart:
    from matplotlib.patches import Circle

    origin = finds[0]

    def metres(places: Sequence[Any]) -> Any:
        """East as the real part, and north as the imaginary."""
        starts = (np.full(len(places), each) for each in (origin.longitude, origin.latitude))
        ends = np.array([(place.longitude, place.latitude) for place in places]).T
        bearings, _, distances = EARTH.inv(*starts, *ends)
        return distances * np.exp(1j * (math.pi / 2 - np.radians(bearings)))

    def draw(axes: Axes) -> None:
        track, people = metres([look.pose for look in looks if look.pose]), metres(finds)
        axes.plot(track.real, track.imag, ".", color=BLUE, ms=4, label="camera")
        axes.plot(people.real, people.imag, "o", color=ORANGE, ms=5, label="find")
        points = [(place.real, place.imag) for place in people[:_MOST_LABELS]]
        span = max(np.ptp(part(np.r_[track, people])) for part in (np.real, np.imag))
        for number in legible(points, span):
            find, point = finds[number], points[number]
            axes.add_patch(Circle(point, find.error, fill=False, color=GREY, lw=0.5))
            axes.annotate(str(find.number), point, (4, 4), textcoords="offset points", size=8)
        axes.set_aspect("equal", "datalim")

    of = f"of find {origin.number}"
    return chart("map", f"Metres east {of}", f"Metres north {of}", draw, square=True)
