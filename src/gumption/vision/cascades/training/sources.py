"""The pictures that `--positives` and `--negatives` name, whether in files or in memory."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.errors import InputError
from gumption.vision.annotations import read_annotations
from gumption.vision.boxes import Boxes, Size, as_boxes
from gumption.vision.pictures import Pixels, as_pixels, grey, read_opacity, read_picture, size_of

NO_BOXES = as_boxes([])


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
        """A tenth are. It goes by the name, and so stays the same when pictures are added."""
        is_file = isinstance(self.content, Path)
        key = self.name.encode(errors="replace") if is_file else bytes(self.content)
        return zlib.crc32(key) % 10 == 0

    @property
    def identity(self) -> object:
        return self.content.resolve() if isinstance(self.content, Path) else self


@dataclass
class Sources:
    label: str | None
    max_megapixels: float
    skipped: list[str] = field(default_factory=list)

    def positives(self, source: Any, images: str | None) -> list[Picture]:
        """Where no boxes are given, each picture is one object."""
        listed, has_boxes = self._list(source, images, "--positives")
        if not has_boxes:
            return [replace(it, boxes=as_boxes([0, 0, *it.size]), is_crop=True) for it in listed]
        if not any(len(picture.boxes) for picture in listed):
            raise InputError(f"{source} labels no objects.")
        return listed

    def negatives(self, source: Any, images: str | None, known: Sequence[Picture]) -> list[Picture]:
        """One that is `known` as a positive keeps its boxes, so that they are not mined."""
        positives = {picture.identity: picture for picture in known}
        listed, _ = self._list(source, images, "--negatives")
        listed = [positives.get(picture.identity, picture) for picture in listed]
        if not (listed := [picture for picture in listed if not picture.is_crop]):
            raise InputError(
                f"{source} holds only the positives. Give pictures without the object."
            )
        return listed

    def read(self, picture: Picture) -> Pixels:
        """Grey. A crop with transparent parts has its opacity as a second channel."""
        if not isinstance(picture.content, Path):
            return picture.content
        pixels = grey(read_picture(picture.content, self.max_megapixels))
        opacity = read_opacity(picture.content, self.max_megapixels) if picture.is_crop else None
        return pixels if opacity is None else np.dstack([pixels, opacity])

    def _list(self, source: Any, images: str | None, option: str) -> tuple[list[Picture], bool]:
        if not isinstance(source, str | Path):
            return _in_memory(source, option), False
        labels = read_annotations(source, self.label, images, self.max_megapixels)
        self.skipped += labels.skipped
        listed = [
            Picture(it.file.name, it.size, it.file, it.boxes, it.ignored) for it in labels.pictures
        ]
        return listed, labels.has_boxes


def _in_memory(source: Any, option: str) -> list[Picture]:
    arrays = [grey(as_pixels(each)) for each in source] if isinstance(source, Iterable) else []
    if not arrays or not all(pixels.size for pixels in arrays):
        raise InputError(f"{option} takes a folder, a file of boxes, or a list of pictures.")
    return [
        Picture(f"picture {number}", size_of(pixels), pixels, NO_BOXES, NO_BOXES)
        for number, pixels in enumerate(arrays)
    ]
