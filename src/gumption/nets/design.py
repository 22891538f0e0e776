"""The shape of a network, as users set it."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval, Len

from gumption.core.errors import InputError
from gumption.core.settings import Count, Fraction, Natural
from gumption.nets.layers import Activation
from gumption.nets.recurrent import Cell

Width = Annotated[int, Interval(ge=2, le=4096)]
Picture = tuple[int, int, int]
"""Channels, height and width."""


@dataclass(frozen=True, kw_only=True)
class Design:
    hidden: Annotated[tuple[Width, ...], Len(0, 16)] = (64, 64)
    activation: Annotated[tuple[Activation, ...], Len(1, 16)] = ("relu",)
    """For each hidden layer; the last serves for the rest. Convolutions take the first."""
    slope: Fraction = 0.01
    layer_norm: bool = True
    convolutions: tuple[tuple[Width, Count, Count], ...] = ((16, 4, 4), (32, 2, 2), (16, 3, 1))
    """Channels, kernel and stride of each layer that a picture passes through."""
    pooling: bool = False
    """Shrink by taking maxima, in place of striding."""
    differences: bool = False
    """Show earlier frames as their difference from the latest, so that movement stands out."""
    placed_channels: Natural | None = None
    """If set, each last channel gives its peak anywhere in the picture, and only this many also
    give a value for each place. What is learned in one place then holds in all."""
    memory: Cell | None = None
    memory_size: Width = 32

    def activation_at(self, depth: int) -> Activation:
        return self.activation[min(depth, len(self.activation) - 1)]

    def picture_features(self, picture: Picture) -> int:
        channels, height, width = self.convolved(picture)[-1]
        if self.placed_channels is None:
            return channels * height * width
        return channels + min(channels, self.placed_channels) * height * width

    def convolved(self, picture: Picture) -> list[Picture]:
        """The picture's shape as it enters each convolution, and as it leaves the last."""
        shapes = [picture]
        for channels, kernel, stride in self.convolutions:
            if kernel % stride and not self.pooling:
                raise InputError(f"convolutions: stride {stride} must divide kernel {kernel}.")
            spare = 1 if self.pooling else stride
            height, width = ((side - kernel + spare) // stride for side in shapes[-1][1:])
            if min(height, width) < 1:
                raise InputError(f"convolutions shrink a picture of {picture[1:]} to nothing.")
            shapes.append((channels, height, width))
        return shapes
