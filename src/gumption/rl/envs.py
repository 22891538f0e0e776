"""Copies of an environment, side by side. Observations come out encoded, and faults as messages."""

import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from gumption.core.errors import GumptionError
from gumption.rl.codec import Codec
from gumption.rl.sources import Env

MASK_KEY = "action_mask"


class EnvironmentFault(GumptionError):  # noqa: N818 - EnvironmentError is a built-in.
    """The user's environment raised, or returned something that cannot be learned from."""


class Steps(NamedTuple):
    rows: NDArray[Any]
    reward: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    ended: NDArray[np.bool_]
    """Terminated, or cut off by a time limit."""
    infos: Sequence[dict[str, Any]]


class Envs:
    """Each method acts on the copies that `which` lists."""

    def __init__(self, name: str, codec: Codec, copies: Sequence[Env]) -> None:
        self._name, self._codec, self._copies = name, codec, copies

    def reset(self, which: Sequence[int], seeds: Sequence[int | None]) -> NDArray[Any]:
        try:
            starts = [
                self._copies[i].reset(seed=seed) for i, seed in zip(which, seeds, strict=True)
            ]
            observations, infos = zip(*starts, strict=True)
            return self._encode(observations, infos)
        except Exception as error:
            raise fault(self._name, "reset()", error) from error

    def step(self, which: Sequence[int], actions: NDArray[Any]) -> Steps:
        pairs = zip(which, self._codec.decode(actions), strict=True)
        try:
            outcomes = [self._copies[index].step(action) for index, action in pairs]
            observations, rewards, terminated, truncated, infos = zip(*outcomes, strict=True)
            reward = np.array(list(map(checked_reward, rewards)))
            over, cut = np.array([list(map(bool, terminated)), list(map(bool, truncated))])
            return Steps(self._encode(observations, infos), reward, over, over | cut, infos)
        except Exception as error:
            raise fault(self._name, "step()", error) from error

    def render(self) -> Any:
        """The first copy's picture."""
        try:
            return self._copies[0].render()
        except Exception as error:
            raise fault(self._name, "render()", error) from error

    def close(self) -> None:
        for env in self._copies:
            env.close()

    def _encode(self, observations: Sequence[Any], infos: Sequence[Any]) -> NDArray[Any]:
        masks = [info.get(MASK_KEY) for info in infos] if self._codec.layout.masked else ()
        return self._codec.encode(observations, masks)


def checked_reward(given: Any) -> float:
    reward = float(given.item() if isinstance(given, np.ndarray) else given)
    if not -1e30 < reward < 1e30:
        raise ValueError(f"the reward is {reward}; NaN and infinity cannot be learned from")
    return reward


def fault(name: str, during: str, error: Exception) -> EnvironmentFault:
    """Name the line of the user's own code where there is one, since no traceback is shown."""
    libraries = tuple(str(Path(file).parent) for file in (gym.__file__, np.__file__, __file__))
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(("<", *libraries))]
    place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    cause = str(error).partition(" was raised from the environment creator")[0]
    return EnvironmentFault(f"{name} failed in {during}{place}. {type(error).__name__}: {cause}")
