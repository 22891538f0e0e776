"""What a tabular run adds to its folder and its report."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from gumption.core.figures import BLUE, GREEN, ORANGE, chart
from gumption.core.report import Section
from gumption.rl.blackjack.exact import is_blackjack
from gumption.rl.blackjack.sheets import sheet_sections
from gumption.rl.mdps.report import convergence_section
from gumption.rl.result import TrainResult
from gumption.rl.tabular.models import model_of
from gumption.rl.tabular.table import Table
from gumption.rl.task import Task

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def table_sections(task: Task, result: TrainResult, table: Table) -> list[Section]:
    """The first stands in for a deep agent's learning curve."""
    model, measures = model_of(task), result.history.measures
    if not measures or "change" in measures[0]:
        sections = [convergence_section([row["change"] for row in measures])]
    else:
        how = "exactly, from the environment's rules" if model else "on a few episodes"
        text = f"Training includes exploration. The greedy policy is scored {how}."
        curve = chart(
            "learning_curve", "Episodes", "Return", partial(_draw_curve, result, measures)
        )
        sections = [Section("Learning curve", text, curve)]
    if model and is_blackjack(model):
        return sections + sheet_sections({result.algo: table})
    if table.visits.any():
        visits = table.by_row(table.visits)
        pairs = visits[visits.any(axis=1, keepdims=True) & table.by_row(table.allowed)]
        text = (
            f"{visits.any(axis=1).sum():,} of {len(visits):,} states were visited, and in them "
            f"{(pairs == 0).sum():,} of {len(pairs):,} actions were never tried. "
            "values.csv has every value and count."
        )
        picture = chart(
            "visits", "Pairs, most visited first", "Visits", partial(_draw_visits, pairs)
        )
        sections.append(Section("Visits", text, picture))
    return sections


def _draw_curve(result: TrainResult, rounds: Sequence[Mapping[str, float]], axes: Axes) -> None:
    steps, episodes, returns = np.array(
        [(r["steps"], r["episodes"], r["return"]) for r in rounds]
    ).T
    axes.plot(episodes, returns, color=BLUE, alpha=0.6, linewidth=1, label="Training")
    checked, scores = np.array([(check.steps, check.mean) for check in result.history.checks]).T
    axes.plot(np.interp(checked, steps, episodes), scores, "o-", color=ORANGE, ms=3, label="Greedy")
    if exact := result.conduct.exact:
        axes.axhline(exact.best, color=GREEN, linestyle="--", label="Best possible")
    axes.set_xscale("log")


def _draw_visits(pairs: np.ndarray, axes: Axes) -> None:
    places = np.unique(np.linspace(0, len(pairs) - 1, 1000).astype(int))
    axes.fill_between(places + 1, np.sort(pairs)[::-1][places], color=BLUE, alpha=0.75, step="mid")
    axes.set_yscale("symlog")
    axes.set_ylim(bottom=0)
