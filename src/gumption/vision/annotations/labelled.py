"""Pictures with their boxes, whatever file they came from."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gumption.core.errors import InputError, unknown_name
from gumption.vision.boxes import Boxes, Size, as_boxes

MOST_MEGABYTES = 1000

_DONT_CARE = re.compile(r"don.?t.?care|ignored?(.?regions?)?", re.IGNORECASE)


class Mark(NamedTuple):
    """One box, as a file has it."""

    box: Sequence[float]
    label: str = ""
    is_doubtful: bool = False
    """A crowd, or an object that was too hard to label."""


Marked = tuple[Path, list[Mark]]


@dataclass(frozen=True, eq=False)
class Labelled:
    file: Path
    size: Size
    boxes: Boxes
    ignored: Boxes
    """Regions where a box is neither right nor wrong."""


@dataclass(frozen=True)
class Annotations:
    pictures: Sequence[Labelled]
    has_boxes: bool
    """False for a plain folder or list of pictures."""
    skipped: Sequence[str] = ()
    """Why any picture is left out."""


def checked_box(numbers: Iterable[object], where: str) -> list[float]:
    given = list(numbers)
    try:
        box = [float(str(number).replace(",", ".")) for number in given]
    except ValueError:
        box = []
    if len(box) != 4 or not all(map(math.isfinite, box)) or min(box[2:]) < 0:
        shown = " ".join(map(str, given))
        raise InputError(f"{where}: a box is x, y, width and height, not {shown!r:.60}.")
    return box


def of_one_class(
    marked: Iterable[Marked], label: str | None, source: Path
) -> dict[Path, tuple[Boxes, Boxes]]:
    """Each picture's boxes, and its ignored regions. `label` may list classes, with commas."""
    by_file: dict[Path, list[Mark]] = {}
    for file, marks in marked:
        by_file.setdefault(file, []).extend(mark for mark in marks if min(mark.box[2:]) > 0)
    names = {mark.label for marks in by_file.values() for mark in marks}
    vague = set(filter(_DONT_CARE.fullmatch, names))
    wanted = _wanted(names - vague, label, source)

    def sorted_out(marks: list[Mark]) -> tuple[Boxes, Boxes]:
        boxes = [mark.box for mark in marks if mark.label in wanted and not mark.is_doubtful]
        ignored = [
            mark.box
            for mark in marks
            if mark.label in vague or (mark.label in wanted and mark.is_doubtful)
        ]
        return as_boxes(boxes), as_boxes(ignored)

    return {file: sorted_out(marks) for file, marks in by_file.items()}


def _wanted(names: set[str], label: str | None, source: Path) -> set[str]:
    folded = {name: name.strip().casefold() for name in names}
    if label is None or names <= {""}:
        if len(set(folded.values())) > 1:
            raise InputError(
                f"{source} has several classes: {', '.join(sorted(names)):.300}. "
                "Choose one with --label."
            )
        return names
    asked = [part.strip().casefold() for part in label.split(",")]
    if unknown := [part for part in asked if part not in folded.values()]:
        raise unknown_name("class", unknown[0], names)
    return {name for name in names if folded[name] in asked}
