"""Ask for candidates, and tell their costs. Less is better."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gumption.core.draws import stream
from gumption.core.errors import InputError
from gumption.core.settings import check_at_least
from gumption.optimize.compiled import Compiled
from gumption.optimize.genes import random_points
from gumption.optimize.moves import decades_after, mutate
from gumption.optimize.space import Points, Space


class Optimizer(ABC):
    """`ask` and `tell` deal in candidates. `propose` and `learn` are the same for points."""

    takes_several_objectives: ClassVar = False

    def __init__(self, space: Space, settings: Any, seed: int, horizon: int) -> None:
        self.space, self.settings, self.horizon = space, settings, horizon
        self.evaluations = 0
        self.elapsed_share = 0.0
        """Of a budget in time, for whoever keeps the clock to set."""
        self.best_point: Points | None = None
        self.value = math.inf
        """The least cost so far, in the first objective if there are several."""
        self.reseed(seed)
        self._begin()

    @property
    @abstractmethod
    def batch(self) -> int:
        """How many candidates it would like to have evaluated together."""

    @property
    def finished(self) -> bool:
        """Whether it has nothing left to try."""
        return False

    @property
    def best(self) -> Any:
        return None if self.best_point is None else self.space.decode(self.best_point)

    @property
    def front(self) -> list[tuple[Any, tuple[float, ...]]]:
        """The candidates that no other beats on every objective, with their costs."""
        return [(self.best, (self.value,))]

    def reseed(self, *seed: int) -> None:
        self._random = stream(*seed)

    def ask(self, count: int | None = None) -> list[Any]:
        check_at_least(count=(count, 1))
        return [self.space.decode(point) for point in self.propose(count or self.batch)]

    def tell(self, candidates: Sequence[Any], costs: ArrayLike) -> None:
        """Any candidates in the space will do, asked for or not. NaN counts as the worst cost."""
        if len(candidates):
            self.learn(self.space.encode(candidates), costs)

    @abstractmethod
    def propose(self, count: int) -> Points: ...

    def learn(self, points: Points, costs: ArrayLike) -> None:
        table = _checked(costs, len(points))
        if table.shape[1] > 1 and not self.takes_several_objectives:
            raise InputError('Several objectives need algo="ga".')
        self.evaluations += len(points)
        least = table[:, 0].argmin()
        self._note(points[least], table[least, 0])
        self._learn(points, table)

    def run(self, objective: Compiled, most: int, target: float) -> None:
        """Go on for one evaluation or more: `most` at most, and fewer if `target` is reached."""
        if len(points := self.propose(min(self.batch, most))):
            self.learn(points, objective.costs(points))

    def run_plain(
        self, function: Callable[[Any], Any], most: int, target: float, is_late: Callable[[], bool]
    ) -> None:
        """As `run`, for a Python function. `is_late` is asked after each evaluation."""
        points, costs = self.propose(min(self.batch, most)), []
        for point in points:
            costs.append(function(self.space.decode(point)))
            if is_late():
                break
        self.learn(points[: len(costs)], costs)

    @abstractmethod
    def _begin(self) -> None: ...

    @abstractmethod
    def _learn(self, points: Points, costs: Points) -> None:
        """`costs` go by point and objective."""

    def _note(self, point: Points, cost: float) -> None:
        if cost < self.value or self.best_point is None:
            self.best_point, self.value = point.copy(), float(cost)

    def _scattered(self, count: int) -> Points:
        points: Points = random_points(self.space.genes, count, self._random)
        return points

    def _mutated(self, points: Points, counts: NDArray[np.int64]) -> Points:
        genes = self.space.genes
        decades = decades_after(self.evaluations, len(genes))
        mutate(genes, self.space.near, points, counts, decades, self._random)
        return points


def _checked(costs: ArrayLike, count: int) -> Points:
    try:
        table = np.asarray(costs)
        if table.dtype.kind not in "biuf" or len(table) != count or not table.size:
            raise ValueError
    except ValueError, TypeError:
        raise InputError(
            f"Each candidate needs a number as its cost, or one for each objective: {costs!r:.80}"
        ) from None
    return np.asarray(np.fmin(table.reshape(count, -1), np.inf), float)
