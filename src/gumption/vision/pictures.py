"""Picture files as upright 8-bit arrays. Colour is in OpenCV's order: blue, green, red."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError

from gumption.core.errors import InputError, import_extra
from gumption.core.settings import is_finite
from gumption.vision.boxes import Size

Pixels = NDArray[np.uint8]

MAX_MEGAPIXELS = 120.0
_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "GIF", "TIFF", "WEBP", "JPEG2000", "AVIF")
# HEIC cannot be read. It is listed so that such a file is reported, rather than passed over.
_SUFFIXES = "jpg jpeg jpe jfif png bmp pbm pgm ppm pnm gif tif tiff webp jp2 avif heic heif"
SUFFIXES = frozenset(f".{suffix}" for suffix in _SUFFIXES.split())
_OPENING = threading.Lock()


@cache
def opencv() -> Any:
    """For resizing, drawing and video."""
    return import_extra("cv2", "vision", "Working with pictures")


def files_in(folder: Path) -> list[Path]:
    """In it and below it, without hidden files such as the `._` twins that macOS leaves."""
    try:
        found, inside = [], sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"Could not read {folder}: {error.strerror}.") from None
    for path in inside:
        if not path.name.startswith("."):
            is_inner = path.is_dir() and not folder.resolve().is_relative_to(path.resolve())
            found += files_in(path) if is_inner else [path]
    return found


def is_picture(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES


def size_of(pixels: Pixels) -> Size:
    return pixels.shape[1], pixels.shape[0]


def check_size(size: Size, name: object, max_megapixels: float) -> None:
    if not (is_finite(max_megapixels) and max_megapixels > 0):
        raise InputError(f"--max-megapixels must be a number above 0, not {max_megapixels!r}.")
    if (megapixels := size[0] * size[1] / 1e6) > max_megapixels:
        raise InputError(
            f"{name} has {megapixels:,.4g} megapixels, and the limit is {max_megapixels:,g}. "
            "Shrink it, or raise --max-megapixels."
        )


def read_size(file: Path, max_megapixels: float = MAX_MEGAPIXELS) -> Size:
    """Of the upright picture, from its header."""
    with _opened(file, max_megapixels) as image:
        is_sideways = _orientation(image) in (5, 6, 7, 8)
        # Pillow turns a TIFF as it opens it.
        return image.size[::-1] if is_sideways and image.format != "TIFF" else image.size


def read_picture(file: Path, max_megapixels: float = MAX_MEGAPIXELS) -> Pixels:
    """As a viewer shows it: turned by its EXIF tag, and on white where it is transparent."""
    with _opened(file, max_megapixels) as image:
        if "RGB;16" in str(image.tile):  # Pillow would keep only the top byte of each colour.
            flags = opencv().IMREAD_COLOR | opencv().IMREAD_ANYDEPTH
            if (deep := opencv().imdecode(np.fromfile(file, np.uint8), flags)) is not None:
                return eight_bit(deep)
        return _as_seen(_upright(image))


def read_opacity(file: Path, max_megapixels: float = MAX_MEGAPIXELS) -> Pixels | None:
    with _opened(file, max_megapixels) as image:
        if not image.has_transparency_data:
            return None
        return np.asarray(_upright(image).convert("RGBA"))[..., 3]


def eight_bit(pixels: NDArray[Any]) -> Pixels:
    """16-bit values keep their top byte. A narrow or unknown range is stretched to fill 8 bits."""
    if pixels.dtype == np.uint8 or not pixels.size:
        return pixels.astype(np.uint8, copy=False)
    known = pixels[np.isfinite(pixels)] if pixels.dtype.kind == "f" else pixels
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 0.0)
    if pixels.dtype.kind in "iu" and low >= 0:
        if high < 1 << 8:
            return pixels.astype(np.uint8)
        if high < 1 << 16 and high - low >= 1 << 14:
            return np.asarray(pixels >> 8, np.uint8)
    stretched = (pixels.astype(np.float32) - low) * (255 / ((high - low) or 1))
    return np.asarray(np.nan_to_num(stretched).clip(0, 255).round(), np.uint8)


def as_pixels(picture: object) -> Pixels:
    """Grey or BGR, from a Pillow image or from an array that is grey, BGR or BGRA."""
    if isinstance(picture, Image.Image):
        return _as_seen(_upright(picture))
    pixels = np.asarray(picture)
    fits = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (1, 3, 4))
    if pixels.dtype.kind not in "biuf" or not fits:
        given = f"shape {pixels.shape}" if pixels.ndim else f"{picture!r:.60}"
        raise InputError(f"A picture is an array of rows, with 1, 3 or 4 channels, not {given}.")
    if pixels.ndim == 3:
        pixels = pixels[..., :3] if pixels.shape[2] > 1 else pixels[..., 0]
    return np.ascontiguousarray(eight_bit(pixels))


def grey(pixels: Pixels) -> Pixels:
    if pixels.ndim == 2 or not pixels.size:
        return pixels.reshape(pixels.shape[:2])
    return np.asarray(opencv().cvtColor(pixels, opencv().COLOR_BGR2GRAY))


def shrunk(pixels: Pixels, factor: float) -> Pixels:
    """Smoothly, and never enlarged."""
    if factor >= 1:
        return pixels
    size = [max(1, round(side * factor)) for side in size_of(pixels)]
    return np.asarray(opencv().resize(pixels, size, interpolation=opencv().INTER_AREA))


def _orientation(image: Image.Image) -> object:
    """From the header alone. PNG's own method would decode the whole picture."""
    return Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)


def _upright(image: Image.Image) -> Image.Image:
    return image if _orientation(image) == 1 else ImageOps.exif_transpose(image)


def _as_seen(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):
        return eight_bit(np.asarray(image))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    if image.mode == "L":
        return np.array(image)
    colours = (image if image.mode == "RGB" else image.convert("RGB")).tobytes("raw", "BGR")
    return np.frombuffer(colours, np.uint8).reshape(image.height, image.width, 3)


@contextmanager
def _opened(file: Path, max_megapixels: float) -> Iterator[ImageFile.ImageFile]:
    try:
        with _OPENING:  # Pillow's own limit is global, and ours stands in for it.
            usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
            try:
                image = Image.open(file, formats=_FORMATS)
            finally:
                Image.MAX_IMAGE_PIXELS = usual
        with image:
            check_size(image.size, file, max_megapixels)
            yield image
    except InputError:
        raise
    except UnidentifiedImageError, KeyError:
        raise InputError(
            f"{file} is damaged, or is not a picture that can be read. Save it as JPEG or PNG."
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Could not read {file}: {reason}.") from None
