"""The Blackjack study, as a result and as a report."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.core.figures import BLUE, GREEN, GREY, ORANGE, SERIES, bar_panels, composite
from gumption.core.report import Report, Reported, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.statistics import Score, certain, mean_score
from gumption.core.text import aligned
from gumption.rl.blackjack.exact import blackjack_model
from gumption.rl.blackjack.sheets import CARDS, SUMS, as_sheet, differences, sheet_sections
from gumption.rl.tabular.settings import LearnerSettings
from gumption.rl.tabular.table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

OUTCOMES = ("wins", "draws", "losses")


class Run(NamedTuple):
    table: Table
    outcomes: NDArray[np.int64]
    """Wins, draws and losses in each block of episodes."""


@dataclass(frozen=True)
class Configuration:
    algo: str
    settings: LearnerSettings
    runs: Sequence[Run]

    @property
    def exploration(self) -> str:
        return (
            "exploring starts" if self.settings.exploring_starts else f"ε={self.settings.epsilon}"
        )

    @property
    def name(self) -> str:
        return f"{self.algo} {self.exploration}"

    @cached_property
    def outcomes(self) -> NDArray[np.float64]:
        """The mean over the seeds."""
        return np.asarray(np.mean([run.outcomes for run in self.runs], axis=0))

    @cached_property
    def gaps(self) -> list[float]:
        """For each seed, how much less a hand its greedy policy earns than the best, exactly."""
        model = blackjack_model()
        return [model.best - model.value(run.table.actions) for run in self.runs]

    @property
    def gap(self) -> Score:
        return mean_score(self.gaps) if len(self.runs) > 1 else certain(self.gaps[0])


@dataclass(frozen=True, repr=False, eq=False)
class Study(Reported):
    status: str
    configurations: Sequence[Configuration]
    block_ends: NDArray[np.int64]
    last_from: int
    """The episode after which results count as the last."""
    best: float
    """The mean reward of the best policy."""
    seconds: float
    run: Path

    @property
    def last_episodes(self) -> int:
        return int(self.block_ends[-1]) - self.last_from

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        """Each is a mean over the seeds."""
        return list(map(self._record, self.configurations))

    @property
    def verdict(self) -> str:
        closest = min(self.configurations, key=lambda each: each.gap.mean)
        richest = min(self.records, key=lambda record: record["dealer_advantage"])
        return (
            f"The best policy loses {-self.best:.4f} a hand. "
            f"After {self.block_ends[-1]:,} episodes, {closest.name} comes closest to it, "
            f"{closest.gap.mean:.4f} a hand short. "
            f"With exploration counted, {richest['name']} played the last {self.last_episodes:,} "
            f"best, and left the dealer an advantage of {richest['dealer_advantage']:.4f}."
            + " It was interrupted, and only finished runs count."
            * (self.status != "finished")
        )

    @property
    def rows(self) -> list[dict[str, str]]:
        return [
            {
                "Configuration": record["name"],
                **{name.capitalize(): f"{record[name]:,.0f}" for name in OUTCOMES},
                "Dealer's advantage": f"{record['dealer_advantage']:.4f}",
                "Gap to best": "{mean:.4f} ± {0:.4f}".format(gap["high"] - gap["mean"], **gap),
                "Cells off": f"{record['differing_cells']:.0f}",
                "Unvisited": f"{record['unvisited_pairs']:.0f}",
            }
            for record in self.records
            if (gap := record["gap"])
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "episodes": int(self.block_ends[-1]),
            "last_episodes": self.last_episodes,
            "best_value": self.best,
            "configurations": self.records,
            "seconds": self.seconds,
            "run": str(self.run),
        }

    def lines(self) -> list[str]:
        key = f"The first four figures are of the last {self.last_episodes:,} episodes."
        return [self.verdict, "", aligned(self.rows), key, ""]

    def __repr__(self) -> str:
        return f"Study({len(self.configurations)} configurations, run={str(self.run)!r})"

    def _record(self, each: Configuration) -> dict[str, Any]:
        wins, draws, losses = each.outcomes[self.block_ends > self.last_from].sum(axis=0).tolist()
        tables = [run.table for run in each.runs]
        return {
            "name": each.name,
            **dict(zip(OUTCOMES, (wins, draws, losses), strict=True)),
            "dealer_advantage": (losses - wins) / (losses + wins),
            "gap": asdict(each.gap),
            "differing_cells": float(np.mean([differences(table).sum() for table in tables])),
            "unvisited_pairs": float(np.mean([(as_sheet(t.visits) == 0).sum() for t in tables])),
        }


def write_study_report(run: RunFolder, study: Study, command: str) -> None:
    _write_tables(run, study)
    configurations, seeds = study.configurations, len(study.configurations[0].runs)
    method = (
        f"Means of {seeds} seeds. Wins, draws and losses are those of the last "
        f"{study.last_episodes:,} episodes, and the dealer's advantage is (losses − wins) / "
        "(losses + wins) among them. The gap is exact for each seed's greedy policy, with a 95% "
        "interval over the seeds. There are 200 cells and 400 pairs."
    )
    measures = {
        "Gap to the best policy, a hand": [record["gap"]["mean"] for record in study.records],
        "Dealer's advantage": [record["dealer_advantage"] for record in study.records],
        "Unvisited pairs": [record["unvisited_pairs"] for record in study.records],
    }
    draws = {name: partial(_draw_bars, study, values) for name, values in measures.items()}
    bars = bar_panels("standings", [each.name for each in configurations], draws)
    over_time = composite("outcomes", (10, 6), partial(_compose_outcomes, study))
    sheets = {f"{each.algo}\n{each.exploration}": each.runs[0].table for each in configurations}
    sections = [
        Section("Standings", method, bars, rows=study.rows, wide=True),
        Section("Over time", "Shares of the episodes, exploration included.", over_time, wide=True),
        *sheet_sections(sheets, note=" These are of the first seed."),
    ]
    headline = {
        "Best policy, a hand": f"{study.best:.4f}",
        "Smallest gap": f"{min(each.gap.mean for each in configurations):.4f}",
        "Episodes played": f"{study.block_ends[-1] * seeds * len(configurations):,}",
        "Time": f"{study.seconds:.1f} s",
    }
    write_report(run, Report("Learning Blackjack", study.verdict, headline, sections, command))


def _write_tables(run: RunFolder, study: Study) -> None:
    ends = study.block_ends.tolist()
    blocks = (
        (each.name, end, *counts)
        for each in study.configurations
        for end, counts in zip(ends, each.outcomes.tolist(), strict=True)
    )
    run.write_table("outcomes", ("configuration", "episodes", *OUTCOMES), blocks)
    states = [
        (total, soft, card) for soft in (0, 1) for total in SUMS.tolist() for card in CARDS.tolist()
    ]
    best, cells = blackjack_model().best_actions, []
    for each in study.configurations:
        table = each.runs[0].table
        sheets = (
            as_sheet(a).reshape(len(states), -1).tolist()
            for a in (table.values, table.visits, table.actions, best)
        )
        cells += [
            (each.name, *state, *v, *n, *a, *b)
            for state, v, n, a, b in zip(states, *sheets, strict=True)
        ]
    figures = (f"{action}_{name}" for name in ("value", "visits") for action in ("stand", "hit"))
    run.write_table(
        "values", ("configuration", "sum", "soft", "dealer", *figures, "hits", "best_hits"), cells
    )


def _draw_bars(study: Study, values: Sequence[float], axes: Axes) -> None:
    colours = {"mc": BLUE, "sarsa": ORANGE, "q-learning": GREEN}
    axes.barh(
        range(len(values)), values, color=[colours[each.algo] for each in study.configurations]
    )


def _compose_outcomes(study: Study, figure: Figure) -> None:
    algos = list(dict.fromkeys(each.algo for each in study.configurations))
    ways = list(dict.fromkeys(each.exploration for each in study.configurations))
    margins = {
        "left": 0.06,
        "right": 0.99,
        "bottom": 0.08,
        "top": 0.9,
        "wspace": 0.06,
        "hspace": 0.1,
    }
    grid = figure.subplots(
        3, len(algos), sharex=True, sharey="row", squeeze=False, gridspec_kw=margins
    )
    for each in study.configurations:
        shares = each.outcomes / each.outcomes.sum(axis=1, keepdims=True)
        colour = (GREY, *SERIES)[ways.index(each.exploration)]
        for axes, share in zip(grid[:, algos.index(each.algo)], shares.T, strict=True):
            axes.plot(study.block_ends, share, color=colour, linewidth=1.1, label=each.exploration)
    grid[0, 0].set_xscale("log")
    grid[0, 0].minorticks_off()
    grid[0, 0].xaxis.set_major_formatter("{x:,.0f}")
    for (top, *_, bottom), algo in zip(grid.T, algos, strict=True):
        top.set_title(algo)
        bottom.set_xlabel("Episodes")
    for axes, name in zip(grid[:, 0], OUTCOMES, strict=True):
        axes.set_ylabel(name.capitalize())
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="upper center", ncols=len(ways))
