"""Pictures with their boxes, whatever file they came from."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gumption.core.errors import InputError, unknown_name
from gumption.vision.boxes import Boxes, Size, as_boxes, spelled

MOST_MEGABYTES = 1000

_FURTHEST = 10  # A box may run past the edges, but is never this many times the picture.
_DONT_CARE = re.compile(r"don.?t.?care|ignored?(.?regions?)?", re.IGNORECASE)


class Mark(NamedTuple):
    """One box, as a file has it."""

    box: Sequence[float]
    label: str = ""
    is_doubtful: bool = False
    """A crowd, or an object that was too hard to label."""
    number: str = ""
    """Of its class, where the file has one."""
    drawn_on: Size | None = None
    """The picture's size, where the file has one."""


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


def stated_size(width: object, height: object) -> Size | None:
    """Some tools write nothing, or 0."""
    sides = [re.fullmatch(r"([1-9][0-9]{0,8})(\.0*)?", str(it).strip()) for it in (width, height)]
    return (int(sides[0][1]), int(sides[1][1])) if sides[0] and sides[1] else None


def fitted(file: Path, size: Size, marks: Sequence[Mark]) -> Labelled:
    """Boxes from before a picture was resized or turned would be taken at their word."""
    for mark in marks:
        if mark.drawn_on not in (None, size):
            raise InputError(
                f"{file} is {spelled(size)} when upright, but was labelled as "
                f"{spelled(mark.drawn_on or size)}."
            )
        x, y, width, height = mark.box
        is_in_sight = -width < x < size[0] and -height < y < size[1]
        if not is_in_sight or max(width, height) > _FURTHEST * max(size):
            shown = " ".join(f"{number:g}" for number in mark.box)
            raise InputError(f"{file} is {spelled(size)}, and its box {shown} lies outside it.")
    if marks and max(max(mark.box) for mark in marks) <= 1:
        raise InputError(f"{file} has boxes in shares of the picture, and its format needs pixels.")
    boxes = as_boxes([mark.box for mark in marks if not mark.is_doubtful])
    return Labelled(file, size, boxes, as_boxes([mark.box for mark in marks if mark.is_doubtful]))


def of_one_class(
    marked: Iterable[Marked], label: str | None, source: Path
) -> dict[Path, list[Mark]]:
    """`label` is names or numbers of classes. Regions to ignore are kept, as doubtful."""
    by_file: dict[Path, list[Mark]] = {}
    for file, marks in marked:
        by_file.setdefault(file, []).extend(mark for mark in marks if min(mark.box[2:]) > 0)
    numbers = {mark.label: mark.number for marks in by_file.values() for mark in marks}
    vague = set(filter(_DONT_CARE.fullmatch, numbers))
    wanted = _wanted({name: numbers[name] for name in numbers.keys() - vague}, label, source)
    return {
        file: [
            mark._replace(is_doubtful=True) if mark.label in vague else mark
            for mark in marks
            if mark.label in vague or mark.label in wanted
        ]
        for file, marks in by_file.items()
    }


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
            raise unknown_name("class", part, (name[:60] for name in numbers))
        wanted |= named
    return wanted
