"""A directed graph as arrays."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gumption.core.errors import unknown_name

Nodes = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Graph:
    name: str
    labels: Sequence[Hashable]
    sources: Nodes
    targets: Nodes
    weights: NDArray[np.float64] | None = None
    directed: bool | None = None
    """None where its source does not say."""

    def both_ways(self) -> Self:
        ends = np.concatenate([[self.sources, self.targets], [self.targets, self.sources]], axis=1)
        weights = None if self.weights is None else np.tile(self.weights, 2)
        return replace(self, sources=ends[0], targets=ends[1], weights=weights)

    @property
    def lists_a_pair_both_ways(self) -> bool:
        back = self.targets.astype(np.int64) * len(self.labels) + self.sources
        return bool(np.isin(back[self.sources != self.targets], self._pairs).any())

    @cached_property
    def adjacency(self) -> tuple[NDArray[np.int64], Nodes, NDArray[np.float64]]:
        """Where each node's edges start, their targets and their weights.

        Of parallel edges, only the cheapest is kept.
        """
        weights = np.ones(len(self.sources)) if self.weights is None else self.weights
        order = np.lexsort((weights, self._pairs))
        kept = order[np.diff(self._pairs[order], prepend=-1) != 0]
        starts = np.searchsorted(self.sources[kept], np.arange(len(self.labels) + 1))
        return starts, self.targets[kept], weights[kept]

    def node(self, label: Any, subject: str = "node") -> int:
        """As it was given, or else as text in any case, if that fits only one."""
        if isinstance(label, Hashable) and label in self._numbers:
            return self._numbers[label]
        for fold in (str, lambda name: str(name).strip().casefold()):
            fits = [node for node, name in enumerate(self.labels) if fold(name) == fold(label)]
            if len(fits) == 1:
                return fits[0]
        raise unknown_name(subject, str(label), map(str, self.labels[:20_000]))

    def named(self, nodes: Any) -> list[Any]:
        names: list[Any] = self._labels.take(nodes).tolist()
        return names

    @cached_property
    def _labels(self) -> NDArray[np.object_]:
        return np.fromiter(self.labels, object, len(self.labels))

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        return {label: node for node, label in enumerate(self.labels)}

    @cached_property
    def _pairs(self) -> NDArray[np.int64]:
        return self.sources.astype(np.int64) * len(self.labels) + self.targets


def numbered(
    ends: Iterable[Hashable], nodes: Iterable[Hashable] = ()
) -> tuple[list[Hashable], Nodes, Nodes]:
    """Labels in order of appearance, then sources and targets, which `ends` gives by turns."""
    numbers = {label: node for node, label in enumerate(nodes)}
    flat = np.array([numbers.setdefault(label, len(numbers)) for label in ends], np.int32)
    return list(numbers), flat[0::2], flat[1::2]
