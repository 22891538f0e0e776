"""The sizes at which a picture is scanned. They are OpenCV's, down to its single precision."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from gumption.core.errors import InputError
from gumption.core.settings import check_at_least, is_finite
from gumption.vision.boxes import Size, parse_size, spelled
from gumption.vision.pictures import Pixels, opencv, size_of

FINEST_SCALE = 1.001
_STRIPE = 32


@dataclass(frozen=True)
class Search:
    """Where to look, and how much agreement makes a box. A size of 0 sets no bound."""

    scale: float = 1.1
    neighbors: int = 3
    min_size: Size = (0, 0)
    max_size: Size = (0, 0)

    def __post_init__(self) -> None:
        if not (is_finite(self.scale) and self.scale >= FINEST_SCALE):
            raise InputError(f"--scale must be at least {FINEST_SCALE}, not {self.scale!r}.")
        check_at_least(neighbors=(self.neighbors, 0))

    @classmethod
    def of_options(cls, scale: float, neighbors: int, min_size: object, max_size: object) -> Self:
        smallest = parse_size(min_size or 0, "--min-size")
        largest = parse_size(max_size or 0, "--max-size")
        if all(largest) and not _within(smallest, largest):
            raise InputError("--min-size must not be above --max-size.")
        return cls(scale, neighbors, smallest, largest)

    def options(self) -> dict[str, Any]:
        bounds = {"min_size": self.min_size, "max_size": self.max_size}
        given = {name: spelled(size) for name, size in bounds.items() if any(size)}
        return {"scale": self.scale, "neighbors": self.neighbors, **given}


class Level(NamedTuple):
    scale: np.float32
    size: Size
    """Of the shrunken picture."""
    window: Size
    """In the whole one."""
    step: int
    rows: int
    windows: int

    def shrink(self, picture: Pixels) -> Pixels:
        if self.size == size_of(picture):
            return picture
        exact = opencv().INTER_LINEAR_EXACT
        return np.asarray(opencv().resize(picture, self.size, interpolation=exact))


@lru_cache(1024)
def levels(size: Size, window: Size, search: Search) -> tuple[Level, ...]:
    found: list[Level] = []
    for scale in _scales(size, window, search):
        shrunk, step = (round(size[0] / scale), round(size[1] / scale)), 2 if scale < 2 else 1
        across, down = shrunk[0] - window[0] + 1, shrunk[1] - window[1] + 1
        if min(across, down) > 0:
            # OpenCV deals the rows out in stripes, and so can lose the last of them.
            stripes = math.ceil(((found[0].size if found else shrunk)[0] - window[0] + 1) / _STRIPE)
            rows = min(math.ceil(down / step), stripes * max(1, math.ceil(down // step / stripes)))
            windows = rows * math.ceil(across / step)
            found.append(Level(scale, shrunk, _times(window, scale), step, rows, windows))
    return tuple(found)


def _scales(size: Size, window: Size, search: Search) -> list[np.float32]:
    """Where none lies between the bounds, the one nearest to the lower bound stands in."""
    fitting, factor = [], 1.0
    while _within(_times(window, factor), size):
        fitting.append(np.float32(factor))
        factor *= search.scale
    smallest, largest = search.min_size, search.max_size if all(search.max_size) else size
    boxes = {scale: _times(window, scale) for scale in fitting}
    bounded = [
        each for each, box in boxes.items() if _within(smallest, box) and _within(box, largest)
    ]
    return bounded or sorted(boxes, key=lambda each: math.dist(boxes[each], smallest))[:1]


def _times(size: Size, scale: float | np.float32) -> Size:
    return round(size[0] * scale), round(size[1] * scale)


def _within(inner: Size, outer: Size) -> bool:
    return inner[0] <= outer[0] and inner[1] <= outer[1]
