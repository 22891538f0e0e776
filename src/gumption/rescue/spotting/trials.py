"""A spotter's score on labelled pictures, and the evidence for it."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gumption.core.errors import InputError
from gumption.core.figures import BLUE, ORANGE, chart
from gumption.core.report import Section
from gumption.core.statistics import Score
from gumption.core.text import counted
from gumption.rescue.spotting.spotter import CONFIDENCE, Spotter
from gumption.vision import mistakes
from gumption.vision.annotations import Labelled
from gumption.vision.boxes import Found
from gumption.vision.pictures import MAX_MEGAPIXELS, read_picture
from gumption.vision.scoring import Tally, match
from gumption.vision.threads import streamed, thread_count

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FAINTEST = 0.02  # Average precision counts even the boxes that a user would not be shown.
_RESAMPLES, _STRETCHES = 200, 40


@dataclass(frozen=True, eq=False)
class Trial:
    pictures: Sequence[Labelled]
    found: Sequence[Found]
    confidence: float
    skipped: Sequence[str] = ()

    @cached_property
    def every_box(self) -> Tally:
        return self._tally(0)

    @cached_property
    def shown(self) -> Tally:
        return self._tally(self.confidence)

    @cached_property
    def ap50(self) -> Score:
        """Neighbouring frames go together, so the interval resamples stretches of them."""
        matched, random = self.every_box.pictures, np.random.default_rng(0)
        stretches = np.array_split(np.arange(len(matched)), min(_STRETCHES, len(matched)))
        resampled = [
            Tally([matched[index] for drawn in draw for index in stretches[drawn]])
            for draw in random.integers(len(stretches), size=(_RESAMPLES, len(stretches)))
        ]
        values = [tally.average_precision() for tally in resampled if tally.objects]
        mean = self.every_box.average_precision() or 0.0
        low, high = np.percentile(np.array(values), [2.5, 97.5]).tolist()
        return Score(mean, min(low, mean), max(high, mean))

    @property
    def verdict(self) -> str:
        shown = self.shown
        return (
            f"AP50 is {mistakes.rate(self.ap50)} on {counted(len(self.pictures), 'picture')} with "
            f"{shown.objects:,} people. At confidence {self.confidence:g} it finds "
            f"{mistakes.percent(shown.recall())} of them, with "
            f"{shown.false_boxes / len(self.pictures):.2f} false boxes a picture."
        )

    def headline(self) -> dict[str, str]:
        return {
            "AP50": f"{self.ap50.mean:.3f}",
            "People found": f"{self.shown.hits:,} of {self.shown.objects:,}",
            "False boxes": f"{self.shown.false_boxes:,}",
        }

    def to_json(self) -> dict[str, Any]:
        shown = self.shown
        scores = mistakes.scores_json(
            ap50=self.ap50, recall=shown.recall(), precision=shown.precision()
        )
        return {"pictures": len(self.pictures), "people": shown.objects, **scores}

    def sections(self) -> list[Section]:
        def draw(axes: Axes) -> None:
            scores, right, false = self.every_box.curve()
            recall, precision = 100 * right / self.shown.objects, 100 * right / (right + false)
            axes.plot(recall, precision, color=BLUE)
            last = np.flatnonzero(scores >= self.confidence)[-1:]
            label = f"confidence {self.confidence:g}"
            axes.plot(recall[last], precision[last], "o", color=ORANGE, label=label, clip_on=False)
            axes.set(xlim=(0, 100), ylim=(0, 103))

        curve = chart("precision-recall", "People found, %", "Boxes that are right, %", draw)
        text = "A box is right if it shares half of its union with a labelled person."
        return [
            Section("Finding more costs false boxes", text, curve),
            Section("By size", picture=mistakes.recall_by_size(self.shown)),
            *mistakes.mistake_sections(
                self.shown,
                [each.file.name for each in self.pictures],
                lambda number: read_picture(self.pictures[number].file, 1e9),
            ),
        ]

    def _tally(self, least: float) -> Tally:
        kept = (Found(b[scores >= least], scores[scores >= least]) for b, scores in self.found)
        pairs = zip(kept, self.pictures, strict=True)
        return Tally([match(found, each.boxes, each.ignored, each.size) for found, each in pairs])


def try_on(
    spotter: Spotter,
    pictures: Sequence[Labelled],
    confidence: float = CONFIDENCE,
    person_size: float | None = None,
    *,
    max_megapixels: float = MAX_MEGAPIXELS,
    workers: int | None = None,
    is_over: Callable[[str], bool] = lambda line: False,
) -> Trial | None:
    """None if the pictures that were tried hold nobody."""

    def look(picture: Labelled) -> Found | str:
        try:
            pixels = read_picture(picture.file, max_megapixels)
        except InputError as error:
            return str(error)
        return spotter.find(pixels, min(_FAINTEST, confidence), person_size)

    tried, skipped = dict[Labelled, Found](), list[str]()
    with closing(streamed(look, pictures, thread_count(workers))) as results:
        for number, (picture, found) in enumerate(zip(pictures, results, strict=True), 1):
            if isinstance(found, str):
                skipped.append(found)
            else:
                tried[picture] = found
            if number < len(pictures) and is_over(
                f"Scoring picture {number:,} of {len(pictures):,}"
            ):
                break
    if not any(len(each.boxes) for each in tried):
        return None
    return Trial(list(tried), list(tried.values()), confidence, skipped)
