"""When evaluations are dear, many candidates are bred and only the promising ones are tried."""

import numpy as np

from gumption.optimize.genes import INTEGER, to_unit
from gumption.optimize.ranking import Indices
from gumption.optimize.space import Points, Space

_MOST_REMEMBERED = 300
_NOISE = 0.1


def promising_first(space: Space, tried: Points, costs: Points, offered: Points) -> Indices:
    """`offered` in order of predicted cost, by kernel regression on the ranks of `costs`."""
    tried, costs = tried[-_MOST_REMEMBERED:], costs[-_MOST_REMEMBERED:]
    ranks = (costs[:, None] > costs).mean(axis=1)
    alike = _likeness(space, np.concatenate([tried, offered]), tried)
    weights = np.linalg.solve(
        alike[: len(tried)] + _NOISE * np.eye(len(tried)), ranks - ranks.mean()
    )
    return np.argsort(alike[len(tried) :] @ weights, kind="stable")


def _likeness(space: Space, rows: Points, columns: Points) -> Points:
    """Mostly gene by gene, since that is what a few trials can show, and partly as a whole."""
    gaps = np.empty((len(rows), len(columns), len(space.genes)))
    for slot, gene in enumerate(space.genes):
        if gene["kind"] <= INTEGER:
            one, other = (
                [to_unit(gene, value) for value in each[:, slot]] for each in (rows, columns)
            )
            gaps[..., slot] = np.subtract.outer(one, other) ** 2
        else:
            gaps[..., slot] = 0.3 * (rows[:, slot, None] != columns[:, slot])
    return np.asarray(np.exp(-gaps / 0.18).mean(axis=2) + 0.3 * np.exp(-gaps.mean(axis=2) / 0.18))
