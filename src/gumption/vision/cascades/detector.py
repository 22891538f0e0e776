"""A cascade at work on whole pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gumption.core.files import read_bytes
from gumption.vision.boxes import Size, clipped
from gumption.vision.cascades.grouping import Groups, cluster, strongest
from gumption.vision.cascades.model import Cascade
from gumption.vision.cascades.pyramid import Level, Search, levels
from gumption.vision.cascades.scanning import HIT, prepare, scan
from gumption.vision.cascades.xml_file import MOST_MEGABYTES, find_model, parse_cascade
from gumption.vision.pictures import Pixels, size_of
from gumption.vision.threads import shared

_WIDTH_STEP = 128
"""Pictures of nearly one width share a program."""
_WINDOWS_A_THREAD = 20_000
"""Fewer are done before a thread has started."""


@dataclass(frozen=True, eq=False)
class Windows:
    """Those that passed, in a picture of some `size`."""

    size: Size
    passed: Groups
    reached: NDArray[np.intp]
    """How many windows there were, how many met each stage, and how many passed."""

    def grouped(self, *neighbors: int) -> list[Groups]:
        """For each number of neighbours. With 0, every window is a box."""
        if not len(self.passed.boxes):
            return [self.passed] * len(neighbors)
        clusters = cluster(self.passed) if any(neighbors) else self.passed
        kept = (strongest(clusters, least) if least else self.passed for least in neighbors)
        return [each._replace(boxes=clipped(each.boxes, self.size)) for each in kept]


class Detector:
    """Any number of threads may use one at once."""

    def __init__(self, cascade: Cascade) -> None:
        self.cascade = cascade
        self._program = lru_cache(32)(partial(prepare, cascade))

    def detect(self, picture: Pixels, search: Search, threads: int = 1) -> Groups:
        return self.windows(picture, search, threads).grouped(search.neighbors)[0]

    def windows(self, picture: Pixels, search: Search, threads: int = 1) -> Windows:
        pyramid = levels(size_of(picture), self.cascade.window, search)
        count = sum(level.windows for level in pyramid)
        scans = shared(
            lambda level: self.scan(level.shrink(picture), level, picture.shape[1]),
            pyramid,
            min(threads, count // _WINDOWS_A_THREAD),
        )
        hits = [each for each, _ in scans]
        reached = sum((each for _, each in scans), np.zeros(len(self.cascade.stages) + 1, np.intp))
        return Windows(size_of(picture), located(pyramid, hits), np.append(count, reached))

    def passes(self, patches: Pixels) -> NDArray[np.bool_]:
        """For patches of the window's size. In one column, none makes the scan skip another."""
        (count, height, width), step = patches.shape, 2 - patches.shape[1] % 2
        rows = (count - 1) * height // step + 1
        column = Level(np.float32(1), (width, count * height), (width, height), step, rows, rows)
        hits, _ = self.scan(patches.reshape(-1, width), column, width)
        return np.isin(np.arange(count) * height, hits["y"])

    def scan(self, shrunk: Pixels, level: Level, widest: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """One level's hits, and its count at each stage. No level is wider than `widest`."""
        program = self._program(-(-widest // _WIDTH_STEP) * _WIDTH_STEP, level.step)
        reached = np.zeros(len(program.gates) + 1, np.intp)
        # Read-only or strided pixels would be another type to Numba, and compile again.
        pixels = shrunk if shrunk.flags.carray else shrunk.copy()
        return scan(pixels, level.rows, *program, reached), reached


def load_detector(model: str | Path | None) -> Detector:
    """Reading a file takes longer than scanning a picture, so the last few are remembered."""
    file = find_model(model)
    return _parsed(read_bytes(file, MOST_MEGABYTES), file)


@lru_cache(4)
def _parsed(content: bytes, file: Path) -> Detector:
    return Detector(parse_cascade(content, file))


def located(pyramid: Sequence[Level], hits: Sequence[NDArray[np.void]]) -> Groups:
    """Each level's hits as boxes in the whole picture."""
    counts = list(map(len, hits))
    joined = np.frombuffer(b"".join(each.tobytes() for each in hits), HIT)
    scales = np.array([level.scale for level in pyramid], np.float32).repeat(counts)
    boxes = np.empty((len(joined), 4), np.int32)
    for column, name in enumerate("xy"):
        boxes[:, column] = np.rint(joined[name].astype(np.float32) * scales)
    boxes[:, 2:] = np.reshape([level.window for level in pyramid], (-1, 2)).repeat(counts, axis=0)
    return Groups(boxes, np.ones(len(boxes), np.intp), joined["total"].copy())
