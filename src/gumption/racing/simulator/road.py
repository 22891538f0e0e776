"""Tracks as one table for the kernels. Each runs on past both its ends, so no index wraps."""

import numpy as np

from gumption.racing.sensors import Records
from gumption.racing.tracks.track import Floats, Track

MARGIN = 260
"""Stations. A ray that cuts across a bend passes more of them than it has metres."""

_EDGE = [("x", "f8"), ("y", "f8"), ("wall", "f8"), ("friction", "f8")]
_SCALARS = ("heading", "curvature", "height", "bank", "friction", "rolling")
STATION = np.dtype([("left", _EDGE), ("right", _EDGE), *((name, "f8") for name in _SCALARS)])

_GRIP_LOST_TO_ROUGHNESS = 6.0  # For each metre of it. Wheels skip over the bumps.


def friction(track: Track) -> Floats:
    smooth, _, roughness = track.surfaces.T
    return np.asarray(smooth / (1 + _GRIP_LOST_TO_ROUGHNESS * roughness))


def relief(track: Track) -> tuple[Floats, Floats]:
    """The height and the sideways slope that a car feels, whose wheels span three stations."""
    left, right = np.mean([np.roll(track.heights, by, axis=0) for by in (-1, 0, 1)], axis=0).T
    return (left + right) / 2, (left - right) / track.width


def road(track: Track) -> Records:
    centre, headings = track.centre(-MARGIN, len(track) + MARGIN)
    own = np.arange(-MARGIN, len(track) + MARGIN) % len(track)
    table = np.zeros(len(own), STATION)
    table["heading"], table["curvature"] = headings, track.curvature[own]
    table["height"], table["bank"] = (each[own] for each in relief(track))
    table["friction"], table["rolling"] = friction(track)[own], track.surfaces[own, 1]
    for index, (side, sign) in enumerate((("left", 1), ("right", -1))):
        edge, points = table[side], centre + sign * 0.5j * track.width * np.exp(1j * headings)
        edge["x"], edge["y"] = points.real, points.imag
        edge["wall"] = track.width / 2 + track.run_offs[own, index]
        edge["friction"] = track.verge_frictions[own, index]
    return table
