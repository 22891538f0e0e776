"""What the engine asks of an algorithm, and the settings that all of them share."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple, Protocol, Self

import numpy as np
from annotated_types import Interval, Len

from gumption.core.settings import Count, Fraction, Natural, NonNegative, Positive
from gumption.nets.mlp import MLP, Array
from gumption.nets.optimiser import Step
from gumption.rl.collector import Choice
from gumption.rl.replay import Transitions
from gumption.rl.spaces import Floats

Width = Annotated[int, Interval(ge=2, le=4096)]
Share = Annotated[float, Interval(gt=0, le=1)]


_SMALL_TASK = 16


class TaskSize(NamedTuple):
    measurements: int
    flags: int
    """Inputs that stand for a category."""
    actions: int


@dataclass(frozen=True, kw_only=True)
class SharedSettings:
    """`docs/training.md` explains each. Floats can change without a recompilation."""

    hidden: Annotated[tuple[Width, ...], Len(1, 16)] = (64, 64)
    gamma: Fraction = 0.99
    n_step: Annotated[int, Interval(ge=1, le=256)] = 6
    learning_rate: Positive
    half_life: Positive = 50_000.0
    max_grad_norm: Positive = 10.0
    weight_decay: NonNegative = 0.1
    huber_delta: Positive
    tau: Share

    envs: Annotated[int, Interval(ge=1, le=1024)] = 16
    train_every: Count = 256
    updates: Count
    batch_size: Count = 64
    warmup: Natural = 1024

    buffer_size: Count = 500_000
    recency: NonNegative
    prioritised: bool = False
    priority_exponent: Fraction = 0.6
    priority_correction: Fraction = 0.5

    normalise: bool = True
    scouts: Fraction = 0.5
    memory_limit_gb: Positive = 4.0

    def scaled_to(self, size: TaskSize) -> Self:
        """These settings, adapted by rules that look only at the spaces."""
        if size.measurements + size.actions <= _SMALL_TASK:
            return self
        return replace(self, hidden=(128, 128), learning_rate=self.learning_rate / 3)

    def decay(self, steps: Array) -> Array:
        """Falls from one: a half after `half_life` steps, a third after twice as many.

        It ignores the budget, so a short run is the start of a long one.
        """
        return 1 / (1 + steps / self.half_life)

    def step_at(self, steps: Array) -> Step:
        decay = self.decay(steps)
        return Step(self.learning_rate * decay, self.max_grad_norm, self.weight_decay * decay)


class Batch(NamedTuple):
    """Normalised transitions. The first two axes are minibatch and sample."""

    transitions: Transitions
    weight: Array
    noise: Array
    """Standard normal, in the shape of a Box action."""


class Feedback(NamedTuple):
    errors: Array
    """Each sample's temporal-difference error."""
    measures: dict[str, Array]
    """Named figures for the report, each with a value for every minibatch."""


class Networks(NamedTuple):
    actor: MLP
    critic: MLP = ()


class Algorithm(Protocol):
    @property
    def Settings(self) -> Any: ...  # noqa: N802 - It is a class.

    def initial_state(
        self, settings: Any, inputs: int, actions: int, random: np.random.Generator
    ) -> Any:
        """Everything that learning changes, as a tree of NumPy arrays."""

    def act(
        self, settings: Any, actor: MLP, inputs: Floats, steps: int, random: np.random.Generator
    ) -> Choice:
        """Explore, in NumPy."""

    def update(self, settings: Any, state: Any, batch: Batch, steps: Array) -> tuple[Any, Feedback]:
        """Learn from each minibatch in turn, in JAX."""

    def networks(self, state: Any) -> Networks:
        """The part of the state that acts and values."""

    def greedy(self, settings: Any, networks: Networks, value_unit: float) -> Networks:
        """Those networks as an `Agent` takes them, with values multiplied by `value_unit`."""
