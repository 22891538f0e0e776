"""One way to use several cores: map a function over items, with results in order."""

import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future
from typing import Self, TypeVar

from gumption.core.errors import GumptionError

Item = TypeVar("Item")
Result = TypeVar("Result")


def default_count() -> int:
    """A process for each core, up to the few that a short job repays in time and memory."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 4)


class Workers:
    """The calling process and `count - 1` helper processes.

    Helpers start afresh rather than by forking, which is unsafe beside JAX's threads, and
    they never import the user's script, so it needs no `__main__` guard.
    """

    def __init__(self, count: int) -> None:
        self._helpers = []
        if count > 1:
            from loky import ProcessPoolExecutor

            # An executor each, so that a helper that was warmed for a job is the one to get it.
            self._helpers = [
                ProcessPoolExecutor(
                    1,
                    initializer=_serve,
                    initargs=(os.getpid(),),
                    env={"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
                )
                for _ in range(count - 1)
            ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for helper in self._helpers:
            helper.shutdown(kill_workers=True)

    def warm(self, prepare: Callable[[], object], *, first_only: bool = False) -> None:
        """Have helpers run `prepare` in the background, to get imports out of the way."""
        for helper in self._helpers[: 1 if first_only else None]:
            helper.submit(prepare)

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Items are dealt in turn: the first to the caller, the second to the first helper…"""
        lanes = len(self._helpers) + 1
        try:
            sent: dict[int, Future[Result]] = {
                index: self._helpers[index % lanes - 1].submit(function, item)
                for index, item in enumerate(items)
                if index % lanes
            }
            own = [function(item) for item in items[::lanes]]
            return [
                sent[index].result() if index in sent else own[index // lanes]
                for index in range(len(items))
            ]
        except BrokenExecutor as error:
            raise GumptionError(
                "A worker process died or could not load its job. Try again with --workers 1."
            ) from error


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, keep its standard output clean, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # On Windows a virtual environment's launcher stands between the two.
        threading.Thread(target=watch, daemon=True).start()
