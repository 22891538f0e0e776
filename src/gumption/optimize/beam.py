"""Local beam search: keep the best few points among all their neighbours."""

from dataclasses import dataclass

import numpy as np

from gumption.core.settings import Count
from gumption.optimize.interface import Optimizer
from gumption.optimize.ranking import Pool
from gumption.optimize.space import Points


@dataclass(frozen=True)
class BeamSettings:
    width: Count = 10
    successors: Count = 10


class Beam(Optimizer):
    def _begin(self) -> None:
        self._pool = Pool(len(self.space.genes))

    @property
    def batch(self) -> int:
        return int(self.settings.width * self.settings.successors)

    def propose(self, count: int) -> Points:
        beam = self._pool.points
        if not len(beam):
            return self._scattered(count)
        return self._mutated(beam[np.arange(count) % len(beam)], np.ones(count, np.int64))

    def _learn(self, points: Points, costs: Points) -> None:
        self._pool.admit(points, costs, self.settings.width, veterans=self.settings.width)
