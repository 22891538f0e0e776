"""Random policies. Noise is handed in, so the same code samples on NumPy and on JAX."""

import math
from typing import NamedTuple

import numpy as np

from gumption.nets.layers import Array
from gumption.rl.layout import Layout

_LOG_STD_LOW, _LOG_STD_HIGH = -5.0, 2.0
_OFFSET = 0.3  # It starts the spread near 0.6, wide enough to cover the actions' range.
_LOG_ROOT_TAU = 0.5 * math.log(2 * math.pi)


class Categorical(NamedTuple):
    log_probabilities: Array
    """By batch, choice and option. The choices are independent."""

    def sample(self, noise: Array) -> Array:
        return (self.log_probabilities + noise).argmax(axis=2)

    def log_probability(self, action: Array) -> Array:
        taken = action[..., None] == np.arange(self.log_probabilities.shape[2])
        return (self.log_probabilities * taken).sum(axis=(1, 2))

    def entropy(self) -> Array:
        xp = self.log_probabilities.__array_namespace__()
        return -(xp.exp(self.log_probabilities) * self.log_probabilities).sum(axis=(1, 2))


class Gaussian(NamedTuple):
    mean: Array
    log_std: Array

    def sample(self, noise: Array) -> Array:
        return self.mean + self.mean.__array_namespace__().exp(self.log_std) * noise

    def log_probability(self, action: Array) -> Array:
        noise = (action - self.mean) * self.mean.__array_namespace__().exp(-self.log_std)
        return self.log_probability_of_noise(noise)

    def log_probability_of_noise(self, noise: Array) -> Array:
        return (-0.5 * noise**2 - self.log_std - _LOG_ROOT_TAU).sum(axis=1)

    def entropy(self) -> Array:
        return (self.log_std + _LOG_ROOT_TAU + 0.5).sum(axis=1)


def categorical(scores: Array) -> Categorical:
    xp = scores.__array_namespace__()
    scores = scores - scores.max(axis=2, keepdims=True)
    return Categorical(scores - xp.log(xp.exp(scores).sum(axis=2, keepdims=True)))


def gaussian(outputs: Array) -> Gaussian:
    """The first half of `outputs` are means, and the rest set the spreads."""
    half = outputs.shape[1] // 2
    unit = (outputs.__array_namespace__().tanh(outputs[:, half:] + _OFFSET) + 1) / 2
    return Gaussian(outputs[:, :half], _LOG_STD_LOW + (_LOG_STD_HIGH - _LOG_STD_LOW) * unit)


def with_spread(means: Array, spread: float) -> Array:
    """The inverse of `gaussian_means`, for a layer's weights or for its bias."""
    unit = (math.log(spread) - _LOG_STD_LOW) / (_LOG_STD_HIGH - _LOG_STD_LOW)
    bias = math.atanh(2 * unit - 1) - _OFFSET
    return np.concatenate([means, np.full_like(means, bias if means.ndim == 1 else 0)], axis=-1)


def gaussian_means(outputs: Array) -> Array:
    return outputs[..., : outputs.shape[-1] // 2].copy()


def random_actions(
    layout: Layout, count: int, allowed: Array, random: np.random.Generator
) -> Array:
    """Uniform over what is allowed."""
    if not layout.choices:
        return random.uniform(-1, 1, (count, layout.dimensions)).astype(np.float32)
    return layout.by_choice(random.random((count, layout.actions)), allowed).argmax(axis=2)
