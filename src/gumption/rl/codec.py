"""Between an environment's observations and actions and the rows of numbers that agents use."""

import math
from collections.abc import Sequence
from functools import reduce
from operator import getitem
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiBinary, MultiDiscrete, flatdim
from numpy.typing import NDArray

from gumption.core.errors import InputError
from gumption.nets.layers import Array
from gumption.rl.layout import Layout, one_hot
from gumption.rl.pictures import shrinker_for
from gumption.rl.spaces import Space, categories, leaves

MAX_FEATURES = 16_384
MAX_ACTIONS = 16_384


class Codec:
    def __init__(self, observation_space: Space, action_space: Space, *, masked: bool) -> None:
        _check_actions(action_space)
        self.observation_space, self.action_space = observation_space, action_space
        self._action_type = np.dtype(action_space.dtype).name  # A dtype is slow to say its name.
        # The picture goes first.
        self.parts = sorted(leaves(observation_space), key=lambda part: not shrinker_for(part[1]))
        spaces = [space for _, space in self.parts]
        if sum(bool(shrinker_for(space)) for space in spaces) > 1:
            raise InputError("An observation can hold one picture. Stack them with a wrapper.")
        self._shrinker = shrinker_for(spaces[0]) if spaces else None
        rest = spaces[bool(self._shrinker) :]
        sizes = [flatdim(space) for space in rest]
        if not (self._shrinker or sum(sizes)) or sum(sizes) > MAX_FEATURES:
            raise InputError(
                f"An observation has {sum(sizes):,} numbers, and 1 to {MAX_FEATURES:,} are "
                "supported, besides a picture (a Box from 0 to 1 or to 255, 32 or more each way)."
            )
        self.measured = np.repeat(np.array([isinstance(space, Box) for space in rest], bool), sizes)
        self.dtype = np.dtype(
            "uint8" if all(s.dtype == np.uint8 and isinstance(s, Box) for s in rest) else "float32"
        )
        self._row_type = self.dtype.name
        is_box = isinstance(action_space, Box)
        if isinstance(action_space, Box):
            low, high = action_space.low, action_space.high
            self._span = low, high, low / 2 + high / 2, high / 2 - low / 2
        self.layout = Layout(
            picture=self._shrinker.picture if self._shrinker else None,
            measurements=int(self.measured.sum()),
            flags=int((~self.measured).sum()),
            choices=() if is_box else tuple(categories(action_space)[1].tolist()),
            dimensions=flatdim(action_space) if is_box else 0,
            masked=masked and not is_box,
        )

    def encode(self, observations: Sequence[Any], masks: Sequence[Any]) -> NDArray[Any]:
        """A row for each observation. Raises ValueError if one is not of its space."""
        columns = [
            _checked(space, [reduce(getitem, path, whole) for whole in observations])
            for path, space in self.parts
        ]
        allowed = np.array(list(map(self.allowed, masks))) if self.layout.masked else None
        rows: NDArray[Any] = self.encode_parts(columns, allowed)
        return rows

    def encode_parts(self, columns: Sequence[Array], allowed: Array) -> Array:
        """As `encode`, from one array for each of `parts`, and in any array library."""
        xp = columns[0].__array_namespace__()
        blocks = [
            self._shrinker(column) if self._shrinker and not index else _flatten(space, column)
            for index, ((_, space), column) in enumerate(zip(self.parts, columns, strict=True))
        ]
        blocks += [] if allowed is None else [allowed]
        blocks = [xp.astype(block, getattr(xp, self._row_type), copy=False) for block in blocks]
        return xp.concat(blocks, axis=1) if len(blocks) > 1 else blocks[0]

    def decode(self, actions: NDArray[Any]) -> list[Any]:
        """Option indices, or vectors scaled from -1 to 1, become actions in the action space."""
        if isinstance(self.action_space, Discrete):
            start = int(self.action_space.start)
            return [start + index for [index] in actions.tolist()]
        return list(self.decode_array(actions))

    def decode_array(self, actions: Array) -> Array:
        """As `decode`, to one array, and in any array library."""
        xp, space = actions.__array_namespace__(), self.action_space
        shape, dtype = (-1, *(space.shape or ())), getattr(xp, self._action_type)
        if not isinstance(space, Box):
            return xp.reshape(xp.astype(actions + xp.asarray(categories(space)[0]), dtype), shape)
        low, high, centre, reach = map(xp.asarray, self._span)
        units = xp.reshape(xp.astype(actions, dtype), shape)
        return xp.minimum(xp.maximum(centre + reach * units, low), high)

    def encode_actions(self, actions: Sequence[Any]) -> NDArray[Any]:
        """The inverse of `decode`. Raises ValueError if one is not of its space."""
        space = self.action_space
        flat = _checked(space, list(actions), "action").reshape(len(actions), -1)
        if not isinstance(space, Box):
            return np.asarray(flat - categories(space)[0], int)
        centre, reach = (part.ravel() for part in self._span[2:])
        return np.asarray((flat - centre) / np.where(reach, reach, 1), np.float32).clip(-1, 1)

    def allowed(self, mask: Any) -> NDArray[np.bool_]:
        """No mask allows everything. So does one that allows nothing, as at an episode's end."""
        choices = self.layout.choices
        if mask is None:
            return np.ones(sum(choices), bool)
        allowed = (np.hstack(mask) if isinstance(mask, tuple) else np.ravel(mask)) != 0
        if len(allowed) != sum(choices):
            raise ValueError(f"the action mask has {len(allowed)} entries, not {sum(choices)}")
        possible = np.logical_or.reduceat(allowed, np.cumsum((0, *choices[:-1])))
        return np.asarray(allowed | np.repeat(~possible, choices))


def _check_actions(space: Space) -> None:
    is_floats = isinstance(space, Box) and space.dtype.kind == "f"
    if not (is_floats or isinstance(space, Discrete | MultiDiscrete | MultiBinary)):
        raise InputError(
            f"The action space {space} is not supported. Wrap the environment so that it takes "
            "a Discrete, MultiDiscrete or MultiBinary action, or a Box of floats."
        )
    if isinstance(space, Box) and not space.is_bounded():
        raise InputError(f"The action space {space} is not supported: it needs finite bounds.")
    if not 0 < flatdim(space) <= MAX_ACTIONS:
        raise InputError(f"There are {flatdim(space):,} actions; the limit is {MAX_ACTIONS:,}.")


def _checked(space: Space, values: list[Any], what: str = "observation") -> NDArray[Any]:
    size = math.prod(space.shape or ())
    try:
        column = np.array(values)
    except ValueError:
        raise ValueError(f"the {what} does not keep to the shape of {space}") from None
    if column.size != len(values) * size or column.dtype.kind not in "biuf":
        raise ValueError(f"the {what} {values[0]!r:.100} does not fit {space}")
    if column.dtype.kind == "f" and not np.abs(column).max(initial=0) < np.float32(1e38):
        raise ValueError(f"the {what} holds NaN or infinity")
    if isinstance(space, Discrete | MultiDiscrete):
        first, counts = categories(space)
        indices = column.reshape(-1, size) - first
        if (strays := (indices < 0) | (indices >= counts) | (indices % 1 != 0)).any():
            raise ValueError(f"the {what} {values[strays.argmax() // size]!r} is not in {space}")
    return column


def _flatten(space: Space, column: Array) -> Array:
    xp = column.__array_namespace__()
    flat = xp.reshape(column, (-1, math.prod(space.shape or ())))
    if not isinstance(space, Discrete | MultiDiscrete):
        return flat
    first, counts = categories(space)
    return one_hot(xp.astype(flat, xp.int64) - xp.asarray(first), tuple(counts))
