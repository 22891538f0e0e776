"""The car from above, with a map and a dashboard. It needs only the sensors and the track."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pygame

from gumption.racing.car import HALF_LENGTH, HALF_WIDTH
from gumption.racing.tracks.track import Track

_GRASS, _VERGE, _ROAD, _PAINT = "#5c8f4e", "#7fa96a", "#454a52", "#f4f4f4"
_KERB, _CAR, _GHOST, _PANEL = "#c8402f", "#3aa0ff", "#f0a020", "#1c2430"
_BODY = HALF_LENGTH * np.array([1, 1, -1, -1]) + 1j * HALF_WIDTH * np.array([0.7, -0.7, -1, 1])
_BEHIND, _AHEAD, _STRIPE = 60.0, 200.0, 5.0
_METRES_HIGH = 130.0


class View:
    def __init__(self, track: Track, size: tuple[int, int]) -> None:
        pygame.font.init()
        self._track, self.surface = track, pygame.Surface(size)
        self._font = pygame.font.Font(None, size[1] // 15)
        outline = track.locate(track.distances[::5])[0]
        self._corner = complex(outline.real.min(), outline.imag.max())
        self._map_scale = 0.3 * size[1] / max(np.ptp(outline.real), np.ptp(outline.imag))
        self._outline = self._on_map(outline)

    def picture(self, sensed: Any, ghost: Any = None) -> np.ndarray:
        return pygame.surfarray.array3d(self.draw(sensed, ghost)).swapaxes(0, 1)

    def draw(self, sensed: Any, ghost: Any = None, notes: Sequence[str] = ()) -> pygame.Surface:
        """`ghost` is another car's sensors. The track ahead points up."""
        self.surface.fill(_GRASS)
        (width, height), distance = self.surface.size, sensed["distFromStart"]
        here, heading = self._track.locate(distance)
        ahead = self._track.locate(distance + np.arange(0, 40, 5))[0].mean() - here
        turn = 1j * np.conj(ahead) / abs(ahead) * height / _METRES_HIGH

        def on_screen(points: Any) -> Any:
            seen = (points - here) * turn
            return np.stack([width / 2 + seen.real, 0.75 * height - seen.imag], axis=-1).tolist()

        self._road(distance, on_screen)
        pygame.draw.lines(self.surface, _PAINT, True, self._outline, 2)
        for car, colour in ((ghost, _GHOST), (sensed, _CAR)):
            if car is not None:
                offset = car["trackPos"] * self._track.width / 2
                place, heading = self._track.locate(car["distFromStart"], offset)
                body = place + _BODY * np.exp(1j * (heading - car["angle"]))
                pygame.draw.polygon(self.surface, colour, on_screen(body))
                pygame.draw.circle(self.surface, colour, self._on_map(place), 5)
        lines = [f"{sensed['speedX']:.0f} km/h", f"gear {sensed['gear']:.0f}"]
        self._dashboard([*lines, f"{sensed['curLapTime']:.1f} s", *notes])
        return self.surface

    def _road(self, distance: float, on_screen: Any) -> None:
        track, half = self._track, self._track.width / 2
        stripes = np.arange((distance - _BEHIND) // _STRIPE, (distance + _AHEAD) // _STRIPE)
        along = _STRIPE * stripes
        left, right = track.run_offs[track.station(along)].T.clip(max=2 * half)

        def edge(offset: Any, at: Any = along) -> Any:
            return on_screen(track.locate(at, offset)[0])

        for colour, sides in ((_VERGE, (half + left, -half - right)), (_ROAD, (half, -half))):
            pygame.draw.polygon(self.surface, colour, edge(sides[0]) + edge(sides[1])[::-1])
        for kerb in (edge(half), edge(-half)):
            for stripe, start, end in zip(stripes, kerb, kerb[1:], strict=False):
                pygame.draw.line(self.surface, _KERB if stripe % 2 else _PAINT, start, end, 2)
        if (distance + _AHEAD) % track.length < _AHEAD + _BEHIND:
            pygame.draw.lines(self.surface, _PAINT, False, edge(np.array([half, -half]), 0), 3)

    def _dashboard(self, lines: Sequence[str]) -> None:
        text = self._font.render("\n".join(lines), True, _PAINT)
        place = text.get_rect(topright=(self.surface.width - 14, 14))
        self.surface.fill(_PANEL, place.inflate(14, 14))
        self.surface.blit(text, place)

    def _on_map(self, points: Any) -> Any:
        shrunk = (points - self._corner) * self._map_scale
        return np.stack([14 + shrunk.real, 14 - shrunk.imag], axis=-1).tolist()
