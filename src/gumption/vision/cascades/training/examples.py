"""The objects to learn from, cut out once and then altered afresh for every stage."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.vision.boxes import Boxes, Size, areas, clipped, reshaped, widened
from gumption.vision.cascades.training.settings import Settings
from gumption.vision.pictures import Pixels, opencv, shrunk, size_of

_MARGIN = 0.3
"""Kept around a box, as a share of its longer side."""
_DETAIL = 3
"""An example is kept at up to this many times the window's size."""
_LEAST_STAGED = 1.5

# The scan meets an object up to a pixel off centre, and up to half a level off its size.
_SHIFT = 1.1
_ZOOM = 0.07
_STRETCH = 0.05
_GAMMA = 0.6
_SHADING = 0.25
_NOISE = 0.3
_RELIT_SHARE = 0.6
_BLURRED_SHARE = 0.3


class Example(NamedTuple):
    pixels: Pixels
    """The object and its surroundings. A cut-out has its opacity as a second channel."""
    box: Boxes
    """One row, as it was labelled."""


def cut_out(picture: Pixels, box: Boxes, window: Size) -> Example:
    left, top, width, height = clipped(widened(box, _MARGIN), size_of(picture))[0]
    around = picture[top : top + height, left : left + width]
    pixels = shrunk(around, _DETAIL / _scale(box, window)).copy()
    factors = np.divide(size_of(pixels), (width, height))
    return Example(pixels, (box - (left, top, 0, 0)) * np.tile(factors, 2))


def is_usable(boxes: Boxes, picture: Size, window: Size) -> NDArray[np.bool_]:
    """No window fits an object that is much smaller than itself, or one that the edge cuts off."""
    fitted = reshaped(boxes, window)
    is_inside = areas(clipped(fitted, picture)) >= 0.8 * areas(fitted)
    is_whole_picture = areas(clipped(boxes, picture)) >= 0.9 * math.prod(picture)
    return np.asarray((fitted[:, 2] >= 0.7 * window[0]) & (is_inside | is_whole_picture))


def plain(examples: Sequence[Example], window: Size, margin: float) -> Pixels:
    """Each as the window would see it at its best."""
    warps = np.tile(np.eye(2, 3) * (1 + margin), (len(examples), 1, 1))
    return _warped(examples, warps, window)[..., 0]


def staged(example: Example, window: Size) -> Example:
    """With room to scan all round it, and large enough that several levels can find it."""
    cv2, pixels = opencv(), np.ascontiguousarray(np.atleast_3d(example.pixels)[..., 0])
    zoom = max(1.0, _LEAST_STAGED / _scale(example.box, window))
    room = round(_MARGIN * zoom * example.box[0, 2:].max())
    pixels = cv2.resize(pixels, None, fx=zoom, fy=zoom)
    pixels = cv2.copyMakeBorder(pixels, *[room] * 4, cv2.BORDER_REPLICATE)
    return Example(pixels, example.box * zoom + (room, room, 0, 0))


def altered(
    examples: Sequence[Example], behind: Pixels, settings: Settings, rng: np.random.Generator
) -> Pixels:
    """Each moved, turned and lit at random. Patches from `behind` show through a cut-out."""
    warped = _warped(examples, _warps(len(examples), settings, rng), size_of(behind[0]))
    shade, opacity = np.moveaxis(warped, -1, 0) * np.float32(1 / 255)
    if opacity.min() < 1:
        backgrounds = rng.choice(behind, len(examples)) * np.float32(1 / 255)
        shade = (shade + (1 - opacity) * (backgrounds - 1)).clip(0, 1)  # It was read on white.
    return np.asarray(np.rint(255 * _relit(shade, rng).clip(0, 1)), np.uint8)


def _scale(box: Boxes, window: Size) -> float:
    return math.sqrt(areas(box)[0] / math.prod(window))


def _warps(count: int, settings: Settings, rng: np.random.Generator) -> NDArray[np.float64]:
    """From the window's pixels to the unaltered example's, about their centres."""

    def spread(reach: float, columns: int = 1) -> NDArray[np.float64]:
        return rng.uniform(-reach, reach, (count, columns))

    angle = np.radians(spread(settings.rotation))[:, 0]
    angle += rng.integers(4, size=count) * (np.pi / 2 * settings.quarter_turns)
    turns = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    scales = np.exp(spread(_ZOOM) + spread(_STRETCH) * (1, -1))
    scales *= 1 + settings.margin
    scales[:, 0] *= rng.choice([1, -1 if settings.mirror else 1], count)
    return np.dstack([turns.transpose(2, 0, 1) * scales[:, None], spread(_SHIFT, 2)])


def _warped(examples: Sequence[Example], warps: NDArray[Any], window: Size) -> Pixels:
    """With opacity. As in the scan's pyramid, nothing is smoothed before it is sampled."""
    boxes = reshaped(np.concatenate([example.box for example in examples]), window)
    warps = warps * (boxes[:, 2:] / window)[..., None]
    centres = boxes[:, :2] + (boxes[:, 2:] - 1) / 2
    warps[..., 2] += centres - warps[..., :2] @ (np.subtract(window, 1) / 2)
    patches = np.full((len(examples), window[1], window[0], 2), 255, np.uint8)
    cv2 = opencv()
    how = {"flags": cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, "borderMode": cv2.BORDER_REFLECT}
    for patch, (pixels, _), warp in zip(patches, examples, warps, strict=True):
        patch[..., : pixels.ndim - 1] = np.atleast_3d(cv2.warpAffine(pixels, warp, window, **how))
    return patches


def _relit(shade: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
    count, height, width = shade.shape

    def spread(reach: float) -> NDArray[np.float32]:
        """Often 0. Backgrounds are not relit, so a change that all examples had would mark them."""
        amounts = rng.uniform(-reach, reach, count) * (rng.random(count) < _RELIT_SHARE)
        return np.asarray(amounts, np.float32)[:, None, None]

    for patch in np.flatnonzero(rng.random(count) < _BLURRED_SHARE):
        shade[patch] = opencv().GaussianBlur(shade[patch], (5, 5), rng.uniform(0.4, 0.9))
    across, down = (np.linspace(-1, 1, side, dtype=np.float32) for side in (width, height))
    shade = shade ** np.exp(spread(_GAMMA))
    shade *= 1 + spread(_SHADING) * across + spread(_SHADING / 2) * down[:, None]
    grain = _NOISE * spread(1) ** 2 * shade.std(axis=(1, 2), keepdims=True)
    return np.asarray(shade + grain * rng.standard_normal(shade.shape, np.float32))
