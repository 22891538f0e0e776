"""Two things to know of picture files."""

import re

import numpy as np

from gumption.vision.pictures import Pixels

_COLOURFUL = 4.0  # The mean gap between channels, in grey levels.


def by_number(file: object) -> list[object]:
    """A key that puts frame 9 before frame 10."""
    parts = re.split(r"([0-9]+)", str(file))
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)]


def is_colourful(pixels: Pixels) -> bool:
    """Thermal pictures are often saved with three equal channels."""
    return pixels.ndim == 3 and bool(np.ptp(pixels[::4, ::4], axis=2).mean() > _COLOURFUL)
