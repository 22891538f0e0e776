"""Metres east and north of an origin. It is as true at the date line or a pole as anywhere."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyproj
import shapely

_LONGEST_EDGE = 0.005  # Degrees. A map's edge is straight in degrees, and so curved in metres.
_FLAT_ENOUGH = 0.25


@dataclass(frozen=True)
class Frame:
    longitude: float
    latitude: float

    @classmethod
    def around(cls, degrees: Any) -> Self:
        """At the middle of their bounds."""
        facing = np.degrees(np.angle(np.exp(1j * np.radians(degrees[:, 0])).mean()))
        bounds = cls(facing, 0).unwrapped(shapely.multipoints(degrees)).bounds
        longitude, latitude = np.reshape(bounds, (2, 2)).mean(axis=0).tolist()
        return cls((longitude + 180) % 360 - 180, latitude)

    def metres(self, degrees: Any) -> Any:
        return np.column_stack(self._projection(*np.reshape(degrees, (-1, 2)).T))

    def degrees(self, metres: Any) -> Any:
        """Longitudes run from -180 to 180."""
        east, north = np.reshape(metres, (-1, 2)).T
        return np.column_stack(self._projection(east, north, inverse=True))

    def unwrapped(self, shape: Any) -> Any:
        """The same shape in degrees, with no jump at the date line."""
        west = self.longitude - 180
        return shapely.transform(shape, lambda p: p - ((p[:, :1] - west) // 360) * (360, 0))

    def projected(self, shape: Any) -> Any:
        longest = max(_LONGEST_EDGE, (whole := self.unwrapped(shape)).length / 10_000)
        curved = shapely.transform(shapely.segmentize(whole, longest), self.metres)
        return shapely.simplify(curved, _FLAT_ENOUGH)

    def spelled(self, metres: Any) -> str:
        [(longitude, latitude)] = self.degrees(metres)
        return f"{latitude:.5f},{longitude:.5f}"

    @cached_property
    def _projection(self) -> pyproj.Proj:
        return pyproj.Proj(proj="aeqd", lon_0=self.longitude, lat_0=self.latitude, ellps="WGS84")
