"""What the compiled solvers share: a clock that leaves out Numba's work, and counting bits."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from numba.core import event
from numba.extending import intrinsic, overload

from gumption.core.kernels import INLINED, announcing_compilation
from gumption.solve.budgets import Budget


@contextmanager
def spending(budget: Budget) -> Iterator[None]:
    """The budget's own context, with its clock stopped while kernels compile or load."""

    class Pauser(event.Listener):
        depth, pause = 0, ExitStack()

        def on_start(self, _: event.Event) -> None:
            if not self.depth:
                self.pause.enter_context(budget.clock.paused())
            self.depth += 1

        def on_end(self, _: event.Event) -> None:
            self.depth -= 1
            if not self.depth:
                self.pause.close()

    listening = event.install_listener("numba:compiler_lock", Pauser())
    with listening, announcing_compilation(budget.progress), budget:
        yield


def count_bits(word: int) -> int:
    return word.bit_count()


def _population(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, values: builder.ctpop(values[0])


_instruction: Any = intrinsic(_population)
overload(count_bits, jit_options=INLINED)(lambda word: lambda word: _instruction(word))
