"""All of a run's state in one file, from which it goes on as if it had never stopped."""

import time
from pathlib import Path
from typing import Any

from gumption.core import snapshots
from gumption.core.archive import open_archive, write_archive
from gumption.core.clock import Stopwatch
from gumption.nets.design import Design
from gumption.nets.layers import Layer
from gumption.nets.network import Network
from gumption.rl.agent import Policy
from gumption.rl.collector import Rollout, TrainingEpisode
from gumption.rl.engine import Engine
from gumption.rl.experience import Lesson
from gumption.rl.layout import Window
from gumption.rl.normaliser import Normaliser
from gumption.rl.replay import Sample
from gumption.rl.transitions import Transitions
from gumption.rl.validation import Candidate, Check, Validator

CHECKPOINT_FILE = "checkpoint.safetensors"

_LEAST_GAP = 5.0
_SHARE_OF_TIME = 0.02
_RECORDS = (
    *(Candidate, Check, Design, Layer, Lesson, Network, Normaliser, Policy, Rollout, Sample),
    *(TrainingEpisode, Transitions, Window),
)


class Checkpoints:
    STATE = ("engine", "validator", "clock")

    def __init__(self, run: Path, engine: Engine, validator: Validator, clock: Stopwatch) -> None:
        self.engine, self.validator, self.clock = engine, validator, clock
        self._file = run / CHECKPOINT_FILE
        self._due = time.monotonic() + _LEAST_GAP

    def save_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        began = time.monotonic()
        arrays: dict[str, Any] = {}
        write_archive(self._file, snapshots.pack(snapshots.capture(self), arrays), arrays)
        now = time.monotonic()
        self._due = now + max(_LEAST_GAP, (now - began) / _SHARE_OF_TIME)

    def restore(self) -> str:
        """Go back to the last checkpoint, and say how that went."""
        if not self._file.exists():
            return "It stopped before its first checkpoint, so it starts again from its seed."
        with open_archive(self._file, "checkpoint") as (packed, arrays):
            snapshots.restore(self, snapshots.unpack(packed, arrays, _RECORDS))
        going_on = f"It goes on from step {self.engine.collector.steps:,}"
        if self.engine.collector.catch_up():
            return f"{going_on}."
        return (
            f"{going_on}, but not exactly as an unbroken run would: the environment did not "
            "repeat itself from its seed, so unfinished episodes begin again."
        )
