"""What algorithms with discrete actions share: ε-greedy exploration, and respect for masks."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np

from gumption.core.settings import Fraction, Positive
from gumption.nets.layers import Array
from gumption.rl.algorithms.interface import Situation
from gumption.rl.collector import Choice, plain_choice
from gumption.rl.layout import Layout, forbid
from gumption.rl.settings import SharedSettings


@dataclass(frozen=True, kw_only=True)
class EpsilonSettings(SharedSettings):
    epsilon_start: Fraction = 1.0
    epsilon_end: Fraction = 0.1
    epsilon_steps: Positive = 5000.0

    def epsilon(self, steps: int) -> float:
        remaining = max(0.0, 1 - steps / self.epsilon_steps)
        linear = self.epsilon_end + remaining * (self.epsilon_start - self.epsilon_end)
        return float(linear * self.decay(steps))


def epsilon_greedy(settings: EpsilonSettings, situation: Situation) -> Choice:
    scores, allowed, steps, random = situation
    best = forbid(scores, allowed).argmax(axis=1)
    any_one = forbid(random.random(scores.shape), allowed).argmax(axis=1)
    action = np.where(random.random(len(best)) < settings.epsilon(steps), any_one, best)
    return plain_choice(action[:, None], action != best)


def taken(values: Array, action: Array) -> Array:
    """Each row's value of its own action."""
    return (values * jax.nn.one_hot(action[:, 0], values.shape[1])).sum(axis=1)


def temptation(layout: Layout, scores: Array, allowed: Array) -> Array:
    """A loss that keeps forbidden options below the best allowed one.

    They are never tried, so nothing else would, and an agent given no mask would pick them.
    """
    if allowed is None:
        return 0.0
    best = jax.lax.stop_gradient(layout.by_choice(scores, allowed).max(axis=2))
    return jnp.maximum(layout.by_choice(scores, ~allowed).max(axis=2) - best + 0.5, 0).mean()
