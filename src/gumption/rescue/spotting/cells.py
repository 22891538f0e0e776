"""What the network reads and writes: levelled pictures in, a vote from each cell out.

A vote is how sure the cell is that it holds a person's centre, and the box that it would draw
(CenterNet; Zhou, Wang and Krähenbühl 2019).
"""

import numpy as np
from numpy.typing import NDArray

from gumption.nets.hourglass import CELL
from gumption.nets.layers import Array, sigmoid
from gumption.vision.boxes import Found, overlaps
from gumption.vision.pictures import Pixels

OUTPUTS = 5
"""Log odds, the centre's offset in cells, and the logarithms of width and height."""
USUAL_SIDE = 16.0
"""Of a person, in pixels. The network sees people of about half to twice this size."""
MOST_BOXES = 500

_LEAST_SPREAD = 16.0  # Grey levels. A picture of nothing but noise must not be turned up.
_SAME_PERSON = 0.4  # Overlap.


def levels(pixels: Pixels) -> tuple[float, float]:
    """The mean and the spread, which the network's input is relative to."""
    sample = pixels[::3, ::3]
    return float(sample.mean()), float(sample.std()) + _LEAST_SPREAD


def centres(rows: int, columns: int) -> NDArray[np.float32]:
    """The x and y of each cell's centre."""
    return ((np.indices((rows, columns))[::-1] + 0.5) * CELL).transpose(1, 2, 0).astype(np.float32)


def vote_for(centre: Array, size: Array, cell_centres: Array) -> Array:
    """The last four outputs that draw this box."""
    xp = centre.__array_namespace__()
    return xp.concat([(centre - cell_centres) / CELL, xp.log(size / USUAL_SIDE)], axis=-1)


def count_votes(votes: Array, least_score: float) -> Found:
    """A box for each peak of sureness, surest first."""
    odds = np.pad(votes[..., 0], 1, constant_values=-np.inf)
    rows, columns = np.nonzero(sigmoid(votes[..., 0]) >= least_score)
    steps = np.indices((3, 3)).reshape(2, 1, 9)
    is_peak = votes[rows, columns, 0] >= odds[
        rows[:, None] + steps[0], columns[:, None] + steps[1]
    ].max(axis=1)
    rows, columns = rows[is_peak], columns[is_peak]
    surest = np.argsort(-votes[rows, columns, 0], kind="stable")[:MOST_BOXES]
    rows, columns = rows[surest], columns[surest]
    peaks = votes[rows, columns].astype(float)
    middles = (np.column_stack([columns, rows]) + 0.5 + peaks[:, 1:3]) * CELL
    sizes = USUAL_SIDE * np.exp(peaks[:, 3:].clip(-3, 3))
    return without_repeats(Found(np.hstack([middles - sizes / 2, sizes]), sigmoid(peaks[:, 0])))


def without_repeats(found: Found) -> Found:
    """Of boxes that are surest first, those that no surer one overlaps much."""
    repeats = np.triu(overlaps(found.boxes, found.boxes) > _SAME_PERSON, 1)
    is_kept = np.ones(len(repeats), bool)
    for box in np.flatnonzero(repeats.any(axis=1)):
        if is_kept[box]:
            is_kept[repeats[box]] = False
    return Found(found.boxes[is_kept], found.scores[is_kept])
