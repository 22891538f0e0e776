"""A cascade tried on labelled pictures, at each number of neighbours."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gumption.core.errors import InputError
from gumption.vision.boxes import Boxes, Found
from gumption.vision.cascades.detector import Detector
from gumption.vision.cascades.pyramid import Search
from gumption.vision.pictures import Pixels
from gumption.vision.scoring import Matched, Tally, match
from gumption.vision.threads import streamed

NEIGHBORS = (1, 2, 3, 4, 6, 9, 14, 20, 30)


class Scene(NamedTuple):
    """A grey picture, with its objects and the regions that count for nothing."""

    pixels: Pixels
    boxes: Boxes
    ignored: Boxes


Loader = Callable[[], Scene]
"""It raises an `InputError` if its file is damaged."""


class Trial(NamedTuple):
    tallies: Mapping[int, Tally]
    """By the number of neighbours."""
    tried: Sequence[int]
    """Which of the scenes the tallies hold."""
    reached: NDArray[np.intp]
    """How many windows there were, how many met each stage, and how many passed."""
    skipped: Sequence[str]

    @classmethod
    def run(
        cls,
        detector: Detector,
        scenes: Sequence[Loader],
        search: Search,
        iou: float,
        threads: int,
        is_over: Callable[[str], bool],
    ) -> Self:
        counts = sorted({*NEIGHBORS, search.neighbors})

        def judge(load: Loader) -> tuple[list[Matched], NDArray[np.intp]] | str:
            try:
                pixels, truth, ignored = load()
            except InputError as error:
                return str(error)
            windows = detector.windows(pixels, search)
            found = (Found(each.boxes, each.counts) for each in windows.grouped(*counts))
            return [
                match(each, truth, ignored, windows.size, iou) for each in found
            ], windows.reached

        rows: dict[int, Iterable[Matched]] = {}
        reached, skipped = np.zeros(len(detector.cascade.stages) + 2, np.intp), []
        with closing(streamed(judge, scenes, threads)) as results:
            for number, result in enumerate(results):
                if isinstance(result, str):
                    skipped.append(result)
                    continue
                rows[number], reached = result[0], reached + result[1]
                if is_over(f"Scoring picture {number + 1:,} of {len(scenes):,}"):
                    break
        columns = list(zip(*rows.values(), strict=True)) or [()] * len(counts)
        return cls(
            dict(zip(counts, map(Tally, columns), strict=True)), list(rows), reached, skipped
        )
