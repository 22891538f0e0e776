"""Random search that never tries a point twice: the baseline for the others."""

from dataclasses import dataclass

import numpy as np

from gumption.core.settings import Count
from gumption.optimize.interface import Optimizer
from gumption.optimize.space import Points

_TOO_MANY_TO_REPEAT = 1e30


@dataclass(frozen=True)
class RandomSettings:
    population: Count = 100


class RandomSearch(Optimizer):
    def _begin(self) -> None:
        self._seen: set[bytes] = set()

    @property
    def batch(self) -> int:
        return int(self.settings.population)

    @property
    def finished(self) -> bool:
        return len(self._seen) >= self.space.count

    def propose(self, count: int) -> Points:
        """Fewer than `count`, once the space runs out."""
        if self.space.count >= _TOO_MANY_TO_REPEAT:
            return self._scattered(count)
        fresh: list[Points] = []
        while len(fresh) < count and not self.finished:
            for point in self._scattered(count):
                if len(fresh) < count and self._is_new(point):
                    fresh.append(point)
        return np.reshape(fresh, (-1, len(self.space.genes)))

    def _learn(self, points: Points, costs: Points) -> None:
        for point in points if self.space.count < _TOO_MANY_TO_REPEAT else ():
            self._is_new(point)

    def _is_new(self, point: Points) -> bool:
        before = len(self._seen)
        self._seen.add((point + 0.0).tobytes())  # Adding zero turns -0 into 0.
        return len(self._seen) > before
