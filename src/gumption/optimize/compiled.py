"""Objectives that Numba has compiled.

Kernels call them through a pointer, so a new objective never has the kernels compiled again.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError
from numba.extending import is_jitted
from numpy.typing import ArrayLike

from gumption.core.errors import InputError
from gumption.core.kernels import Array, allocating_kernel, call_pinned, kernel
from gumption.optimize.moves import NOTHING, Move
from gumption.optimize.space import Points

_POINT, _TABLE = numba.float64[::1], numba.float64[:, ::1]
_COST = numba.types.FunctionType(numba.float64(_POINT, _TABLE))
_DELTA = numba.types.FunctionType(
    numba.float64(_POINT, numba.typeof(Move(NOTHING, 0, 0, 0, 0.0)), _TABLE)
)


class Compiled:
    """`cost(point, data)`, and optionally `delta(point, move, data)`, both in Numba's subset.

    A point is one array of floats, with the space's dimensions in order, and `data` is a table
    of floats. `delta` is the change in cost that the move would bring, or NaN to have the
    cost worked out in full.
    """

    def __init__(
        self,
        cost: Callable[[Array, Array], float],
        delta: Callable[[Array, Move, Array], float] | None = None,
        data: ArrayLike = (),
    ) -> None:
        self.data = np.require(np.atleast_2d(data), np.float64, ["C", "W"])
        if self.data.ndim != 2:
            raise InputError("An objective's data must be a table: two dimensions at most.")
        self.cost, self.delta = _typed(cost, _COST), _typed(delta or _unknown, _DELTA)

    def costs(self, points: Points) -> Points:
        return np.asarray(self.call(_each_cost, points))

    def call(self, function: Any, *arguments: object) -> Any:
        """Run a kernel of (cost, delta, data, …), whose other arguments never change type."""
        return call_pinned(function, self.cost, self.delta, self.data, *arguments)


def _typed(function: Any, kind: Any) -> Any:
    """Compiled now, so that a fault in it is named before the search begins."""
    jitted = function if is_jitted(function) else numba.njit(function)
    try:
        jitted.compile(kind.signature)
        compiled = jitted.overloads[kind.signature.args]
    except (NumbaError, TypeError) as error:
        raise InputError(f"Numba could not compile {function.__name__}: {error}") from None
    return numba.types.CompileResultWAP(compiled)  # It looks its address up only once.


@kernel
def _unknown(point: Array, move: Move, data: Array) -> float:
    return math.nan


@allocating_kernel
def _each_cost(cost: Any, delta: Any, data: Array, points: Array) -> Array:
    costs = np.empty(len(points))
    for index in range(len(points)):
        costs[index] = cost(points[index], data)
    return costs
