"""A trained cascade, with its scores on the pictures that were held out."""

import math
import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from gumption.core.report import Reported
from gumption.core.statistics import Score
from gumption.core.text import Progress, counted
from gumption.vision.boxes import as_boxes
from gumption.vision.cascades.detector import Detector
from gumption.vision.cascades.evaluation import trade_off
from gumption.vision.cascades.pyramid import Search
from gumption.vision.cascades.training.course import State, Status
from gumption.vision.cascades.training.examples import Example, staged
from gumption.vision.cascades.training.material import TILED, Material
from gumption.vision.cascades.trials import Loader, Scene, Trial
from gumption.vision.cascades.xml_file import MODEL_FILE
from gumption.vision.mistakes import percent, rate, scores_json
from gumption.vision.sightings import skipped_lines

Named = Sequence[tuple[str, Loader]]

NEIGHBORS = Search().neighbors
_MOST_EXAMPLES, _MOST_BACKGROUNDS = 1000, 300
_ENOUGH_FALSE_WINDOWS = 100_000


@dataclass(frozen=True, repr=False)
class Trained(Reported):
    status: Status
    reason: str
    state: State
    material: Material
    objects: Trial
    backgrounds: Trial
    """Both are on what was held out."""
    skipped: Sequence[str]
    seconds: float
    run: Path

    @property
    def model(self) -> Path | None:
        """The XML file, once there is a stage."""
        return self.run / MODEL_FILE if self.state.records else None

    @cached_property
    def recall(self) -> Score | None:
        return self.objects.tallies[NEIGHBORS].recall()

    @cached_property
    def false_per_picture(self) -> Score | None:
        """For each 640×480."""
        return self.backgrounds.tallies[NEIGHBORS].false_rate()

    @property
    def trade_off(self) -> list[dict[str, Any]]:
        return trade_off(self.objects.tallies, self.backgrounds.tallies)

    @property
    def verdict(self) -> str:
        cascade, examples = self.state.cascade, counted(len(self.material.examples), "example")
        made = (
            f"{counted(len(cascade.stages), 'stage')} with {counted(len(cascade.nodes), 'feature')}"
        )
        sentences = [f"Trained {made} on {examples}. It stopped because {self.reason}."]
        if self.recall:
            held = counted(len(self.objects.tried), "held-out example")
            sentences.append(f"Of {held}, it finds {percent(self.recall)}.")
        if self.false_per_picture:
            false = rate(self.false_per_picture)
            sentences.append(f"False boxes in each 640×480 of held-out background: {false}.")
        if any(name == TILED for name, _ in self.material.held_backgrounds):
            sentences.append("The backgrounds were crops, so whole scenes may give far more.")
        if cascade.stages and not (self.recall and self.false_per_picture):
            sentences.append("Too little was held out for a full score: try `cascade evaluate`.")
        return " ".join(sentences)

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "reason": self.reason,
            "model": self.model and str(self.model),
            "window": list(self.state.cascade.window),
            "examples": len(self.material.examples),
            "held_out": len(self.material.held_examples),
            "unusable": self.material.unusable,
            "stages": list(map(asdict, self.state.records)),
            **scores_json(recall=self.recall, false_per_picture=self.false_per_picture),
            "score": self.recall and asdict(self.recall),
            "by_neighbors": self.trade_off,
            "skipped": list(self.skipped),
            "seconds": self.seconds,
            "run": str(self.run),
        }

    @property
    def unusable_lines(self) -> list[str]:
        count = counted(self.material.unusable, "object")
        return [f"Left out {count} too small for the window or cut off by an edge."] * bool(
            self.material.unusable
        )

    def lines(self) -> list[str]:
        lines = [*skipped_lines(self.skipped), *self.unusable_lines, self.verdict]
        if self.status != "finished":
            more = " --negatives DIR" if self.status == "no_negatives" else ""
            lines.append(
                f"To go on: gumption cascade train --resume {shlex.quote(str(self.run))}{more}"
            )
        return lines + [f"Model: {self.model}"] * bool(self.model)

    def __str__(self) -> str:
        has_report = (self.run / "report.html").exists()
        return super().__str__() if has_report else "\n".join(self.lines())

    def __repr__(self) -> str:
        return f"Trained(status={self.status!r}, stages={len(self.state.records)})"


def held_out_scenes(material: Material, state: State) -> tuple[Named, Named]:
    """Objects and backgrounds, thinned to as many as a score needs. Common faults need few."""

    def scene(example: Example) -> Scene:
        return Scene(*staged(example, material.window), as_boxes([]))

    def thinned(scenes: Named, most: float) -> Named:
        return scenes[:: math.ceil(len(scenes) / most) or 1]

    if not state.records:
        return [], []
    objects = [(name, partial(scene, each)) for name, each in material.held_examples]
    enough = max(3, _ENOUGH_FALSE_WINDOWS / max(state.records[-1].false_windows, 1))
    backgrounds = thinned(material.held_backgrounds, min(enough, _MOST_BACKGROUNDS))
    return thinned(objects, _MOST_EXAMPLES), backgrounds


def held_out_trials(
    material: Material, state: State, threads: int, progress: Progress
) -> tuple[Trial, Trial]:
    def trial(scenes: Named) -> Trial:
        loaders = [load for _, load in scenes]
        return Trial.run(Detector(state.cascade), loaders, Search(), 0.5, threads, is_over)

    def is_over(line: str) -> bool:
        progress(line)
        return False

    objects, backgrounds = held_out_scenes(material, state)
    return trial(objects), trial(backgrounds)
