"""Gymnasium's spaces: their parts, and their description as plain data."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from gumption.core.errors import InputError

Floats = NDArray[np.float32]
Space = spaces.Space[Any]
Path = tuple[str | int, ...]


def leaves(space: Space, path: Path = ()) -> list[tuple[Path, Space]]:
    """Each simple space within `space`, with the keys that lead to it."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return [leaf for key, part in _parts(space) for leaf in leaves(part, (*path, key))]
    describe(space)  # Refuses the kinds that cannot be encoded and stored.
    return [(path, space)]


def categories(space: Space) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each choice that a discrete space holds, its first value and how many it has."""
    match space:
        case spaces.Discrete():
            return np.array([space.start], np.int64), np.array([space.n], np.int64)
        case spaces.MultiDiscrete():
            return space.start.astype(np.int64).ravel(), space.nvec.astype(np.int64).ravel()
    size = spaces.flatdim(space)
    return np.zeros(size, np.int64), np.full(size, 2)


def describe(space: Space) -> dict[str, Any]:
    """A space as plain data, from which `rebuild` makes it again."""
    match space:
        case spaces.Box():
            bounds = {"low": _compact(space.low), "high": _compact(space.high)}
            return {"kind": "Box", "shape": space.shape, "dtype": space.dtype.name, **bounds}
        case spaces.Discrete():
            return {"kind": "Discrete", "n": int(space.n), "start": int(space.start)}
        case spaces.MultiDiscrete():
            counts = {"n": space.nvec.tolist(), "start": space.start.tolist()}
            return {"kind": "MultiDiscrete", "dtype": np.dtype(space.dtype).name, **counts}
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
        case {"kind": "Box", "low": low, "high": high, "shape": shape, "dtype": dtype}:
            return spaces.Box(np.full(shape, low, dtype), np.full(shape, high, dtype), dtype=dtype)
        case {"kind": "Discrete", "n": n, "start": start}:
            return spaces.Discrete(n, start=start)
        case {"kind": "MultiDiscrete", "n": n, "start": start, "dtype": dtype}:
            return spaces.MultiDiscrete(n, dtype, start=start)
        case {"kind": "MultiBinary", "shape": shape}:
            return spaces.MultiBinary(shape)
        case {"kind": "Tuple", "parts": parts}:
            return spaces.Tuple(rebuild(part) for _, part in parts)
        case {"kind": "Dict", "parts": parts}:
            return spaces.Dict([(key, rebuild(part)) for key, part in parts])
    raise ValueError("it describes no known space")


def _parts(space: spaces.Dict | spaces.Tuple[Any]) -> list[tuple[Any, Space]]:
    return list(space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces))


def _compact(bound: NDArray[Any]) -> Any:
    values = np.unique(bound)
    return values.item() if len(values) == 1 else bound.tolist()
