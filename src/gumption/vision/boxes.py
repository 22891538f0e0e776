"""Boxes are rows of left, top, width and height, in pixels."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gumption.core.errors import InputError

Boxes = NDArray[Any]
Size = tuple[int, int]
"""Width, then height."""


class Found(NamedTuple):
    """What a detector finds in one picture. A higher score is a surer box."""

    boxes: Boxes
    scores: NDArray[Any]


def as_boxes(rows: ArrayLike) -> Boxes:
    return np.asarray(rows, float).reshape(-1, 4)


def parse_size(given: object, option: str) -> Size:
    """From 24, "24", "32x16" or (32, 16)."""
    text = "x".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    if not (match := re.fullmatch(r"(\d{1,6})(?:\s*[x×, ]\s*(\d{1,6}))?", text.strip().lower())):
        raise InputError(f"{option} takes pixels, as in 24 or 32x16, not {given!r:.40}.")
    return int(match[1]), int(match[2] or match[1])


def spelled(size: Size) -> str:
    return f"{size[0]}x{size[1]}"


def areas(boxes: Boxes) -> NDArray[np.float64]:
    return np.asarray(boxes[:, 2:].prod(axis=1, dtype=float))


def intersections(first: Boxes, second: Boxes) -> NDArray[np.float64]:
    """The area that each of `first`, by row, shares with each of `second`."""
    one, other = first[:, None], second[None]
    starts = np.maximum(one[..., :2], other[..., :2])
    ends = np.minimum(one[..., :2] + one[..., 2:], other[..., :2] + other[..., 2:])
    return np.asarray(np.maximum(ends - starts, 0).prod(axis=2, dtype=float))


def overlaps(first: Boxes, second: Boxes) -> NDArray[np.float64]:
    """Intersection over union."""
    common = intersections(first, second)
    return np.asarray(common / np.maximum(areas(first)[:, None] + areas(second) - common, 1e-9))


def clipped(boxes: Boxes, size: Size) -> Boxes:
    starts = np.clip(boxes[:, :2], 0, size)
    ends = np.clip(boxes[:, :2] + boxes[:, 2:], 0, size)
    return np.hstack([starts, ends - starts]).astype(boxes.dtype)


def widened(boxes: Boxes, share: float) -> Boxes:
    """By this share of its longer side, all round, to whole pixels."""
    margins = share * boxes[:, 2:].max(axis=1, keepdims=True)
    return np.asarray(np.rint(boxes + margins * (-1, -1, 2, 2)), int)


def reshaped(boxes: Boxes, shape: Size) -> Boxes:
    """With the proportions of `shape`. Each keeps its centre and area, and so most overlap."""
    sizes = np.sqrt(areas(boxes) / (shape[0] * shape[1]))[:, None] * shape
    return np.hstack([boxes[:, :2] + (boxes[:, 2:] - sizes) / 2, sizes])
