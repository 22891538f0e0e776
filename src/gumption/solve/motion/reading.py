"""Obstacles, points and bounds, as users give them."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape

from gumption.core.errors import InputError
from gumption.core.files import read_text
from gumption.core.kernels import Array
from gumption.core.settings import check_at_least

MAX_VERTICES = 200_000
LARGEST = 1e100  # Squares of anything larger would overflow.
_MEMBERS = {"featurecollection": "features", "geometrycollection": "geometries"}


def read_obstacles(source: Any, max_vertices: int | None = None) -> Array:
    """Valid polygons, lines and points, from GeoJSON, Shapely's shapes, or lists of corners."""
    check_at_least(max_vertices=(max_vertices, 1))
    most, name = max_vertices or MAX_VERTICES, "The obstacles"
    if isinstance(source, str | Path):
        name = str(source)
        try:
            source = json.loads(read_text(Path(source), max(100, most / 2000)), parse_int=float)
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, column {error.colno}"
            raise InputError(f"{name}, {where}: this is not GeoJSON. {error.msg}.") from None
        except RecursionError:
            raise InputError(f"{name} is nested too deeply to be GeoJSON.") from None
    shapes = np.array(list(_shapes(source, name)), object)
    parts, numbers = shapely.get_parts(shapely.force_2d(shapes), return_index=True)
    corners, owners = shapely.get_coordinates(parts, return_index=True)
    if len(corners) > most:
        raise InputError(
            f"{name}: {len(corners):,} vertices, and the limit is {most:,}. Raise --max-vertices."
        )
    if len(wild := owners[~(np.abs(corners) < LARGEST).all(axis=1)]):
        raise InputError(
            f"{name}: obstacle {numbers[wild[0]] + 1} has a corner that is not finite."
        )
    for part in np.flatnonzero(~shapely.is_valid(parts)):
        parts[part] = _mended(parts[part], f"{name}: obstacle {numbers[part] + 1}")
    parts = shapely.get_parts(shapely.get_parts(parts))
    return parts[~shapely.is_empty(parts)]


def numbers_in(given: Any, option: str, names: str) -> Array:
    """One finite number for each of the names, which have commas between."""
    try:
        words = re.split(r"[,;\s]+", given.strip("()[] ")) if isinstance(given, str) else given
        numbers = np.array(getattr(words, "coords", [words])[0], float)
        if numbers.shape == (names.count(",") + 1,) and (np.abs(numbers) < LARGEST).all():
            return numbers
    except TypeError, ValueError, OverflowError, NotImplementedError:
        pass
    raise InputError(f"{option} takes the numbers {names}, but was given {given!r:.60}.")


def spelled(numbers: Array) -> str:
    """As an option takes them."""
    return ",".join(repr(float(number)).removesuffix(".0") for number in numbers)


def _shapes(source: Any, name: str) -> Iterator[Any]:
    if isinstance(source, shapely.Geometry):
        yield source
    elif hasattr(source, "__geo_interface__"):
        yield from _shapes(source.__geo_interface__, name)
    elif isinstance(source, Mapping):
        yield from _geojson(source, name)
    elif isinstance(source, list | tuple | np.ndarray):
        for each in source:
            is_corners = isinstance(each, list | tuple | np.ndarray)
            outline = {"type": "Polygon", "coordinates": [each]}
            yield from _shapes(outline if is_corners else each, name)
    else:
        raise InputError(f"{name}: expected GeoJSON or lists of corners, not {source!r:.60}.")


def _geojson(item: Mapping[str, Any], name: str) -> Iterator[Any]:
    kind = str(item.get("type")).lower()
    if kind in _MEMBERS:
        yield from _shapes(item.get(_MEMBERS[kind]), name)
    elif kind == "feature" and "geometry" in item:
        yield from _shapes(item["geometry"] or [], name)
    else:
        try:
            with np.errstate(invalid="ignore"):
                yield shape({"type": kind, "coordinates": item["coordinates"]})
        except ShapelyError, ValueError, TypeError, LookupError, OverflowError:
            raise InputError(
                f"{name}: {dict(item)!r:.100} is not a GeoJSON shape. "
                'A polygon is {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [0, 1]]]}.'
            ) from None


def _mended(part: Any, name: str) -> Any:
    """An outline may touch itself, or be flat. One that crosses itself is more likely a slip."""
    mended = shapely.make_valid(part)
    if not math.isclose(mended.area, part.area, rel_tol=1e-9):
        fault = shapely.is_valid_reason(part).replace("[", " at ").rstrip("]").lower()
        raise InputError(f"{name} is not a valid polygon ({fault}). List its corners in order.")
    return mended
