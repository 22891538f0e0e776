"""Wall time, with pauses for work that a measure leaves out."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


def process_start() -> float:
    """When this process began, on `time.perf_counter`'s scale.

    Call it early: it counts on the process having been busy on one core since it began.
    """
    return time.perf_counter() - time.process_time()


class Stopwatch:
    """Counts from `started`, a `time.perf_counter` reading, or from now."""

    STATE = ("wall", "_paused")

    def __init__(self, started: float | None = None) -> None:
        self._started = time.perf_counter() if started is None else started
        self._paused = 0.0

    @property
    def wall(self) -> float:
        return time.perf_counter() - self._started

    @wall.setter
    def wall(self, seconds: float) -> None:
        self._started = time.perf_counter() - seconds

    @property
    def counted(self) -> float:
        """Wall time less the pauses that have ended."""
        return self.wall - self._paused

    @contextmanager
    def paused(self) -> Iterator[None]:
        began = time.perf_counter()
        try:
            yield
        finally:
            self._paused += time.perf_counter() - began
