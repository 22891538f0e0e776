"""Which observations are pictures, and how they shrink to small grey frames of bytes."""

import math
from typing import NamedTuple

import numpy as np
from gymnasium.spaces import Box

from gumption.nets.design import Picture
from gumption.nets.layers import Array
from gumption.rl.spaces import Space

_SMALLEST_SIDE, _LARGEST_SIDE = 32, 84
_MOST_COLOURS = 4
_GREY = [[0.299], [0.587], [0.114]]


class Shrinker(NamedTuple):
    """Averages blocks of pixels. A source is read as (planes, height, width, colours)."""

    source: tuple[int, int, int, int]
    to_bytes: float

    @property
    def picture(self) -> Picture:
        planes, height, width, colours = self.source
        down, across = self._block
        return planes * (1 if colours == 3 else colours), height // down, width // across

    def __call__(self, images: Array) -> Array:
        """Each image as one row of whole numbers from 0 to 255."""
        xp, (_, *source), (down, across) = images.__array_namespace__(), self.source, self._block
        _, rows, columns = self.picture
        images = xp.reshape(images, (-1, *source))[:, : rows * down, : columns * across, :]
        summed = xp.astype(images[:, ::down, :, :], xp.float32)
        for offset in range(1, down):
            summed = summed + xp.astype(images[:, offset::down, :, :], xp.float32)
        colours = _GREY if source[2] == 3 else np.eye(source[2])
        mixer = np.tile(colours, (across, 1)) * self.to_bytes / (down * across)
        mixed = xp.reshape(summed, (-1, len(mixer))) @ xp.asarray(mixer.astype(np.float32))
        planar = xp.permute_dims(xp.reshape(mixed, (-1, rows * columns, mixer.shape[1])), (0, 2, 1))
        return xp.clip(xp.round(xp.reshape(planar, (-1, math.prod(self.picture)))), 0.0, 255.0)

    @property
    def _block(self) -> tuple[int, int]:
        _, height, width, _ = self.source
        return math.ceil(height / _LARGEST_SIDE), math.ceil(width / _LARGEST_SIDE)


def shrinker_for(space: Space) -> Shrinker | None:
    """A picture is a Box from 0 to 1 or to 255, at least 32 pixels each way."""
    if not isinstance(space, Box) or not 2 <= len(space.shape) <= 4:
        return None
    shape = space.shape
    if len(shape) == 2 or shape[-1] > _MOST_COLOURS:
        shape = (*shape, 1)
    *planes, height, width, colours = shape
    brightest = float(space.high.max())
    if min(height, width) < _SMALLEST_SIDE or space.low.any() or brightest not in (1, 255):
        return None
    return Shrinker((math.prod(planes), height, width, colours), 255 / brightest)
