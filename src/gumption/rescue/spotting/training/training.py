"""`gumption rescue spot --train`."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError
from gumption.core.run_folder import RunFolder
from gumption.core.settings import Count, check_at_least, validated
from gumption.core.text import Progress
from gumption.nets.compiling import use_persistent_cache
from gumption.rescue.spotting.spotter import Spotter
from gumption.rescue.spotting.training import checkpoint
from gumption.rescue.spotting.training.course import first_stage, rounds
from gumption.rescue.spotting.training.material import gather
from gumption.rescue.spotting.training.result import TrainedSpotter, write_training_report
from gumption.rescue.spotting.trials import try_on
from gumption.vision.pictures import MAX_MEGAPIXELS, opencv
from gumption.vision.stopping import watching

COMMAND = "rescue-spot-train"
_STEPS, _STEPS_FROM_SCRATCH = 2_000, 10_000


@dataclass(frozen=True)
class _Plan:
    train: str
    test: str | None
    label: str | None
    images: str | None
    model: str | None
    from_scratch: bool
    steps: Count
    command: str = ""


def train_spotter(
    boxes: str | Path | None = None,
    *,
    test: str | Path | None = None,
    label: str | None = None,
    images: str | Path | None = None,
    model: str | Path | None = None,
    from_scratch: bool = False,
    steps: int | None = None,
    seconds: float | None = None,
    resume: str | Path | None = None,
    seed: int | None = None,
    max_megapixels: float = MAX_MEGAPIXELS,
    out: str | Path | None = None,
    report: bool = True,
    workers: int | None = None,
    progress: Progress = lambda line: None,
) -> TrainedSpotter:
    """Fit a spotter to labelled thermal or colour pictures, from the shipped one or `model`.

    It is scored on `test`, or else on the last fifth of the pictures by name. `resume` names a
    run to go on with, to its own `steps` or to new ones.
    """
    check_at_least(steps=(steps, 1), seed=(seed, 0), workers=(workers, 1))
    earlier = None
    if resume is not None:
        if any((boxes, test, label, images, model, from_scratch, out, seed is not None)):
            raise InputError("--resume keeps the run's own settings. Only its budget can change.")
        earlier = RunFolder.open(Path(resume))
        plan, seed = _resumed(earlier, steps), earlier.record.seed
    elif boxes is None or (model and from_scratch):
        raise InputError("Give --train BOXES, and at most one of --model and --from-scratch.")
    else:
        steps = steps or (_STEPS_FROM_SCRATCH if from_scratch else _STEPS)
        typed = _Plan(
            str(boxes), _text(test), label, _text(images), _text(model), from_scratch, steps
        )
        plan, seed = _anchored(typed, seed or 0), seed or 0

    def go_on(line: str) -> bool:
        progress(line)
        return False

    opencv()  # A missing extra is named before any work is done.
    use_persistent_cache()
    with watching(seconds, progress) as watch:
        start = None if plan.from_scratch else Spotter.load(plan.model)
        material = gather(plan.train, plan.test, plan.label, plan.images, max_megapixels)
        channels = material.channels(max_megapixels)
        frames = material.frames(channels, max_megapixels, progress)
        run = earlier or RunFolder.create(out, COMMAND, name_of(boxes, ""), seed, asdict(plan))
        with run.locked():
            run = run.with_settings(asdict(plan)).finish(None)
            begun = stage = checkpoint.restore(
                run.path, first_stage(start.network if start else None, channels, seed), len(frames)
            )
            progress("Starting to learn…")
            for stage in rounds(frames, begun, plan.steps, seed):
                checkpoint.save(run.path, stage, len(frames))
                line = f"Step {stage.step:,} of {plan.steps:,} | loss {stage.losses[-1]:.3f}"
                if stage.step < plan.steps and watch.is_over(line):
                    break
            history = f"{start.command}\n{plan.command}" if start else plan.command
            spotter = Spotter(stage.learner.average, material.person_size, history)
            spotter.save(run.path)
            # An unfinished run is not scored, so that its test cannot choose when it stops.
            tests = material.tests if watch.status == "finished" else ()
            trial = try_on(
                spotter, tests, max_megapixels=max_megapixels, workers=workers, is_over=go_on
            )
            material.skipped.extend(trial.skipped if trial else ())
            learned = spotter, stage.step, stage.losses, material, trial
            result = TrainedSpotter(watch.status, *learned, watch.clock.wall, run.path)
            run = run.finish(result.to_json())
            if report:
                write_training_report(run, result, plan.command)
    return result


def _resumed(run: RunFolder, steps: int | None) -> _Plan:
    if run.record.command != COMMAND:
        raise InputError(f"{run.path} is not a run of `gumption rescue spot --train`.")
    plan = validated(_Plan, run.record.settings, str(run.path))
    if steps is None or steps == plan.steps:
        return plan
    again = command_line("rescue spot", resume=run.path, steps=steps)
    return replace(plan, steps=steps, command=f"{plan.command}\n{again}")


def _text(path: object) -> str | None:
    return None if path is None else str(path)


def _anchored(plan: _Plan, seed: int) -> _Plan:
    """With the command as it was typed, and with paths that hold from any folder."""
    options = {name: value for name, value in asdict(plan).items() if name != "command"}
    paths = {
        name: str(Path(options[name]).absolute())
        for name in ("train", "test", "images", "model")
        if options[name] is not None
    }
    command = command_line("rescue spot", **options, seed=seed)
    return replace(plan, command=command, **paths)  # type: ignore[arg-type]
