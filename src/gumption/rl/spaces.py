"""Between Gymnasium's spaces and the flat vectors that networks take and give."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from gumption.core.errors import InputError

Floats = NDArray[np.float32]
Space = spaces.Space[Any]

MAX_OBSERVATION_SIZE = 4096


def check_supported(observation_space: Space, action_space: Space) -> None:
    size = observation_size(observation_space)
    if not 0 < size <= MAX_OBSERVATION_SIZE:
        raise InputError(
            f"An observation has {size:,} numbers, and 1 to {MAX_OBSERVATION_SIZE:,} are "
            "supported. Images are not: use the environment's state vector, or shrink the "
            "observation with a wrapper."
        )
    if isinstance(action_space, spaces.Discrete):
        return
    if not isinstance(action_space, spaces.Box) or action_space.dtype.kind != "f":
        raise InputError(
            f"The action space {action_space} is not supported. "
            "Wrap the environment so that it takes a Discrete action or a Box of floats."
        )
    if not action_space.is_bounded():
        raise InputError(
            f"The action space {action_space} is not supported: it needs finite bounds."
        )


def observation_size(space: Space) -> int:
    describe(space)  # Refuses the kinds that cannot be flattened and stored.
    return spaces.flatdim(space)


def action_size(space: Space) -> int:
    """The number of choices in a Discrete space, or of dimensions in a Box."""
    return spaces.flatdim(space)


def observation_encoder(space: Space) -> Callable[[Any], Floats]:
    """A function from an observation to a new flat vector, with categories one-hot."""
    size = spaces.flatdim(space)
    is_box = isinstance(space, spaces.Box)

    def encode(observation: Any) -> Floats:
        if not is_box:
            _check_categories(space, observation)
            observation = spaces.flatten(space, observation)
        vector = np.array(observation, np.float32).ravel()
        if len(vector) != size:
            raise ValueError(f"the observation has {len(vector)} numbers, but its space has {size}")
        return vector

    return encode


def measured_features(space: Space) -> NDArray[np.bool_]:
    """Which entries of the flat vector are measurements, and not one-hot flags."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return np.concatenate([measured_features(part) for _, part in _parts(space)])
    return np.full(spaces.flatdim(space), isinstance(space, spaces.Box))


def action_decoder(space: Space) -> Callable[[NDArray[Any]], list[Any]]:
    """A function from a batch of indices, or of vectors in [-1, 1], to actions in `space`."""
    if isinstance(space, spaces.Discrete):
        return partial(_offset, int(space.start))
    assert isinstance(space, spaces.Box)
    return partial(_stretch, space, space.low / 2 + space.high / 2, space.high / 2 - space.low / 2)


def describe(space: Space) -> dict[str, Any]:
    """A space as plain data, from which `rebuild` makes it again."""
    match space:
        case spaces.Box():
            low, high = space.low.tolist(), space.high.tolist()
            return {"kind": "Box", "low": low, "high": high, "dtype": space.dtype.name}
        case spaces.Discrete():
            return {"kind": "Discrete", "n": int(space.n), "start": int(space.start)}
        case spaces.MultiDiscrete():
            return {
                "kind": "MultiDiscrete",
                "n": space.nvec.tolist(),
                "start": space.start.tolist(),
            }
        case spaces.MultiBinary():
            return {"kind": "MultiBinary", "shape": np.asarray(space.n).tolist()}
        case spaces.Tuple() | spaces.Dict():
            kind = "Dict" if isinstance(space, spaces.Dict) else "Tuple"
            return {"kind": kind, "parts": [(key, describe(part)) for key, part in _parts(space)]}
    raise InputError(
        f"The space {space} is not supported. Observations can be Box, Discrete, "
        "MultiDiscrete or MultiBinary, or a Tuple or Dict of those."
    )


def rebuild(description: dict[str, Any]) -> Space:
    match description:
        case {"kind": "Box", "low": low, "high": high, "dtype": dtype}:
            return spaces.Box(np.array(low, dtype), np.array(high, dtype), dtype=dtype)
        case {"kind": "Discrete", "n": n, "start": start}:
            return spaces.Discrete(n, start=start)
        case {"kind": "MultiDiscrete", "n": n, "start": start}:
            return spaces.MultiDiscrete(n, start=start)
        case {"kind": "MultiBinary", "shape": shape} if np.prod(shape) <= MAX_OBSERVATION_SIZE:
            return spaces.MultiBinary(shape)
        case {"kind": "Tuple", "parts": parts}:
            return spaces.Tuple(rebuild(part) for _, part in parts)
        case {"kind": "Dict", "parts": parts}:
            return spaces.Dict([(key, rebuild(part)) for key, part in parts])
    raise ValueError("it describes no known space")


def _parts(space: "spaces.Dict | spaces.Tuple[Any]") -> list[tuple[Any, Space]]:
    return list(space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces))


def _check_categories(space: Space, observation: Any) -> None:
    """Flattening would quietly read a category of -1 as the last one."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, part in _parts(space):
            _check_categories(part, observation[key])
    elif isinstance(space, spaces.Discrete | spaces.MultiDiscrete) and observation not in space:
        raise ValueError(f"{observation!r} is not in {space}")


def _offset(start: int, indices: NDArray[Any]) -> list[Any]:
    return [start + index for index in indices.tolist()]


def _stretch(
    space: spaces.Box, centre: NDArray[Any], reach: NDArray[Any], units: Floats
) -> list[Any]:
    actions = centre + reach * units.reshape(-1, *space.shape).astype(space.dtype, copy=False)
    # Rounding can land a hair outside the bounds.
    return list(np.minimum(np.maximum(actions, space.low), space.high))
