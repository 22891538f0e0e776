"""A cascade's scores on labelled pictures, as a result and as a report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gumption.core.figures import BLUE, ORANGE, chart
from gumption.core.report import Report, Reported, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.statistics import Score
from gumption.core.text import counted
from gumption.vision.boxes import Size, areas
from gumption.vision.drawing import legible
from gumption.vision.mistakes import mistake_sections, percent, rate, recall_by_size, scores_json
from gumption.vision.pictures import read_picture
from gumption.vision.scoring import Tally
from gumption.vision.sightings import skipped_lines, skipped_sections

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class Evaluation(Reported):
    status: str
    tallies: Mapping[int, Tally]
    """By the number of neighbours."""
    neighbors: int
    iou: float
    window: Size
    files: Sequence[Path]
    skipped: Sequence[str]
    run: Path | None = None

    @property
    def tally(self) -> Tally:
        return self.tallies[self.neighbors]

    @cached_property
    def recall(self) -> Score | None:
        return self.tally.recall()

    @cached_property
    def precision(self) -> Score | None:
        return self.tally.precision()

    @cached_property
    def false_per_picture(self) -> Score | None:
        """For each 640×480."""
        return self.tally.false_rate()

    @property
    def average_precision(self) -> float | None:
        """Boxes of two windows or more, ranked by how many they have."""
        return self.tallies[1].average_precision()

    @property
    def verdict(self) -> str:
        tally, where = self.tally, counted(len(self.files), "picture")
        false = f"False boxes in each 640×480: {rate(self.false_per_picture)}."
        where += " before it was stopped" if self.status == "interrupted" else ""
        if not tally.objects:
            return f"No objects are labelled in {where}, so every box is false. {false}"
        found = f"Found {tally.hits:,} of {counted(tally.objects, 'object')} in {where}"
        text = (
            f"{found}: recall {percent(self.recall)}, precision {percent(self.precision)}. {false}"
        )
        least = self.iou * self.window[0] * self.window[1]
        if tiny := sum(int((areas(each.truth) < least).sum()) for each in tally.pictures):
            text += f" {tiny:,} of the objects are too small for the cascade's window to match."
        return text

    def to_json(self) -> dict[str, Any]:
        tally = self.tally
        return {
            "status": self.status,
            "pictures": len(self.files),
            "objects": tally.objects,
            "found": tally.hits,
            "false_boxes": tally.false_boxes,
            **scores_json(
                recall=self.recall,
                precision=self.precision,
                false_per_picture=self.false_per_picture,
            ),
            "average_precision": self.average_precision,
            "by_neighbors": trade_off(self.tallies, self.tallies),
            "skipped": list(self.skipped),
            "run": self.run and str(self.run),
        }

    def lines(self) -> list[str]:
        return [*skipped_lines(self.skipped), self.verdict]

    def __repr__(self) -> str:
        tally = self.tally
        return f"Evaluation(found={tally.hits} of {tally.objects}, false_boxes={tally.false_boxes})"


def trade_off(
    objects: Mapping[int, Tally], backgrounds: Mapping[int, Tally]
) -> list[dict[str, Any]]:
    """Recall among `objects` and false boxes among `backgrounds`, by the number of neighbours."""
    return [
        {
            "neighbors": neighbors,
            "recall": found.hits / found.objects if found.objects else None,
            "false_per_picture": false.false_boxes / false.standard_pictures
            if false.pictures
            else None,
        }
        for (neighbors, found), false in zip(objects.items(), backgrounds.values(), strict=True)
    ]


def trade_off_sections(points: Sequence[Mapping[str, Any]], chosen: int) -> list[Section]:
    if any(value is None for point in points for value in point.values()):
        return []

    def draw(axes: Axes) -> None:
        places = [(point["false_per_picture"], 100 * point["recall"]) for point in points]
        axes.plot(*zip(*places, strict=True), "o-", color=BLUE, clip_on=False)
        for number in legible(places, np.ptp(places, axis=0)):
            name = points[number]["neighbors"]
            axes.annotate(name, places[number], (6, -11), textcoords="offset points", size=9)
        for point, place in zip(points, places, strict=True):
            if point["neighbors"] == chosen:
                axes.plot(*place, "o", color=ORANGE, label=f"--neighbors {chosen}", clip_on=False)
        axes.set_xlim(left=0)

    text = "Each point is a value of --neighbors. More of them give fewer boxes, true and false."
    figure = chart("trade-off", "False boxes in each 640×480", "Found, %", draw)
    return [Section("Found against false", text, figure)]


def write_evaluation(
    run: RunFolder, result: Evaluation, command: str, max_megapixels: float
) -> None:
    tally, files = result.tally, result.files
    rows = [
        (str(file), outcome, *box)
        for file, each in zip(files, tally.pictures, strict=True)
        for outcome, boxes in (
            ("right", each.found.boxes[each.is_right]),
            ("false", each.found.boxes[~each.is_right]),
            ("missed", each.truth[~each.is_found]),
        )
        for box in boxes.tolist()
    ]
    run.write_table("boxes", ("file", "outcome", "x", "y", "w", "h"), rows)
    sections = trade_off_sections(trade_off(result.tallies, result.tallies), result.neighbors)
    if tally.objects:
        text = f"An object is found if a box overlaps it by {result.iou:g} of their union."
        sections.append(Section("By size", text, recall_by_size(tally)))
    names = [file.name for file in files]
    sections += mistake_sections(tally, names, lambda n: read_picture(files[n], max_megapixels))
    sections += skipped_sections(result.skipped)
    shares = {"Recall": result.recall, "Precision": result.precision}
    headline = {name: f"{score.mean:.1%}" for name, score in shares.items() if score}
    headline["False boxes in 640×480"] = f"{tally.false_boxes / tally.standard_pictures:.2f}"
    if (average := result.average_precision) is not None:
        headline["Average precision"] = f"{average:.1%}"
    write_report(
        run, Report(f"A cascade on {run.record.name}", result.verdict, headline, sections, command)
    )
