"""Frames from a file or a camera, and frames to a file or a window."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.errors import InputError
from gumption.core.files import replacing
from gumption.vision.pictures import Pixels, check_size, opencv, shrunk, size_of

_SUFFIXES = "mp4 m4v mov avi mkv webm mpg mpeg wmv flv ogv 3gp mts"
SUFFIXES = frozenset(f".{suffix}" for suffix in _SUFFIXES.split())
_USUAL_RATE = 30.0


def is_video(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES


class Footage:
    """A video file, or the camera with that number."""

    def __init__(self, source: Path | int, max_megapixels: float) -> None:
        cv2 = opencv()
        self.is_live = isinstance(source, int)
        self.name = f"camera {source}" if self.is_live else str(source)
        # An absolute path cannot be taken for an address.
        place = source if isinstance(source, int) else str(source.absolute())
        self._capture = cv2.VideoCapture(place)
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        size = self._get(cv2.CAP_PROP_FRAME_WIDTH), self._get(cv2.CAP_PROP_FRAME_HEIGHT)
        check_size((int(size[0]), int(size[1])), self.name, max_megapixels)
        self.rate = self._get(cv2.CAP_PROP_FPS) or _USUAL_RATE
        self.length = 0 if self.is_live else int(self._get(cv2.CAP_PROP_FRAME_COUNT))
        """As its header claims, or 0."""
        self._first, self._given = self._capture.read()[1], 0
        if self._first is None:
            self.close()
            if self.is_live:
                raise InputError(f"Could not open {self.name}. Is it plugged in, and allowed?")
            raise InputError(f"{self.name} is damaged, or is not a video that can be read.")

    def __iter__(self) -> Iterator[Pixels]:
        frame = self._first
        while frame is not None:
            self._given += 1
            yield frame
            frame = self._capture.read()[1]

    def faults(self) -> list[str]:
        """Once it has been read to its end. A header's count is often a little out."""
        is_cut = self._given < 0.9 * self.length
        return [f"{self.name} breaks off at frame {self._given:,} of {self.length:,}."] * is_cut

    def close(self) -> None:
        self._capture.release()

    def _get(self, key: int) -> float:
        return max(0.0, float(self._capture.get(key)))


@contextmanager
def recording(path: Path, rate: float) -> Iterator[Callable[[Pixels], None]]:
    """Yield a function that adds a frame to an MP4 file, which appears when the block ends."""
    cv2 = opencv()
    writer, written = cv2.VideoWriter(), 0
    with replacing(path) as draft:
        named = draft.with_suffix(".mp4")  # The encoder goes by the suffix.

        def write(frame: Pixels) -> None:
            nonlocal written
            codec = cv2.VideoWriter.fourcc(*"mp4v")
            if not (
                writer.isOpened()
                or writer.open(str(named.absolute()), codec, round(rate, 2), size_of(frame))
            ):
                raise OSError("the encoder refused it")
            writer.write(frame)
            written += 1

        try:
            yield write
        finally:
            writer.release()
            if named.exists():
                named.replace(draft)
        # The encoder says nothing when the disk is full.
        if cv2.VideoCapture(str(draft.absolute())).get(cv2.CAP_PROP_FRAME_COUNT) != written:
            raise OSError("it was cut short")


@contextmanager
def screen(title: str, rate: float) -> Iterator[Callable[[Pixels], bool]]:
    """Yield a function that shows a frame, and says whether the window is still wanted."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    import pygame

    clock = pygame.time.Clock()

    def show(frame: Pixels) -> bool:
        frame = shrunk(frame, min(np.divide(desktop, size_of(frame))))
        window = pygame.display.get_surface() or pygame.display.set_mode(size_of(frame))
        window.blit(pygame.image.frombuffer(frame.data, size_of(frame), "BGR"))
        pygame.display.flip()
        clock.tick(rate)
        return not any(map(is_farewell, pygame.event.get()))

    def is_farewell(event: Any) -> bool:
        return bool(event.type == pygame.QUIT or getattr(event, "key", None) == pygame.K_ESCAPE)

    try:
        pygame.display.init()
        if pygame.display.get_driver() == "offscreen":
            raise pygame.error("there is no screen")
        desktop = pygame.display.get_desktop_sizes()[0]
        pygame.display.set_caption(f"Gumption: {title}")
        yield show
    except pygame.error as error:
        raise InputError(f"Could not open a window: {error}. Use --out DIR instead.") from None
    finally:
        pygame.display.quit()
