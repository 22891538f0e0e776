"""Tracks of our own: a polygon with rounded corners, drawn here or at random."""

import numpy as np

from gumption.racing.tracks.track import Piece, Track

Corner = tuple[float, float, float]
"""x, y and radius, in metres. The start line is halfway from the last corner to the first."""

_OUTLINES: dict[str, tuple[float, list[Corner]]] = {
    "meadow": (
        13.0,
        [
            *[(520, 0, 70), (600, 260, 45), (400, 330, 90), (300, 190, 40)],
            *[(130, 230, 60), (60, 400, 35), (-160, 330, 80), (-120, 0, 55)],
        ],
    ),
    "harbour": (
        10.0,
        [
            *[(380, 0, 20), (380, -150, 25), (250, -150, 18), (250, -260, 22), (430, -300, 30)],
            *[(400, -440, 35), (90, -420, 24), (110, -170, 16), (-30, -210, 28), (-90, 0, 30)],
        ],
    ),
    "highland": (
        15.0,
        [
            *[(900, 0, 140), (1000, 420, 90), (640, 520, 200), (420, 360, 110)],
            *[(200, 620, 50), (-40, 560, 160), (-330, 300, 220), (-260, 0, 100)],
        ],
    ),
}
BUILT_IN = tuple(_OUTLINES)
_GRID_STRAIGHT = 220.0


def built_in(name: str) -> Track:
    width, corners = _OUTLINES[name]
    return Track.lay(name, width, _rounded(np.array(corners, float)))


def generated(seed: int) -> Track:
    """10 to 15 m wide, either way round, with 7 to 14 corners of 15 to 250 m."""
    random = np.random.default_rng(seed)
    while True:
        count, width = random.integers(7, 15), round(random.uniform(10, 15), 1)
        bearings = (np.arange(count) + random.uniform(-0.4, 0.4, count)) * 2 * np.pi / count
        points = random.uniform(250, 550) * random.uniform(0.3, 1, count) * np.exp(1j * bearings)
        stretched = random.uniform(1, 1.5) * points.real, random.choice([-1, 1]) * points.imag
        radii = np.exp(random.uniform(np.log(15), np.log(250), count))
        corners = np.column_stack([*stretched, radii])
        corners[:, 2] = np.minimum(corners[:, 2], _largest_radii(corners))
        corners = np.roll(corners, -_straights(corners).argmax(), axis=0)
        if corners[:, 2].min() >= 15 and _straights(corners)[0] >= _GRID_STRAIGHT:
            track = Track.lay(f"random-{seed}", width, _rounded(corners))
            if _keeps_apart(track):
                return track


def _sides(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The length of the side that leads to each corner, and the turn there."""
    points = corners[:, 0] + 1j * corners[:, 1]
    sides = points - np.roll(points, 1)
    return np.abs(sides), np.angle(np.roll(sides, -1) / sides)


def _largest_radii(corners: np.ndarray) -> np.ndarray:
    lengths, turns = _sides(corners)
    return np.asarray(0.48 * np.minimum(lengths, np.roll(lengths, -1)) / np.tan(np.abs(turns) / 2))


def _straights(corners: np.ndarray) -> np.ndarray:
    lengths, turns = _sides(corners)
    taken = corners[:, 2] * np.tan(np.abs(turns) / 2)
    return np.asarray(lengths - taken - np.roll(taken, 1))


def _rounded(corners: np.ndarray) -> list[Piece]:
    straights, turns = _straights(corners), _sides(corners)[1]
    straights[0] /= 2
    pieces = []
    for straight, turn, radius in zip(straights, turns, corners[:, 2], strict=True):
        pieces += [Piece(straight), Piece(radius * abs(turn), np.sign(turn) / radius)]
    return [*pieces, Piece(straights[0])]


def _keeps_apart(track: Track) -> bool:
    """Whether stretches that are far apart along the lap leave room for each other's walls."""
    along = track.distances[::10]
    points, apart = track.locate(along)[0], np.abs(along - along[:, None])
    far = np.minimum(apart, track.length - apart) > 80
    return bool(
        np.abs(points - points[:, None])[far].min() > track.width + 2 * track.run_offs.max()
    )
