"""A trained agent: raw observation in, action out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from gumption.core.errors import InputError
from gumption.nets.mlp import MLP, forward
from gumption.rl.normaliser import Normaliser
from gumption.rl.spaces import Floats, Space, action_decoder, observation_encoder


@dataclass(frozen=True, eq=False)
class Agent:
    """The greedy policy, whichever algorithm found it."""

    observation_space: Space
    action_space: Space
    normaliser: Normaliser
    actor: MLP
    """Gives each Discrete action's value, or a Box action before it is squashed."""
    critic: MLP = ()
    """For Box actions: values an observation and a squashed action."""

    def act(self, observation: Any) -> Any:
        """The best action for one observation, as a value in the action space."""
        return self.act_on_vectors(self._vector(observation))[0]

    def value(self, observation: Any) -> float:
        """The discounted return that the agent expects from here, in the reward's own units."""
        inputs = self.normaliser.apply(self._vector(observation))
        if not self.critic:
            return float(forward(self.actor, inputs).max())
        return float(forward(self.critic, np.hstack([inputs, self._choose(inputs)])).item())

    def reset(self) -> None:
        """Call between episodes. An agent without memory, like this one, has nothing to forget."""

    def act_on_vectors(self, vectors: Floats) -> list[Any]:
        """Actions for a batch of flattened observations."""
        return self._decode(self._choose(self.normaliser.apply(vectors)))

    def __repr__(self) -> str:
        return f"Agent({self.observation_space} -> {self.action_space})"

    @cached_property
    def _decode(self) -> Callable[[NDArray[Any]], list[Any]]:
        return action_decoder(self.action_space)

    def _choose(self, inputs: Floats) -> NDArray[Any]:
        outputs: Floats = forward(self.actor, inputs)
        if isinstance(self.action_space, Discrete):
            return np.asarray(outputs.argmax(axis=1))
        return np.tanh(outputs)

    def _vector(self, observation: Any) -> Floats:
        try:
            vector = observation_encoder(self.observation_space)(observation)
            if np.isfinite(vector).all():
                return vector[None]
        except (ValueError, TypeError, LookupError):
            pass  # Reported below, as NaN is.
        raise InputError(
            f"Expected one finite observation from {self.observation_space}, "
            f"but was given {observation!r:.200}."
        )
