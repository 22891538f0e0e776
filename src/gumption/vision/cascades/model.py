"""A cascade is stages of small trees, whose nodes each test one Haar feature."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gumption.vision.boxes import Size

NODE = np.dtype(
    [
        # The feature: weighted sums over up to three boxes, over the window's deviation and area.
        ("boxes", np.int32, (3, 4)),
        ("weights", np.float32, 3),
        ("tilted", np.bool_),
        # Below the threshold, a window takes the first of two branches.
        ("threshold", np.float32),
        # A branch leads this many nodes on or, with 0, ends in its leaf.
        ("jumps", np.int32, 2),
        ("leaves", np.float32, 2),
    ]
)
Nodes = NDArray[np.void]

MAX_SIDE = 256
"""So that a window's sum of squares fits 32 bits."""


@dataclass(frozen=True, eq=False)
class Stage:
    """A window passes if the leaves that it reaches add up to the threshold."""

    nodes: Nodes
    """Tree after tree, each with its root first."""
    threshold: float

    @property
    def roots(self) -> NDArray[np.bool_]:
        places, branches = self.nodes["jumps"].nonzero()
        roots = np.ones(len(self.nodes), bool)
        roots[places + self.nodes["jumps"][places, branches]] = False
        return roots

    @property
    def trees(self) -> list[Nodes]:
        return np.split(self.nodes, np.flatnonzero(self.roots)[1:])


@dataclass(frozen=True, eq=False)
class Cascade:
    window: Size
    stages: tuple[Stage, ...] = ()

    @property
    def nodes(self) -> Nodes:
        return np.concatenate([np.zeros(0, NODE), *(stage.nodes for stage in self.stages)])

    def with_stage(self, stage: Stage) -> Self:
        return replace(self, stages=(*self.stages, stage))


def corners(boxes: NDArray[Any], tilted: NDArray[np.bool_]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The x and y of four corners. A box's sum is first - second - third + fourth.

    A tilted box hangs from its top corner: its width runs down to the right, and its height down
    to the left.
    """
    x, y, width, height = np.moveaxis(boxes, -1, 0)
    upright = [[x, x + width, x, x + width], [y, y, y + height, y + height]]
    turned = [
        [x, x - height, x + width, x + width - height],
        [y, y + height, y + width, y + width + height],
    ]
    across, down = np.moveaxis(np.where(tilted[..., None], turned, upright), 1, -1)
    return across, down
