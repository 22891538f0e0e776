"""The sizes of what an agent sees and does, and the step from stored rows to network inputs."""

import math
from typing import NamedTuple

import numpy as np

from gumption.nets.design import Picture
from gumption.nets.layers import Array
from gumption.nets.network import Inputs
from gumption.rl.normaliser import Normaliser

_FORBIDDEN = -1e9
_SMALL_TASK = 16


class Window(NamedTuple):
    """Encoded observations up to the present, oldest first along the last axis but one."""

    rows: Array
    real: Array
    """False for padding before the episode began."""
    state: Array
    """The actor's memory before the first real row."""


class Percept(NamedTuple):
    inputs: Inputs
    allowed: Array
    """The action mask, or None."""


class Layout(NamedTuple):
    """An encoded observation is one row: pixels, then features, then any action mask."""

    picture: Picture | None
    measurements: int
    flags: int
    """Features that stand for a category."""
    choices: tuple[int, ...]
    """How many options each part of a discrete action has. Empty for a Box."""
    dimensions: int
    """Of a Box action."""
    masked: bool

    @property
    def pixels(self) -> int:
        return math.prod(self.picture) if self.picture else 0

    @property
    def features(self) -> int:
        return self.measurements + self.flags

    @property
    def actions(self) -> int:
        """Options or dimensions, all told."""
        return sum(self.choices) + self.dimensions

    @property
    def is_large(self) -> bool:
        """Whether the defaults should settle in for a longer job."""
        return self.measurements + self.actions > _SMALL_TASK

    @property
    def feature_columns(self) -> slice:
        return slice(self.pixels, self.pixels + self.features)

    @property
    def width(self) -> int:
        return self.pixels + self.features + self.masked * self.actions

    def perceive(self, window: Window, normaliser: Normaliser) -> Percept:
        rows, xp = window.rows, window.rows.__array_namespace__()
        has_padding = rows.shape[-2] > 1
        vector = pixels = None
        if self.features:
            vector = normaliser.apply(xp.astype(rows[..., self.feature_columns], xp.float32))
            if has_padding:
                vector = vector * xp.astype(window.real[..., None], xp.float32)
        if self.picture:
            pixels = xp.astype(rows[..., : self.pixels], xp.uint8, copy=False)
            pixels = xp.reshape(pixels, (-1, *rows.shape[1:-1], *self.picture))
        inputs = Inputs(vector, pixels, window.real, window.state)
        return Percept(inputs, self.allowed(rows[..., -1, :]))

    def allowed(self, rows: Array) -> Array:
        return rows[..., self.feature_columns.stop :] > 0 if self.masked else None

    def by_choice(self, scores: Array, allowed: Array) -> Array:
        """Scores as (batch, choice, option), with forbidden and absent options far below."""
        xp, scores = scores.__array_namespace__(), forbid(scores, allowed)
        if len(set(self.choices)) == 1:
            return xp.reshape(scores, (-1, len(self.choices), self.choices[0]))
        counts = np.array(self.choices)
        options = np.arange(counts.max())
        exists = options < counts[:, None]
        columns = np.where(exists, (counts.cumsum() - counts)[:, None] + options, 0)
        padded = xp.take(scores, xp.asarray(columns.ravel()), axis=1)
        return forbid(xp.reshape(padded, (-1, *columns.shape)), xp.asarray(exists))

    def for_critic(self, action: Array) -> Array:
        """An action as numbers that a critic can take: one-hot, or within its bounds."""
        xp = action.__array_namespace__()
        return one_hot(action, self.choices) if self.choices else xp.clip(action, -1.0, 1.0)

    def noise(self, shape: tuple[int, ...], random: np.random.Generator) -> Array:
        """What it takes to sample `shape` actions: Gumbel draws for choices, or else normal."""
        if self.choices:
            size = (*shape, len(self.choices), max(self.choices))
            return random.gumbel(size=size).astype(np.float32)
        return random.standard_normal((*shape, self.dimensions), np.float32)


def forbid(scores: Array, allowed: Array) -> Array:
    if allowed is None:
        return scores
    return scores.__array_namespace__().where(allowed, scores, _FORBIDDEN)


def one_hot(indices: Array, counts: tuple[int, ...]) -> Array:
    """Column i of `indices` becomes `counts[i]` flags."""
    xp = indices.__array_namespace__()
    owners = xp.asarray(np.repeat(np.arange(len(counts)), counts))
    options = xp.asarray(np.concatenate([np.arange(count) for count in counts]))
    return xp.astype(xp.take(indices, owners, axis=1) == options, xp.float32)
