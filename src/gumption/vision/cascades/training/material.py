"""Pictures as examples and backgrounds for one window, with some of each held out."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from gumption.core.errors import InputError
from gumption.core.text import Progress
from gumption.vision.boxes import Size, areas, spelled
from gumption.vision.cascades.training.examples import Example, cut_out, is_usable
from gumption.vision.cascades.training.sources import NO_BOXES, Picture, Sources
from gumption.vision.cascades.trials import Loader, Scene
from gumption.vision.pictures import Pixels, opencv, shrunk, size_of
from gumption.vision.threads import streamed

LEAST_SIDE = 8
TILED = "tiled crops"
_USUAL_AREA = 24 * 24
_FEWEST_TO_HOLD_OUT = {"positives": 30, "negatives": 10}
_BACKGROUND_PIXELS = 2e6
_REMEMBERED = 256
_CROP_WINDOWS = 9
"""A background with less area than so many windows is a crop."""
_SHEET = (12, 16)
_SHUFFLES = 4


class Material(NamedTuple):
    window: Size
    examples: Sequence[Example]
    held_examples: Sequence[tuple[str, Example]]
    backgrounds: Sequence[Loader]
    held_backgrounds: Sequence[tuple[str, Loader]]
    unusable: int
    """Objects that are too small for the window, or cut off by an edge."""


def gather(
    sources: Sources,
    positives: Sequence[Picture],
    negatives: Sequence[Picture],
    window: Size,
    holds_out: Sequence[str],
    threads: int,
    progress: Progress,
) -> Material:
    def cut(picture: Picture) -> list[Example] | str:
        try:
            pixels = sources.read(picture)
        except InputError as error:
            return str(error)
        usable = picture.boxes[is_usable(picture.boxes, picture.size, window)]
        return [cut_out(pixels, box[None], window) for box in usable]

    examples, held, unusable = [], [], 0
    showing = [picture for picture in positives if len(picture.boxes)]
    for number, cuts in enumerate(streamed(cut, showing, threads)):
        progress(f"Reading examples: picture {number + 1:,} of {len(showing):,}")
        if isinstance(cuts, str):
            sources.skipped.append(cuts)
            continue
        unusable += len((picture := showing[number]).boxes) - len(cuts)
        if "positives" in holds_out and picture.is_held_out:
            held += [(picture.name, example) for example in cuts]
        else:
            examples += cuts
    if not examples:
        small = f"The objects are too small for a window of {spelled(window)}, or are cut off."
        raise InputError(f"{small} Give a smaller --size." if unusable else sources.skipped[-1])
    kept = {each: None for each in negatives if "negatives" in holds_out and each.is_held_out}
    used = _backgrounds(sources, [it for it in negatives if it not in kept], window, _SHUFFLES)
    unseen = _backgrounds(sources, list(kept), window, shuffles=1)
    if not used:
        raise InputError(f"No background can be read. {sources.skipped[-1]}")
    return Material(window, examples, held, [load for _, load in used], unseen, unusable)


def can_hold_out(kind: str, listed: Sequence[Picture]) -> bool:
    """Not where there are few, or where most of the objects would go."""
    weights = [len(each.boxes) if kind == "positives" else 1 for each in listed]
    held = sum(weight for weight, each in zip(weights, listed, strict=True) if each.is_held_out)
    return sum(map(bool, weights)) >= _FEWEST_TO_HOLD_OUT[kind] and held < sum(weights) / 2


def fitting_window(positives: Sequence[Picture], is_square: bool) -> Size:
    """The objects' usual proportions, with the area of 24×24, or less if many are smaller."""
    boxes = np.concatenate([each.boxes for each in positives])
    aspect = 1 if is_square else np.clip(np.median(boxes[:, 2] / boxes[:, 3]), 1 / 8, 8)
    area = min(_USUAL_AREA, np.percentile(areas(boxes), 25))
    sides = math.sqrt(area * aspect), math.sqrt(area / aspect)
    return max(LEAST_SIDE, round(sides[0])), max(LEAST_SIDE, round(sides[1]))


def _backgrounds(
    sources: Sources, negatives: Sequence[Picture], window: Size, shuffles: int
) -> list[tuple[str, Loader]]:
    @lru_cache(_REMEMBERED)
    def load(picture: Picture) -> Scene:
        share = _BACKGROUND_PIXELS / math.prod(picture.size)
        pixels = shrunk(sources.read(picture), math.sqrt(share))
        factor = pixels.shape[1] / picture.size[0]
        return Scene(pixels, picture.boxes * factor, picture.ignored * factor)

    loaders: list[tuple[str, Loader]] = []
    crops = []
    for each in negatives:
        is_large = math.prod(each.size) >= _CROP_WINDOWS * math.prod(window)
        if is_large or len(each.boxes) or len(each.ignored):
            loaders.append((each.name, partial(load, each)))
            continue
        try:
            crops.append(sources.read(each))
        except InputError as error:
            sources.skipped.append(str(error))
    sheets = _sheets(crops, shuffles) if crops else []
    return loaders + [(TILED, partial(Scene, sheet, NO_BOXES, NO_BOXES)) for sheet in sheets]


def _sheets(crops: Sequence[Pixels], shuffles: int) -> list[Pixels]:
    """A crop holds only a few windows, but a sheet of crops holds one at every offset."""
    width, height = np.median(list(map(size_of, crops)), axis=0).astype(int).tolist()
    tiles = np.array([opencv().resize(crop, (width, height)) for crop in crops])
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(len(tiles)) for _ in range(shuffles)])
    grids = np.resize(order, (-(-len(order) // math.prod(_SHEET)), *_SHEET))
    return [tiles[grid].swapaxes(1, 2).reshape(_SHEET[0] * height, -1) for grid in grids]
