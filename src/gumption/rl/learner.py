"""Runs an algorithm's updates in the background, a block of minibatches at a time."""

import dataclasses
from functools import partial
from typing import Any

import jax
import numpy as np

from gumption.core.errors import GumptionError
from gumption.nets.compiling import use_persistent_cache
from gumption.nets.mlp import Array
from gumption.rl.algorithms.interface import Algorithm, Batch, Feedback, Networks, SharedSettings
from gumption.rl.normaliser import Normaliser


class Learner:
    """`begin` returns at once, and JAX works on another core until `finish` is called."""

    def __init__(self, algorithm: Algorithm, settings: SharedSettings, state: Any) -> None:
        use_persistent_cache()
        self._algorithm = algorithm
        # Networks this small learn faster on the CPU than on an accelerator.
        self.state = jax.device_put(state, jax.devices("cpu")[0])
        self.networks: Networks = algorithm.networks(state)
        floats = {k: v for k, v in vars(settings).items() if isinstance(v, float)}
        self._floats = np.array(list(floats.values()), np.float32)
        self._names = tuple(floats)
        blanks: dict[str, Any] = dict.fromkeys(floats, 0.0)
        self._fixed = dataclasses.replace(settings, **blanks)

    def begin(self, batch: Batch, normaliser: Normaliser, reward_scale: float, steps: int) -> None:
        self.state, self._feedback = _update(
            self._algorithm,
            self._fixed,
            self._names,
            self._floats,
            self.state,
            batch,
            normaliser,
            np.float32(reward_scale),
            np.int32(steps % 2**31),
        )

    def finish(self) -> Feedback:
        networks = self._algorithm.networks(self.state)
        self.networks = jax.tree.map(np.asarray, networks)
        feedback: Feedback = jax.tree.map(np.asarray, self._feedback)
        if not np.isfinite(sum(feedback.measures.values())):
            raise GumptionError("Learning diverged. Try a lower --set learning_rate.")
        return feedback


@partial(jax.jit, static_argnums=(0, 1, 2))
def _update(
    algorithm: Algorithm,
    fixed: Any,
    names: tuple[str, ...],
    floats: Array,
    state: Any,
    batch: Batch,
    normaliser: Normaliser,
    reward_scale: Array,
    steps: Array,
) -> tuple[Any, Feedback]:
    settings = dataclasses.replace(fixed, **dict(zip(names, floats, strict=True)))
    transitions = batch.transitions._replace(
        observation=normaliser.apply(batch.transitions.observation),
        reward=reward_scale * batch.transitions.reward,
        next_observation=normaliser.apply(batch.transitions.next_observation),
    )
    state, feedback = algorithm.update(
        settings, state, batch._replace(transitions=transitions), steps
    )
    means = {name: values.mean() for name, values in feedback.measures.items()}
    return state, Feedback(feedback.errors.reshape(batch.weight.shape), means)
