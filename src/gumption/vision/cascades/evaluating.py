"""`gumption cascade evaluate`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from gumption.core.commands import command_line
from gumption.core.errors import InputError
from gumption.core.kernels import announcing_compilation
from gumption.core.run_folder import RunFolder
from gumption.core.settings import is_finite
from gumption.core.text import Progress
from gumption.vision.annotations import Labelled, read_annotations
from gumption.vision.cascades.detector import load_detector
from gumption.vision.cascades.evaluation import Evaluation, write_evaluation
from gumption.vision.cascades.pyramid import Search
from gumption.vision.cascades.trials import Scene, Trial
from gumption.vision.pictures import MAX_MEGAPIXELS, grey, read_picture
from gumption.vision.stopping import watching
from gumption.vision.threads import thread_count


def evaluate(
    model: str | Path,
    annotations: str | Path,
    *,
    label: str | None = None,
    images: str | Path | None = None,
    iou: float = 0.5,
    scale: float = 1.1,
    neighbors: int = 3,
    min_size: Any = None,
    max_size: Any = None,
    max_megapixels: float = MAX_MEGAPIXELS,
    out: str | Path | None = None,
    report: bool = True,
    workers: int | None = None,
    progress: Progress = lambda line: None,
) -> Evaluation:
    """Score a cascade on labelled pictures. With no `report` and no `out`, nothing is written."""
    if not (is_finite(iou) and 0 < iou <= 1):
        raise InputError(f"--iou must be above 0 and at most 1, not {iou!r}.")
    search = Search.of_options(scale, neighbors, min_size, max_size)
    detector, threads = load_detector(model), thread_count(workers)
    labels = read_annotations(annotations, label, images, max_megapixels)

    def scene(picture: Labelled) -> Scene:
        pixels = grey(read_picture(picture.file, max_megapixels))
        return Scene(pixels, picture.boxes, picture.ignored)

    scenes = [partial(scene, picture) for picture in labels.pictures]
    options: dict[str, Any] = {"label": label, "images": images and str(images), "iou": iou}
    options |= search.options()
    run = None
    if report or out is not None:
        stored = {"model": str(model), "annotations": str(annotations), **options}
        name = Path(annotations).resolve().name
        run = RunFolder.create(out, "cascade-evaluate", name, 0, stored)
    with watching(None, progress) as watch, announcing_compilation(progress):
        trial = Trial.run(detector, scenes, search, iou, threads, watch.is_over)
    if not trial.tried:
        raise InputError(f"{annotations} has no pictures that can be read. {trial.skipped[0]}")
    files = [labels.pictures[number].file for number in trial.tried]
    skipped, window = [*labels.skipped, *trial.skipped], detector.cascade.window
    result = Evaluation(watch.status, trial.tallies, neighbors, iou, window, files, skipped)
    if run:
        result = replace(result, run=run.path)
        command = command_line("cascade evaluate", model, annotations, **options)
        write_evaluation(run.finish(result.to_json()), result, command, max_megapixels)
    return result
