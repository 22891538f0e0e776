"""Runs an algorithm's updates in the background, a block of minibatches at a time."""

import dataclasses
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np

from gumption.core.errors import GumptionError
from gumption.nets.compiling import device_for, use_persistent_cache
from gumption.nets.layers import Array
from gumption.nets.network import Network
from gumption.rl.algorithms.interface import Algorithm, Feedback
from gumption.rl.experience import Batch
from gumption.rl.layout import Layout
from gumption.rl.normaliser import Normaliser
from gumption.rl.settings import SharedSettings

# These shape or fill a batch, and are not otherwise compiled in.
_SEEN_ONLY_AS_DATA = {"envs", "train_every", "epochs", "n_step", "warmup", "buffer_size"}


class _Program(NamedTuple):
    """What is compiled in. The float settings are left blank here, and passed as values."""

    algorithm: Algorithm
    layout: Layout
    settings: Any
    floats: tuple[str, ...]


class Learner:
    """`begin` returns at once, and JAX works on another core until `finish` is called."""

    STATE = ("leaves",)
    state: Any
    networks: tuple[Network, ...]

    def __init__(
        self,
        algorithm: Algorithm,
        settings: SharedSettings,
        layout: Layout,
        random: np.random.Generator,
        state: Any = None,
    ) -> None:
        use_persistent_cache()
        floats = {name: value for name, value in vars(settings).items() if isinstance(value, float)}
        blanks: dict[str, Any] = dict.fromkeys(floats, 0.0)
        blanks |= dict.fromkeys(_SEEN_ONLY_AS_DATA & vars(settings).keys(), 1)
        fixed = dataclasses.replace(settings, **blanks)
        self._program = _Program(algorithm, layout, fixed, tuple(floats))
        self._floats = np.array(list(floats.values()), np.float32)
        self._adopt(state or algorithm.initial_state(settings, layout, random))

    def begin(self, batch: Batch, normaliser: Normaliser, reward_scale: float, steps: int) -> None:
        numbers = np.append(self._floats, np.float32(reward_scale)), np.int32(steps % 2**31)
        self.state, self._feedback = _update(self._program, self.state, batch, normaliser, *numbers)

    def finish(self) -> Feedback:
        networks = self._program.algorithm.networks(self.state)
        self.networks = jax.tree.map(np.asarray, networks)
        feedback: Feedback = jax.tree.map(np.asarray, self._feedback)
        if not np.isfinite(sum(feedback.measures.values())):
            raise GumptionError("Learning diverged. Try a lower --set learning_rate.")
        return feedback

    @property
    def leaves(self) -> list[Array]:
        return [np.asarray(leaf) for leaf in jax.tree.leaves(self.state)]

    @leaves.setter
    def leaves(self, leaves: list[Array]) -> None:
        if list(map(np.shape, leaves)) != list(map(np.shape, self.leaves)):
            raise ValueError("its networks do not fit the run's settings")
        self._adopt(jax.tree.unflatten(jax.tree.structure(self.state), leaves))

    def _adopt(self, state: Any) -> None:
        self.networks = self._program.algorithm.networks(state)
        self.state = jax.device_put(state, device_for(pictures=bool(self._program.layout.picture)))


@partial(jax.jit, static_argnums=0)
def _update(
    program: _Program, state: Any, batch: Batch, normaliser: Normaliser, floats: Array, steps: Array
) -> tuple[Any, Feedback]:
    *values, reward_scale = floats
    settings = dataclasses.replace(
        program.settings, **dict(zip(program.floats, values, strict=True))
    )
    layout, stored = program.layout, batch.transitions
    transitions = stored._replace(
        observation=layout.perceive(stored.observation, normaliser),
        reward=reward_scale * stored.reward,
        next_observation=layout.perceive(stored.next_observation, normaliser),
    )
    batch = batch._replace(transitions=transitions)
    state, feedback = program.algorithm.update(settings, layout, state, batch, steps)
    means = {name: values.mean() for name, values in feedback.measures.items()}
    return state, feedback._replace(measures=means)
