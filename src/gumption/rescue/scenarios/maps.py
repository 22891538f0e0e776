"""GeoJSON, KML and KMZ, as shapes with roles. Coordinates are longitude, then latitude."""

import io
import json
import re
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import shapely

from gumption.core.errors import InputError, unknown_name
from gumption.core.files import read_bytes, read_text

MapSource = str | Path | Mapping[str, Any]

_SPELLINGS = {
    "area": "area|search|searcharea",
    "no-fly": "nofly|noflyzone|nfz",
    "base": "base",
    "station": "station|chargingstation|charger",
    "last-known": "lastknown|lastknownposition|lastseen|lkp",
    "road": "road|path|track|trail",
}
_NAMED = {"no-fly": r"\b(no.?fly|nfz)", "base": "^base$", "station": r"^(charging )?station\W*\d*$"}
_NAMED |= {"last-known": r"^(last.?(known|seen)|lkp\b)"}
_DIMENSIONS = {"area": (2,), "no-fly": (0, 1, 2), "base": (0, 1), "station": (0, 1)}
_DIMENSIONS |= {"last-known": (0,), "road": (1,)}
_MEGABYTES, _MOST_POINTS = 20, 200_000


class Feature(NamedTuple):
    role: str
    shape: Any
    properties: Mapping[str, Any]
    where: str


def read_map(source: MapSource) -> list[Feature]:
    """With no role, a polygon is area to search and a line is a road. A point is only a note."""
    where = "The map" if isinstance(source, Mapping) else str(source)
    try:
        with np.errstate(invalid="ignore"):  # A NaN is refused below, with its place.
            raw = list(_raw_features(source))
    except InputError:
        raise
    except _MALFORMED as error:
        raise InputError(f"{where} is not valid GeoJSON or KML: {error}.") from None
    if (points := sum(shapely.count_coordinates(shape) for shape, _ in raw)) > _MOST_POINTS:
        raise InputError(f"{where} has {points:,} points, and the limit is {_MOST_POINTS:,}.")
    features = []
    for number, (shape, given) in enumerate(raw, 1):
        properties = {str(key).strip().lower(): value for key, value in given.items()}
        place = f"{where}, {properties.get('name') or f'feature {number}'!s:.60}"
        _check_range(shapely.get_coordinates(shape), place)
        for part in shapely.get_parts(shapely.get_parts(shapely.force_2d(shape))):
            if not part.is_empty and (role := _role(part, properties, place)):
                features.append(Feature(role, part, properties, place))
    return features


def position(given: object, option: str) -> Any:
    """LAT,LON as people type it, or a pair."""
    words = re.split(r"[\s,;]+", given.strip(" ()[]")) if isinstance(given, str) else given
    try:
        latitude, longitude = map(float, words)  # type: ignore[call-overload]
    except TypeError, ValueError:
        raise InputError(f"{option} takes LAT,LON in degrees, not {given!r:.60}.") from None
    _check_range(np.array([[longitude, latitude]]), option, "Latitude comes first here.")
    return shapely.Point(longitude, latitude)


def _check_range(points: Any, where: str, order: str = "Longitude comes first here.") -> None:
    # Maps that are drawn across the date line run on past 180.
    if len(strays := points[~(np.abs(points) <= (360, 90)).all(axis=1)]):
        longitude, latitude = strays[0]
        raise InputError(
            f"{where}: latitude {latitude:g}, longitude {longitude:g} is out of range. "
            f"Use degrees (WGS 84). {order}"
        )


def _role(shape: Any, properties: Mapping[str, Any], where: str) -> str | None:
    dimension = shapely.get_dimensions(shape)
    if given := str(properties.get("role") or ""):
        letters = re.sub("[^a-z]", "", given.lower())
        role = next((r for r, known in _SPELLINGS.items() if letters in known.split("|")), None)
        if role is None:
            raise InputError(f"{where}: {unknown_name('role', given, _SPELLINGS)}")
    else:
        names = [str(properties.get(key) or "").strip().lower() for key in ("name", "folder")]
        named = (r for r, pattern in _NAMED.items() if any(re.search(pattern, n) for n in names))
        role = next(named, (None, "road", "area")[dimension])
    if role and dimension not in _DIMENSIONS[role]:
        raise InputError(f"{where} is a {shape.geom_type}, which cannot have the role {role}.")
    return role


def _raw_features(source: MapSource) -> Iterator[tuple[Any, Mapping[str, Any]]]:
    if isinstance(source, Mapping):
        return _from_geojson(source)
    if (path := Path(source)).suffix.lower() == ".kmz":
        return _from_kml(ElementTree.fromstring(_unzipped(path)), "")
    text = read_text(path, _MEGABYTES).strip()
    if text.startswith("<"):
        return _from_kml(ElementTree.fromstring(text), "")
    return _from_geojson(json.loads(text))


def _unzipped(path: Path) -> bytes:
    with zipfile.ZipFile(io.BytesIO(read_bytes(path, _MEGABYTES))) as archive:
        inner = [each for each in archive.infolist() if each.filename.lower().endswith(".kml")]
        if not inner or inner[0].file_size > _MEGABYTES * 1e6:
            raise InputError(f"{path} holds no KML file of up to {_MEGABYTES} MB.")
        return archive.read(inner[0])


def _from_geojson(content: Any) -> Iterator[tuple[Any, Mapping[str, Any]]]:
    if "features" in content:
        for feature in content["features"]:
            yield from _from_geojson(feature)
    elif geometry := content.get("geometry", content):
        yield shapely.geometry.shape(geometry), dict(content.get("properties") or {})


def _from_kml(element: ElementTree.Element, folder: str) -> Iterator[tuple[Any, Mapping[str, Any]]]:
    name, tag = element.findtext("{*}name", ""), element.tag.rpartition("}")[2]
    if tag != "Placemark":
        for child in element:
            yield from _from_kml(child, name if tag == "Folder" else folder)
        return
    properties = {"name": name, "folder": folder}
    for data in (*element.findall(".//{*}Data"), *element.findall(".//{*}SimpleData")):
        properties[data.get("name", "")] = data.findtext("{*}value", data.text or "").strip()
    shapes = [shapely.Point(_rings(each)[0]) for each in element.findall(".//{*}Point")]
    shapes += [shapely.LineString(_rings(each)[0]) for each in element.findall(".//{*}LineString")]
    for polygon in element.findall(".//{*}Polygon"):
        outer, *inner = _rings(polygon)
        shapes.append(shapely.Polygon(outer, inner))
    yield shapely.GeometryCollection(shapes), properties


def _rings(element: ElementTree.Element) -> list[list[list[float]]]:
    texts = (re.sub(r",\s+", ",", each.text or "") for each in element.findall(".//{*}coordinates"))
    return [[list(map(float, point.split(",")[:2])) for point in text.split()] for text in texts]


_MALFORMED = (
    *(ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError),
    *(ElementTree.ParseError, zipfile.BadZipFile, shapely.errors.ShapelyError),
)
