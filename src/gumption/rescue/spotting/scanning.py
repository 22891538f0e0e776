"""The network over a whole picture."""

import itertools
import math

import jax
import numpy as np

from gumption.nets.hourglass import CELL, MULTIPLE, REACH, Hourglass
from gumption.nets.layers import Array
from gumption.rescue.spotting.cells import OUTPUTS, count_votes, levels
from gumption.vision.boxes import Found, clipped
from gumption.vision.pictures import Pixels, size_of

_TILE = 1024  # Larger pictures go in pieces, which bounds the memory.
_STEP = math.lcm(64, MULTIPLE)  # Sides are padded to this, since each size is compiled for.

_forward = jax.jit(Hourglass.__call__)


def scan(network: Hourglass, pixels: Pixels, least_score: float) -> Found:
    """`pixels` is by row, column and channel."""
    boxes, scores = count_votes(votes_on(network, pixels), least_score)
    boxes = clipped(boxes, size_of(pixels))
    is_inside = boxes[:, 2:].min(axis=1) > 0
    return Found(boxes[is_inside], scores[is_inside])


def votes_on(network: Hourglass, pixels: Pixels, tile: int = _TILE) -> Array:
    mean, spread = levels(pixels)
    height, width = (-(-side // _STEP) * _STEP for side in pixels.shape[:2])
    votes = np.empty((height // CELL, width // CELL, OUTPUTS), np.float32)
    for rows, columns in itertools.product(_spans(height, tile), _spans(width, tile)):
        (top, bottom, first_row), (left, right, first_column) = rows, columns
        part = pixels[top:bottom, left:right]
        levelled = np.zeros((1, bottom - top, right - left, pixels.shape[2]), np.float32)
        levelled[0, : part.shape[0], : part.shape[1]] = (part - np.float32(mean)) / spread
        own = np.asarray(_forward(network, levelled))[0]
        votes[first_row // CELL : bottom // CELL, first_column // CELL : right // CELL] = own[
            (first_row - top) // CELL :, (first_column - left) // CELL :
        ]
    return votes[: -(-pixels.shape[0] // CELL), : -(-pixels.shape[1] // CELL)]


def _spans(length: int, tile: int) -> list[tuple[int, int, int]]:
    """Where each piece starts and ends, and where its votes start to replace the last one's."""
    starts = [*range(0, length - tile, tile - 2 * REACH), max(0, length - tile)]
    return [(start, min(start + tile, length), start and start + REACH) for start in starts]
