"""One find for each person, however many frames show them.

Boxes that have a place are merged on the ground, even between passes. In a video with no
positions they are followed across the picture. Separate pictures with no positions cannot be
compared, so each of their boxes is a find.
"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gumption.nets.layers import Array
from gumption.rescue.spotting.cameras import EARTH
from gumption.rescue.spotting.flights import Moment
from gumption.rescue.spotting.looking import Look
from gumption.rescue.spotting.pairing import middles, paired

_SAME_PLACE = 1.5  # Times the errors of the two places together.
_MEMORY = 1.0  # Seconds for which a box that vanished from a video is still looked for.
_STRIDE = 1.5  # Times its own size, that a box may stray from where it was expected.
_METRES_A_DEGREE = 110_500  # Of latitude, at the least.


@dataclass(eq=False)
class Find:
    number: int
    first: Moment
    best: Moment
    confidence: float = 0.0
    """Of its surest sighting. Repeats do not raise it, since a warm rock repeats too."""
    box: Any = None
    sightings: int = 0
    agrees: bool = False
    latitude: float = math.nan
    longitude: float = math.nan
    error: float = math.inf
    """Of its best placed sighting. Errors of aim do not average away."""
    _weight: float = field(default=0.0, repr=False)

    @property
    def is_placed(self) -> bool:
        return not math.isnan(self.latitude)

    def add(self, look: Look, row: int) -> None:
        self.sightings += 1
        self.agrees |= bool(look.agrees[row])
        if (score := float(look.found.scores[row])) > self.confidence:
            self.confidence, self.best, self.box = score, look.moment, look.found.boxes[row]
        latitude, longitude, error = (float(part[row]) for part in look.places)
        if math.isnan(latitude):
            return
        self._weight, self.error = self._weight + error**-2, min(self.error, error)
        if self.is_placed:
            bearing, _, metres = EARTH.inv(self.longitude, self.latitude, longitude, latitude)
            pull = metres * error**-2 / self._weight
            longitude, latitude, _ = EARTH.fwd(self.longitude, self.latitude, bearing, pull)
        self.latitude, self.longitude = latitude, longitude


@dataclass
class _Trail:
    find: Find
    middle: Array
    frame: int
    velocity: Array


class Merger:
    """Two boxes in one frame are always two people."""

    def __init__(self) -> None:
        self.finds: list[Find] = []
        self._trails: list[_Trail] = []
        self._video = ""

    def add(self, look: Look) -> list[Find]:
        """The find that each box belongs to."""
        trails = self._followed(look)
        owners = {row: trail.find for row, trail in trails.items()}
        owners |= self._met_again(look, owners)
        for row in range(len(look.found.scores)):
            if row not in owners:
                owners[row] = Find(len(self.finds) + 1, look.moment, look.moment)
                self.finds.append(owners[row])
            owners[row].add(look, row)
        if look.moment.frame is not None:
            self._extend(look, trails, owners)
        return [owners[row] for row in range(len(owners))]

    def _followed(self, look: Look) -> dict[int, _Trail]:
        file, frame, rate = look.moment
        self._trails = [
            trail
            for trail in self._trails
            if file == self._video and 0 < (frame or 0) - trail.frame <= max(1, _MEMORY * rate)
        ]
        self._video = file
        if not self._trails or frame is None:
            return {}
        expected = np.array([t.middle + t.velocity * (frame - t.frame) for t in self._trails])
        boxes = look.found.boxes
        distances = np.linalg.norm(middles(boxes)[:, None] - expected, axis=2)
        rows, columns = paired(distances / (_STRIDE * boxes[:, 2:].max(axis=1, keepdims=True)))
        return {int(row): self._trails[column] for row, column in zip(rows, columns, strict=True)}

    def _met_again(self, look: Look, owners: dict[int, Find]) -> dict[int, Find]:
        latitudes, longitudes, errors = look.places
        rows = [row for row in np.flatnonzero(np.isfinite(latitudes)).tolist() if row not in owners]
        taken = set(owners.values())
        finds = (
            [find for find in self.finds if find.is_placed and find not in taken] if rows else []
        )
        if not finds:
            return {}
        known = np.array([(find.longitude, find.latitude, find.error) for find in finds])
        reach = _SAME_PLACE * np.hypot(errors[rows, None], known[:, 2])
        gaps = _METRES_A_DEGREE * abs(latitudes[rows, None] - known[:, 1]) / reach
        new, old = np.nonzero(gaps <= 1)
        metres = EARTH.inv(longitudes[rows][new], latitudes[rows][new], *known[old, :2].T)[2]
        gaps[new, old] = metres / reach[new, old]
        return {rows[row]: finds[column] for row, column in zip(*paired(gaps), strict=True)}

    def _extend(self, look: Look, trails: dict[int, _Trail], owners: dict[int, Find]) -> None:
        frame, seen = look.moment.frame or 0, middles(look.found.boxes)
        for row, trail in trails.items():
            velocity = (seen[row] - trail.middle) / (frame - trail.frame)
            trail.velocity = (trail.velocity + velocity) / 2
        # The whole picture slides as the drone flies, so a newcomer moves as the others do.
        drift = np.median([trail.velocity for trail in trails.values()] or [(0, 0)], axis=0)
        present = set(owners.values())
        self._trails = [trail for trail in self._trails if trail.find not in present]
        self._trails += [
            _Trail(find, seen[row], frame, trails[row].velocity if row in trails else drift)
            for row, find in owners.items()
        ]
