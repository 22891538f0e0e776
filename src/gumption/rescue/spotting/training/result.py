"""What training gives back, and its report."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gumption.core.figures import BLUE, chart, count_ticks
from gumption.core.report import Report, Reported, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.text import counted, duration
from gumption.rescue.spotting.spotter import MODEL_FILE, Spotter
from gumption.rescue.spotting.training.course import ROUND
from gumption.rescue.spotting.training.material import Material
from gumption.rescue.spotting.trials import Trial
from gumption.vision.sightings import skipped_lines, skipped_sections
from gumption.vision.stopping import Status

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class TrainedSpotter(Reported):
    status: Status
    spotter: Spotter
    steps: int
    losses: Sequence[float]
    material: Material
    trial: Trial | None
    """On pictures that it never learned from."""
    seconds: float
    run: Path

    @property
    def verdict(self) -> str:
        lessons = self.material.lessons
        kind = "colour picture" if self.spotter.sees_colour else "grey picture"
        account = (
            f"It learned for {self.steps:,} steps from {sum(len(e.boxes) for e in lessons):,} "
            f"people in {counted(len(lessons), kind)}."
        )
        if self.status != "finished":
            folder = shlex.quote(str(self.run))
            return f"Stopped early. {account} To go on: gumption rescue spot --resume {folder}"
        if self.trial is None:
            return f"{account} It has no score: no people were held out. Give --test BOXES."
        return f"Held out: {self.trial.verdict} {account}"

    def lines(self) -> list[str]:
        use = f"To use it: gumption rescue spot IMAGES --model {shlex.quote(str(self.run))}"
        return [*skipped_lines(self.material.skipped), self.verdict, use]

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "steps": self.steps,
            "colour": self.spotter.sees_colour,
            "person_size": self.spotter.person_size,
            "held_out": self.trial and self.trial.to_json(),
            "skipped": list(self.material.skipped),
            "seconds": self.seconds,
            "model": str(self.run / MODEL_FILE),
            "run": str(self.run),
        }


def write_training_report(run: RunFolder, result: TrainedSpotter, command: str) -> None:
    steps = np.minimum(ROUND * np.arange(1, len(result.losses) + 1), result.steps)
    run.write_table("losses", ("step", "loss"), zip(steps.tolist(), result.losses, strict=True))

    def draw(axes: Axes) -> None:
        axes.plot(steps, result.losses, ".-", color=BLUE)
        count_ticks(axes)

    text = "The crops grow harder as its own false boxes are added to them."
    sections = result.trial.sections() if result.trial else []
    if len(steps) > 1:
        sections.append(
            Section("Learning", text, chart("loss", "Steps", "Loss for each crop", draw))
        )
    sections += skipped_sections(result.material.skipped)
    headline = result.trial.headline() if result.trial else {}
    headline["Time"] = duration(result.seconds)
    title = f"A spotter for {run.record.name}"
    write_report(run, Report(title, result.verdict, headline, sections, command))
