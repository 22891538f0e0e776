"""Functions that Numba compiles, once for each machine.

An algorithm that calls its problem only through `method`s is written once. It runs compiled on a
NamedTuple, and through `either` it runs as plain Python on any other object.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import numba
from numba.core import event
from numba.extending import overload, register_jitable

from gumption.core.text import Progress

Array = Any
"""Inside a kernel, Numba checks the types."""


_ALLOCATING: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", "_nrt": True}
_PLAIN: dict[str, Any] = _ALLOCATING | {"_nrt": False}
INLINED: Any = {"error_model": "numpy", "_nrt": False, "forceinline": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """It makes no arrays, so it counts no references, which would cost more than most do."""
    return cast(Function, numba.njit(**_PLAIN)(function))


def allocating_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    return cast(Function, numba.njit(**_ALLOCATING)(function))


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Plain Python where Python calls it, and part of any kernel that does."""
    return register_jitable(**INLINED)(function)


def method[Function: Callable[..., Any]](function: Function) -> Function:
    """In a kernel, it stands for the method of that name on its first argument, a NamedTuple."""

    @overload(function, jit_options=INLINED, strict=False)
    def _(owner: Any, *arguments: Any) -> Any:
        return getattr(owner.instance_class, function.__name__)

    return function


def pinned(function: Any, *examples: object) -> Callable[..., Any]:
    """A kernel for arguments like these only. It skips working out their types at each call."""
    return cast(Callable[..., Any], function.compile(tuple(map(numba.typeof, examples))))


_pins: dict[Any, Callable[..., Any]] = {}


def call_pinned(function: Any, *arguments: object) -> Any:
    """Run a kernel whose arguments always have the types that they had at its first call."""
    if function not in _pins:
        _pins[function] = pinned(function, *arguments)
    return _pins[function](*arguments)


def either[Function: Callable[..., Any]](algorithm: Function, problem: object) -> Function:
    """The kernel for a built-in problem, and its Python source for a user's."""
    return cast(Function, algorithm if isinstance(problem, tuple) else vars(algorithm)["py_func"])


@contextmanager
def announcing_compilation(progress: Progress) -> Iterator[None]:
    pending = ["Compiling, which happens only on a first run…"]

    class Announcer(event.Listener):
        def on_start(self, _: event.Event) -> None:
            if pending:
                progress(pending.pop())

        def on_end(self, _: event.Event) -> None:
            """Nothing more to say."""

    with event.install_listener("numba:compile", Announcer()):
        yield
