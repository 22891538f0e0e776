"""Random streams that all follow from one seed and never overlap."""

from enum import IntEnum

import numpy as np


class Purpose(IntEnum):
    TRAINING = 0
    VALIDATION = 1
    SCORING = 2
    LEARNING = 3


def generator(seed: int, purpose: Purpose) -> np.random.Generator:
    return np.random.default_rng([purpose, seed])


class EpisodeSeeds:
    """Seeds for `env.reset`. Each purpose keeps to its own remainder, so no two share a seed."""

    STATE = ("_random",)

    def __init__(self, seed: int, purpose: Purpose) -> None:
        self._random, self._purpose = generator(seed, purpose), purpose

    def take(self, count: int) -> list[int]:
        draws = self._random.integers(2**31 // len(Purpose), size=count)
        return [int(draw) * len(Purpose) + self._purpose for draw in draws]
