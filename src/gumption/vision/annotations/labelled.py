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
    number: str = ""
    """Of its class, where the file has one."""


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
    """Each picture's boxes, and its ignored regions. `label` is names or numbers of classes."""
    by_file: dict[Path, list[Mark]] = {}
    for file, marks in marked:
        by_file.setdefault(file, []).extend(mark for mark in marks if min(mark.box[2:]) > 0)
    numbers = {mark.label: mark.number for marks in by_file.values() for mark in marks}
    vague = set(filter(_DONT_CARE.fullmatch, numbers))
    wanted = _wanted({name: numbers[name] for name in numbers.keys() - vague}, label, source)

    def sorted_out(marks: list[Mark]) -> tuple[Boxes, Boxes]:
        boxes = [mark.box for mark in marks if mark.label in wanted and not mark.is_doubtful]
        ignored = [
            mark.box
            for mark in marks
            if mark.label in vague or (mark.label in wanted and mark.is_doubtful)
        ]
        return as_boxes(boxes), as_boxes(ignored)

    return {file: sorted_out(marks) for file, marks in by_file.items()}


def _wanted(numbers: dict[str, str], label: str | None, source: Path) -> set[str]:
    folded = {name: name.strip().casefold() for name in numbers}
    if label is None or numbers.keys() <= {""}:
        if len(set(folded.values())) > 1:
            raise InputError(
                f"{source} has several classes: {', '.join(sorted(numbers)):.300}. "
                "Choose one with --label."
            )
        return set(numbers)
    wanted = set()
    for part in (part.strip() for part in str(label).split(",")):
        named = {name for name in numbers if folded[name] == part.casefold()}
        if not (named := named or {name for name in numbers if part and numbers[name] == part}):
            raise unknown_name("class", part, numbers)
        wanted |= named
    return wanted
