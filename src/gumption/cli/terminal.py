"""Results on standard output; everything else on standard error."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, Protocol, TextIO


class Result(Protocol):
    def to_json(self) -> dict[str, Any]: ...


def show(result: Result, as_json: bool) -> None:
    print(json.dumps(result.to_json()) if as_json else result)


@contextmanager
def streaming() -> Iterator[TextIO]:
    """Standard output, for a result that is written while `working`. A reader may leave early."""
    try:
        with os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding, errors="replace") as stream:
            yield stream
    except BrokenPipeError:
        sys.exit(0)


def say(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def working() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows a progress line, and keep standard output for the result."""
    with _stdout_to_stderr():
        if not sys.stderr.isatty():
            yield _at_most_every(2.0, say, first_after=2.0)
            return
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        with Live(console=Console(stderr=True), auto_refresh=False, transient=True) as live:
            yield _at_most_every(0.1, lambda line: live.update(Text(line), refresh=True))


def _at_most_every(
    seconds: float, display: Callable[[str], None], first_after: float = 0.0
) -> Callable[[str], None]:
    due = time.monotonic() + first_after

    def throttled(line: str) -> None:
        nonlocal due
        # A line that ends in an ellipsis announces a wait, so no other will follow it soon.
        if time.monotonic() >= due or line.endswith("…"):
            due = time.monotonic() + seconds
            display(line)

    return throttled


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """An environment may print, from Python or from C."""
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)
