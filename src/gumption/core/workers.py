"""Short work, shared between this process and helpers. `jobs` is for long work."""

import itertools
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from typing import Any, Self

from gumption.core.errors import GumptionError


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_count() -> int:
    """A process for each core, up to the few that a short job repays in time and memory."""
    return min(core_count(), 4)


def start_helper() -> Any:
    """One process. It starts afresh rather than by forking, which is unsafe beside JAX's threads.

    It never imports the user's script, which so needs no `__main__` guard.
    """
    from loky import ProcessPoolExecutor

    one_thread = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),), env=one_thread)


class Workers:
    """The calling process and `count - 1` helper processes."""

    def __init__(self, count: int) -> None:
        # An executor each, so that a helper that was warmed for a job is the one to get it.
        self._helpers = [start_helper() for _ in range(count - 1)]

    def __enter__(self) -> Self:
        from threadpoolctl import threadpool_limits

        # BLAS threads spin between small products, on cores that helpers and learners need.
        self._limits = threadpool_limits(1, "blas")
        return self

    def __exit__(self, *_: object) -> None:
        self._limits.restore_original_limits()
        for helper in self._helpers:
            helper.shutdown(kill_workers=True)

    def warm(self, prepare: Callable[[], object], *, first_only: bool = False) -> None:
        """Have helpers run `prepare` in the background, to get imports out of the way."""
        for helper in self._helpers[: 1 if first_only else None]:
            helper.submit(prepare)

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """The items are dealt out in turn, with the first to the caller."""
        dealt = enumerate(zip(items, itertools.cycle([None, *self._helpers])))
        try:
            sent = {i: helper.submit(function, item) for i, (item, helper) in dealt if helper}
            own = {i: function(item) for i, item in enumerate(items) if i not in sent}
            return [own[i] if i in own else sent[i].result() for i in range(len(items))]
        except BrokenExecutor as error:
            raise GumptionError(
                "A worker process died or could not load its job. Try again with --workers 1."
            ) from error


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, keep its standard output clean, and never outlive it."""
    from loky import process_executor

    process_executor._USE_PSUTIL = False  # Or it takes a helper that grows by 300 MB for a leak.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # On Windows a virtual environment's launcher stands between the two.
        threading.Thread(target=watch, daemon=True).start()
