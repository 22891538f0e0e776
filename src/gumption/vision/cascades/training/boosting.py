"""One stage, by gentle AdaBoost (Friedman, Hastie and Tibshirani 2000)."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.vision.cascades.model import Nodes, Stage
from gumption.vision.cascades.training.splits import Splitter

_ROUNDING = 1e-4
"""A threshold stays this far below a sum that must pass."""


class Boosted(NamedTuple):
    """A stage, and the shares of its own objects and backgrounds that it passes."""

    stage: Stage
    trees: int
    hit_rate: float
    false_alarm: float


def boost(splitter: Splitter, depth: int, hit_rate: float) -> Iterator[Boosted]:
    """The stage after each new tree, without end."""
    labels, is_object = splitter.labels, splitter.labels > 0
    prior = np.where(is_object, 1 / is_object.sum(), 1 / (~is_object).sum())
    totals, trees = np.zeros(len(labels)), []
    while True:
        losses = -labels * totals
        weights = prior * np.exp(losses - losses.max())
        tree, votes = grow(splitter, (weights / weights.sum()).astype(np.float32), depth)
        trees.append(tree)
        totals += votes
        threshold = passing_threshold(totals[is_object], hit_rate)
        passes = totals >= threshold
        stage = Stage(np.concatenate(trees), threshold)
        yield Boosted(stage, len(trees), passes[is_object].mean(), passes[~is_object].mean())


def passing_threshold(totals: NDArray[Any], share: float) -> float:
    """The highest that passes this share of them."""
    failures = math.floor((1 - share) * len(totals) + 1e-9)
    return float(np.float32(np.partition(totals, failures)[failures] - _ROUNDING))


def grow(
    splitter: Splitter, weights: NDArray[np.float32], depth: int
) -> tuple[Nodes, NDArray[Any]]:
    """A regression tree, and its vote on each patch. A leaf is the weighted mean of its labels."""
    nodes, votes = [], np.zeros(len(weights))
    waiting = [(np.ones(len(weights), bool), 1)]
    for place, (inside, level) in enumerate(waiting):
        feature, threshold, _ = splitter.best(weights * inside)
        nodes.append(node := splitter.features.node(feature, threshold))
        is_below = splitter.features.values(feature, splitter.table) < node["threshold"]
        for side, branch in enumerate((inside & is_below, inside & ~is_below)):
            own = weights * branch
            mean = own @ splitter.labels / max(own.sum(), 1e-30)
            if level < depth and own.sum() * (1 - mean**2) > 1e-3:
                node["jumps"][0, side] = len(waiting) - place
                waiting.append((branch, level + 1))
            else:
                node["leaves"][0, side] = votes[branch] = mean
    return np.concatenate(nodes), votes
