"""The tuning report: a few figures for the whole search, and none for any one trial."""

import json
from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from gumption.core.figures import BLUE, GREY, ORANGE, SERIES, chart, count_ticks, panels
from gumption.core.report import Report, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.statistics import readable
from gumption.optimize import Choice, Integer
from gumption.rl.conduct import FLAGS
from gumption.rl.report import baselines_section
from gumption.rl.tuning.finals import Finals, Runs
from gumption.rl.tuning.ledger import Entry
from gumption.rl.tuning.result import TuneResult, shown
from gumption.rl.tuning.search import RERUN_EPISODES, TRIAL_EPISODES, Search
from gumption.rl.tuning.space import STEPS, Gene

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TRIAL_COLUMNS = ("optimizer", "generation", "trial", "state", "score", "flags", "seconds", "error")


def write_trials(run: RunFolder, search: Search) -> None:
    rows = [
        (
            *(entry.study, _generation(entry, search), entry.number + 1, entry.outcome.state),
            *(entry.outcome.score, " ".join(entry.outcome.flags), entry.outcome.seconds),
            *(entry.outcome.error, *(_value(entry, name) for name in search.space.genes)),
        )
        for entry in search.trials()
    ]
    run.write_table("trials", [*TRIAL_COLUMNS, *search.space.genes], rows)


def write_tuning_report(run: RunFolder, search: Search, result: TuneResult, command: str) -> None:
    scored = [entry for entry in result.history if entry.outcome.score is not None]
    generations = Section(
        "Generations",
        f"Each trial is one seed, scored on {TRIAL_EPISODES} episodes, so the best are partly "
        "lucky. A pruned trial counts with the score at which it stopped.",
        chart("generations", "Generation", "Score", partial(_draw_generations, search, scored)),
    )
    draws = {
        name: partial(_draw_effect, name, gene, scored, result.winner)
        for name, gene in search.space.genes.items()
    }
    effects = Section(
        "Each setting's effect",
        "A dot for each trial, grey if pruned, with the winner in orange. The line joins medians. "
        "The search moves settings together, so a trend is a hint and no proof.",
        panels("effects", "Score", draws),
        wide=True,
    )
    sections = [generations, effects, _winning_settings(search, result)]
    headline = {"Trials": f"{result.trials:,}", "Time": f"{result.seconds:,.0f} s"}
    if finals := result.finals:
        scores = {"The winner": finals.winner.score, "The defaults": finals.defaults.score}
        headline = {name: readable(score.mean) for name, score in scores.items()} | headline
        text = "Training episodes on the final seeds: the mean, and a band from worst to best."
        curves = chart("winner", "Steps", "Return", partial(_draw_curves, finals))
        sections.insert(1, Section("The winner's curve", text, curves))
        sections += [baselines_section(scores, result.baselines, result.flags), _finalists(finals)]
    if len(search.plan.optimizers) > 1:
        sections.append(_race(search, result))
    if errors := [entry.outcome.error for entry in result.history if entry.outcome.error]:
        points = [f"{errors.count(error)} × {error}" for error in dict.fromkeys(errors)]
        sections.append(Section("Failed trials", points=points[:10]))
    title = f"Tuning {result.algo.upper()} on {result.env}"
    write_report(run, Report(title, result.verdict, headline, sections, command))


def _generation(entry: Entry, search: Search) -> int:
    return entry.number // search.plan.batch + 1


def _value(entry: Entry, name: str) -> object:
    return entry.steps if name == STEPS else entry.settings[name]


def _scores(entries: Sequence[Entry]) -> list[float]:
    return [entry.outcome.score for entry in entries if entry.outcome.score is not None]


def _winning_settings(search: Search, result: TuneResult) -> Section:
    def searched(gene: Gene) -> str:
        if isinstance(gene, Choice):
            return " or ".join(gene.options)
        return f"{shown(gene.low)} to {shown(gene.high)}" + ", logarithmic" * gene.log

    rows = [
        {
            "Setting": name,
            "Winner": shown(result.best[name]),
            "Default": shown(json.loads(json.dumps(search.defaults.get(name, "")))),
            "Searched": searched(gene),
        }
        for name, gene in search.space.genes.items()
    ]
    return Section("The winning settings", "They are in best.toml, for train --config.", rows=rows)


def _finalists(finals: Finals) -> Section:
    rows = [
        {
            "Trial": f"{each.trial.study} {each.trial.number + 1}",
            "In the search": shown(each.trial.outcome.score),
            "Run again": ", ".join(map(readable, each.reruns.scores)) or "–",
            "Flags": "; ".join(FLAGS[flag] for flag in each.reruns.flags) or "none",
        }
        for each in finals.finalists
    ]
    text = (
        f"The best trials, run again on new seeds with {RERUN_EPISODES} episodes each. "
        "The first won. "
        "The scores at the top of the page come from further seeds, which chose nothing. A run "
        "that failed counts as random play."
    )
    return Section("Finalists", text, rows=rows)


def _race(search: Search, result: TuneResult) -> Section:
    entries = {name: search.ledger.of(name) for name in search.plan.optimizers}
    equal = min(map(len, entries.values()))
    finalists = result.finals.finalists if result.finals else []

    def row(name: str) -> dict[str, str]:
        scores = _scores(entries[name][:equal])
        again = [f.reruns.scores for f in finalists if f.trial.study == name and f.reruns.scores]
        return {
            "Optimiser": name,
            "Best trial": readable(max(scores)) if scores else "–",
            "Mean trial": readable(fmean(scores)) if scores else "–",
            "Best finalist, run again": readable(fmean(again[0])) if again else "–",
        }

    text = f"{equal} trials each, on the same seeds. It is one search each, so small gaps are luck."
    return Section("The race", text, rows=list(map(row, entries)))


def _draw_generations(search: Search, scored: Sequence[Entry], axes: Axes) -> None:
    for name, colour in zip(search.plan.optimizers, SERIES, strict=False):
        if own := [entry for entry in scored if entry.study == name]:
            numbers, scores = (
                np.array([_generation(e, search) for e in own]),
                np.array(_scores(own)),
            )
            each = np.unique(numbers)
            for word, style, figure in (("best", "o-", np.max), ("mean", ".--", np.mean)):
                values = [figure(scores[numbers == number]) for number in each]
                axes.plot(each, values, style, color=colour, markersize=4, label=f"{name}, {word}")
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)


def _draw_effect(name: str, gene: Gene, scored: Sequence[Entry], winner: Entry, axes: Axes) -> None:
    def place(entry: Entry) -> object:
        value = _value(entry, name)
        return gene.options.index(json.dumps(value)) if isinstance(gene, Choice) else value

    places, scores = np.array(list(map(place, scored)), float), np.array(_scores(scored))
    colours = [GREY if entry.outcome.state == "pruned" else BLUE for entry in scored]
    axes.scatter(places, scores, 10, colours, alpha=0.5, linewidths=0)
    if isinstance(gene, Choice):
        groups = [np.flatnonzero(places == index) for index in np.unique(places)]
        axes.set_xticks(range(len(gene.options)), [o.strip('"') for o in gene.options])
        axes.set_xlim(-0.5, len(gene.options) - 0.5)
        axes.tick_params(axis="x", labelrotation=30 * (sum(map(len, gene.options)) > 24))
    else:
        groups = np.array_split(places.argsort(), int(np.clip(len(places) // 8, 1, 5)))
        if gene.log:
            axes.set_xscale("log")
        ticks = (np.geomspace if gene.log else np.linspace)(gene.low, gene.high, 3)
        ticks = ticks.round() if isinstance(gene, Integer) else ticks
        axes.set_xticks(ticks, [f"{float(f'{tick:.3g}'):,.10g}" for tick in ticks])
        axes.update_datalim([(tick, scores[0]) for tick in ticks])
        axes.minorticks_off()
    middles = np.array([(np.median(places[group]), np.median(scores[group])) for group in groups])
    axes.plot(*middles.T, color=BLUE, linewidth=1.2)
    axes.plot(place(winner), winner.outcome.score, "o", color=ORANGE)  # type: ignore[arg-type]


def _draw_curves(finals: Finals, axes: Axes) -> None:
    for label, runs, colour in (
        ("Winner", finals.winner, BLUE),
        ("Defaults", finals.defaults, GREY),
    ):
        _draw_band(label, runs, colour, axes)
    count_ticks(axes)


def _draw_band(label: str, runs: Runs, colour: str, axes: Axes) -> None:
    if curves := [np.array(each.curve).T for each in runs.outcomes if each.curve]:
        grid = np.linspace(min(c[0, 0] for c in curves), max(c[0, -1] for c in curves), 50)
        values = np.array([np.interp(grid, steps, returns) for steps, returns in curves])
        axes.plot(grid, values.mean(axis=0), color=colour, label=label)
        axes.fill_between(grid, values.min(axis=0), values.max(axis=0), color=colour, alpha=0.15)
