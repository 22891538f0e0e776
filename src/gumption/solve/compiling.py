"""What the compiled solvers share: a clock that leaves out Numba's work."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from numba.core import event

from gumption.core.clock import Stopwatch
from gumption.core.kernels import announcing_compilation
from gumption.core.text import Progress
from gumption.solve.budgets import Budget


class _Pauser(event.Listener):
    def __init__(self, clock: Stopwatch) -> None:
        self._clock, self._depth, self._pause = clock, 0, ExitStack()

    def on_start(self, _: event.Event) -> None:
        if not self._depth:
            self._pause.enter_context(self._clock.paused())
        self._depth += 1

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1
        if not self._depth:
            self._pause.close()


@contextmanager
def timing(clock: Stopwatch, progress: Progress) -> Iterator[None]:
    """The clock stops while kernels compile or load, and a wait for that is announced."""
    listening = event.install_listener("numba:compiler_lock", _Pauser(clock))
    with listening, announcing_compilation(progress):
        yield


@contextmanager
def spending(budget: Budget) -> Iterator[None]:
    with timing(budget.clock, budget.progress), budget:
        yield
