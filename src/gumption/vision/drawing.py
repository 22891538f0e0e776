"""Boxes drawn on pictures, and sheets of small pictures for a report."""

from collections.abc import Sequence
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gumption.core.figures import GREEN, Chart, composite
from gumption.vision.boxes import Boxes, clipped, widened
from gumption.vision.pictures import Pixels, opencv, shrunk, size_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BRIGHT_GREEN = (60, 230, 0)
_TILE_PIXELS = 400
_PAGE_INCHES = 10
_FEWEST_COLUMNS = 4
_APART = 0.05  # Of a chart's width or height.


class Tile(NamedTuple):
    pixels: Pixels
    caption: str = ""
    outlines: Sequence[tuple[Boxes, str]] = ()
    """Boxes, with their colour."""


def annotated(pixels: Pixels, boxes: Boxes) -> Pixels:
    cv2 = opencv()
    canvas = cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR) if pixels.ndim == 2 else pixels.copy()
    for box in boxes.tolist():
        cv2.rectangle(canvas, box, _BRIGHT_GREEN, max(2, max(pixels.shape) // 500))
    return np.asarray(canvas)


def thumbnail(pixels: Pixels, boxes: Boxes, caption: str) -> Tile:
    return _small(Tile(pixels, caption, [(boxes, GREEN)]))


def close_up(whole: Tile, box: Boxes) -> Tile:
    """The part of a tile around one box."""
    (x, y, width, height), size = box[0], size_of(whole.pixels)
    side = max(width, height)
    square = np.array([[x + (width - side) / 2, y + (height - side) / 2, side, side]])
    left, top, across, down = clipped(widened(square, 0.4), size)[0]
    if not (across and down):
        return _small(whole)
    outlines = [(boxes - (left, top, 0, 0), colour) for boxes, colour in whole.outlines]
    return _small(
        Tile(whole.pixels[top : top + down, left : left + across], whole.caption, outlines)
    )


def gallery(name: str, tiles: Sequence[Tile], columns: int) -> Chart:
    from matplotlib.patches import Rectangle

    columns = min(columns, max(len(tiles), _FEWEST_COLUMNS))
    rows = -(-len(tiles) // columns)
    tallness = min(1.5, median(tile.pixels.shape[0] / tile.pixels.shape[1] for tile in tiles))
    heading = 0.18 * max(len(tile.caption.splitlines()) for tile in tiles)
    width = _PAGE_INCHES / columns
    height = width * tallness + heading

    def compose(figure: Figure) -> None:
        for number, (pixels, caption, outlines) in enumerate(tiles):
            row, column = divmod(number, columns)
            corner = (column + 0.02) / columns, (rows - 1 - row + 0.02) / rows
            axes = figure.add_axes((*corner, 0.96 / columns, (0.96 - heading / height) / rows))
            shown = pixels[..., ::-1] if pixels.ndim == 3 else pixels
            extent = 0, pixels.shape[1], pixels.shape[0], 0
            axes.imshow(shown, "gray", vmin=0, vmax=255, extent=extent, interpolation="auto")
            axes.set_axis_off()
            axes.set_title(caption, fontsize=8.5, pad=2)
            for boxes, colour in outlines:
                for x, y, across, down in boxes:
                    axes.add_artist(
                        Rectangle((x, y), across, down, fill=False, color=colour, lw=1.5)
                    )

    return composite(name, (_PAGE_INCHES, rows * height), compose)


def legible(points: ArrayLike, spans: ArrayLike) -> list[int]:
    """Those whose labels would not run into an earlier one's, on axes of these `spans`."""
    places = np.asarray(points, float)
    reach, kept = _APART * np.asarray(spans), list[int]()
    for number, place in enumerate(places):
        if (abs(places[kept] - place) > reach).any(axis=1).all():
            kept.append(number)
    return kept


def short(name: str, most: int) -> str:
    return name if len(name) <= most else f"…{name[1 - most :]}"


def _small(tile: Tile) -> Tile:
    pixels = shrunk(tile.pixels, _TILE_PIXELS / max(tile.pixels.shape)).copy()
    factor = pixels.shape[1] / tile.pixels.shape[1]
    return Tile(pixels, tile.caption, [(boxes * factor, colour) for boxes, colour in tile.outlines])
