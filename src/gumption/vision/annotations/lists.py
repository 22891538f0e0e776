"""OpenCV's `info.dat` and `bg.txt`: a picture on each line, then any count and boxes."""

import re
from pathlib import Path

from gumption.core.errors import InputError
from gumption.core.files import read_text
from gumption.vision.annotations.finding import locate
from gumption.vision.annotations.labelled import MOST_MEGABYTES, Mark, Marked, checked_box
from gumption.vision.pictures import SUFFIXES

_LINE = re.compile(
    rf"""["']?(.+(?:{"|".join(map(re.escape, SUFFIXES))}))["']?(?:[\s,;]+(.*))?""", re.IGNORECASE
)


def read_list(file: Path, images: Path | None) -> tuple[list[Marked], bool]:
    """Also says whether the lines give boxes. A title may stand above them."""
    names: list[str] = []
    marks: list[list[Mark]] = []
    has_boxes = False
    for number, text in enumerate(read_text(file, MOST_MEGABYTES).splitlines(), 1):
        where, line = f"{file}, line {number}", text.strip("\ufeff \t\xa0,;")
        if not line or line.startswith("#"):
            continue
        if match := _LINE.fullmatch(line):
            numbers = re.findall(r"""[^\s,;"']+""", match[2] or "")
            names.append(match[1])
            marks.append(_marks(numbers, where))
            has_boxes |= bool(numbers)
        elif names or re.search(r"\d(\s+\d+){4}$", line):
            raise InputError(f"{where} does not begin with a picture's file: {line!r:.60}.")
    return list(zip(locate(names, file, images), marks, strict=True)), has_boxes


def _marks(numbers: list[str], where: str) -> list[Mark]:
    count, *sides = numbers or ["0"]
    if not count.isdecimal() or len(sides) != 4 * int(count[:9]):
        raise InputError(
            f"{where}: after the picture come the number of boxes, then x, y, width and height "
            f"for each. It has {count:.12} and {len(sides)} more."
        )
    return [Mark(checked_box(sides[at : at + 4], where)) for at in range(0, len(sides), 4)]
