"""From a pixel to a place, on ground that is taken to be level."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyproj
from numpy.typing import NDArray

from gumption.core.errors import InputError
from gumption.core.settings import is_finite
from gumption.vision.boxes import Size

Floats = NDArray[np.float64]

EARTH: Any = pyproj.Geod(ellps="WGS84")

_SHALLOWEST = math.sin(math.radians(5))  # Nearer the horizon, a place would be a guess.
_POSITION_ERROR, _AIM_ERROR = 2.0, math.radians(1.5)
_PERSON_METRES = 0.9  # The side of a square as large as a person's box, from above or aslant.


class Pose(NamedTuple):
    """Of the camera, in degrees and metres."""

    latitude: float
    longitude: float
    height: float
    """Above the ground."""
    heading: float
    """Clockwise from true north."""
    pitch: float
    """0 is level, and -90 is straight down."""
    roll: float = 0.0
    """Positive with the picture's right side lower."""


class Places(NamedTuple):
    """NaN where a ray is too near the horizon, or above it."""

    latitudes: Floats
    longitudes: Floats
    errors: Floats
    """Metres that ordinary errors of position and aim would cause."""


@dataclass(frozen=True)
class Lens:
    """A pinhole with square pixels."""

    fov: float
    """Degrees from the left edge to the right."""

    def __post_init__(self) -> None:
        if not (is_finite(self.fov) and 1 <= self.fov <= 170):
            raise InputError(f"A field of view is from 1 to 170 degrees, not {self.fov!r}.")

    def focal_length(self, size: Size) -> float:
        return size[0] / 2 / math.tan(math.radians(self.fov) / 2)

    def person_size(self, pose: Pose, size: Size) -> float:
        """In pixels, at the middle of the picture."""
        dip = max(math.sin(math.radians(-pose.pitch)), 0.3)
        return _PERSON_METRES * self.focal_length(size) * dip / pose.height

    def locate(self, pixels: Floats, size: Size, pose: Pose) -> Places:
        right, down = ((pixels - np.divide(size, 2)) / self.focal_length(size)).T
        rolled = (right + 1j * down) * np.exp(1j * math.radians(pose.roll))
        tipped = (1 + 1j * rolled.imag) * np.exp(-1j * math.radians(pose.pitch))
        ahead, drop, aside = tipped.real, tipped.imag, rolled.real
        dip = drop / np.sqrt(ahead**2 + drop**2 + aside**2)
        dip[dip < _SHALLOWEST] = np.nan
        distances = pose.height * np.sqrt(1 - np.minimum(dip**2, 1)) / dip
        bearings = pose.heading + np.degrees(np.arctan2(aside, ahead))
        origin = (np.full(len(pixels), each) for each in (pose.longitude, pose.latitude))
        longitudes, latitudes, _ = EARTH.fwd(*origin, bearings, distances)
        errors = np.hypot(_POSITION_ERROR, _AIM_ERROR * pose.height / dip**2)
        return Places(latitudes, longitudes, errors)


def fault_in(pose: Pose) -> str | None:
    if not all(map(math.isfinite, pose)):
        return "the position and the angles must be numbers"
    if abs(pose.latitude) > 90 or abs(pose.longitude) > 180:
        return (
            f"{pose.latitude:g},{pose.longitude:g} is not on Earth. The latitude comes first, from "
            "-90 to 90, and the longitude runs from -180 to 180"
        )
    if not 0 <= pose.height <= 5000:
        return f"the height is in metres above the ground, and cannot be {pose.height:g}"
    if not -135 <= pose.pitch <= 30:
        return f"a pitch of {pose.pitch:g} looks at the sky. Straight down is -90, and level is 0"
    return None
