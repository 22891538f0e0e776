"""A trained person detector, and its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import jax
import numpy as np

from gumption.core.archive import Arrays, open_archive, write_archive
from gumption.core.errors import InputError
from gumption.core.settings import is_finite
from gumption.nets.compiling import use_persistent_cache
from gumption.nets.hourglass import Hourglass, new_hourglass
from gumption.rescue.spotting.cells import OUTPUTS, USUAL_SIDE
from gumption.rescue.spotting.scanning import scan
from gumption.vision import pictures
from gumption.vision.boxes import Found, as_boxes
from gumption.vision.pictures import Pixels, size_of

MODEL_FILE = "spotter.safetensors"
SHIPPED = Path(__file__).with_name(MODEL_FILE)
CREDIT = (
    "The shipped spotter was trained on HIT-UAV (Suo et al., Scientific Data 10:227, 2023; "
    "CC BY 4.0)."
)
CONFIDENCE = 0.4

_AS_THEY_ARE = (0.7, 1.4)  # Training covers these zooms, so they are not worth a resize.
_MOST_ZOOM = 3.0


@dataclass(frozen=True, eq=False)
class Spotter:
    network: Hourglass
    person_size: float = USUAL_SIDE
    """The side, in pixels, of a square as large as the usual person that it was trained on."""
    command: str = ""
    """Those that made it, a line each."""

    @classmethod
    def load(cls, source: str | Path | None = None) -> Self:
        """From a training run or its file. By default, the shipped one, for thermal pictures."""
        path = SHIPPED if source is None else Path(source)
        file = path / MODEL_FILE if path.is_dir() else path
        if not file.is_file():
            raise InputError(f"There is no spotter at {file}. `rescue spot --train` makes one.")
        pictures.opencv()  # A missing extra is named before any work is done.
        use_persistent_cache()
        with open_archive(file, "spotter") as (described, arrays):
            if described["channels"] not in (1, 3) or not described["person_size"] > 0:
                raise ValueError("its description makes no sense")
            like = new_hourglass(described["channels"], OUTPUTS, np.random.default_rng(0))
            return cls(filled(like, arrays), described["person_size"], str(described["command"]))

    def save(self, folder: Path) -> None:
        described = {
            "channels": self.network.channels,
            "person_size": self.person_size,
            "command": self.command,
        }
        write_archive(folder / MODEL_FILE, described, named(self.network))

    @property
    def sees_colour(self) -> bool:
        return self.network.channels == 3

    def find(
        self, picture: object, confidence: float = CONFIDENCE, person_size: float | None = None
    ) -> Found:
        """The people in an array (grey or BGR) or a Pillow image, surest first."""
        check_options(confidence, person_size)
        pixels = pictures.as_pixels(picture)
        if not pixels.size:
            return Found(as_boxes([]), np.zeros(0))
        shown = prepared(pixels, self.network.channels, person_size or self.person_size)
        boxes, scores = scan(self.network, shown, confidence)
        return Found(boxes * np.tile(np.divide(size_of(pixels), size_of(shown)), 2), scores)


def check_options(confidence: object, person_size: object) -> None:
    if not (is_finite(confidence) and 0 < confidence <= 1):
        raise InputError(f"--confidence must be above 0 and at most 1, not {confidence!r}.")
    if person_size is not None and not (is_finite(person_size) and person_size > 0):
        raise InputError(f"--person-size must be a number of pixels above 0, not {person_size!r}.")


def zoom_for(person_size: float) -> float:
    zoom = USUAL_SIDE / person_size
    return 1.0 if _AS_THEY_ARE[0] <= zoom <= _AS_THEY_ARE[1] else min(zoom, _MOST_ZOOM)


def prepared(pixels: Pixels, channels: int, person_size: float) -> Pixels:
    """With that many channels, and with people near the size that the network knows."""
    pixels = pictures.grey(pixels) if channels == 1 else pixels
    if (zoom := zoom_for(person_size)) > 1:
        pixels = pictures.opencv().resize(pixels, None, fx=zoom, fy=zoom)
    pixels = pictures.shrunk(pixels, zoom)
    return np.repeat(pixels[..., None], channels, axis=2) if pixels.ndim == 2 else pixels


def named(tree: object) -> dict[str, Any]:
    leaves = jax.tree.leaves_with_path(tree)
    return {jax.tree_util.keystr(path): np.asarray(leaf) for path, leaf in leaves}


def filled(like: Any, arrays: Arrays) -> Any:
    """The inverse of `named`."""
    if any(arrays[name].shape != leaf.shape for name, leaf in named(like).items()):
        raise ValueError("its arrays have the wrong shapes")
    return jax.tree.map_with_path(lambda path, _: arrays[jax.tree_util.keystr(path)], like)
