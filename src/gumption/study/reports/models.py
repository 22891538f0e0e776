"""Sections on the models."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gumption.core.figures import BLUE, GREY, ORANGE, bar_panels, chart, composite
from gumption.core.report import Section
from gumption.core.statistics import Score
from gumption.study.dataset import Dataset
from gumption.study.models.contest import BASELINE, Contest, Entry
from gumption.study.models.families import BAYES, LINEAR, TREE, Family
from gumption.study.models.finale import Test
from gumption.study.models.fitted import fit
from gumption.study.models.preparation import Preparation
from gumption.study.models.scoring import Task
from gumption.study.models.selection import ALL, BEST, DISTINCT
from gumption.study.reports.tables import filled_columns
from gumption.study.reports.tiles import confusion_tile, tiled

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_DRAWN = 12


def leaders(ranked: Sequence[Entry]) -> list[Entry]:
    """Each family's best entry."""
    best: dict[str, Entry] = {}
    return [entry for entry in ranked if best.setdefault(entry.name, entry) is entry]


def described(entry: Entry) -> str:
    parts = [f"{name} {value}" for name, value in entry.settings.items()]
    parts += [f"{entry.rows:,} rows"] if entry.rows else []
    return ", ".join(parts or [voter.name for voter in entry.voters])


def standings_sections(
    contest: Contest, ranked: Sequence[Entry], tied: Sequence[bool]
) -> list[Section]:
    task, best = contest.task, leaders(ranked)
    is_tied = {entry.title: tie for entry, tie in zip(ranked, tied, strict=True)}
    scores = {(entry.name, entry.features): task.shown(entry.score.mean) for entry in ranked}
    rows = [
        {
            "Model": entry.name,
            task.metric_name.capitalize(): task.shown_score(entry.score),
            "Beside the first": ""
            if entry is best[0]
            else "tie"
            if is_tied[entry.title]
            else "behind",
            **{
                kind.capitalize(): scores.get((entry.name, kind), "–")
                for kind in (ALL, DISTINCT, BEST)
            },
            "Settings": described(entry),
        }
        for entry in best
    ]
    colours = [GREY if e.name == BASELINE else ORANGE if is_tied[e.title] else BLUE for e in best]
    intervals = _intervals([entry.score for entry in best], colours)
    picture = bar_panels(
        "models", [e.title for e in best], {task.metric_name.capitalize(): intervals}
    )
    text = (
        f"Cross-validated on {len(contest.folds)} folds of the training rows, with 95% intervals, "
        "for each of three sets of features. Orange ties with the first. Where settings give a "
        "number of rows, the model learned from only so many in a fold."
    )
    sections = [Section("The models", text, picture, rows=filled_columns(rows), wide=True)]
    if task.classes:
        tiles = {each.name: confusion_tile(contest.confusion(each.outputs)) for each in best}
        picture = tiled("confusion", tiles, [], height=1.0)
        text = f"True classes run down and predicted ones across: {', '.join(task.classes[:12])}."
        sections.append(Section("Confusion in the folds", text, picture, wide=True))
    return sections


def importance_section(task: Task, test: Test) -> list[Section]:
    if not (top := dict(list(test.importances.items())[:_MOST_DRAWN])):
        return []
    draws = {
        "Rise in Brier score" if task.classes else "Fall in R²": _intervals(
            list(top.values()), [BLUE] * len(top)
        )
    }
    text = "What it loses on the test rows when a column is shuffled. Alike columns share credit."
    return [
        Section(
            "What the winner leans on",
            text,
            bar_panels("importances", [n[:40] for n in top], draws),
            wide=True,
        )
    ]


def family_sections(data: Dataset, family: Family, entry: Entry, seed: int) -> list[Section]:
    """For the families that can be read: the tree, and the words of the text models."""
    assert data.task
    is_wordy = data.texts and family.name == (BAYES if data.task.classes else LINEAR)
    if family.name != TREE and not is_wordy:
        return []
    matrices = (preparation := Preparation.of(data)).matrices(data.frame)
    settings, every = entry.settings, range(len(preparation.features))
    learner = fit(
        family, settings, data.task, (matrices, data.y), every, family.rows[0], seed
    ).learner
    if is_wordy:
        return [_words_section(data.task, preparation, learner)]
    return _tree_sections(data, entry, preparation, learner)


def _intervals(scores: Sequence[Score], colours: Sequence[str]) -> Any:
    def draw(axes: Axes) -> None:
        means, lows, highs = np.array([(s.mean, s.low, s.high) for s in scores]).clip(-1).T
        axes.hlines(range(len(scores)), lows, highs, list(colours), linewidth=3, alpha=0.5)
        axes.scatter(means, range(len(scores)), color=colours)

    return draw


def _words_section(task: Task, preparation: Preparation, learner: Any) -> Section:
    if task.classes:
        chances = learner.feature_log_prob_
        pulls = dict(
            zip(
                (task.classes[n] for n in learner.classes_),
                chances - chances.mean(axis=0),
                strict=True,
            )
        )
    else:
        weights = learner.coef_[-len(preparation.vocabulary) :]
        pulls = {"higher": weights, "lower": -weights}
    points = [
        f"{name}: {', '.join(preparation.vocabulary[word] for word in np.argsort(-pull)[:20])}"
        for name, pull in pulls.items()
    ]
    return Section("Telling words", points=points)


def _tree_sections(
    data: Dataset, entry: Entry, preparation: Preparation, learner: Any
) -> list[Section]:
    assert data.task
    task, nodes = data.task, learner.tree_
    owners = [(feature, name) for feature in preparation.features for name in feature.flag_names]

    def draw_sizes(axes: Axes) -> None:
        for key, colour in (("depth", BLUE), ("pruning", ORANGE)):
            own = {
                f"{s[key]:g}" + "\nα" * (key == "pruning"): score
                for s, score in entry.tried
                if key in s
            }
            axes.plot(list(own), list(own.values()), "o-", color=colour, label=key.capitalize())

    def label(node: int, is_end: bool) -> str:
        value, rows = nodes.value[node, 0], f"{nodes.n_node_samples[node]:,} rows"
        if not is_end:
            feature, name = owners[nodes.feature[node]]
            return f"{feature.question(name, nodes.threshold[node])}\n{rows}"
        if task.classes:
            likeliest = task.classes[learner.classes_[value.argmax()]]
            return f"{likeliest[:16]}\n{value.max():.0%} of {rows}"
        return f"{y.mean() + y.std() * value[0]:.4g}\n{rows}"

    def compose(figure: Figure) -> None:
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(3.35, -0.35))
        axes.set_axis_off()
        pending = [(0, 0.5, 0)]
        for node, x, depth in pending:
            is_end = depth == 3 or nodes.children_left[node] < 0
            box = {
                "boxstyle": "round",
                "facecolor": "#dcecf7" if is_end else "w",
                "edgecolor": GREY,
            }
            axes.text(x, depth, label(node, is_end), size=7.5, ha="center", va="center", bbox=box)
            for child, side in (
                () if is_end else ((nodes.children_left[node], -1), (nodes.children_right[node], 1))
            ):
                pending.append((child, x + side * 0.25 / 2**depth, depth + 1))
                axes.plot([x, pending[-1][1]], [depth, depth + 1], color=GREY, linewidth=0.8)

    y = data.y[: nodes.n_node_samples[0]]
    sizes = chart("tree_sizes", "", task.metric_name.capitalize(), draw_sizes)
    text = f"Its first levels, of {learner.get_depth()}. Yes goes left."
    return [
        Section("How large a tree", "By its depth, and grown in full and then pruned.", sizes),
        Section("The decision tree", text, composite("tree", (10, 3.2), compose), wide=True),
    ]
