"""What a comparison gives back, and its report."""

import itertools
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from gumption.core.figures import GREY, SERIES, chart, composite, count_ticks, line_styles
from gumption.core.report import Report, Reported, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.statistics import interquartile_mean, readable
from gumption.core.text import aligned
from gumption.rl.standings import EFFORTS, Difference, Standing, seeds_needed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Comparison(Reported):
    env: str
    status: Literal["finished", "interrupted"]
    target: float | None
    measure: str
    """What the contenders are ranked and tested on: "steps" to solve, or the final "score"."""
    standings: Sequence[Standing]
    """Best first."""
    differences: Sequence[Difference]
    run: Path

    @property
    def report(self) -> Path:
        return self.run / "report.html"

    @property
    def verdict(self) -> str:
        leader, *rest = self.standings
        steps = leader.to_solve("steps")
        if self.measure == "score":
            sentences = [f"{leader.name} ranks first on final score, with {leader.score}."]
        else:
            typical = f", in a median of {steps:,.0f} steps" if steps else ""
            seeds = f"{leader.solved} of {len(leader.trials)} seeds"
            sentences = [
                f"{leader.name} ranks first: it reaches {self.target:g} on {seeds}{typical}."
            ]
        beaten = [d.behind for d in self.differences if d.supported and d.ahead == leader.name]
        if beaten:
            sentences.append(f"The data supports its lead over {_listed(beaten, len(rest))}.")
        if unclear := [standing.name for standing in rest if standing.name not in beaten]:
            sentences.append(f"Its lead over {_listed(unclear, len(rest))} could be chance.")
        if rest and len(leader.trials) < (needed := seeds_needed(len(self.standings))):
            sentences.append(f"It takes {needed} seeds for any difference to show.")
        if self.status == "interrupted":
            sentences.append("It was interrupted, and only finished runs count.")
        return " ".join(sentences)

    @property
    def rows(self) -> list[dict[str, str]]:
        return [self._row(standing) for standing in self.standings]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "standings": [standing.to_json() for standing in self.standings],
            "differences": [asdict(difference) for difference in self.differences],
            "run": str(self.run),
        }

    def lines(self) -> list[str]:
        return [self.verdict, "", aligned(self.rows), "", f"Run:    {self.run}"]

    def _row(self, standing: Standing) -> dict[str, str]:
        score = standing.score
        row = {
            "Contender": standing.name,
            "Score": readable(score.mean),
            "95% interval": score.interval,
        }
        if self.target is not None:
            row["Solved"] = f"{standing.solved} of {len(standing.trials)}"
            for unit in EFFORTS:
                effort = standing.to_solve(unit)
                row[unit.capitalize()] = "–" if effort is None else readable(round(effort, 1))
        return row


def _listed(names: Sequence[str], rivals: int) -> str:
    if len(names) <= 2:
        return " and ".join(names)
    return "each of the others" if len(names) == rivals else f"{len(names)} of the others"


def write_comparison_report(run: RunFolder, result: Comparison, command: str) -> None:
    by_steps = result.measure == "steps"
    method = "Scores are interquartile means of the runs' final scores, with bootstrap intervals."
    if result.target is not None:
        method += (
            " Runs stop at the target, so their scores say little. Episodes, steps and seconds"
            " are medians to solve; seconds are taken while runs share the cores."
        )
    tests = (
        "A two-sided rank test on each pair, with Holm's correction for the number of pairs. "
        "A difference is supported where p is under 0.05."
    )
    height = max(3.0, 0.6 + 0.4 * len(result.standings))
    sections = [
        Section("Standings", method, rows=result.rows),
        Section(
            "Learning curves",
            "Validation scores: the interquartile mean, and a band over the middle half of the "
            "seeds. A run that has stopped keeps its final score.",
            chart("curves", "Steps", "Return", partial(_draw_curves, result)),
        ),
        Section(
            "Each run",
            "A dot for each seed." + by_steps * " A cross marks where an unsolved run stopped.",
            composite("runs", (5.6, height), partial(_compose_runs, result)),
        ),
    ]
    if result.differences:
        rows = [
            {
                "Ahead": each.ahead,
                "Behind": each.behind,
                "p": f"{each.p:.2g}",
                "Supported": "yes" if each.supported else "no",
            }
            for each in sorted(result.differences, key=lambda each: each.p)
        ]
        sections.append(Section("Which differences hold", tests, rows=rows))
    headline = {
        "Ranked first": result.standings[0].name,
        "Ranked on": "steps to solve" if by_steps else "final score",
        "Runs": str(sum(len(standing.trials) for standing in result.standings)),
    }
    write_report(
        run, Report(f"{result.env}: a comparison", result.verdict, headline, sections, command)
    )


def _draw_curves(result: Comparison, axes: Axes) -> None:
    for standing, (dashes, colour) in zip(result.standings, line_styles(), strict=False):
        spans = np.array([(trial.curve[0][0], trial.steps) for trial in standing.trials]).clip(1)
        grid = np.geomspace(spans.min(), spans.max(), 200)
        curves = np.column_stack(
            [
                np.interp(
                    grid,
                    [x for x, _ in trial.curve],
                    [y for _, y in trial.curve],
                    right=trial.score,
                )
                for trial in standing.trials
            ]
        )
        axes.plot(grid, interquartile_mean(curves), dashes, color=colour, label=standing.name)
        axes.fill_between(grid, *np.percentile(curves, [25, 75], axis=1), color=colour, alpha=0.15)
    if result.target is not None:
        axes.axhline(result.target, color=GREY, linestyle="--", linewidth=1, label="Target")
    _show_steps(result, axes)


def _compose_runs(result: Comparison, figure: Figure) -> None:
    by_steps = result.measure == "steps"
    figure.set_layout_engine("constrained")
    axes = figure.add_subplot(xlabel="Steps" if by_steps else "Final score")
    for place, (standing, colour) in enumerate(zip(result.standings, itertools.cycle(SERIES))):
        for trial in standing.trials:
            marker = "x" if by_steps and not trial.solved else "o"
            axes.plot(getattr(trial, result.measure), place, marker, color=colour, alpha=0.7)
        axes.text(0.01, place - 0.15, standing.name, transform=axes.get_yaxis_transform(), size=9)
    axes.set(yticks=[], ylim=(len(result.standings) - 0.5, -0.5))
    if by_steps:
        _show_steps(result, axes)


def _show_steps(result: Comparison, axes: Axes) -> None:
    """On a logarithmic axis, if the contenders' runs differ greatly in length."""
    longest = [max(trial.steps for trial in standing.trials) for standing in result.standings]
    if max(longest) > 8 * min(longest):
        axes.set_xscale("log")
        axes.tick_params(axis="x", which="minor", labelbottom=False)
        axes.xaxis.set_major_formatter("{x:,.0f}")
    else:
        count_ticks(axes)
