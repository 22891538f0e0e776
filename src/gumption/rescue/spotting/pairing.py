"""A second opinion from a colour camera that points the same way."""

import numpy as np

from gumption.nets.layers import Array
from gumption.vision.boxes import Boxes, Found, Size

_MISALIGNMENT = 0.015  # Of the picture's width. Two cameras never point quite alike.


def middles(boxes: Boxes) -> Array:
    return boxes[:, :2] + boxes[:, 2:] / 2


def paired(gaps: Array) -> tuple[Array, Array]:
    """Rows and columns, one to one, that are closest in all. A gap above 1 is too far."""
    from scipy.optimize import linear_sum_assignment  # Separate pictures never need it.

    rows, columns = linear_sum_assignment(np.minimum(gaps, 1.001))
    is_close = gaps[rows, columns] <= 1
    return rows[is_close], columns[is_close]


def seconded(
    thermal: Found, size: Size, colour: Found, colour_size: Size, widening: float
) -> tuple[Found, Array]:
    """The thermal boxes, and which of them the colour ones agree with and so made surer.

    `widening` is the width of the colour view over that of the thermal one. Silence lowers
    nothing, since a colour camera is blind in the dark.
    """
    scale = widening * size[0] / colour_size[0]
    theirs = (middles(colour.boxes) - np.divide(colour_size, 2)) * scale + np.divide(size, 2)
    reach = thermal.boxes[:, 2:].max(axis=1, initial=0) / 2 + _MISALIGNMENT * size[0]
    distances = np.linalg.norm(middles(thermal.boxes)[:, None] - theirs, axis=2)
    rows, columns = paired(distances / reach[:, None])
    scores, agrees = thermal.scores.copy(), np.zeros(len(reach), bool)
    scores[rows], agrees[rows] = 1 - (1 - scores[rows]) * (1 - colour.scores[columns]), True
    return Found(thermal.boxes, scores), agrees
