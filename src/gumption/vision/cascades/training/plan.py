"""What a training run was asked to do. It is the `settings` of its run.json."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from gumption.core.commands import command_line
from gumption.core.errors import InputError
from gumption.core.run_folder import RECORD_FILE, RunFolder
from gumption.core.settings import Count, override, validated
from gumption.vision.boxes import Size, parse_size, spelled
from gumption.vision.cascades.training.material import LEAST_SIDE
from gumption.vision.cascades.training.settings import Settings

COMMAND = "cascade-train"
_MOST_SIDE, _MOST_AREA = 128, 48 * 48


@dataclass(frozen=True)
class Plan:
    positives: str | None = None
    negatives: str | None = None
    """Absolute paths, or None for pictures that only Python holds."""
    images: str | None = None
    label: str | None = None
    stages: Count | None = None
    window: Size | None = None
    settings: Settings = field(default_factory=Settings)
    holds_out: tuple[str, ...] = ("positives", "negatives")
    """A kind that was once trained on whole is never held out again."""
    commands: tuple[str, ...] = ()
    """One for each sitting."""

    @classmethod
    def of_run(cls, run: RunFolder) -> Self:
        if run.record.command != COMMAND:
            raise InputError(f"{run.path} was not made by `gumption cascade train`.")
        plan = validated(cls, run.record.settings, f"{run.path / RECORD_FILE} is damaged")
        checked_window(plan.window)
        return plan

    def changed(self, settings: Mapping[str, object], **given: Any) -> Self:
        """None leaves a thing as it was."""
        changes = {name: value for name, value in given.items() if value is not None}
        for name in changes.keys() & {"positives", "negatives", "images"}:
            is_path = isinstance(changes[name], str | Path)
            changes[name] = str(Path(changes[name]).absolute()) if is_path else None
        return replace(self, settings=override(self.settings, settings, "setting"), **changes)

    def with_command(self, seed: int, resumed: Path | None) -> Self:
        usual = asdict(Settings())
        unusual = {
            each.name: value
            for each in fields(self.settings)
            if (value := getattr(self.settings, each.name)) != usual[each.name]
        }
        options: dict[str, Any] = {"resume": resumed, "positives": self.positives or "DIR"}
        options |= {"negatives": self.negatives or "DIR", "images": self.images}
        options |= {"label": self.label, "stages": self.stages, "set": unusual}
        if not resumed:
            options |= {"size": self.window and spelled(self.window), "seed": seed}
        return replace(self, commands=(*self.commands, command_line("cascade train", **options)))


def checked_window(size: object) -> Size:
    width, height = parse_size(size, "--size")
    if (
        not LEAST_SIDE <= min(width, height) <= max(width, height) <= _MOST_SIDE
        or width * height > _MOST_AREA
    ):
        raise InputError(
            f"--size must have sides of {LEAST_SIDE} to {_MOST_SIDE}, and no more pixels than "
            f"48x48, not {width}x{height}. Larger objects are found by shrinking the picture."
        )
    return width, height
