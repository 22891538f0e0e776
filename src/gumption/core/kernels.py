"""Functions that Numba compiles, once for each machine."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Array = Any
"""Inside a kernel, Numba checks the types."""

Function = TypeVar("Function", bound=Callable[..., Any])

_ALLOCATING: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", "_nrt": True}
_PLAIN: dict[str, Any] = _ALLOCATING | {"_nrt": False}


def kernel(function: Function) -> Function:
    """It makes no arrays, so it counts no references, which would cost more than most do."""
    return cast(Function, numba.njit(**_PLAIN)(function))


def allocating_kernel(function: Function) -> Function:
    return cast(Function, numba.njit(**_ALLOCATING)(function))


@contextmanager
def announcing_compilation(progress: Callable[[str], object]) -> Iterator[None]:
    pending = ["Compiling, which happens only on a first run…"]

    class Announcer(event.Listener):
        def on_start(self, _: event.Event) -> None:
            if pending:
                progress(pending.pop())

        def on_end(self, _: event.Event) -> None:
            """Nothing more to say."""

    with event.install_listener("numba:compile", Announcer()):
        yield
