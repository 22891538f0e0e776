"""The house style for charts, and their export as PNG and SVG."""

import io
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Draw = Callable[["Axes"], object]

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#6b7280"
SERIES = (BLUE, ORANGE, GREEN, "#cc79a7", "#e69f00", "#56b4e9", "#000000", GREY)
_LEGEND_CHARACTERS = 88
_PANELS_ACROSS = 5
_MOST_POINTS = 1000

_STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8eaed",
    "font.size": 11,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "text.parse_math": False,  # A user's dollar sign is not a formula.
}


@dataclass(frozen=True)
class Chart:
    """One figure, as the content of its two files."""

    name: str
    png: bytes
    svg: bytes


def chart(
    name: str,
    xlabel: str,
    ylabel: str,
    draw: Draw,
    title: str | None = None,
    *,
    square: bool = False,
) -> Chart:
    """Call `draw` on styled axes. Whatever it labels goes into a legend above them."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(6.8, height := 6.4 if square else 3.6))
        # Fixed margins: a layout engine would draw everything twice.
        axes = figure.add_axes(
            (0.125, 0.54 / height, 0.83, 1 - 0.936 / height), xlabel=xlabel, ylabel=ylabel
        )
        draw(axes)
        labels = axes.get_legend_handles_labels()[1]
        columns = max(1, min(5, _LEGEND_CHARACTERS // (max(map(len, labels), default=0) + 6)))
        _make_room(axes, rows=max(1, -(-len(labels) // columns)) + bool(title))
        if title:
            figure.suptitle(title, x=0.125, ha="left")
        if labels:
            axes.legend(
                loc="lower left",
                bbox_to_anchor=(0, 1),
                ncols=columns,
                fontsize=9,
                borderpad=0,
                columnspacing=1.2,
                handletextpad=0.5,
            )
        return _exported(name, figure)


def panels(name: str, ylabel: str, draws: Mapping[str, Draw]) -> Chart:
    """Small charts that share a vertical axis. The keys label their horizontal ones."""
    rows = -(-len(draws) // _PANELS_ACROSS)
    columns = -(-len(draws) // rows)

    def compose(figure: Figure) -> None:
        figure.set_layout_engine("constrained")
        grid = figure.subplots(rows, columns, sharey=True, squeeze=False)
        for axes, (xlabel, draw) in zip(grid.flat, draws.items(), strict=False):
            axes.set_xlabel(xlabel)
            draw(axes)
        for axes in grid.flat[len(draws) :]:
            axes.remove()
        for axes in grid[:, 0]:
            axes.set_ylabel(ylabel)

    return composite(name, (0.6 + 2.1 * columns, 2.1 * rows), compose)


def bar_panels(name: str, labels: Sequence[str], draws: Mapping[str, Draw]) -> Chart:
    """Charts side by side, with a row for each label. The keys name their horizontal axes."""

    def compose(figure: Figure) -> None:
        figure.set_layout_engine("constrained")
        [row] = figure.subplots(1, len(draws), sharey=True, squeeze=False)
        for axes, (xlabel, draw) in zip(row, draws.items(), strict=True):
            axes.set_xlabel(xlabel)
            axes.grid(visible=False, axis="y")
            draw(axes)
        row[0].set_yticks(range(len(labels)), labels)
        row[0].set_ylim(len(labels) - 0.4, -0.6)

    return composite(name, (10, 0.8 + 0.22 * len(labels)), compose)


def composite(name: str, inches: tuple[float, float], compose: Callable[[Figure], object]) -> Chart:
    """A figure in the house style, with small type, which `compose` lays out."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE | {"font.size": 9}):
        compose(figure := Figure(figsize=inches))
        return _exported(name, figure)


def line_styles() -> Iterator[tuple[str, str]]:
    """Dashes and a colour for each of any number of lines."""
    return itertools.cycle(itertools.product(("-", "--", ":"), SERIES))


def thinned(count: int) -> slice:
    """Enough of `count` points to draw."""
    return slice(None, None, -(-count // _MOST_POINTS))


def _exported(name: str, figure: Figure) -> Chart:
    from matplotlib.ticker import LogFormatterMathtext

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), LogFormatterMathtext):  # Formulas are off.
            axis.set_major_formatter(lambda value, _: _plain_power(value))
        if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
            axis.set_minor_formatter("")
    if engine := figure.get_layout_engine():  # Once, rather than for each format.
        engine.execute(figure)
        figure.set_layout_engine(None)
    png, svg = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=150, pil_kwargs={"compress_level": 2})
    figure.savefig(svg, format="svg")
    return Chart(name, png.getvalue(), svg.getvalue())


def _plain_power(value: float) -> str:
    for suffix, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if abs(value) >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"


def count_ticks(axes: Axes) -> None:
    """For a horizontal axis that counts from zero into the thousands."""
    axes.set_xlim(left=0)
    axes.locator_params(axis="x", nbins=6)
    axes.xaxis.set_major_formatter("{x:,.0f}")


def _make_room(axes: Axes, rows: int) -> None:
    """Grow the figure upwards for each row of the legend after the first."""
    figure, (left, bottom, width, height) = axes.get_figure(root=True), axes.get_position().bounds
    assert figure is not None
    before = figure.get_figheight()
    figure.set_figheight(after := before + 0.2 * (rows - 1))
    axes.set_position((left, bottom * before / after, width, height * before / after))


def preload() -> None:
    """Load Matplotlib and its fonts ahead of need."""
    chart("", "x", "y", lambda axes: None)
