"""Hard negatives: windows of background that the cascade so far still takes for the object."""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.core.errors import InputError
from gumption.vision.boxes import Boxes, Size, areas, intersections, overlaps, reshaped
from gumption.vision.cascades.detector import Detector, located
from gumption.vision.cascades.pyramid import Search, levels
from gumption.vision.cascades.trials import Loader, Scene
from gumption.vision.pictures import Pixels, opencv, size_of
from gumption.vision.scoring import STANDARD_PICTURE
from gumption.vision.threads import streamed

_MOST_PICTURES = 3000
"""A stage's search ends after the windows of this many standard pictures."""
_MOST_LAPS = 40
_SPREAD = 300
"""No one view gives more than this fraction of a stage's negatives."""
_MOST_OVERLAP = 0.25


class Mined(NamedTuple):
    patches: Pixels
    passed: float
    windows: int
    """`passed` of these were taken for the object."""
    fault: str = ""
    """Why the picture could not be read."""


def standard_windows(window: Size) -> int:
    return sum(level.windows for level in levels(STANDARD_PICTURE, window, Search()))


def mine(
    detector: Detector,
    backgrounds: Sequence[Loader],
    wanted: int,
    expected_rate: float,
    rng: np.random.Generator,
    threads: int,
) -> Iterator[Mined]:
    """What each view of a background gives, until there are enough or the search is given up."""
    window = detector.cascade.window
    quota = math.ceil(wanted / min(_SPREAD, len(backgrounds) * _MOST_LAPS / 4))

    def views() -> Iterator[tuple[Loader, int, np.random.Generator]]:
        for lap in range(_MOST_LAPS):
            for number in order.permutation(len(backgrounds)):
                yield backgrounds[number], lap, order.spawn(1)[0]

    def search(view: tuple[Loader, int, np.random.Generator]) -> Mined:
        load, lap, rng = view
        try:
            scene = load()
        except InputError as error:
            return Mined(np.zeros((0, *window[::-1]), np.uint8), 0, 0, str(error))
        return _search(detector, _varied(scene, lap, rng), quota, expected_rate, rng)

    [order] = rng.spawn(1)  # Threads read ahead, which must not move the caller's generator.
    found, budget = 0, _MOST_PICTURES * standard_windows(window)
    with closing(streamed(search, views(), threads)) as results:
        for mined in results:
            yield mined
            found, budget = found + len(mined.patches), budget - mined.windows
            if found >= wanted or budget <= 0:
                return


def _varied(scene: Scene, lap: int, rng: np.random.Generator) -> Scene:
    """Mirrored, and trimmed so that every level falls on new pixels. Later laps go further."""
    pixels, boxes = scene.pixels, np.vstack([scene.boxes, scene.ignored])
    if lap:
        zoom = rng.uniform(0.8, 1.4, 2)
        size = np.maximum(np.rint(size_of(pixels) * zoom), 1).astype(int)
        boxes = boxes * np.tile(size / size_of(pixels), 2)
        pixels = opencv().resize(pixels, size.tolist())
    for _ in range(rng.integers(4) if lap > 1 else 0):
        pixels, boxes = _mirrored(pixels.T, boxes[:, [1, 0, 3, 2]])
    if rng.random() < 0.5:
        pixels, boxes = _mirrored(pixels, boxes)
    left, top = rng.integers(np.minimum(size_of(pixels), 64) // 8 + 1)
    objects, ignored = np.split(boxes - (left, top, 0, 0), [len(scene.boxes)])
    return Scene(np.ascontiguousarray(pixels[top:, left:]), objects, ignored)


def _mirrored(pixels: Pixels, boxes: Boxes) -> tuple[Pixels, Boxes]:
    lefts = pixels.shape[1] - boxes[:, 0] - boxes[:, 2]
    return pixels[:, ::-1], np.column_stack([lefts, boxes[:, 1:]])


def _search(
    detector: Detector, scene: Scene, quota: int, expected_rate: float, rng: np.random.Generator
) -> Mined:
    """While false windows are common, a few levels drawn at random fill the quota."""
    width, height = window = detector.cascade.window
    pyramid = levels(size_of(scene.pixels), window, Search())
    expected = expected_rate * sum(level.windows for level in pyramid)
    share = max(0.1, 8 * quota / max(expected, 1))
    patches, weights, passed, windows = [], [], 0.0, 0
    for level in itertools.compress(pyramid, rng.random(len(pyramid)) < share):
        shrunk = level.shrink(scene.pixels)
        hits, _ = detector.scan(shrunk, level, scene.pixels.shape[1])
        windows += level.windows
        if len(hits):
            drawn = hits[rng.choice(len(hits), min(len(hits), 2 * quota), replace=False)]
            stands_for = len(hits) / len(drawn)
            drawn = drawn[_is_background(scene, located([level], [drawn]).boxes, window)]
            patches += [shrunk[y : y + height, x : x + width] for x, y, _ in drawn.tolist()]
            weights += [stands_for] * len(drawn)
            passed += stands_for * len(drawn)
    # Those of a level with many hits go first, so that every hit has about the same chance.
    chosen = np.argsort(rng.exponential(size=len(weights)) / weights)[:quota]
    kept = np.array([patches[each] for each in chosen], np.uint8).reshape(-1, height, width)
    return Mined(kept, passed, windows)


def _is_background(scene: Scene, windows: Boxes, shape: Size) -> NDArray[np.bool_]:
    """A window on a small part of an object counts, since a box there would be false."""
    clear = np.ones(len(windows), bool)
    if len(scene.boxes):
        clear &= overlaps(windows, reshaped(scene.boxes, shape)).max(axis=1) < _MOST_OVERLAP
    if len(scene.ignored):
        clear &= intersections(windows, scene.ignored).max(axis=1) < _MOST_OVERLAP * areas(windows)
    return clear
