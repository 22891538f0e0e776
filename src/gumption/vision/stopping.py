"""Ctrl-C and `--seconds`, as one question that long work asks between its steps."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from gumption.core.clock import Stopwatch
from gumption.core.interrupts import deferred_interrupt
from gumption.core.settings import check_seconds
from gumption.core.text import Progress

Status = Literal["finished", "limit", "interrupted"]

ENDINGS = {"finished": "", "limit": " Stopped at --seconds.", "interrupted": " Stopped early."}


@dataclass
class Watch:
    clock: Stopwatch
    seconds: float | None
    interrupted: threading.Event
    progress: Progress
    status: Status = "finished"

    def is_over(self, line: str) -> bool:
        """Show a line of progress, and say whether the work should end."""
        self.progress(line)
        if self.interrupted.is_set():
            self.status = "interrupted"
        elif self.seconds and self.clock.wall >= self.seconds:
            self.status = "limit"
        return self.status != "finished"


@contextmanager
def watching(seconds: float | None, progress: Progress) -> Iterator[Watch]:
    check_seconds(seconds)
    with deferred_interrupt() as interrupted:
        yield Watch(Stopwatch(), seconds, interrupted, progress)
