"""A trained agent: raw observation in, action out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from gumption.core.errors import InputError
from gumption.nets.layers import Array
from gumption.nets.network import Network
from gumption.nets.recurrent import state_size
from gumption.rl.codec import Codec
from gumption.rl.layout import Layout, Window, forbid
from gumption.rl.normaliser import UNCHANGED, Normaliser
from gumption.rl.tabular.table import Table

Values = Literal["actions", "state", "state_and_action"]
Decide = Callable[[Array, Array], Array]
"""From observations, and the places of their episodes among those begun, to actions."""


@dataclass(frozen=True, eq=False)
class Policy:
    """The greedy policy, whichever algorithm found it. It holds no state of an episode."""

    actor: Network | Table
    critic: Network | None = None
    values: Values | None = None
    """What is valued: each of the actions by the actor, or one of the others by the critic."""
    squash: bool = False
    normaliser: Normaliser = UNCHANGED
    value_unit: float = 1.0
    frames: int = 1

    @property
    def network(self) -> Network:
        assert isinstance(self.actor, Network)
        return self.actor

    def blank(self, codec: Codec, count: int) -> Window:
        """The past of `count` episodes that have not begun."""
        size = state_size(self.actor.design.memory, self.actor.design.memory_size)
        return Window(
            np.zeros((count, self.frames - 1, codec.layout.width), codec.dtype),
            np.zeros((count, self.frames - 1), bool),
            np.zeros((count, size), np.float32),
        )

    def start(self, codec: Codec, seeds: Sequence[int]) -> Decide:
        """Play an episode for each seed, keeping their pasts."""
        past, before = self.blank(codec, len(seeds)), np.arange(len(seeds))

        def decide(rows: Array, playing: Array) -> Array:
            nonlocal past, before
            if len(playing) < len(before):
                kept, before = np.searchsorted(before, playing), playing
                past = Window._make(part[kept] for part in past)
            actions, past = self.decide(codec.layout, rows, past)
            return actions

        return decide

    def decide(self, layout: Layout, rows: Array, past: Window) -> tuple[Array, Window]:
        """The best action for each row, and the past as it will be at the next step."""
        xp, window = rows.__array_namespace__(), _extended(past, rows)
        inputs, allowed = layout.perceive(window, self.normaliser)
        features, state = self.actor.perceive(inputs)
        outputs = self.actor.conclude(features)
        if layout.choices:
            action = xp.argmax(layout.by_choice(outputs, allowed), axis=2)
        else:
            action = xp.tanh(outputs) if self.squash else outputs
        if self.frames > 1:
            return action, Window(window.rows[:, 1:, :], window.real[:, 1:], past.state)
        return action, past if state is None else past._replace(state=state)

    def value(self, layout: Layout, rows: Array, past: Window) -> Array:
        inputs, allowed = layout.perceive(_extended(past, rows), self.normaliser)
        if self.critic is None:
            return self.value_unit * forbid(self.actor(inputs), allowed).max(axis=1)
        action = layout.for_critic(self.decide(layout, rows, past)[0])
        return self.value_unit * self.critic(inputs, None if self.values == "state" else action)


class Agent:
    def __init__(self, codec: Codec, policy: Policy) -> None:
        self.codec, self.policy = codec, policy
        self.observation_space, self.action_space = codec.observation_space, codec.action_space
        self.reset()

    @property
    def table(self) -> Table | None:
        """A tabular agent's `values` and `visits`, by observation and action."""
        return self.policy.actor if isinstance(self.policy.actor, Table) else None

    def reset(self) -> None:
        """Call between episodes, so that memory and stacked frames start empty."""
        self._past = self.policy.blank(self.codec, 1)

    def act(self, observation: Any, mask: Any = None) -> Any:
        """The best action, as a value in the action space. `mask` is `info["action_mask"]`."""
        if mask is not None and not self.codec.layout.masked:
            raise InputError("This agent was trained without action masks, and takes none.")
        rows = _row(self.codec, observation, mask)
        action, self._past = self.policy.decide(self.codec.layout, rows, self._past)
        return self.codec.decode(action)[0]

    def value(self, observation: Any) -> float:
        """The discounted return expected from an episode that starts here, in reward units."""
        if self.policy.values is None:
            raise InputError("This agent learned no values: it was trained with no baseline.")
        rows, past = _row(self.codec, observation, None), self.policy.blank(self.codec, 1)
        return float(self.policy.value(self.codec.layout, rows, past).item())

    def __repr__(self) -> str:
        return f"Agent({self.observation_space} -> {self.action_space})"


def _extended(past: Window, rows: Array) -> Window:
    xp, latest = rows.__array_namespace__(), rows[:, None, :]
    if not (past.rows.shape[1] or past.state.shape[1]):
        return Window(latest, None, past.state)
    real = xp.ones_like(latest[:, :, 0], dtype=xp.bool)
    if not past.rows.shape[1]:
        return Window(latest, real, past.state)
    return Window(
        xp.concat([past.rows, latest], axis=1), xp.concat([past.real, real], axis=1), past.state
    )


def _row(codec: Codec, observation: Any, mask: Any) -> NDArray[Any]:
    try:
        return codec.encode([observation], [mask])
    except (ValueError, TypeError, LookupError) as error:
        raise InputError(
            f"Expected one finite observation from {codec.observation_space}, but {error}."
        ) from None
