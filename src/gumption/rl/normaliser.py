"""Scales for observations and rewards, measured as training goes, so that units do not matter."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.nets.layers import Array

_CLIP = 10.0
_RAREST_PEAK = 6.0  # A feature that is nearly always zero is scaled by its peak instead.
_FAR_FROM_ZERO = 3.0  # In standard deviations.
_TYPICAL_RETURN = 10.0


class Normaliser(NamedTuple):
    centre: Array
    gain: Array
    limit: Array

    def apply(self, observations: Array) -> Array:
        xp = observations.__array_namespace__()
        scaled, limit = (observations - self.centre) * self.gain, xp.asarray(self.limit)
        return xp.minimum(xp.maximum(scaled, -limit), limit)


UNCHANGED = Normaliser(*np.array([[0], [1], [1e9]], np.float32))


class ObservationStatistics:
    """Running moments of each feature. One-hot flags (`measured` is false) get a fixed gain."""

    STATE = ("_count", "_mean", "_squares", "_low", "_high")

    def __init__(self, measured: NDArray[np.bool_]) -> None:
        self._measured = measured
        # The more categories there are, the less often each is seen and the more it must count.
        self._flag_gain = np.clip(np.sqrt((~measured).sum() / 8), 1, _CLIP)
        self._count = 0
        self._mean, self._squares = np.zeros(len(measured)), np.zeros(len(measured))
        self._low, self._high = np.full(len(measured), np.inf), np.full(len(measured), -np.inf)

    def add(self, observations: Array) -> None:
        rows = observations.reshape(-1, len(self._mean)).astype(np.float64)
        self._count += len(rows)
        before = rows - self._mean
        self._mean += before.sum(axis=0) / self._count
        self._squares += (before * (rows - self._mean)).sum(axis=0)
        self._low = np.minimum(self._low, rows.min(axis=0))
        self._high = np.maximum(self._high, rows.max(axis=0))

    def normaliser(self) -> Normaliser:
        """Zero often means something (upright, at rest), so it moves only if it is far away."""
        deviation = np.sqrt(np.maximum(self._squares, 0) / self._count)
        # Keeping part of the offset makes the centre continuous, so that inputs never jump.
        kept = np.clip(self._mean, -_FAR_FROM_ZERO * deviation, _FAR_FROM_ZERO * deviation)
        kept *= np.minimum(1, _ratio(_FAR_FROM_ZERO * deviation, np.abs(self._mean)))
        centre = np.where(self._measured, self._mean - kept, 0)
        peak = np.maximum(self._high - centre, centre - self._low)
        size = np.maximum(np.hypot(deviation, kept), peak / _RAREST_PEAK)
        gain = np.where(self._measured, _ratio(np.ones_like(size), size), self._flag_gain)
        return Normaliser(*(np.asarray(part, np.float32) for part in (centre, gain, [_CLIP])))


class RewardStatistics:
    """Tracks the size of discounted returns, which is the size of the values to be learned."""

    STATE = ("_running", "_count", "_squares", "_largest")

    def __init__(self, envs: int, gamma: float) -> None:
        self._gamma = gamma
        self._running = np.zeros(envs)
        self._count, self._squares, self._largest = 0, 0.0, 0.0

    def add(self, rewards: Array, endings: Array) -> None:
        """Both go by time and environment."""
        for reward, ended in zip(rewards, endings, strict=True):
            self._running = self._gamma * self._running + reward
            self._squares += self._running @ self._running
            self._running[ended] = 0
        self._count += rewards.size
        self._largest = max(self._largest, float(np.abs(rewards).max()))

    def scale(self) -> float:
        """What to multiply rewards by. A rare reward is not blown up by its rarity."""
        size = max(float(self._squares / self._count) ** 0.5, self._largest / 3)
        return _TYPICAL_RETURN / size if size > 0 else 1.0


def _ratio(above: Array, below: Array) -> Array:
    """`above / below`, and one where there is nothing to divide by."""
    return np.divide(above, below, out=np.ones_like(above), where=below > 1e-30)
