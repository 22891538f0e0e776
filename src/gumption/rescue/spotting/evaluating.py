"""`gumption rescue spot --test`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError
from gumption.core.report import Report, Reported, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.text import Progress
from gumption.rescue.spotting.spotter import CONFIDENCE, Spotter, check_options
from gumption.rescue.spotting.training.material import labelled
from gumption.rescue.spotting.trials import Trial, try_on
from gumption.vision.pictures import MAX_MEGAPIXELS
from gumption.vision.sightings import skipped_lines, skipped_sections
from gumption.vision.stopping import ENDINGS, Status, watching


@dataclass(frozen=True, repr=False)
class SpotterScore(Reported):
    status: Status
    trial: Trial
    skipped: Sequence[str]
    run: Path

    @property
    def verdict(self) -> str:
        return self.trial.verdict + ENDINGS[self.status]

    def lines(self) -> list[str]:
        return [*skipped_lines(self.skipped), self.verdict]

    def to_json(self) -> dict[str, Any]:
        rest = {"skipped": list(self.skipped), "run": str(self.run)}
        return {"status": self.status, **self.trial.to_json(), **rest}


def evaluate_spotter(
    boxes: str | Path,
    model: str | Path | None = None,
    *,
    label: str | None = None,
    images: str | Path | None = None,
    confidence: float = CONFIDENCE,
    person_size: float | None = None,
    max_megapixels: float = MAX_MEGAPIXELS,
    out: str | Path | None = None,
    report: bool = True,
    workers: int | None = None,
    progress: Progress = lambda line: None,
) -> SpotterScore:
    """Average precision on labelled pictures, with a report of the worst mistakes."""
    check_options(confidence, person_size)
    spotter = Spotter.load(model)
    pictures, skipped = labelled(boxes, label, images, max_megapixels)
    chosen = {
        "label": label,
        "images": images,
        "confidence": confidence,
        "person_size": person_size,
    }
    command = command_line("rescue spot", test=boxes, model=model, **chosen)
    run = RunFolder.create(out, "rescue-spot-test", name_of(boxes, ""), 0, {"command": command})
    with watching(None, progress) as watch:
        trial = try_on(
            spotter,
            pictures,
            confidence,
            person_size,
            max_megapixels=max_megapixels,
            workers=workers,
            is_over=watch.is_over,
        )
    if trial is None:
        if watch.status == "interrupted":
            raise KeyboardInterrupt
        raise InputError(f"Every picture of {boxes} that has people in it is damaged.")
    result = SpotterScore(watch.status, trial, [*skipped, *trial.skipped], run.path)
    run = run.finish(result.to_json())
    if report:
        title = f"The spotter on {run.record.name}"
        sections = trial.sections() + skipped_sections(result.skipped)
        write_report(run, Report(title, result.verdict, trial.headline(), sections, command))
    return result
