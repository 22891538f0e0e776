"""`gumption cascade train`."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from gumption.core.commands import name_of
from gumption.core.errors import InputError
from gumption.core.kernels import announcing_compilation
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least
from gumption.core.text import Progress
from gumption.vision.cascades.training import checkpoint
from gumption.vision.cascades.training.course import Course, StopError
from gumption.vision.cascades.training.material import can_hold_out, fitting_window, gather
from gumption.vision.cascades.training.plan import COMMAND, Plan, checked_window
from gumption.vision.cascades.training.report import write_training_report
from gumption.vision.cascades.training.result import Trained, held_out_trials
from gumption.vision.cascades.training.sources import Picture, Sources
from gumption.vision.pictures import MAX_MEGAPIXELS
from gumption.vision.stopping import Watch, watching
from gumption.vision.threads import thread_count


def train(
    positives: Any = None,
    negatives: Any = None,
    *,
    label: str | None = None,
    images: str | Path | None = None,
    size: Any = None,
    stages: int | None = None,
    seconds: float | None = None,
    settings: Mapping[str, object] | None = None,
    resume: str | Path | None = None,
    seed: int | None = None,
    max_megapixels: float = MAX_MEGAPIXELS,
    out: str | Path | None = None,
    report: bool = True,
    workers: int | None = None,
    progress: Progress = lambda line: None,
    **more_settings: object,
) -> Trained:
    """Train a cascade, and save it as XML that OpenCV also loads.

    `positives` is a folder of crops, labelled pictures, or a list of arrays. `negatives` is the
    same, and whatever lies outside its boxes is background. `resume` names a run to go on with,
    for which anything but the size and the seed may change.
    """
    check_at_least(stages=(stages, 1), seed=(seed, 0))
    if resume is not None and not (size is None and seed is None and out is None):
        raise InputError("--resume keeps the run's own --size, --seed and --out.")
    earlier = None if resume is None else RunFolder.open(Path(resume))
    plan = (Plan.of_run(earlier) if earlier else Plan()).changed(
        {**(settings or {}), **more_settings},
        positives=positives,
        negatives=negatives,
        images=images,
        label=label,
        stages=stages,
        window=None if size is None else checked_window(size),
    )
    threads, sources = thread_count(workers), Sources(plan.label, max_megapixels)
    seed = earlier.record.seed if earlier else seed or 0
    with (
        watching(seconds, progress) as watch,
        announcing_compilation(progress),
        threadpool_limits(1, "blas"),
    ):
        plan, listed = _listed(plan, positives, negatives, sources)
        window = plan.window or fitting_window(listed[0], is_square=plan.settings.quarter_turns)
        material = gather(sources, *listed, window, plan.holds_out, threads, progress)
        plan = replace(plan, window=window).with_command(seed, earlier.path if earlier else None)
        name = name_of(positives, "") or "pictures"
        run = earlier or RunFolder.create(out, COMMAND, name, seed, asdict(plan))
        with run.locked():
            state = checkpoint.restore(run.path, window)
            run = run.with_settings(asdict(plan)).finish(None)
            data = material.examples, material.backgrounds
            course = Course(*data, plan.settings, seed, threads, partial(_tick, watch), state)
            ending = _follow(course, plan.stages, run.path)
            trials = held_out_trials(material, course.state, threads, progress)
            faults = [*sources.skipped, *sorted(course.skipped), *trials[1].skipped]
            outcome = ending.status, ending.reason, course.state, material, *trials
            result = Trained(*outcome, list(dict.fromkeys(faults)), watch.clock.wall, run.path)
            run = run.finish(result.to_json())
            if not result.model and watch.status == "finished":
                raise InputError(f"Not one stage could be trained: {ending.reason}.")
            if report and result.model:
                write_training_report(run, result, plan)
    return result


def _listed(
    plan: Plan, positives: Any, negatives: Any, sources: Sources
) -> tuple[Plan, tuple[list[Picture], list[Picture]]]:
    positives = plan.positives if positives is None else positives
    negatives = plan.negatives if negatives is None else negatives
    if positives is None or negatives is None:
        raise InputError(
            "Give --positives, pictures of the object, and --negatives, pictures without it. "
            "Where every object in the positives has a box, they can serve as both."
        )
    objects = sources.positives(positives, plan.images)
    images = plan.images if plan.negatives == plan.positives else None
    backgrounds = sources.negatives(negatives, images, objects)
    kinds = {"positives": objects, "negatives": backgrounds}
    holds_out = tuple(kind for kind in plan.holds_out if can_hold_out(kind, kinds[kind]))
    return replace(plan, holds_out=holds_out), (objects, backgrounds)


def _follow(course: Course, stages: int | None, folder: Path) -> StopError:
    try:
        while True:
            if course.state.records:
                checkpoint.save(folder, course.state)
            course.add_stage(stages)
    except StopError as ending:
        return ending


def _tick(watch: Watch, line: str) -> None:
    if watch.is_over(line):
        reason = "its time ran out" if watch.status == "limit" else "it was interrupted"
        raise StopError(watch.status, reason)
