"""Places to visit, from an array or a table of points."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gumption.core.errors import InputError

if TYPE_CHECKING:
    from gumption.core.tables import Table

Floats = NDArray[np.float64]

_EARTH_RADIUS_KM = 6371.0088
_LATITUDE, _LONGITUDE = ("latitude", "lat"), ("longitude", "lon", "lng", "long")
_LABELS = ("name", "city", "place", "label", "id", "node")


@dataclass(frozen=True)
class Cities:
    name: str
    labels: Sequence[int | str]
    distances: Floats
    """Symmetric."""
    positions: Floats | None
    """For the picture."""
    on_globe: bool = False
    """Whether the positions are longitudes and latitudes, and the distances kilometres."""


def check_count(count: int, most: int, source: str) -> None:
    if count < 1:
        raise InputError(f"{source} has no cities.")
    if count > most:
        raise InputError(
            f"{source} has {count:,} cities, and the limit is {most:,}. Their distances would "
            f"take {8e-9 * count**2:,.1f} GB; --max-cities lifts the limit."
        )


def straight_distances(points: Floats) -> Floats:
    return np.array([np.sqrt(((points - point) ** 2).sum(axis=1)) for point in points])


def central_angles(latitudes: Floats, longitudes: Floats) -> Floats:
    """Between each pair of places on a sphere, all in radians."""
    across = np.cos(latitudes)
    unit = np.column_stack(
        [across * np.cos(longitudes), across * np.sin(longitudes), np.sin(latitudes)]
    )
    chords = straight_distances(unit)
    return np.asarray(2 * np.arcsin(np.minimum(chords / 2, 1, out=chords), out=chords))


def from_table(table: Table, name: str, most: int) -> Cities:
    check_count(len(table), most, table.source)
    latitude, longitude = table.find(*_LATITUDE), table.find(*_LONGITUDE)
    axes = [longitude, latitude] if latitude and longitude else _coordinate_columns(table)
    points, labels = np.column_stack([table.numbers(axis) for axis in axes]), _labels(table, axes)
    if not (latitude and longitude):
        return Cities(name, labels, straight_distances(points), points[:, :2])
    if (astray := (np.abs(points) > (360, 90)).any(axis=1)).any():
        raise InputError(f"{table.where(int(astray.argmax()))}: that is not a place on Earth.")
    angles = central_angles(*np.radians(points[:, ::-1]).T)
    return Cities(name, labels, _EARTH_RADIUS_KM * angles, points, on_globe=True)


def _coordinate_columns(table: Table) -> list[str]:
    x, y, z = map(table.find, "xyz")
    if x and y:
        return [x, y, z] if z else [x, y]
    numeric = [name for name in table.names if table.holds_numbers(name)]
    if numeric and (len(numeric) == 3 or table.has_header) and _is_index(table, numeric[0]):
        del numeric[0]
    if len(numeric) != 2 or x or y:
        raise InputError(
            f"{table.source} has the columns {', '.join(table.names)}. "
            "Name those with the coordinates x and y, or latitude and longitude."
        )
    return numeric


def _is_index(table: Table, name: str) -> bool:
    counts_up = bool((np.diff(table.numbers(name, gaps=True)) == 1).all())
    return name == table.find(*_LABELS) or (counts_up and len(table.names) > 2)


def _labels(table: Table, axes: Sequence[str]) -> Sequence[int | str]:
    """A column that tells the cities apart, or else their row numbers."""
    words = (name for name in table.names if not table.holds_numbers(name))
    name = table.find(*_LABELS) or next(words, None)
    if name and name not in axes:
        column = table.column(name)
        if column.is_unique and not column.hasnans:
            return [each if isinstance(each, int) else str(each) for each in column.tolist()]
    return range(1, len(table) + 1)
