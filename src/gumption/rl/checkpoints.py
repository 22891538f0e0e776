"""All of a run's state in one file, from which it goes on as if it had never stopped."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gumption.core import snapshots
from gumption.core.archive import open_archive, write_archive

CHECKPOINT_FILE = "checkpoint.safetensors"

_LEAST_GAP = 5.0
_SHARE_OF_TIME = 0.02


class Checkpoints:
    def __init__(self, run: Path, live: object, records: Sequence[type]) -> None:
        self._file, self._live, self._records = run / CHECKPOINT_FILE, live, records
        self._due = time.monotonic() + _LEAST_GAP

    def save_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        began = time.monotonic()
        arrays: dict[str, Any] = {}
        write_archive(self._file, snapshots.pack(snapshots.capture(self._live), arrays), arrays)
        now = time.monotonic()
        self._due = now + max(_LEAST_GAP, (now - began) / _SHARE_OF_TIME)

    def restore(self) -> bool:
        """Go back to the last checkpoint, if there is one."""
        if not self._file.exists():
            return False
        with open_archive(self._file, "checkpoint") as (packed, arrays):
            snapshots.restore(self._live, snapshots.unpack(packed, arrays, self._records))
        return True
