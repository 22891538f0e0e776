"""One way to use several cores: map a function over items, with results in order."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, InvalidStateError
from contextlib import suppress
from functools import partial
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

    def map(
        self,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        on_result: Callable[[Result], object] = lambda result: None,
    ) -> list[Result]:
        """The caller takes the first item and the helpers the next. Then whoever is free.

        `on_result` hears of each result as it arrives, on any thread.
        """
        results: list[Future[Result]] = [Future() for _ in items]
        waiting = deque(range(len(self._helpers) + 1, len(items)))

        def work(index: int, run: Callable[[Item], Result]) -> None:
            while True:
                try:
                    on_result(result := run(items[index]))
                except BaseException as error:
                    waiting.clear()
                    for unfinished in results:
                        with suppress(InvalidStateError):
                            unfinished.set_exception(error)
                    return
                with suppress(InvalidStateError):
                    results[index].set_result(result)
                try:
                    index = waiting.popleft()
                except IndexError:
                    return

        for index, helper in zip(range(1, len(items)), self._helpers, strict=False):
            lane = partial(work, index, partial(_ask, helper, function))
            threading.Thread(target=lane, daemon=True).start()
        if items:
            work(0, function)
        return [result.result() for result in results]


def _ask(helper: Executor, function: Callable[[Item], Result], item: Item) -> Result:
    try:
        return helper.submit(function, item).result()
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
