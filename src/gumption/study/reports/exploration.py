"""Sections on the table itself, and on its clusters."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gumption.core.figures import BLUE, GREY, ORANGE, SERIES, chart, composite
from gumption.core.report import Section
from gumption.core.tables.features import as_numbers
from gumption.study.dataset import Dataset
from gumption.study.exploring.clusters import MOST_ROWS, Clusters, principal_axes
from gumption.study.exploring.facts import Facts
from gumption.study.models.preparation import Matrices
from gumption.study.models.selection import correlations
from gumption.study.reports.tables import filled_columns
from gumption.study.reports.tiles import feature_tile, tiled

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_DRAWN, _MOST_LISTED, _MOST_NUMBERED = 40, 100, 10


def exploration_sections(data: Dataset, matrices: Matrices, facts: Facts) -> list[Section]:
    groups, legend = _groups(data)
    ranked = sorted(facts.columns, key=lambda column: -(column.information or 0))
    drawn = [column.name for column in ranked if column.kind != "text"][:_MOST_DRAWN]
    sections = [_balance(data)] if data.task else []
    if facts.redundant:
        points = [
            "{feature} = {of}".format(**r)
            if r["identical"]
            else "{feature} ≈ {of} (correlation {correlation:.4f})".format(**r)
            for r in facts.redundant[:_MOST_LISTED]
        ]
        sections.append(Section("Redundant features", points=points))
    if drawn:
        tiles = {
            name: feature_tile(data.frame[name], groups, max(1, len(legend))) for name in drawn
        }
        text = (
            f"Up to {_MOST_DRAWN}, the most telling first. A number has its density over a box "
            "plot, with whiskers at 5% and 95%. A category has its commonest values."
        )
        sections.append(Section("Each feature", text, tiled("features", tiles, legend), wide=True))
    numbers = [
        n for n, name in enumerate(data.plain) if name in drawn and not matrices.is_category[n]
    ]
    if len(numbers) > 1:
        compose = partial(
            _heat_map,
            correlations(matrices)[np.ix_(numbers, numbers)],
            [data.plain[n] for n in numbers],
        )
        sections.append(
            Section(
                "Correlations",
                "Red is positive, and blue negative.",
                composite("correlations", (6.8, 6.4), compose),
            )
        )
    if matrices.flags.shape[1] > 1:
        directions, shares = principal_axes(x := matrices.flags[:MOST_ROWS].clip(-6, 6))
        labels = (f"Component {n + 1} ({share:.0%})" for n, share in enumerate(shares[:2]))
        draw = partial(_scatter, x @ directions[:2].T, groups[:MOST_ROWS], legend)
        needed = shares.cumsum().searchsorted(0.9) + 1
        text = f"It takes {needed} of {x.shape[1]} components to hold 90% of the variance."
        sections.append(
            Section(
                "Principal components",
                text,
                chart("pca", next(labels), next(labels), draw, square=True),
            )
        )
    rows = [
        {
            "Column": column.name,
            "Kind": column.kind,
            "Gaps": f"{column.gaps:.1%}",
            "Explains": "" if column.information is None else f"{column.information:.1%}",
            "p": "" if column.p is None else "< 0.001" if column.p < 0.001 else f"{column.p:.2g}",
        }
        for column in ranked[:_MOST_LISTED]
    ]
    text = (
        "The share of the target's entropy that each explains alone, and a test of that link "
        "(chi-square, Kruskal-Wallis or Spearman, with Holm's correction)."
    )
    return [*sections, Section("The columns", text * bool(data.task), rows=filled_columns(rows))]


def cluster_sections(data: Dataset, clusters: Clusters) -> list[Section]:
    def figure(value: float | None, form: str) -> str:
        return "–" if value is None else format(value, form)

    rows = [
        {
            "Method": each.method,
            "Clusters": each.clusters,
            "Noise": f"{each.noise:.0%}",
            "Silhouette": figure(each.silhouette, ".2f"),
            "Adjusted Rand": figure(each.rand_index, ".2f"),
            "Accuracy": figure(each.accuracy, ".1%"),
        }
        for each in clusters.methods
    ]

    def draw(axes: Axes) -> None:
        axes.plot(list(clusters.silhouettes), list(clusters.silhouettes.values()), "o-", color=BLUE)
        axes.plot(clusters.k, clusters.silhouettes[clusters.k], "o", color=ORANGE, markersize=10)
        axes.plot(clusters.k, clusters.by_chance, "x", color=GREY, label="With no structure")
        axes.locator_params(axis="x", integer=True)

    text = f"On up to {MOST_ROWS:,} rows, with the k that gives k-means its best silhouette."
    sections = [
        Section(
            "Clusters",
            text,
            chart("choice_of_k", "k", "Silhouette", draw),
            rows=filled_columns(rows),
        )
    ]
    if pair := clusters.pair:
        points = np.column_stack(
            [as_numbers(data.frame[n].iloc[:MOST_ROWS]) for n in pair.features]
        )
        legend = [f"Cluster {n + 1}" for n in range(min(len(SERIES), int(pair.labels.max()) + 1))]
        scatter = partial(_scatter, points, pair.labels[:MOST_ROWS], legend)
        text = f"k-means on {' and '.join(pair.features)} alone"
        text += (
            "."
            if pair.accuracy is None
            else f" finds the class of {pair.accuracy:.1%} of the test rows."
        )
        sections.append(
            Section(
                "The best pair of features",
                text,
                chart("best_pair", *pair.features, scatter, square=True),
            )
        )
    return sections


def _groups(data: Dataset) -> tuple[Any, list[str]]:
    """For colours: the first classes, or the target's thirds."""
    if not data.task:
        return np.zeros(len(data), int), []
    if data.task.classes:
        return data.y, list(data.task.classes[: len(SERIES)])
    thirds = np.quantile(data.y, [1 / 3, 2 / 3])
    return thirds.searchsorted(data.y), [
        f"{level} {data.target}" for level in ("low", "middle", "high")
    ]


def _balance(data: Dataset) -> Section:
    assert data.task
    if classes := data.task.classes:
        shares = {
            name: f"{share:.1%}"
            for name, share in zip(classes, data.task.shares(data.y), strict=True)
        }
        return Section(f"The balance of {data.target}", table=shares)
    draw = partial(lambda y, axes: axes.hist(y, 30, color=BLUE), data.y)
    return Section(
        f"The spread of {data.target}", picture=chart("target", str(data.target), "Rows", draw)
    )


def _heat_map(values: Any, names: Sequence[str], figure: Figure) -> None:
    axes = figure.add_axes((0.22, 0.01, 0.77, 0.77), xticks=[], yticks=[])
    axes.imshow(values, "RdBu_r", vmin=-1, vmax=1, aspect="auto", interpolation="none")
    axes.set_axis_off()
    is_few, edge = len(names) <= _MOST_NUMBERED, -0.5 - len(names) / 100
    size = 10 if is_few else 7
    for place, name in enumerate(name[: 170 // size] for name in names):
        axes.text(edge, place, name, size=size, ha="right", va="center")
        axes.text(place, edge, name, size=size, ha="center", va="bottom", rotation=90)
    for (row, column), value in np.ndenumerate(values if is_few else values[:0]):
        colour = "white" if abs(value) > 0.6 else "black"
        axes.text(column, row, f"{value:.2f}", size=size, color=colour, ha="center", va="center")


def _scatter(points: Any, groups: Any, legend: Sequence[str], axes: Axes) -> None:
    from matplotlib.ticker import EngFormatter

    if (np.abs(points[:, 1]) >= 1e4).any():  # Or the digits push the label off the figure.
        axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    for group, name in enumerate(legend or [""]):
        x, y = points[groups == group].T
        axes.plot(x, y, ".", color=SERIES[group], alpha=0.5, label=name[:24].lstrip("_") or None)
