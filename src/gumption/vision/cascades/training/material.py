"""The user's pictures as examples and backgrounds, with a tenth of each held out."""

import math
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gumption.core.errors import InputError
from gumption.vision import pictures
from gumption.vision.annotations import read_annotations
from gumption.vision.boxes import Boxes, Size, areas, as_boxes, spelled
from gumption.vision.cascades.training.examples import Example, cut_out, is_usable
from gumption.vision.cascades.trials import Loader, Scene
from gumption.vision.pictures import Pixels, grey, opencv, shrunk, size_of
from gumption.vision.threads import streamed

_USUAL_AREA = 24 * 24
LEAST_SIDE = 8
_FEWEST_TO_HOLD_OUT = {"positives": 30, "negatives": 10}
_BACKGROUND_PIXELS = 2e6
_REMEMBERED = 256
_SHEET = (12, 16)
_SHUFFLES = 4
_NONE = as_boxes([])


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    size: Size
    content: Path | Pixels
    boxes: Boxes
    ignored: Boxes
    is_crop: bool = False

    @property
    def is_held_out(self) -> bool:
        """By its name, so that it stays so when other pictures are added."""
        key = (
            self.content.name.encode(errors="replace")
            if isinstance(self.content, Path)
            else self.content
        )
        return zlib.crc32(bytes(key)) % 10 == 0


class Material(NamedTuple):
    window: Size
    examples: Sequence[Example]
    held_examples: Sequence[tuple[str, Example]]
    backgrounds: Sequence[Loader]
    held_backgrounds: Sequence[tuple[str, Loader]]
    unusable: int
    """Objects that are too small for the window, or cut off by an edge."""


@dataclass
class Gatherer:
    max_megapixels: float
    threads: int
    progress: Callable[[str], object]
    skipped: list[str] = field(default_factory=list)

    def positives(self, source: Any, label: str | None, images: Any) -> list[Picture]:
        """Where no boxes are given, each picture is one object."""
        listed, has_boxes = self._list(source, label, images, "--positives")
        if not has_boxes:
            return [
                replace(each, boxes=as_boxes([0, 0, *each.size]), is_crop=True) for each in listed
            ]
        if not any(len(each.boxes) for each in listed):
            raise InputError(f"{source} labels no objects.")
        return listed

    def negatives(
        self, source: Any, label: str | None, images: Any, positives: Sequence[Picture]
    ) -> list[Picture]:
        """One that is also among the positives keeps its boxes, so that they are not mined."""
        known = {
            each.content.resolve(): each for each in positives if isinstance(each.content, Path)
        }
        return [
            known.get(each.content.resolve(), each) if isinstance(each.content, Path) else each
            for each in self._list(source, label, images, "--negatives")[0]
        ]

    def material(
        self,
        positives: Sequence[Picture],
        negatives: Sequence[Picture],
        window: Size,
        holds_out: Sequence[str],
    ) -> Material:
        examples, held, unusable = [], [], 0
        showing = [each for each in positives if len(each.boxes)]
        cuts = streamed(partial(self._cut, window=window), showing, self.threads)
        for number, (picture, cut) in enumerate(zip(showing, cuts, strict=True), 1):
            self.progress(f"Reading examples: picture {number:,} of {len(showing):,}")
            if isinstance(cut, str):
                self.skipped.append(cut)
                continue
            unusable += len(picture.boxes) - len(cut)
            if "positives" in holds_out and picture.is_held_out:
                held += [(picture.name, example) for example in cut]
            else:
                examples += cut
        if not examples:
            raise InputError(
                self.skipped[-1]
                if not unusable
                else f"Every object is too small for a window of {spelled(window)}, or cut "
                "off by its picture's edge. Give a smaller --size."
            )
        kinds: dict[bool, list[Picture]] = {False: [], True: []}
        for each in negatives:
            kinds["negatives" in holds_out and each.is_held_out].append(each)
        used, kept = (self._backgrounds(own, window) for own in kinds.values())
        return Material(window, examples, held, [load for _, load in used], kept, unusable)

    def _list(
        self, source: Any, label: str | None, images: Any, option: str
    ) -> tuple[list[Picture], bool]:
        if not isinstance(source, str | Path):
            arrays = (
                [grey(pictures.as_pixels(each)) for each in source]
                if isinstance(source, Iterable)
                else []
            )
            if not arrays or not all(each.size for each in arrays):
                raise InputError(
                    f"{option} takes a folder, a file of boxes, or a list of pictures."
                )
            return [
                Picture(f"picture {n}", size_of(a), a, _NONE, _NONE) for n, a in enumerate(arrays)
            ], False
        labels = read_annotations(source, label, images, self.max_megapixels)
        self.skipped += labels.skipped
        listed = [
            Picture(each.file.name, each.size, each.file, each.boxes, each.ignored)
            for each in labels.pictures
        ]
        return listed, labels.has_boxes

    def _read(self, picture: Picture) -> Pixels:
        if isinstance(picture.content, Path):
            return grey(pictures.read_picture(picture.content, self.max_megapixels))
        return picture.content

    def _cut(self, picture: Picture, window: Size) -> list[Example] | str:
        try:
            pixels = self._read(picture)
        except InputError as error:
            return str(error)
        if picture.is_crop and isinstance(picture.content, Path):
            opacity = pictures.read_opacity(picture.content, self.max_megapixels)
            pixels = pixels if opacity is None else np.dstack([pixels, opacity])
        usable = picture.boxes[is_usable(picture.boxes, picture.size, window)]
        return [cut_out(pixels, box[None], window) for box in usable]

    def _backgrounds(self, negatives: Sequence[Picture], window: Size) -> list[tuple[str, Loader]]:
        @lru_cache(_REMEMBERED)
        def load(picture: Picture) -> Scene:
            pixels = shrunk(
                self._read(picture), math.sqrt(_BACKGROUND_PIXELS / math.prod(picture.size))
            )
            factor = pixels.shape[1] / picture.size[0]
            return Scene(pixels, picture.boxes * factor, picture.ignored * factor)

        loaders: list[tuple[str, Loader]] = []
        crops = []
        for each in negatives:
            if (
                math.prod(each.size) >= 9 * math.prod(window)
                or len(each.boxes)
                or len(each.ignored)
            ):
                loaders.append((each.name, partial(load, each)))
                continue
            try:
                crops.append(self._read(each))
            except InputError as error:
                self.skipped.append(str(error))
        return loaders + [
            ("tiled crops", partial(Scene, sheet, _NONE, _NONE)) for sheet in _sheets(crops)
        ]


def can_hold_out(kind: str, listed: Sequence[Picture]) -> bool:
    """Not where there are few, or where most of the objects would go."""
    weights = [len(each.boxes) if kind == "positives" else 1 for each in listed]
    held = sum(weight for weight, each in zip(weights, listed, strict=True) if each.is_held_out)
    return sum(map(bool, weights)) >= _FEWEST_TO_HOLD_OUT[kind] and held < sum(weights) / 2


def fitting_window(positives: Sequence[Picture]) -> Size:
    """The objects' usual proportions, with the area of 24×24, or less if many are smaller."""
    boxes = np.concatenate([each.boxes for each in positives])
    aspect = np.clip(np.median(boxes[:, 2] / boxes[:, 3]), 1 / 8, 8)
    area = min(_USUAL_AREA, np.percentile(areas(boxes), 25))
    sides = math.sqrt(area * aspect), math.sqrt(area / aspect)
    return max(LEAST_SIDE, round(sides[0])), max(LEAST_SIDE, round(sides[1]))


def _sheets(crops: Sequence[Pixels]) -> list[Pixels]:
    """A crop holds only a few windows, but a sheet of crops holds one at every offset."""
    if not crops:
        return []
    width, height = np.median(list(map(size_of, crops)), axis=0).astype(int).tolist()
    tiles = np.array([opencv().resize(crop, (width, height)) for crop in crops])
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(len(tiles)) for _ in range(_SHUFFLES)])
    grids = np.resize(order, (-(-len(order) // math.prod(_SHEET)), *_SHEET))
    return [tiles[grid].swapaxes(1, 2).reshape(_SHEET[0] * height, -1) for grid in grids]
