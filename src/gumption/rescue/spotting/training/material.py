"""Labelled pictures, as frames to learn from and pictures to test on."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gumption.core.errors import InputError
from gumption.core.text import Progress
from gumption.rescue.spotting.files import by_number, is_colourful
from gumption.rescue.spotting.spotter import prepared, zoom_for
from gumption.rescue.spotting.training.crops import Frame
from gumption.vision.annotations import Labelled, read_annotations
from gumption.vision.boxes import areas
from gumption.vision.pictures import read_picture, size_of

_HELD_OUT, _FEWEST_TO_HOLD_OUT = 0.2, 10
_SAMPLED = 12
_MOST_GIGABYTES = 6


@dataclass(frozen=True)
class Material:
    lessons: Sequence[Labelled]
    tests: Sequence[Labelled]
    skipped: list[str]

    @property
    def person_size(self) -> float:
        sizes = np.concatenate([areas(each.boxes) for each in self.lessons])
        return max(1.0, round(float(np.sqrt(np.median(sizes))), 1))

    def channels(self, max_megapixels: float) -> int:
        sample = self.lessons[:: -(-len(self.lessons) // _SAMPLED)]
        for each in sample:
            with suppress(InputError):
                if is_colourful(read_picture(each.file, max_megapixels)):
                    return 3
        return 1

    def frames(self, channels: int, max_megapixels: float, progress: Progress) -> list[Frame]:
        """One that cannot be read is added to `skipped`."""
        size = self.person_size
        pixels = sum(math.prod(each.size) for each in self.lessons) * zoom_for(size) ** 2
        if (gigabytes := pixels * channels / 1e9) > _MOST_GIGABYTES:
            raise InputError(
                f"The pictures would take {gigabytes:.0f} GB of memory, and the limit is "
                f"{_MOST_GIGABYTES}. Frames of one video are alike: keep every tenth."
            )
        frames = []
        for number, each in enumerate(self.lessons, 1):
            progress(f"Reading picture {number:,} of {len(self.lessons):,}")
            try:
                shown = prepared(read_picture(each.file, max_megapixels), channels, size)
            except InputError as error:
                self.skipped.append(str(error))
                continue
            zoom = np.tile(np.divide(size_of(shown), each.size), 2)
            frames.append(Frame(shown, each.boxes * zoom, each.ignored * zoom))
        if not any(len(frame.boxes) for frame in frames):
            raise InputError(f"No picture with people in it can be read. {self.skipped[-1]}")
        return frames


def gather(
    boxes: str, test: str | None, label: str | None, images: str | None, max_megapixels: float
) -> Material:
    """With no `test`, the last fifth by name is held out, since neighbouring frames are alike."""
    lessons, skipped = labelled(boxes, label, images, max_megapixels)
    if test is not None:
        tests, more = labelled(test, label, images, max_megapixels)
        if shared := {each.file.resolve() for each in tests} & {
            each.file.resolve() for each in lessons
        }:
            raise InputError(f"{min(shared)} is in both --train and --test. Keep them apart.")
        return Material(lessons, tests, skipped + more)
    cut = len(lessons) - int(_HELD_OUT * len(lessons)) * (len(lessons) >= _FEWEST_TO_HOLD_OUT)
    if not any(len(each.boxes) for each in lessons[:cut]):
        cut = len(lessons)
    return Material(lessons[:cut], lessons[cut:], skipped)


def labelled(
    source: str | Path, label: str | None, images: str | Path | None, max_megapixels: float
) -> tuple[list[Labelled], list[str]]:
    annotations = read_annotations(source, label, images, max_megapixels)
    if not any(len(each.boxes) for each in annotations.pictures):
        raise InputError(
            f"{source} has no boxes around people. Give COCO's JSON, a YOLO or VOC folder, or "
            "OpenCV's info.dat."
        )
    pictures = sorted(annotations.pictures, key=lambda each: by_number(each.file))
    return pictures, list(annotations.skipped)
