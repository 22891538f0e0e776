"""How well a detector's boxes match labelled ones. Nothing here knows of a detector."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gumption.core.statistics import Score, wilson
from gumption.vision.boxes import Boxes, Found, Size, areas, intersections, overlaps

STANDARD_PICTURE = (640, 480)
"""False boxes are counted for each picture of this area."""

_RESAMPLES = 2000


@dataclass(frozen=True, eq=False)
class Matched:
    """One picture. A box that was neither right nor wrong is not in `found`."""

    size: Size
    truth: Boxes
    is_found: NDArray[np.bool_]
    found: Found
    is_right: NDArray[np.bool_]


def match(found: Found, truth: Boxes, ignored: Boxes, size: Size, iou: float = 0.5) -> Matched:
    """As COCO does: surest first, each box takes the free object that it overlaps most.

    A box that takes none is false, unless `iou` of it lies in an ignored region.
    """
    order = np.argsort(-found.scores, kind="stable")
    boxes, scores = found.boxes[order], found.scores[order]
    is_found, is_right = np.zeros(len(truth), bool), np.zeros(len(boxes), bool)
    shared = overlaps(boxes, truth)
    for box in np.flatnonzero((shared >= iou).any(axis=1)):
        free = np.where(is_found, -1, shared[box])
        if free.max() >= iou:
            is_found[free.argmax()] = is_right[box] = True
    counts = is_right | (intersections(boxes, ignored).max(axis=1, initial=0) < iou * areas(boxes))
    return Matched(size, truth, is_found, Found(boxes[counts], scores[counts]), is_right[counts])


@dataclass(frozen=True)
class Tally:
    """Scores over many pictures. A rate is None where there is nothing to count."""

    pictures: Sequence[Matched]

    @property
    def objects(self) -> int:
        return sum(len(each.truth) for each in self.pictures)

    @property
    def hits(self) -> int:
        return sum(int(each.is_found.sum()) for each in self.pictures)

    @property
    def false_boxes(self) -> int:
        return sum(int((~each.is_right).sum()) for each in self.pictures)

    @property
    def standard_pictures(self) -> float:
        return sum(math.prod(each.size) for each in self.pictures) / math.prod(STANDARD_PICTURE)

    def recall(self) -> Score | None:
        return _share([each.is_found for each in self.pictures])

    def precision(self) -> Score | None:
        return _share([each.is_right for each in self.pictures])

    def false_rate(self) -> Score | None:
        """False boxes for each 640×480 of picture."""
        from scipy.special import gammaincinv

        if not (area := self.standard_pictures):
            return None
        count = self.false_boxes
        low, high = gammaincinv(count, 0.025) if count else 0, gammaincinv(count + 1, 0.975)
        counts = [(~each.is_right).sum() for each in self.pictures]
        sizes = [math.prod(each.size) / math.prod(STANDARD_PICTURE) for each in self.pictures]
        return _widened(Score(count / area, float(low / area), float(high / area)), counts, sizes)

    def curve(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Each score from the highest down, with the right and the false boxes that reach it."""
        scores = np.concatenate([each.found.scores for each in self.pictures])
        is_right = np.concatenate([each.is_right for each in self.pictures])
        levels, places = np.unique(-scores, return_inverse=True)
        right, false = (
            np.bincount(places[kind], minlength=len(levels)) for kind in (is_right, ~is_right)
        )
        return -levels, right.cumsum(), false.cumsum()

    def average_precision(self) -> float | None:
        """The area under precision against recall, each the best from there on (VOC 2010)."""
        if not self.objects:
            return None
        _, right, false = self.curve()
        precision = np.maximum.accumulate((right / (right + false))[::-1])[::-1]
        return float(np.diff(right, prepend=0) @ precision / self.objects)


def _share(outcomes: Sequence[NDArray[np.bool_]]) -> Score | None:
    hits, trials = [int(each.sum()) for each in outcomes], list(map(len, outcomes))
    score = wilson(sum(hits), sum(trials))
    return score and _widened(score, hits, trials)


def _widened(score: Score, counts: Sequence[Any], sizes: Sequence[Any]) -> Score:
    """Boxes in one picture go together, so the interval also covers a bootstrap of pictures."""
    pairs = np.column_stack([counts, sizes]).astype(float)
    kinds, often = np.unique(pairs[pairs[:, 1] > 0], axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(often.sum(), often / often.sum(), _RESAMPLES)
    totals = draws @ kinds
    low, high = np.percentile(totals[:, 0] / totals[:, 1], [2.5, 97.5])
    return Score(score.mean, min(score.low, float(low)), max(score.high, float(high)))
