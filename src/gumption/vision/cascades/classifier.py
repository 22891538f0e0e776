"""A stand-in for `cv2.CascadeClassifier`, with its names and its results."""

# ruff: noqa: N802, N803

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.errors import InputError
from gumption.vision.boxes import Size
from gumption.vision.cascades.detector import Detector, load_detector
from gumption.vision.cascades.grouping import Groups
from gumption.vision.cascades.pyramid import Search
from gumption.vision.pictures import as_pixels, grey, opencv


class CascadeClassifier:
    """It uses as many threads as `cv2.setNumThreads` allows, and may be shared between threads.

    A file that cannot be loaded raises an error, where OpenCV would leave the classifier empty.
    """

    def __init__(self, filename: str | Path | None = None) -> None:
        self._loaded: Detector | None = None
        if filename is not None:
            self.load(filename)

    def load(self, filename: str | Path) -> bool:
        self._loaded = load_detector(filename)
        return True

    def empty(self) -> bool:
        return self._loaded is None

    def getOriginalWindowSize(self) -> Size:
        return self._detector.cascade.window

    def detectMultiScale(
        self,
        image: object,
        scaleFactor: float = 1.1,
        minNeighbors: int = 3,
        flags: int = 0,
        minSize: Sequence[int] | None = None,
        maxSize: Sequence[int] | None = None,
    ) -> Any:
        """Rows of x, y, width and height, or an empty tuple. OpenCV too ignores `flags`."""
        return _or_empty(self._groups(image, scaleFactor, minNeighbors, minSize, maxSize).boxes)

    def detectMultiScale2(
        self,
        image: object,
        scaleFactor: float = 1.1,
        minNeighbors: int = 3,
        flags: int = 0,
        minSize: Sequence[int] | None = None,
        maxSize: Sequence[int] | None = None,
    ) -> tuple[Any, Any]:
        """The boxes, and the number of windows in each."""
        groups = self._groups(image, scaleFactor, minNeighbors, minSize, maxSize)
        return _or_empty(groups.boxes), _or_empty(groups.counts.astype(np.int32))

    def detectMultiScale3(
        self,
        image: object,
        scaleFactor: float = 1.1,
        minNeighbors: int = 3,
        flags: int = 0,
        minSize: Sequence[int] | None = None,
        maxSize: Sequence[int] | None = None,
        outputRejectLevels: bool = False,
    ) -> tuple[Any, Any, Any]:
        """The boxes and, if asked, the stages that each passed and its best sum in the last."""
        boxes, _, totals = self._groups(image, scaleFactor, minNeighbors, minSize, maxSize)
        if not (outputRejectLevels and len(boxes)):
            return _or_empty(boxes), (), ()
        return boxes, np.full(len(boxes), len(self._detector.cascade.stages), np.int32), totals

    @property
    def _detector(self) -> Detector:
        if self._loaded is None:
            raise InputError("This classifier is empty. Give it a file, or call load().")
        return self._loaded

    def _groups(
        self, image: object, scale: float, neighbors: int, *bounds: Sequence[int] | None
    ) -> Groups:
        sizes = ((0, 0) if each is None or not len(each) else each for each in bounds)
        search = Search(scale, neighbors, *((int(width), int(height)) for width, height in sizes))
        return self._detector.detect(grey(as_pixels(image)), search, opencv().getNumThreads())


def _or_empty(array: Any) -> Any:
    return array if len(array) else ()
