"""How a run looks while it goes: to a callback, on the progress line, and in TensorBoard."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gumption.core.statistics import readable
from gumption.rl.collector import TrainingEpisode
from gumption.rl.validation import Check

_RECENT = 20


@dataclass(frozen=True)
class History:
    episodes: Sequence[TrainingEpisode]
    checks: Sequence[Check]
    measures: Sequence[dict[str, float]]
    """The learner's figures, such as its losses, for each round."""
    episode_count: int
    """A tabular learner plays too many to list, and gives their mean return in `measures`."""


@dataclass(frozen=True)
class Progress(History):
    """The run after a round. The sequences are the run's own, and go on growing."""

    steps: int
    seconds: float
    compiling: bool

    @property
    def recent_return(self) -> float | None:
        recent = [episode.total_reward for episode in self.episodes[-_RECENT:]]
        return sum(recent) / len(recent) if recent else self._latest.get("return")

    @property
    def _latest(self) -> dict[str, float]:
        return self.measures[-1] if self.measures else {}

    def __str__(self) -> str:
        if self.compiling:
            return "Loading the learner, or compiling it on a first run…"
        parts = [
            f"{self.seconds:.1f} s",
            f"{self.steps:,} steps",
            f"{self.episode_count:,} episodes",
        ]
        if (recent := self.recent_return) is not None:
            parts.append(f"return {readable(recent)}")
        if self.checks:
            parts.append(f"validation {readable(self.checks[-1].mean)}")
        return " | ".join(parts)


class TensorBoard:
    """Event files in the run's `tensorboard` folder."""

    def __init__(self, run: Path, first_step: int) -> None:
        from tensorboardX import SummaryWriter

        # After a resume, whatever was written beyond the checkpoint is superseded.
        self._writer = SummaryWriter(
            str(run / "tensorboard"), purge_step=first_step + 1, flush_secs=2
        )

    def __call__(self, progress: Progress) -> None:
        figures = {"return/training": progress.recent_return}
        if progress.checks and progress.checks[-1].steps == progress.steps:
            figures["return/validation"] = progress.checks[-1].mean
        if progress.measures and (latest := progress.measures[-1]).get("steps") == progress.steps:
            figures |= {
                f"learner/{name}": value for name, value in latest.items() if name != "steps"
            }
        for tag, value in figures.items():
            if value is not None:
                self._writer.add_scalar(tag, value, progress.steps)

    def close(self) -> None:
        self._writer.close()
