"""TORCS's track files, versions 3 and 4. No entity is ever resolved."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from gumption.core.errors import InputError
from gumption.core.files import read_text
from gumption.racing.tracks.track import Piece, Surface, Track

_UNITS = {"deg": math.pi / 180, "%": 0.01, "percent": 0.01, "ft": 0.3048, "feet": 0.3048}
_UNITS |= {"km": 1000, "cm": 0.01, "mm": 0.001, "in": 0.0254, "m": 1, "rad": 1, "": 1}
_TURNS = {"str": 0, "lft": 1, "rgt": -1}
_SIDES = ("left", "right")
_UNKNOWN_VERGE = Surface(friction=0.8)
_MOST_PIECES = 100_000
_SHARED_SURFACES = "data/tracks/surfaces.xml"
_DECLARATIONS = re.compile(r"<\?xml[^<>]*>|<!DOCTYPE[^\[<>]*(\[[^\[\]]*\]\s*)?>|&[\w.-]+;")


class _Section:
    """Names match in any case. Where one is repeated, the last holds, as in TORCS."""

    def __init__(self, element: ElementTree.Element | None, where: str) -> None:
        self._children, self.where = [] if element is None else list(element), where
        self._by_name = {each.get("name", "").lower(): each for each in self._children}

    def __iter__(self) -> Iterator[tuple[str, _Section]]:
        for each in self._children:
            if each.tag == "section":
                name = each.get("name", "")
                yield name.lower(), _Section(each, f"{self.where}, {name!r:.60}")

    def __getitem__(self, name: str) -> _Section:
        return _Section(self._by_name.get(name), self.where)

    def word(self, name: str, default: str = "") -> str:
        found = self._by_name.get(name)
        return default if found is None else found.get("val", default).strip().lower()

    def number(self, name: str, default: float = math.nan) -> float:
        if (found := self._by_name.get(name)) is None:
            return default
        try:
            value = float(found.get("val", "")) * _UNITS[found.get("unit", "").lower()]
        except ValueError, KeyError:
            value = math.nan
        if not abs(value) < 1e6:
            given = f"{found.get('val', '')} {found.get('unit', '')}".strip()
            raise InputError(f"{self.where}: {name} is {given!r:.40}, which is not a measure.")
        return value

    def size(self, name: str, default: float = math.nan) -> float:
        if not (value := self.number(name, default)) > 1e-6:
            raise InputError(f"{self.where} needs a {name!r} above zero.")
        return value


class _Verge(NamedTuple):
    """From the edge outwards: a border, a side, and then the barrier."""

    border: float = 0.0
    border_style: str = "plan"
    border_surface: str = "grass"
    start: float = 0.0
    end: float = 0.0
    surface: str = "grass"

    def after(self, section: _Section, side: str) -> _Verge:
        """Each setting holds until it is named again."""

        def place(part: str, key: str) -> tuple[_Section, str]:
            version_3 = f"{side[0]}{part} {key}"
            if section.word(version_3):
                return section, version_3
            return section[f"{side} {part}"], key

        start = _Section.number(*place("side", "start width"), self.end)
        width = _Section.number(*place("side", "width"), start)
        return _Verge(
            _Section.number(*place("border", "width"), self.border),
            _Section.word(*place("border", "style"), self.border_style),
            _Section.word(*place("border", "surface"), self.border_surface),
            start,
            _Section.number(*place("side", "end width"), width),
            _Section.word(*place("side", "surface"), self.surface),
        )

    @property
    def nearest_surface(self) -> str:
        return self.border_surface if self.border else self.surface

    def run_off(self, share: float) -> float:
        if self.border and self.border_style == "wall":
            return 0.0
        return max(0.0, self.border + self.start + share * (self.end - self.start))


class _Relief:
    """The heights and slopes of the two edges, which each segment takes up from the last."""

    def __init__(self, width: float) -> None:
        self._across = np.array([width, -width]) / 2
        self._heights, self._slopes, self._grade = np.zeros(2), np.zeros(2), math.nan

    def follow(self, segment: _Section, length: float, shares: np.ndarray) -> np.ndarray:
        """The heights at these shares of the segment, on a cubic Hermite curve."""
        self._grade = segment.number("grade", self._grade)
        start = self._edges(segment, "start", math.nan)
        end = self._edges(segment, "end", start.mean() + length * self._grade)
        if segment.word("profil", "spline") == "spline":
            first, last = (
                _of_each_side(segment, f"profil {which} tangent", self._slopes)
                for which in ("start", "end")
            )
        else:
            first = last = (end - start) / length
        self._heights, self._slopes, t = end, last, shares[:, None]
        bulge = length * t * (1 - t) * ((1 - t) * first - t * last)
        return np.asarray(start + (end - start) * t * t * (3 - 2 * t) + bulge)

    def _edges(self, segment: _Section, which: str, graded: float) -> np.ndarray:
        heights = _of_each_side(segment, f"z {which}", self._heights)
        middle = segment.number(f"z {which}", heights.mean() if math.isnan(graded) else graded)
        tilt = math.atan2(heights[0] - heights[1], 2 * self._across[0])
        return np.asarray(middle + self._across * np.tan(segment.number(f"banking {which}", tilt)))


def read_track(path: Path) -> Track:
    params = _Section(_parsed(path).find("params"), str(path))
    main = params["main track"]
    segments = [each for key in ("track segments", "segments") for _, each in main[key]]
    segments = [segment for segment in segments if segment.word("type")]
    if not segments:
        raise InputError(f"{path} is not a TORCS track: it has no Main Track with segments.")
    surfaces, width = _surfaces(params, path), main.size("width", 15.0)
    relief, material = _Relief(width), main.word("surface", "asphalt")
    left, right = (_Verge().after(main, side) for side in _SIDES)
    pieces: list[Piece] = []
    for segment in segments:
        material = segment.word("surface", material)
        left, right = left.after(segment, "left"), right.after(segment, "right")
        surface = surfaces.get(material, Surface())
        beside = [surfaces.get(verge.nearest_surface, _UNKNOWN_VERGE) for verge in (left, right)]
        grips = beside[0].friction, beside[1].friction
        nominal, step, curvatures = _steps(segment, main, _MOST_PIECES - len(pieces))
        shares = np.linspace(0, 1, len(curvatures) + 1)[1:]
        heights = relief.follow(segment, nominal, shares)
        for curvature, share, ends in zip(curvatures, shares, heights, strict=True):
            middle = share - shares[0] / 2
            run_offs = left.run_off(middle), right.run_off(middle)
            pieces.append(Piece(step, curvature, ends, surface, grips, run_offs))
    return Track.lay(path.stem, width, pieces)


def _steps(segment: _Section, main: _Section, most: int) -> tuple[float, float, np.ndarray]:
    """The segment's nominal length, and the length and curvatures of its equal steps."""
    if (turn := _TURNS.get(segment.word("type"))) is None:
        raise InputError(f"{segment.where}: the type must be str, lft or rgt.")
    if turn:
        radius, arc = segment.size("radius"), segment.size("arc")
        radii = radius, segment.size("end radius", radius)
    nominal = sum(radii) / 2 * arc if turn else segment.size("lg")
    count = 1
    if segment.word("profil", "spline") == "spline":
        count = max(1, int(segment.number("profil steps", 1)))
        longest = segment.number("profil steps length", main.number("profil steps length", 0))
        if count == 1 and longest > 1e-6:
            count = int(nominal / longest) + 1
    if count > most:
        raise InputError(f"{segment.where}: the track has more than {_MOST_PIECES:,} steps.")
    if not turn:
        return nominal, nominal / count, np.zeros(count)
    bends = 1 / np.linspace(*radii, count)
    return nominal, arc / bends.sum() if count > 1 else nominal, turn * bends


def _of_each_side(segment: _Section, key: str, before: np.ndarray) -> np.ndarray:
    sides = zip(_SIDES, before, strict=True)
    return np.array([segment.number(key, segment.number(f"{key} {s}", old)) for s, old in sides])


def _surfaces(params: _Section, path: Path) -> dict[str, Surface]:
    """Shared ones are read from their usual place in an installation, not from the entity."""
    shared = [folder / _SHARED_SURFACES for folder in path.resolve().parents[3:4]]
    lists = [_Section(_parsed(file), str(file)) for file in shared if file.is_file()]
    lists += [params["surfaces"], params["surfaces"]["list"]]
    return {
        name: Surface(
            each.number("friction", 0.8),
            each.number("rolling resistance", 0.001),
            each.number("roughness", 0),
        )
        for entries in lists
        for name, each in entries
    }


def _parsed(path: Path) -> ElementTree.Element:
    """Without its declarations, and inside one root, since a shared list has none."""
    text = _DECLARATIONS.sub(lambda cut: "\n" * cut[0].count("\n"), read_text(path, 20))
    try:
        return ElementTree.fromstring(f"<file>{text}</file>")
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not valid XML: {error}.") from None
