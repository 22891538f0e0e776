"""What a detector found in pictures and videos, as a result and as a report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gumption.core.report import Report, Reported, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.text import counted, duration
from gumption.vision.boxes import Boxes
from gumption.vision.drawing import Tile, gallery
from gumption.vision.stopping import ENDINGS, Status

_MOST_LINES = 50
_BOXES_A_LINE = 8


@dataclass(frozen=True, eq=False)
class Sighting:
    file: str
    boxes: Boxes
    frame: int | None = None
    """Counted from 0, in a video."""

    def to_json(self) -> dict[str, Any]:
        place = {} if self.frame is None else {"frame": self.frame}
        return {"file": self.file, **place, "boxes": self.boxes.tolist()}


@dataclass(frozen=True, repr=False)
class Sightings(Reported):
    status: Status
    images: Sequence[Sighting]
    skipped: Sequence[str]
    seconds: float
    run: Path | None = None

    @property
    def boxes(self) -> Boxes:
        """Of the first picture."""
        return self.images[0].boxes

    @property
    def box_count(self) -> int:
        return sum(len(each.boxes) for each in self.images)

    @property
    def verdict(self) -> str:
        frames = sum(each.frame is not None for each in self.images)
        kinds = (len(self.images) - frames, "picture"), (frames, "frame")
        seen = " and ".join(counted(count, noun) for count, noun in kinds if count) or "nothing"
        pace = (
            f", {frames / self.seconds:.0f} frames a second"
            if frames == len(self.images) > 0
            else ""
        )
        text = f"{counted(self.box_count, 'box')} in {seen} ({duration(self.seconds)}{pace})."
        return text + closing_words(self.status, self.skipped)

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "images": [each.to_json() for each in self.images],
            "skipped": list(self.skipped),
            "seconds": self.seconds,
            "run": self.run and str(self.run),
        }

    def listing(self) -> list[str]:
        lines = [_line(each) for each in self.images if each.frame is None]
        frames = Counter(each.file for each in self.images if each.frame is not None)
        busy = Counter(each.file for each in self.images if len(each.boxes))
        lines += [
            f"{file}: boxes in {busy[file]:,} of {counted(n, 'frame')}"
            for file, n in frames.items()
        ]
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES:] = [f"… and {len(lines) - _MOST_LINES:,} more. --json gives all."]
        return lines

    def lines(self) -> list[str]:
        return [*self.listing(), *skipped_lines(self.skipped), self.verdict]

    def __repr__(self) -> str:
        return f"Sightings(images={len(self.images)}, boxes={self.box_count})"


def closing_words(status: Status, skipped: Sequence[str]) -> str:
    return ENDINGS[status] + (f" {counted(len(skipped), 'file')} had faults." if skipped else "")


def skipped_lines(skipped: Sequence[str], most: int = 10) -> list[str]:
    more = [f"… and {len(skipped) - most:,} more. --json gives all."] if len(skipped) > most else []
    return [*(f"Skipped: {reason}" for reason in skipped[:most]), *more]


def skipped_sections(skipped: Sequence[str]) -> list[Section]:
    return [Section("Left out", points=skipped_lines(skipped, 100))] if skipped else []


def write_sightings(run: RunFolder, result: Sightings, tiles: Sequence[Tile], command: str) -> None:
    rows = ((each.file, each.frame, *box) for each in result.images for box in each.boxes.tolist())
    run.write_table("boxes", ("file", "frame", "x", "y", "w", "h"), rows)
    sections = [Section("By file", listing="\n".join(result.listing()))]
    if tiles:
        text = "Every picture and video is in this folder at full size, under annotated."
        sheet = gallery("boxes", tiles, min(3, max(2, len(tiles))))
        sections.insert(0, Section("What was found", text, sheet, wide=True))
    headline = {"Boxes": f"{result.box_count:,}", "Pictures and frames": f"{len(result.images):,}"}
    headline["Time"] = duration(result.seconds)
    sections += skipped_sections(result.skipped)
    write_report(
        run, Report(f"Found in {run.record.name}", result.verdict, headline, sections, command)
    )


def _line(sighting: Sighting) -> str:
    shown = ["[{}, {}, {}, {}]".format(*box) for box in sighting.boxes[:_BOXES_A_LINE]]
    if (more := len(sighting.boxes) - len(shown)) > 0:
        shown.append(f"and {more:,} more")
    return f"{sighting.file}: {' '.join(shown) or 'nothing'}"
