"""Many small pictures on one pair of axes. An axes each would take seconds to draw."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gumption.core.figures import GREY, SERIES, Chart, composite
from gumption.core.tables.features import as_numbers, is_measured, shown

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Tile = Callable[["Axes", float, float], None]
"""It draws in the unit square from this corner, with y running down."""

_ACROSS, _BARS = 5, 6


def tiled(
    name: str, tiles: Mapping[str, Tile], legend: Sequence[str], height: float = 1.25
) -> Chart:
    rows = -(-len(tiles) // _ACROSS)

    def compose(figure: Figure) -> None:
        from matplotlib.patches import Patch

        top = 1 - 0.3 * bool(legend) / figure.get_figheight()
        axes = figure.add_axes(
            (0, 0, 1, top), xlim=(-0.08, 1.15 * _ACROSS - 0.08), ylim=(1.4 * rows - 0.2, -0.2)
        )
        axes.set_axis_off()
        for place, (title, tile) in enumerate(tiles.items()):
            x, y = 1.15 * (place % _ACROSS), 1.4 * (place // _ACROSS)
            axes.text(x, y - 0.04, title[:30], size=8, weight="bold")
            tile(axes, x, y)
        if legend:
            patches = [Patch(color=colour) for colour in SERIES[: len(legend)]]
            figure.legend(
                patches, [n[:18] for n in legend], loc="upper left", ncols=len(legend), borderpad=0
            )

    return composite(name, (10, height * rows + 0.3 * bool(legend)), compose)


def feature_tile(column: pd.Series[Any], groups: NDArray[np.intp], count: int) -> Tile:
    """By group: densities over box plots for numbers, and shares for the commonest categories."""
    present = ~np.isnan(as_numbers(column)) if is_measured(column) else column.notna().to_numpy()
    present = present & (groups < count)
    column, groups = column[present], groups[present]

    def numbers(axes: Axes, x: float, y: float) -> None:
        values = as_numbers(column)
        ends = column.quantile([0.005, 0.995], interpolation="nearest")
        low, high = np.quantile(values, [0.005, 0.995], method="nearest")
        units = ((values - low) / (high - low or 1)).clip(0, 1)
        own = {group: units[groups == group] for group in np.unique(groups).tolist()}
        densities = {group: _density(each) for group, each in own.items()}
        tallest = max(each.max() for each in densities.values())
        for group, each in own.items():
            colour, level = SERIES[group], y + 0.7 + 0.28 * (group + 0.5) / count
            least, lower, middle, upper, most = x + np.quantile(each, [0.05, 0.25, 0.5, 0.75, 0.95])
            across, half = x + np.linspace(0, 1, len(densities[group])), 0.1 / count
            box = [
                least,
                lower,
                lower,
                middle,
                middle,
                middle,
                upper,
                upper,
                most,
                upper,
                upper,
                lower,
                lower,
            ]
            rises = level + half * np.array([0, 0, 1, 1, -1, 1, 1, 0, 0, 0, -1, -1, 0])
            curve = y + 0.66 - 0.64 * densities[group] / tallest
            axes.plot([*across, np.nan, *box], [*curve, np.nan, *rises], color=colour, linewidth=1)
        for place, end, side in zip((x, x + 1), ends, ("left", "right"), strict=True):
            axes.text(place, y + 1.12, shown(end, 3), size=7, color=GREY, ha=side)

    def categories(axes: Axes, x: float, y: float) -> None:
        shares = pd.crosstab(column.to_numpy(), groups, normalize="columns")
        shares = shares.loc[shares.sum(axis=1).nlargest(_BARS).index]
        levels = y + 0.02 + np.arange(len(shares)) * 1.1 / _BARS
        for level, name in zip(levels, shares.index, strict=True):
            axes.text(x + 0.48, level + 0.12, str(name)[:14], size=7, ha="right")
        for group, own in zip(
            shares.columns, shares.to_numpy().T / shares.to_numpy().max(), strict=True
        ):
            rows, colour = levels + 0.15 * (int(group) + 0.5) / count, SERIES[int(group)]
            axes.hlines(rows, x + 0.5, x + 0.5 + 0.5 * own, colour, linewidth=8 / count)

    return (numbers if is_measured(column) else categories) if len(column) else lambda *_: None


def confusion_tile(counts: NDArray[np.int64]) -> Tile:
    def draw(axes: Axes, x: float, y: float) -> None:
        shares, size = counts / counts.sum(axis=1, keepdims=True).clip(1), len(counts)
        edges = np.linspace(0, 1, size + 1)
        axes.pcolormesh(x + edges, y + 0.02 + edges, shares, cmap="Blues", vmin=-0.1, vmax=1.8)
        for (row, column), count in np.ndenumerate(counts if size <= 4 else counts[:0]):
            place = x + (column + 0.5) / size, y + 0.02 + (row + 0.5) / size
            axes.text(*place, f"{count:,}", size=8, ha="center", va="center")

    return draw


def _density(units: NDArray[np.float64]) -> NDArray[np.float64]:
    counts, _ = np.histogram(units, 60, (0, 1))
    width = max(1.0, 60 * 1.06 * units.std() * len(units) ** -0.2)
    kernel = np.exp(-0.5 * ((np.arange(60)[:, None] - np.arange(60)) / width) ** 2)
    return np.asarray(kernel @ (counts / kernel.sum(axis=0)) / len(units))
