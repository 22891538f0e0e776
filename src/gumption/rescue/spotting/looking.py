"""One frame in, its boxes and their places out."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gumption.nets.layers import Array
from gumption.rescue.spotting.cameras import Lens, Places, Pose
from gumption.rescue.spotting.flights import Flight, Moment
from gumption.rescue.spotting.frames import Frame
from gumption.rescue.spotting.pairing import middles, seconded
from gumption.rescue.spotting.spotter import Spotter
from gumption.vision.boxes import Found, Size
from gumption.vision.pictures import size_of

_LOWEST = 3.0  # Metres. Below this, the drone is taking off or landing.
_USUAL_SPREAD = 1.6  # How far a guess at a person's size may be from the model's, and be ignored.


class Look(NamedTuple):
    moment: Moment
    size: Size
    found: Found
    agrees: Array
    """Whether the colour camera saw each too."""
    pose: Pose | None
    places: Places


@dataclass(frozen=True)
class Lookout:
    spotter: Spotter
    confidence: float
    person_size: float | None = None
    black_hot: bool = False
    flight: Flight | None = None
    lens: Lens | None = None
    colour_spotter: Spotter | None = None
    colour_lens: Lens | None = None

    def look(self, frame: Frame) -> Look:
        size = size_of(frame.pixels)
        pose = self.flight(frame.moment) if self.flight else None
        person_size = self.person_size or self._expected_size(pose, size)
        pixels = 255 - frame.pixels if self.black_hot else frame.pixels
        # A faint box may yet be raised by the colour camera.
        least = self.confidence / (1 if frame.colour is None else 2)
        found = self.spotter.find(pixels, least, person_size)
        agrees = np.zeros(len(found.scores), bool)
        if self.colour_spotter and frame.colour is not None:
            colour_size = size_of(frame.colour)
            own_size = person_size and person_size * colour_size[0] / size[0] / self._widening
            second = self.colour_spotter.find(frame.colour, self.confidence, own_size)
            found, agrees = seconded(found, size, second, colour_size, self._widening)
        kept = np.argsort(-found.scores, kind="stable")[: (found.scores >= self.confidence).sum()]
        found = Found(found.boxes[kept], found.scores[kept])
        places = Places(*np.full((3, len(kept)), np.nan))
        if pose and self.lens:
            places = self.lens.locate(middles(found.boxes), size, pose)
        return Look(frame.moment, size, found, agrees[kept], pose, places)

    @property
    def _widening(self) -> float:
        if not (self.lens and self.colour_lens):
            return 1.0
        return self.lens.focal_length((1, 1)) / self.colour_lens.focal_length((1, 1))

    def _expected_size(self, pose: Pose | None, size: Size) -> float | None:
        """In half octaves, since each size of picture is compiled for."""
        if not (pose and self.lens) or pose.height < _LOWEST:
            return None
        ratio = self.lens.person_size(pose, size) / self.spotter.person_size
        if 1 / _USUAL_SPREAD**2 < ratio < _USUAL_SPREAD:
            return None
        return float(self.spotter.person_size * 2 ** (round(2 * math.log2(ratio)) / 2))
