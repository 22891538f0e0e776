"""Maps from MovingAI's files, drawings in text, images, and tables of costs."""

import io
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.errors import InputError
from gumption.core.files import read_bytes, read_text
from gumption.core.kernels import Array
from gumption.core.settings import check_at_least
from gumption.solve.maps.problem import Map

MAX_CELLS = 25_000_000

_IMAGES = (
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".bmp",
    ".pgm",
    ".pbm",
    ".ppm",
    ".tif",
    ".tiff",
    ".webp",
)
_DRAWINGS = (".map", ".txt", "")
_OPEN, _WALLS = ".GS ", "@OTW#X*+-|"
_WALL_CELLS = ("#", "x", "@", "t", "wall", "inf", "infinity")
_HEADER = re.compile(r"\A\s*(?:(?:type|height|width)\b.*\n\s*)+map[ \t]*\n", re.IGNORECASE)


def read_map(
    source: Any,
    *,
    wall: float | None = None,
    read: Mapping[str, object] | None = None,
    max_cells: int | None = None,
) -> Map:
    """A map that can be searched many times. An array holds costs, or True where there is room.

    Cells whose cost is `wall`, or infinite, cannot be entered.
    """
    if isinstance(source, Map):
        return source
    check_at_least(max_cells=(max_cells, 1))
    most = max_cells or MAX_CELLS
    if not isinstance(source, str | Path):
        return _of_costs("The map", _array(source), wall, most)
    path = Path(source)
    if path.suffix.lower() in _IMAGES:
        return Map(path.stem, _image(path, most))
    if path.suffix.lower() in _DRAWINGS:
        text = "\n".join(read_text(path, 10 + 5e-6 * most).splitlines())
        if _HEADER.match(text) or not re.search(r"\d", text):
            return Map(path.stem, _drawing(text, path, most))
    return _of_costs(str(path), _table(path, read), wall, most)


def _check_size(source: object, cells: int, most: int) -> None:
    if not 0 < cells <= most:
        raise InputError(
            f"{source} has {cells:,} cells. It needs 1 to {most:,}; --max-cells lifts that."
        )


def _array(source: Any) -> Array:
    try:
        cells = np.asarray(source)
        if cells.ndim == 2:
            return cells if cells.dtype == bool else cells.astype(float)
    except ValueError, TypeError:
        pass
    raise InputError("A map is a file, or rows of equal length that hold costs or booleans.")


def _drawing(text: str, path: Path, most: int) -> Array:
    header = _HEADER.match(text)
    above = header[0] if header else ""
    numbered = enumerate(text[len(above) :].split("\n"), start=above.count("\n") + 1)
    rows = {line: row.upper() for line, row in numbered if row.strip()}
    sizes = dict(re.findall(r"(height|width)\s+(\d{1,9})\b", above.lower()))
    width = int(sizes.get("width") or len(next(iter(rows.values()), "").rstrip()))
    height = int(sizes.get("height") or len(rows))
    _check_size(path, height * width, most)
    for line, row in rows.items():
        if not len(row.rstrip()) <= width <= len(row):
            raise InputError(f"{path}, line {line}: there are {len(row)} cells, not {width}.")
        if strays := row.strip(_OPEN + _WALLS):
            raise InputError(
                f"{path}, line {line}: {strays[0]!r} is neither open ({_OPEN.strip()} or a space) "
                f"nor a wall ({_WALLS})."
            )
    if len(rows) != height:
        raise InputError(f"{path} has {len(rows)} rows, but says that its height is {height}.")
    cells = np.frombuffer("".join(row[:width] for row in rows.values()).encode(), np.uint8)
    return np.isin(cells, list(_OPEN.encode())).reshape(height, width)


def _image(path: Path, most: int) -> Array:
    """Dark pixels are walls. Transparent ones are open."""
    from PIL import Image, ImageOps

    try:
        image: Any = Image.open(io.BytesIO(read_bytes(path, 10 + 8e-6 * most)))
        _check_size(path, image.height * image.width, most)
        image = ImageOps.exif_transpose(image)
        if image.mode.startswith("I"):  # Sixteen bits, which a conversion would clip.
            return np.asarray(image) >= 2**15
        brightness, opacity = np.moveaxis(np.asarray(image.convert("RGBA").convert("LA")), 2, 0)
    except OSError, SyntaxError, Image.DecompressionBombError:
        raise InputError(f"{path} is not an image that can be read.") from None
    return (brightness >= 128) | (opacity < 128)


def _table(path: Path, hints: Mapping[str, object] | None) -> Array:
    from gumption.core.tables import read_matrix

    return read_matrix(path, hints, dict.fromkeys(_WALL_CELLS, math.inf))


def _of_costs(source: str, costs: Array, wall: float | None, most: int) -> Map:
    name = Path(source).stem
    _check_size(source, costs.size, most)
    if costs.dtype == bool:
        return Map(name, costs)
    passable = (costs != math.inf) & (costs != wall)
    if (unfit := passable & ~(costs > 0 if wall is None else costs >= 0)).any():
        y, x = np.argwhere(unfit)[0]
        place, cost = f"{source}, row {y + 1}, column {x + 1}", costs[y, x]
        if np.isnan(cost):
            raise InputError(f"{place}: there is no cost. Mark a wall with # or inf.")
        raise InputError(
            f"{place}: {cost:g} could be a wall or a cost. Name the value that marks walls, as in "
            f"--wall {cost:g}{' or --wall 1, or give --wall inf if none does' * bool(cost == 0)}."
        )
    is_plain = any((costs[passable] == cost).all() for cost in (0, 1))
    return Map(name, passable, None if is_plain else np.where(passable, costs, math.inf))
