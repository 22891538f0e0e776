"""Strategy sheets and visit counts: a row for each sum, and a column for each dealer's card."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gumption.core.figures import ORANGE, Chart, composite
from gumption.core.report import Section
from gumption.rl.blackjack.exact import blackjack_model
from gumption.rl.blackjack.rules import LEAST_CHOICE, MOST, SHAPE
from gumption.rl.tabular.table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Paint = Callable[["Axes"], Any]

SUMS, CARDS = np.arange(MOST, LEAST_CHOICE - 1, -1), np.array([*range(2, 11), 1])
_COLOURS = np.array([(250, 222, 160), (120, 180, 220)], np.uint8)  # Stand and hit.
_ACROSS = 7


def as_sheet(by_state: Any) -> Any:
    """The 200 states in which the player chooses: hard sums, then soft ones."""
    table = by_state.reshape(*SHAPE, -1)[SUMS][:, CARDS]
    return np.concatenate([table[:, :, 0], table[:, :, 1]])


def differences(table: Table) -> Any:
    return as_sheet(table.actions != blackjack_model().best_actions)[..., 0]


def sheet_sections(tables: Mapping[str, Table], note: str = "") -> list[Section]:
    best = blackjack_model().best_actions
    strategies: dict[str, Paint] = {"The best policy": partial(_paint_strategy, best, None)}
    for name, table in tables.items():
        wrong = differences(table)
        strategies[f"{name}\n{wrong.sum()} differ"] = partial(_paint_strategy, table.actions, wrong)
    key = "Blue hits and yellow stands. A cross marks a cell that differs from the best policy."
    wide = len(tables) > 2
    sections = [
        Section("Strategy sheets", key + note, _sheets("strategies", strategies), wide=wide)
    ]
    if most := max(table.visits.sum(axis=-1).max() for table in tables.values()):
        visits: dict[str, Paint] = {
            f"{name}\n{(counts == 0).sum()} unvisited": partial(_paint_visits, counts, most)
            for name, table in tables.items()
            if (counts := as_sheet(table.visits)) is not None
        }
        key = "Visits to each state. A dot marks one in which an action was never tried."
        sections.append(Section("Visits", key + note, _sheets("visits", visits), wide=wide))
    return sections


def _sheets(name: str, paints: Mapping[str, Paint]) -> Chart:
    columns = min(_ACROSS, len(paints))
    rows, (width, height) = -(-len(paints) // columns), (1.5 * max(columns, 2) + 1.6, 3.7)

    def compose(figure: Figure) -> None:
        margins = {"left": 0.8 / width, "right": 1 - 0.8 / width, "wspace": 0.08, "hspace": 0.32}
        margins |= {"bottom": 0.45 / height / rows, "top": 1 - 0.55 / height / rows}
        places = figure.add_gridspec(rows, columns, **margins)
        for place, (title, paint) in enumerate(paints.items()):
            axes = figure.add_subplot(places[divmod(place, columns)])
            scaled = paint(axes)
            axes.set_title(title, size=8)
            _label(axes, with_sums=place % columns == 0)
        if scaled:
            figure.colorbar(scaled, figure.add_axes((1 - 0.65 / width, 0.2, 0.12 / width, 0.6)))

    return composite(name, (width, height * rows), compose)


def _label(axes: Axes, *, with_sums: bool) -> None:
    sums = [f"{kind} {total}" for kind in ("hard", "soft") for total in SUMS] * with_sums
    axes.set_yticks(range(len(sums)), sums, size=7)
    axes.set_xticks(range(len(CARDS)), [*map(str, CARDS[:-1]), "A"], size=7)
    axes.set_xlabel("Dealer's card", size=7, labelpad=1)
    axes.tick_params(length=0)
    axes.grid(visible=False)
    axes.spines[:].set_visible(False)
    axes.hlines(np.arange(20) - 0.5, -0.5, 9.5, "w", linewidth=[0.4] * 10 + [3] + [0.4] * 9)
    axes.vlines(np.arange(10) - 0.5, -0.5, 19.5, "w", linewidth=0.4)


def _paint_strategy(actions: Any, wrong: Any, axes: Axes) -> None:
    axes.imshow(_COLOURS[as_sheet(actions)[..., 0]], interpolation="none")
    if wrong is not None:
        axes.plot(*np.nonzero(wrong)[::-1], "x", color="k", markersize=4, markeredgewidth=1)


def _paint_visits(counts: Any, most: int, axes: Axes) -> Any:
    shown = counts.sum(axis=-1).clip(1)
    image = axes.imshow(shown, "Blues", "log", vmin=1, vmax=max(most, 10), interpolation="none")
    axes.plot(*np.nonzero((counts == 0).any(axis=-1))[::-1], ".", color=ORANGE, markersize=4)
    return image
