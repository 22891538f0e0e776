"""The people who were spotted, and the files that say so."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gumption.core.files import write_whole
from gumption.core.report import Reported
from gumption.core.run_folder import RunFolder
from gumption.core.text import aligned, counted, duration
from gumption.rescue.spotting.looking import Look
from gumption.rescue.spotting.merging import Find
from gumption.vision.drawing import short
from gumption.vision.sightings import closing_words, skipped_lines
from gumption.vision.stopping import Status

_MOST_LINES = 20
_PLACE = ("latitude", "longitude", "error_m")


@dataclass(frozen=True, repr=False, eq=False)
class Spotted(Reported):
    status: Status
    finds: Sequence[Find]
    """Surest first."""
    looks: Sequence[Look]
    owners: Sequence[Sequence[int]]
    """For each look, the number of the find that each box belongs to."""
    notes: Sequence[str]
    skipped: Sequence[str]
    seconds: float
    run: Path

    @property
    def frames_a_second(self) -> float:
        return len(self.looks) / self.seconds

    @property
    def verdict(self) -> str:
        sightings, placed = sum(map(len, self.owners)), sum(f.is_placed for f in self.finds)
        text = (
            f"{counted(len(self.finds), 'find')} from {counted(sightings, 'sighting')} in "
            f"{counted(len(self.looks), 'frame')} ({duration(self.seconds)})."
        )
        text += f" {placed:,} placed on the map." if placed else ""
        text += closing_words(self.status, self.skipped)
        return f"{text} It can miss people, so no find does not mean that nobody is there."

    def table(self, most: int) -> list[dict[str, str]]:
        rows = [_row(find) for find in self.finds[:most]]
        used = [name for name in rows[0] if any(row[name] for row in rows)] if rows else []
        return [{name: row[name] for name in used} for row in rows]

    def lines(self) -> list[str]:
        table = [aligned(self.table(_MOST_LINES))] if self.finds else []
        if (more := len(self.finds) - _MOST_LINES) > 0:
            table.append(f"… and {more:,} more, in finds.csv.")
        return [*table, *skipped_lines(self.skipped), *self.notes, self.verdict]

    def to_json(self) -> dict[str, Any]:
        return self.summary() | {
            "finds": list(map(_record, self.finds)),
            "images": [
                {
                    "file": look.moment.file,
                    **({} if look.moment.frame is None else {"frame": look.moment.frame}),
                    "boxes": look.found.boxes.round(1).tolist(),
                    "scores": look.found.scores.round(4).tolist(),
                    "finds": list(numbers),
                }
                for look, numbers in zip(self.looks, self.owners, strict=True)
            ],
        }

    def summary(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "frames": len(self.looks),
            "people": len(self.finds),
            "notes": list(self.notes),
            "skipped": list(self.skipped),
            "seconds": self.seconds,
            "frames_per_second": self.frames_a_second,
            "run": str(self.run),
        }


def write_tables(run: RunFolder, result: Spotted) -> None:
    records = list(map(_record, result.finds))
    keys = ("id", "confidence", *_PLACE, "sightings", "rgb_agrees", "file", "frame")
    rows = ((*(each[key] for key in keys), *each["box"]) for each in records)
    run.write_table("finds", (*keys, *"xywh"), rows)
    sightings = (
        (*look.moment[:2], number, round(score, 4), *box, *_place(*place).values())
        for look, numbers in zip(result.looks, result.owners, strict=True)
        for number, score, box, *place in zip(
            numbers,
            look.found.scores.tolist(),
            look.found.boxes.round(1).tolist(),
            *(part.tolist() for part in look.places),
            strict=True,
        )
    )
    run.write_table("sightings", ("file", "frame", "id", "confidence", *"xywh", *_PLACE), sightings)
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [each["longitude"], each["latitude"]]},
            "properties": each,
        }
        for each in records
        if each["latitude"] is not None
    ]
    if features:
        collection = {"type": "FeatureCollection", "features": features}
        write_whole(run.path / "finds.geojson", json.dumps(collection))


def _place(latitude: float, longitude: float, error: float) -> dict[str, float | None]:
    if math.isnan(latitude):
        return dict.fromkeys(_PLACE)
    return dict(
        zip(_PLACE, (round(latitude, 7), round(longitude, 7), round(error, 1)), strict=True)
    )


def _record(find: Find) -> dict[str, Any]:
    return {
        "id": find.number,
        "confidence": round(find.confidence, 4),
        **_place(find.latitude, find.longitude, find.error),
        "sightings": find.sightings,
        "rgb_agrees": find.agrees,
        "file": find.best.file,
        "frame": find.best.frame,
        "box": find.box.round(1).tolist(),
    }


def _row(find: Find) -> dict[str, str]:
    place = f"{find.latitude:.6f}, {find.longitude:.6f} ± {find.error:.0f} m"
    frame = "" if find.best.frame is None else f", frame {find.best.frame}"
    return {
        "Find": str(find.number),
        "Confidence": f"{find.confidence:.2f}",
        "Latitude, longitude": place if find.is_placed else "",
        "Sightings": f"{find.sightings:,}",
        "RGB": "agrees" if find.agrees else "",
        "Best seen in": short(Path(find.best.file).name, 36) + frame,
        "Box": "{:.0f}, {:.0f}, {:.0f}, {:.0f}".format(*find.box),
    }
