"""A circuit, as stations about a metre apart along its centre line."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gumption.core.archive import open_archive, write_archive
from gumption.core.errors import InputError

Floats = NDArray[np.float64]
Pair = tuple[float, float]

TRACK_FILE = "track.safetensors"
LENGTHS, WIDTHS = (250.0, 50_000.0), (4.0, 100.0)
_CLOSURE = 0.01  # Of the length.


class Surface(NamedTuple):
    friction: float = 1.2
    rolling: float = 0.001
    roughness: float = 0.0


class Piece(NamedTuple):
    """A straight or an arc. Left is positive, and comes first in a pair."""

    length: float
    curvature: float = 0.0
    end_heights: Pair = (0.0, 0.0)
    """Of the two edges."""
    surface: Surface = Surface()
    verge_frictions: Pair = (0.7, 0.7)
    run_offs: Pair = (6.0, 6.0)
    """From each edge to its wall."""


@dataclass(frozen=True, eq=False)
class Track:
    """Each array has a row for each station, which holds until the next."""

    name: str
    width: float
    length: float
    curvature: Floats
    heights: Floats
    surfaces: Floats
    verge_frictions: Floats
    run_offs: Floats

    @classmethod
    def lay(cls, name: str, width: float, pieces: Sequence[Piece]) -> Self:
        lengths, curvatures, heights, *held = map(np.array, zip(*pieces, strict=True))
        joints = np.append(0, lengths.cumsum())
        length = float(joints[-1])
        for what, value, (least, most) in (("long", length, LENGTHS), ("wide", width, WIDTHS)):
            if not least <= value <= most:
                raise InputError(f"{name} is {value:,.0f} m {what}, not {least:g} to {most:g} m.")
        places = np.linspace(0, length, round(length) + 1)
        headings = np.interp(places, joints, np.append(0, (lengths * curvatures).cumsum()))
        edges = [np.interp(places[:-1], joints, np.append(each[-1], each)) for each in heights.T]
        within = np.searchsorted(joints, places[:-1] + places[1] / 2) - 1
        curvature = np.diff(headings) / places[1]
        track = cls(name, width, length, curvature, np.transpose(edges), *(a[within] for a in held))
        if track.surfaces[:, 0].min() <= 0 or track.verge_frictions.min() < 0:
            raise InputError(f"{name} has a surface whose friction is not above zero.")
        if np.abs(curvature).max() * width / 2 >= 1:
            raise InputError(f"{name} has a curve whose radius is under half the track's width.")
        if (gap := abs(track.centre(0, len(track) + 1)[0][-1])) > _CLOSURE * length:
            raise InputError(f"{name} is not a circuit: it ends {gap:,.0f} m from its start.")
        return track

    def __len__(self) -> int:
        return len(self.curvature)

    @property
    def spacing(self) -> float:
        return self.length / len(self)

    @cached_property
    def distances(self) -> Floats:
        return self.spacing * np.arange(len(self), dtype=float)

    def centre(self, first: int, stop: int) -> tuple[NDArray[np.complex128], Floats]:
        """The point, as x + iy, and the heading at stations that may run on past either end."""
        turns = self.spacing * self.curvature.take(np.arange(first, stop), mode="wrap")
        headings = turns.cumsum() - turns
        chords = self.spacing * np.sinc(turns / (2 * np.pi)) * np.exp(1j * (headings + turns / 2))
        return np.asarray(chords.cumsum() - chords, complex), headings

    def locate(self, distance: Any, offset: Any = 0.0) -> tuple[Any, Any]:
        """The point `offset` metres left of the centre line, and the track's heading there."""
        points, headings = self._lap
        places = np.asarray(distance) % self.length / self.spacing
        point, heading = (np.interp(places, np.arange(len(a)), a) for a in (points, headings))
        return point + 1j * offset * np.exp(1j * heading), heading

    def station(self, distance: Any) -> Any:
        return (np.asarray(distance) // self.spacing).astype(int) % len(self)

    def save(self, folder: Path) -> None:
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        arrays = {name: each for name, each in fields.items() if isinstance(each, np.ndarray)}
        rest = {name: each for name, each in fields.items() if name not in arrays}
        write_archive(folder / TRACK_FILE, rest, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with open_archive(folder / TRACK_FILE, "track") as (description, arrays):
            return cls(**(description | dict(arrays)))

    @cached_property
    def _lap(self) -> tuple[NDArray[np.complex128], Floats]:
        points, headings = self.centre(0, len(self) + 1)
        return points - np.linspace(0, points[-1], len(points)), headings
