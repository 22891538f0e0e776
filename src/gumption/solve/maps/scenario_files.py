"""MovingAI's scenario files: a start, a goal and the optimal length on each line."""

import math
import re
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from gumption.core.errors import InputError
from gumption.core.files import is_file, read_text
from gumption.solve.maps.problem import Map

_PROBLEM = re.compile(r"\d+\s+(.+?)" + r"\s+(\d{1,9})" * 6 + r"\s+(\d+\.?\d*(?:e[-+]?\d+)?)")
_PRECISION = 1e-5  # Some files give six figures.


class Answer(NamedTuple):
    line: int
    start: int
    goal: int
    stated: float
    length: float | None = None
    generated: int = 0

    @property
    def matches(self) -> bool:
        return self.length is not None and math.isclose(
            self.length, self.stated, rel_tol=_PRECISION
        )


def read_scenarios(file: Path, source: Any, read: Callable[[Any], Map]) -> tuple[Map, list[Answer]]:
    """With no `source`, the map is the one that the file names."""
    area, named, problems = None if source is None else read(source), "", []
    for line, text in enumerate(read_text(file, 100).splitlines(), start=1):
        if not (text := text.strip()) or text.lower().startswith(("version", "#")):
            continue
        if not (found := _PROBLEM.fullmatch(text)):
            raise InputError(
                f"{file}, line {line}: expected a bucket, a map, its width and height, "
                "the start's x and y, the goal's, and a length."
            )
        width, height, *ends = map(int, found.groups()[1:7])
        own = PureWindowsPath(found[1]).name
        if source is None and (named := named or own) != own:
            raise InputError(f"{file}, line {line}: this is a second map. A file takes only one.")
        area = area or read(_map_beside(file, own))
        if area.passable.shape != (height, width):
            raise InputError(f"{file}, line {line}: {area.name} is not {width} by {height}.")
        start = area.cell((ends[0], ends[1]), f"{file}, line {line}: the start")
        goal = area.cell((ends[2], ends[3]), f"{file}, line {line}: the goal")
        problems.append(Answer(line, start, goal, float(found[8])))
    if not (area and problems):
        raise InputError(f"{file} holds no problems.")
    return area, problems


def _map_beside(file: Path, named: str) -> Path:
    for path in (file.parent / named, file.with_suffix("")):
        if is_file(path):
            return path
    raise InputError(
        f"{named:.200} is not beside {file}. Name the map, and give this file as --scen."
    )
