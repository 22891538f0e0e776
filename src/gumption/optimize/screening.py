"""When evaluations are dear, many candidates are bred and only the promising ones are tried."""

import numpy as np

from gumption.optimize.genes import INTEGER, to_unit
from gumption.optimize.space import Points, Space

_MOST_REMEMBERED = 300
_NOISE = 0.1
_REACH = 0.14  # The squared distance, in shares of a range, over which costs are alike.
_CURIOSITY = 1.5  # Standard deviations of benefit of the doubt.
_FRESH_GENES = 0.3


def emboldened(children: Points, strangers: Points, random: np.random.Generator) -> Points:
    """With some genes drawn afresh: in a few generations, small mutations get nowhere."""
    shares = random.uniform(0, 2 * _FRESH_GENES, (len(children), 1))
    return np.where(random.random(children.shape) < shares, strangers, children)


def most_promising(
    space: Space, tried: Points, costs: Points, offered: Points, count: int
) -> list[int]:
    """`count` of `offered`, by a Gaussian process on the ranks of `costs` (GP-BUCB).

    Each choice removes the doubt around itself, so the batch spreads out.
    """
    tried, costs = tried[-_MOST_REMEMBERED:], costs[-_MOST_REMEMBERED:]
    everything = _places(space, np.concatenate([tried, offered]))
    cross = _likeness(space, everything, everything[: len(tried)])
    root = np.linalg.cholesky(cross[: len(tried)] + _NOISE * np.eye(len(tried)))
    explained = np.linalg.solve(root, cross[len(tried) :].T)
    expected = np.linalg.solve(root, _standard_ranks(costs)) @ explained
    places, chosen = everything[len(tried) :], list[int]()
    for _ in range(min(count, len(offered))):
        doubt = np.maximum(1 - (explained**2).sum(axis=0), 0)
        hope = expected - _CURIOSITY * np.sqrt(doubt)
        hope[chosen] = np.inf
        chosen.append(best := int(hope.argmin()))
        shared = _likeness(space, places, places[[best]])[:, 0] - explained[:, best] @ explained
        explained = np.vstack([explained, shared / np.sqrt(doubt[best] + _NOISE)])
    return chosen


def _standard_ranks(costs: Points) -> Points:
    from scipy.special import ndtri

    below, level = (
        (compare(costs[:, None], costs)).sum(axis=1) for compare in (np.greater, np.equal)
    )
    return np.asarray(ndtri((below + level / 2) / len(costs)))


def _places(space: Space, points: Points) -> Points:
    """Numbers as shares of their ranges."""
    places = points.copy()
    for slot in np.flatnonzero(space.genes["kind"] <= INTEGER):
        places[:, slot] = [to_unit(space.genes[slot], value) for value in points[:, slot]]
    return places


def _likeness(space: Space, rows: Points, columns: Points) -> Points:
    """Partly gene by gene, since that is what a few trials can show, and partly as a whole."""
    gaps = (rows[:, None] - columns) ** 2
    gaps = np.where(space.genes["kind"] <= INTEGER, gaps, 0.3 * (gaps > 0)) / _REACH
    return np.asarray((np.exp(-gaps).mean(axis=2) + np.exp(-gaps.mean(axis=2))) / 2)
