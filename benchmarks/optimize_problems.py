"""Seeded problems for both sides of the comparison with mlrose-ky."""

import numpy as np

BITS, PEAK_SHARE = 60, 0.1
ITEMS, CAPACITY_SHARE = 60, 0.5
CITIES = 40


def knapsack(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Weights and values."""
    return tuple(np.random.default_rng(seed).integers(1, 50, (2, ITEMS)).astype(float))


def cities(seed: int) -> np.ndarray:
    return 100 * np.random.default_rng(seed).random((CITIES, 2))
