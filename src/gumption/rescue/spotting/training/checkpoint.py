"""All that `--resume` needs."""

from pathlib import Path

from gumption.core.archive import open_archive, write_archive
from gumption.core.errors import InputError
from gumption.rescue.spotting.spotter import filled, named
from gumption.rescue.spotting.training.course import Stage

_FILE = "checkpoint.safetensors"


def save(folder: Path, stage: Stage, frames: int) -> None:
    described = {"step": stage.step, "losses": stage.losses, "frames": frames}
    write_archive(folder / _FILE, described, named(stage.learner) | {"mistakes": stage.mistakes})


def restore(folder: Path, first: Stage, frames: int) -> Stage:
    if not (folder / _FILE).exists():
        return first
    with open_archive(folder / _FILE, "spotter checkpoint") as (described, arrays):
        if described["frames"] != frames:
            raise InputError(
                f"{folder} was trained on {described['frames']:,} pictures, and there are now "
                f"{frames:,}. Start a new run from it with --model {folder}."
            )
        learner, losses = filled(first.learner, arrays), tuple(described["losses"])
        return Stage(int(described["step"]), learner, arrays["mistakes"], losses)
