"""How long a solver may go on, and why it stopped."""

import math
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Self, cast

from gumption.core.clock import Stopwatch
from gumption.core.files import is_file
from gumption.core.settings import check_seconds
from gumption.core.text import Progress


def silent(line: str) -> None:
    """Progress that goes nowhere."""


def announce_reading(source: object, progress: Progress) -> None:
    """If it is large enough to keep the user waiting."""
    if is_file(source) and (file := Path(str(source))).stat().st_size > 1e6:
        progress(f"Reading {file.name}…")


class LimitError(Exception):
    """Its argument is the option that would let the work go further."""


class Budget:
    """As a context, it turns a limit or Ctrl-C into `stopped_by`, and the work so far is kept."""

    def __init__(
        self, seconds: float | None = None, progress: Progress = silent, usual: float = math.inf
    ) -> None:
        check_seconds(seconds)
        self.stopped_by = ""
        self.clock = Stopwatch()
        self.progress = progress
        self._seconds = seconds or usual

    def check(self, doing: str, since: float = 0.0) -> None:
        """Call it several times a second. The time is counted `since` a reading of its clock."""
        if self.clock.counted - since >= self._seconds:
            raise LimitError("--seconds")
        self.progress(doing)

    def finish[Result](
        self, steps: Generator[None, None, Result], doing: Callable[[], str]
    ) -> Result:
        """Run a generator to its end, and look at the clock whenever it pauses."""
        began = self.clock.counted
        try:
            while True:
                next(steps)
                self.check(doing(), began)
        except StopIteration as ending:
            return cast(Result, ending.value)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if not isinstance(error, LimitError | KeyboardInterrupt):
            return False
        self.stopped_by = str(error) if isinstance(error, LimitError) else "Ctrl-C"
        return True


def status_after(stopped_by: str) -> str:
    return "interrupted" if stopped_by == "Ctrl-C" else "limit"


def why_stopped(stopped_by: str) -> str:
    if stopped_by == "Ctrl-C":
        return "It was interrupted."
    return f"It stopped at the limit: raise {stopped_by}."
