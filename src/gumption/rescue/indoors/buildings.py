"""Floors to explore: generated ones, and pictures of plans."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from gumption.core.errors import InputError
from gumption.core.settings import is_finite

Cells = NDArray[np.bool_]

CELL = 0.1
"""Metres. Grids are by row and column, and x runs along a row."""
RADIUS = 0.2
"""Of the drone."""

_WIDTHS, _DEPTHS = (120, 240), (90, 170)  # These are all in cells.
_WALL, _SMALLEST_ROOM, _LARGEST_ROOM, _CORRIDOR, _DOORS = 2, 25, 70, 14, (9, 14)
_CLEAR_OF_DOORS = 9
_FLOOR_FOR_A_THING = 550
_ROOM_TO_START = 0.6
_MOST_SQUARE_METRES = 5000


@dataclass(frozen=True, eq=False)
class Building:
    walls: Cells
    """And anything else in the way. Its border is solid."""
    start: tuple[float, float]

    @cached_property
    def reachable(self) -> Cells:
        """The floor that the drone's body could pass over, in any gap that is wide enough."""
        fits = clearances(self.walls) >= RADIUS
        regions = ndimage.label(fits)[0]
        own = regions == regions[int(self.start[1] / CELL), int(self.start[0] / CELL)]
        return np.asarray((CELL * ndimage.distance_transform_edt(~own) <= RADIUS) & ~self.walls)


def clearances(walls: Cells) -> NDArray[np.float64]:
    return np.asarray(CELL * (ndimage.distance_transform_edt(~walls) - 0.5))


def generated(random: np.random.Generator) -> Building:
    """Rooms and corridors with doors, and furniture and rubble at any angle."""
    shape = int(random.integers(*_DEPTHS)), int(random.integers(*_WIDTHS))
    walls, doors = np.zeros(shape, bool), np.zeros(shape, bool)
    _divide(walls, doors, random, has_corridor=random.random() < 0.6)
    keep_clear = ndimage.maximum_filter(doors, 2 * _CLEAR_OF_DOORS + 1)
    for _ in range(walls.size // _FLOOR_FOR_A_THING):
        window, thing = _thing(shape, random)
        if not (thing & keep_clear[window]).any():
            walls[window] |= thing
    return entered(np.pad(walls, _WALL, constant_values=True), random)


def read_plan(file: Path, metres_wide: float | None) -> Cells:
    """Light is floor. All else is solid, and so is the grey that ROS's maps have for unknown."""
    from PIL import Image

    from gumption.vision.pictures import read_picture

    if not (is_finite(metres_wide) and metres_wide > 0):
        raise InputError("A floor plan needs --width, the metres from its left edge to its right.")
    pixels = read_picture(file)
    is_solid = (pixels if pixels.ndim == 2 else pixels.min(axis=2)) < 220
    metres = metres_wide * np.array([1, len(is_solid) / is_solid.shape[1]])
    if metres.prod() > _MOST_SQUARE_METRES:
        raise InputError(
            f"{file} covers {metres.prod():,.0f} m², and the limit is {_MOST_SQUARE_METRES:,}. "
            "Check --width, or crop it."
        )
    columns, rows = np.maximum(np.rint(metres / CELL), 1).astype(int).tolist()
    shares = Image.fromarray(is_solid.astype(np.float32)).resize(
        (columns, rows), Image.Resampling.BOX
    )
    return np.pad(np.asarray(shares)[::-1] > 0, _WALL, constant_values=True)


def entered(walls: Cells, random: np.random.Generator) -> Building:
    """It starts anywhere roomy in the largest open part."""
    room = clearances(walls)
    regions = ndimage.label(room >= 2 * RADIUS)[0]
    sizes = np.bincount(regions.ravel())
    sizes[0] = 0
    places = np.argwhere((regions == sizes.argmax()) & (room >= _ROOM_TO_START))
    if not len(places):
        raise InputError(
            "The plan has no room to take off in. Floors should be white, and --width in metres."
        )
    row, column = places[random.integers(len(places))].tolist()
    return Building(walls, ((column + 0.5) * CELL, (row + 0.5) * CELL))


def _divide(walls: Cells, doors: Cells, random: np.random.Generator, has_corridor: bool) -> None:
    """Split a room across its length, again and again. Both arrays are views of that room."""
    if walls.shape[0] > walls.shape[1]:
        walls, doors = walls.T, doors.T
    depth, length = walls.shape
    thickness = 2 * _WALL + _CORRIDOR if has_corridor else _WALL
    if length < random.uniform(2 * _SMALLEST_ROOM, _LARGEST_ROOM) + thickness:
        return
    # A new wall must not end in a doorway, of which `doors` also marks the cells on each side.
    is_taken = ndimage.maximum_filter1d(doors.any(axis=0), 2 * (thickness + 2) + 1)
    places = np.arange(_SMALLEST_ROOM, length - _SMALLEST_ROOM - thickness + 1)
    if not len(places := places[~is_taken[places]]):
        return
    first = int(random.choice(places))
    for at in sorted({first, first + thickness - _WALL}):
        walls[:, at : at + _WALL] = True
        for _ in range(1 + (depth > _LARGEST_ROOM)):
            width = int(random.integers(*_DOORS))
            top = int(random.integers(1, depth - width))
            walls[top : top + width, at : at + _WALL] = False
            doors[top : top + width, at - 1 : at + _WALL + 1] = True
    for side in (np.s_[:, :first], np.s_[:, first + thickness :]):
        _divide(walls[side], doors[side], random, has_corridor=False)


def _thing(shape: tuple[int, int], random: np.random.Generator) -> tuple[tuple[slice, ...], Cells]:
    """A box or something round, from a pillar to a table."""
    centre, halves = random.integers(shape), random.uniform(1.2, (8, 4))
    turn = random.uniform(0, np.pi) if random.random() < 0.6 else 0.0
    window = tuple(
        slice(max(at - 9, 0), min(at + 10, n)) for at, n in zip(centre, shape, strict=True)
    )
    rows, columns = np.mgrid[window] - centre[:, None, None]
    turned = (columns + 1j * rows) * np.exp(1j * turn)
    along, across = abs(turned.real) / halves[0], abs(turned.imag) / halves[1]
    return window, (np.hypot if random.random() < 0.3 else np.maximum)(along, across) <= 1
