"""The settings that algorithms share. `docs/settings.md` explains each.

A float can change without a recompilation, because the learner takes floats as values.
"""

from dataclasses import dataclass, fields
from typing import Annotated

import numpy as np
from annotated_types import Interval

from gumption.core.settings import Count, Fraction, Natural, NonNegative, Positive
from gumption.nets.design import Design
from gumption.nets.layers import Array
from gumption.nets.network import InputShape, Network, initialise
from gumption.nets.optimiser import Step
from gumption.rl.layout import Layout

Share = Annotated[float, Interval(gt=0, le=1)]


@dataclass(frozen=True, kw_only=True)
class SharedSettings(Design):
    frames: Annotated[int, Interval(ge=1, le=16)] = 1
    memory_span: Annotated[int, Interval(ge=2, le=64)] = 8
    normalise: bool = True
    masks: bool = True

    gamma: Fraction = 0.99
    learning_rate: Positive
    half_life: Positive = 50_000.0
    max_grad_norm: Positive = 10.0
    weight_decay: NonNegative = 0.1
    huber_delta: Positive = 1.0

    envs: Annotated[int, Interval(ge=1, le=1024)] = 16
    train_every: Count = 256
    batch_size: Count = 64
    ram_limit_gb: Positive = 4.0

    @property
    def ticks(self) -> int:
        """Steps of each environment in a round."""
        return -(-self.train_every // self.envs)

    @property
    def span(self) -> int:
        """How many observations a network is shown in order to learn from the last of them."""
        return self.memory_span if self.memory else self.frames

    def decay(self, steps: Array) -> Array:
        """Falls from one: a half after `half_life` steps, a third after twice as many.

        It ignores the budget, so a short run is the start of a long one.
        """
        return 1 / (1 + steps / self.half_life)

    def step_at(self, steps: Array) -> Step:
        decay = self.decay(steps)
        return Step(self.learning_rate * decay, self.max_grad_norm, self.weight_decay * decay)

    def network(
        self, layout: Layout, outputs: int, random: np.random.Generator, extra: int = 0
    ) -> Network:
        design = Design(**{field.name: getattr(self, field.name) for field in fields(Design)})
        shape = InputShape(layout.features, layout.picture, self.span)
        return initialise(design, shape, outputs, random, extra)


@dataclass(frozen=True, kw_only=True)
class ReplaySettings(SharedSettings):
    n_step: Annotated[int, Interval(ge=1, le=256)] = 6
    tau: Share = 0.1
    updates: Count
    warmup: Natural = 1024
    buffer_size: Count = 500_000
    recency: NonNegative
    prioritised: bool = False
    priority_exponent: Fraction = 0.6
    priority_correction: Fraction = 0.5
    scouts: Fraction = 0.5


@dataclass(frozen=True, kw_only=True)
class RolloutSettings(SharedSettings):
    trace_decay: Fraction
    epochs: Count
    whole_episodes: bool = False
