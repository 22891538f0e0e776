"""The house style for charts, and their export as PNG and SVG."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#6b7280"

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


def chart(name: str, xlabel: str, ylabel: str, draw: Callable[["Axes"], object]) -> Chart:
    """Call `draw` on styled axes. Whatever it labels goes into a legend above them."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(6.8, 3.6))
        # Fixed margins: a layout engine would draw everything twice.
        axes = figure.add_axes((0.125, 0.15, 0.855, 0.74), xlabel=xlabel, ylabel=ylabel)
        draw(axes)
        if axes.get_legend_handles_labels()[0]:
            axes.legend(
                loc="lower left",
                bbox_to_anchor=(0, 1),
                ncols=4,
                fontsize=9,
                borderpad=0,
                columnspacing=1.2,
                handletextpad=0.5,
            )
        png, svg = io.BytesIO(), io.BytesIO()
        figure.savefig(png, format="png", dpi=150, pil_kwargs={"compress_level": 2})
        figure.savefig(svg, format="svg")
    return Chart(name, png.getvalue(), svg.getvalue())


def preload() -> None:
    """Load Matplotlib and its fonts ahead of need."""
    chart("", "x", "y", lambda axes: None)
