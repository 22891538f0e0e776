"""What the engine asks of an algorithm."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from gumption.nets.layers import Array
from gumption.nets.network import Network
from gumption.rl.agent import Policy
from gumption.rl.collector import Choice
from gumption.rl.layout import Layout
from gumption.rl.settings import SharedSettings


class Situation(NamedTuple):
    """What an algorithm knows when it acts."""

    outputs: Array
    """The actor's."""
    allowed: Array
    steps: int
    random: np.random.Generator


class Feedback(NamedTuple):
    measures: dict[str, Array]
    """Named figures for the report. Each is averaged over the round."""
    errors: Array = None
    """Each sample's temporal-difference error, for priorities."""


class Algorithm(Protocol):
    def defaults(self, name: str, layout: Layout) -> SharedSettings:
        """Settings for a small task with no picture, or as near as the algorithm's own rules go."""

    def initial_state(self, settings: Any, layout: Layout, random: np.random.Generator) -> Any:
        """Everything that learning changes, as a tree of NumPy arrays."""

    def act(self, settings: Any, layout: Layout, situation: Situation) -> Choice:
        """Explore, in NumPy."""

    def update(
        self, settings: Any, layout: Layout, state: Any, batch: Any, steps: Array
    ) -> tuple[Any, Feedback]:
        """Learn from each minibatch in turn, in JAX."""

    def networks(self, state: Any) -> tuple[Network, ...]:
        """The actor, then the critic if there is one."""

    def greedy(self, settings: Any, layout: Layout, networks: tuple[Network, ...]) -> Policy:
        """Those networks, without exploration."""
