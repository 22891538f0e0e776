"""The parts of a report that show a detector's scores and its worst mistakes."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from gumption.core.figures import BLUE, GREEN, ORANGE, Chart, chart
from gumption.core.report import Section
from gumption.core.statistics import Score
from gumption.vision.boxes import Boxes, areas, overlaps
from gumption.vision.drawing import Tile, close_up, gallery, short
from gumption.vision.pictures import Pixels
from gumption.vision.scoring import Tally

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST, _COLUMNS = 12, 6
_MOST_OF_ONE_PICTURE = 2
_KEY = "Labelled objects are blue, right boxes green and false ones orange."


def percent(score: Score | None) -> str:
    return (
        f"{score.mean:.1%} (95% interval {score.low:.1%} to {score.high:.1%})"
        if score
        else "undefined"
    )


def rate(score: Score | None) -> str:
    return (
        f"{score.mean:.2f} (95% interval {score.low:.2f} to {score.high:.2f})"
        if score
        else "undefined"
    )


def scores_json(**scores: Score | None) -> dict[str, Any]:
    means = {name: score and score.mean for name, score in scores.items()}
    return means | {"intervals": {name: score and asdict(score) for name, score in scores.items()}}


def recall_by_size(tally: Tally) -> Chart:
    sides = np.sqrt(np.concatenate([areas(each.truth) for each in tally.pictures]))
    is_found = np.concatenate([each.is_found for each in tally.pictures])
    steps = np.floor(2 * np.log2(np.maximum(sides, 1)))
    kinds, places, counts = np.unique(steps, return_inverse=True, return_counts=True)

    def draw(axes: Axes) -> None:
        names = [f"{np.ceil(2 ** (kind / 2)):.0f}+" for kind in kinds]
        bars = axes.bar(range(len(kinds)), 100 * np.bincount(places, is_found) / counts, color=BLUE)
        axes.bar_label(bars, [f"of {count:,}" for count in counts], fontsize=8)
        axes.set_xticks(range(len(kinds)), names)
        spare = max(0.6, 3 - len(kinds) / 2)  # Or a lone bar would fill the chart.
        axes.set(xlim=(-spare, len(kinds) - 1 + spare), ylim=(0, 108))
        axes.grid(visible=False, axis="x")

    return chart("recall-by-size", "Side of a square of the same area, in pixels", "Found, %", draw)


def mistake_sections(
    tally: Tally,
    names: Sequence[str],
    load: Callable[[int], Pixels],
    wanted: Sequence[str] = ("misses", "false-boxes"),
) -> list[Section]:
    """`load` gives the picture with that number."""
    misses, false = [], []
    for number, each in enumerate(tally.pictures):
        missed, wrong = each.truth[~each.is_found], each.found.boxes[~each.is_right]
        misses += _worst(number, missed, areas(missed))
        false += _worst(number, wrong, each.found.scores[~each.is_right])

    def tiles(mistakes: list[tuple[float, int, Boxes]], are_misses: bool) -> list[Tile]:
        shown = []
        for _, number, box in sorted(mistakes, key=lambda mistake: -mistake[0])[:_MOST]:
            each = tally.pictures[number]
            boxes = each.found.boxes
            nearest = overlaps(box, boxes if are_misses else each.truth).max(initial=0)
            outlines = (
                (each.truth, BLUE),
                (boxes[each.is_right], GREEN),
                (boxes[~each.is_right], ORANGE),
            )
            caption = f"{short(names[number], 20)}\nbest overlap {nearest:.2f}"
            shown.append(close_up(Tile(load(number), caption, outlines), box))
        return shown

    kinds = (
        ("The worst misses", "misses", "The largest objects that were not found.", misses),
        ("The worst false boxes", "false-boxes", "Those that it was surest of.", false),
    )
    return [
        Section(
            title, f"{text} {_KEY}", gallery(name, tiles(own, own is misses), _COLUMNS), wide=True
        )
        for title, name, text, own in kinds
        if own and name in wanted
    ]


def _worst(number: int, boxes: Boxes, badness: Any) -> list[tuple[float, int, Boxes]]:
    worst = np.argsort(-badness, kind="stable")[:_MOST_OF_ONE_PICTURE]
    return [(badness[row], number, boxes[row : row + 1]) for row in worst]
