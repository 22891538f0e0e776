"""Small, varied crops to learn from. Whole frames are nearly all empty ground."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.nets.layers import Array
from gumption.rescue.spotting.cells import levels
from gumption.vision.boxes import Boxes
from gumption.vision.pictures import Pixels, opencv, size_of

SIDE = 80
MOST_MARKS = 24
PERSON, IGNORED = 1, 2

_ON_PEOPLE, _ON_MISTAKES = 0.45, 0.35  # The rest of the crops fall anywhere.
_ZOOM, _STRETCH = (0.7, 1.3), 0.12
_CONTRAST, _BRIGHTNESS, _CURVE, _NOISE = 0.45, 0.4, 0.08, 0.08
_UPSIDE_DOWN, _BLURRED = 0.15, 0.2


class Frame(NamedTuple):
    pixels: Pixels
    """By row, column and channel."""
    boxes: Boxes
    ignored: Boxes


class Batch(NamedTuple):
    pictures: Array
    marks: Array
    """Centre, size and kind (`PERSON`, `IGNORED`, or 0 for none) of each crop's boxes."""


class Cropper:
    def __init__(self, frames: Sequence[Frame]) -> None:
        self._frames = frames
        self._levels = [levels(frame.pixels) for frame in frames]
        # By the root, so that a few crowded scenes do not drown the lone walkers.
        crowds = np.sqrt([len(frame.boxes) for frame in frames])
        self._crowds = np.cumsum(crowds) / crowds.sum()
        self._marks = [_marks(frame) for frame in frames]

    def batch(self, size: int, mistakes: NDArray[np.float32], random: np.random.Generator) -> Batch:
        """`mistakes` has the frame, x and y of places where the network was wrong."""
        crops = [self._crop(*self._place(mistakes, random), random) for _ in range(size)]
        return Batch(*map(np.stack, zip(*crops, strict=True)))

    def _place(
        self, mistakes: NDArray[np.float32], random: np.random.Generator
    ) -> tuple[int, Array]:
        kind = random.random()
        if kind < _ON_PEOPLE:
            index = int(np.searchsorted(self._crowds, random.random(), "right"))
            return index, self._marks[index][random.integers(len(self._frames[index].boxes)), :2]
        if kind < _ON_PEOPLE + _ON_MISTAKES and len(mistakes):
            mistake = mistakes[random.integers(len(mistakes))]
            return int(mistake[0]), mistake[1:]
        index = int(random.integers(len(self._frames)))
        return index, random.random(2) * size_of(self._frames[index].pixels)

    def _crop(self, index: int, place: Array, random: np.random.Generator) -> tuple[Array, Array]:
        zoom = np.exp(random.uniform(*np.log(_ZOOM)) + random.uniform(-_STRETCH, _STRETCH, 2))
        zoom *= np.where(random.random(2) < (0.5, _UPSIDE_DOWN), -1, 1)
        shift = SIDE * random.uniform(0.15, 0.85, 2) - zoom * place
        mean, spread = self._levels[index]
        cv2, pixels = opencv(), self._frames[index].pixels
        # OpenCV counts from the middle of the first pixel, and boxes from its corner.
        matrix = np.column_stack([np.diag(zoom), shift + (zoom - 1) / 2])
        crop = cv2.warpAffine(pixels, matrix, (SIDE, SIDE), borderValue=(mean,) * 3)
        if random.random() < _BLURRED:
            crop = cv2.GaussianBlur(crop, (3, 3), random.uniform(0.4, 1.0))
        levelled = (crop.reshape(SIDE, SIDE, -1) - np.float32(mean)) / spread
        return _relit(levelled, random), _moved(self._marks[index], zoom, shift)


def _marks(frame: Frame) -> Array:
    boxes = np.vstack([frame.boxes, frame.ignored])
    kinds = np.repeat([PERSON, IGNORED], [len(frame.boxes), len(frame.ignored)])
    return np.column_stack([boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:], kinds])


def _moved(marks: Array, zoom: Array, shift: Array) -> Array:
    moved = marks * [*zoom, *abs(zoom), 1] + [*shift, 0, 0, 0]
    beyond = (abs(moved[:, :2] - SIDE / 2) - SIDE / 2).max(axis=1)
    moved[beyond >= 0, 4] = IGNORED  # Part of a person may show, but not the centre.
    shown = moved[beyond < moved[:, 2:4].max(axis=1) / 2][:MOST_MARKS]
    padded = np.tile(np.array([0, 0, 1, 1, 0], np.float32), (MOST_MARKS, 1))
    padded[: len(shown)] = shown
    return padded


def _relit(x: Array, random: np.random.Generator) -> Array:
    contrast, brightness, curve, noise = random.uniform(-1, 1, 4).tolist()
    x = x * (np.e ** (_CONTRAST * contrast) + _CURVE * curve * x.clip(-3, 3))
    if noise > 0:
        x += _NOISE * noise * random.standard_normal(x.shape, np.float32)
    return x + _BRIGHTNESS * brightness
