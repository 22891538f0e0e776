"""Blackjack with nothing sampled.

From one deck, the odds depend on which cards make up a sum. So the model's states are whole hands,
of which a player sees only the sum and whether an ace counts 11.
"""

import math
from collections import Counter
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gumption.rl.blackjack import rules
from gumption.rl.blackjack.rules import DECK, HIT, MOST, SHAPE, STAND, best_sum
from gumption.rl.mdps.mdp import Floats, from_outcomes
from gumption.rl.mdps.model import Model

Hands = NDArray[np.int64]
"""Rows of how many cards of each value, from the ace."""

_VALUES = np.arange(1, len(DECK) + 1)
_IMPOSSIBLE = -1e4  # The logarithm of no chance, in a form that survives a product with zero.


def is_blackjack(model: Model) -> bool:
    return model.best_actions is not None


@cache
def blackjack_model() -> Model:
    """The dealer's card never changes within a round, so it is ten smaller models side by side."""
    hands, after_hit = _hands()
    parts = [_against(dealer, hands, after_hit) for dealer in _VALUES.tolist()]
    firsts = np.cumsum([0, *(len(part.start) for part in parts)])

    def joined(pick: Any) -> Any:
        return np.concatenate(
            [pick(part, first) for part, first in zip(parts, firsts, strict=False)]
        )

    mdp = from_outcomes(
        (firsts[-1], 2),
        joined(lambda part, first: part.mdp.pair // 2 + first),
        joined(lambda part, _: part.mdp.pair % 2),
        joined(lambda part, _: part.mdp.probability),
        joined(lambda part, first: part.mdp.following + first),
        joined(lambda part, _: part.mdp.reward),
        joined(lambda part, _: part.mdp.ends),
    )
    start, observed = joined(lambda part, _: part.start), joined(lambda part, _: part.observed)
    best = np.sum([_best_actions(part) for part in parts], axis=0)
    return replace(parts[0], mdp=mdp, start=start, observed=observed, best_actions=best)


def _hands() -> tuple[Hands, NDArray[np.int64]]:
    """Every hand that is not bust, smallest first, and what each card makes of it, or -1."""
    found = [(0,) * len(DECK)]
    numbers, after_hit = {found[0]: 0}, []
    for hand in found:
        room = MOST - sum(value * count for value, count in enumerate(hand, start=1))
        after_hit.append(row := [-1] * len(DECK))
        for card in range(min(room, len(DECK))):
            if hand[card] < DECK[card]:
                if (larger := _with(hand, card)) not in numbers:
                    numbers[larger] = len(found)
                    found.append(larger)
                row[card] = numbers[larger]
    return np.array(found), np.array(after_hit)


def _with(hand: tuple[int, ...], card: int) -> tuple[int, ...]:
    return (*hand[:card], hand[card] + 1, *hand[card + 1 :])


def _against(dealer: int, hands: Hands, after_hit: NDArray[np.int64]) -> Model:
    left = np.subtract(DECK, dealer == _VALUES) - hands
    chances = left / left.sum(axis=1, keepdims=True)
    totals = hands @ _VALUES
    chooses = best_sum(totals, hands[:, 0]) >= rules.LEAST_CHOICE
    dealt = np.zeros(len(hands))
    dealt[0] = DECK[dealer - 1] / sum(DECK)
    for hand in np.flatnonzero(~chooses):  # No card can bust it.
        np.add.at(dealt, after_hit[hand], dealt[hand] * chances[hand].clip(0))
    kept = np.flatnonzero(chooses & (left >= 0).all(axis=1))
    count, busts = len(kept), after_hit[kept] < 0
    following = np.searchsorted(kept, after_hit[kept]) * (chances[kept] > 0)
    standing = _standing(best_sum(totals, hands[:, 0])[kept], left[kept], dealer)
    mdp = from_outcomes(
        (count, 2),
        np.arange(count).repeat(1 + len(DECK)),
        np.tile([STAND, *[HIT] * len(DECK)], count),
        *(
            np.column_stack([np.broadcast_to(stand, count), hit]).ravel()
            for stand, hit in (
                (1, chances[kept]),
                (0, following),
                (standing, -1 * busts),
                (1, busts),
            )
        ),
    )
    observed = rules.state_of(totals[kept], hands[kept, 0], dealer)
    return Model(mdp, dealt[kept], rules.LONGEST_ROUND, observed, math.prod(SHAPE))


def _standing(sums: NDArray[np.int64], left: Hands, dealer: int) -> Floats:
    """The mean reward for each hand. Every order of the same draws is as likely as any other."""
    draws, orders, finals = _dealer_draws(dealer)
    sizes, depth = draws.sum(axis=1), np.arange(draws.sum(axis=1).max())
    piles = np.column_stack([left, left.sum(axis=1)])[..., None] - depth
    log_piles = np.where(piles > 0, np.log(piles.clip(1)), _IMPOSSIBLE)
    taken = np.column_stack([draws, sizes])[..., None] > depth
    signs = np.array([*[1.0] * len(DECK), -1.0])[:, None]
    used = taken.any(axis=0)
    chances = np.exp((log_piles * signs)[:, used] @ taken[:, used].T.astype(float))
    endings = np.unique(finals)
    by_ending = chances @ (orders[:, None] * (finals[:, None] == endings))
    return np.asarray((by_ending * rules.payoff(sums[:, None], endings)).sum(axis=1))


def _dealer_draws(dealer: int) -> tuple[Hands, Floats, NDArray[np.int64]]:
    """Each set of cards that the dealer can draw, in how many orders, and the sum that it makes."""
    drawing = Counter({((0,) * len(DECK), dealer): 1})
    finished = Counter[tuple[tuple[int, ...], int]]()
    while drawing:
        before, drawing = drawing, Counter()
        for (cards, total), orders in before.items():
            if (best := best_sum(total, cards[0] + (dealer == 1))) >= rules.DEALER_STANDS:
                finished[cards, best] += orders
                continue
            for card in range(len(DECK)):
                if cards[card] < DECK[card]:
                    drawing[_with(cards, card), total + card + 1] += orders
    draws, finals = zip(*finished, strict=True)
    return np.array(draws), np.array(list(finished.values()), float), np.array(finals)


def _best_actions(model: Model) -> NDArray[np.intp]:
    """By branch and bound. A player who could tell hands apart does at least as well.

    Where that player treats two hands that look alike differently, each action is tried for both.
    """
    best_value, best = -math.inf, np.zeros(model.observations, np.intp)
    pending = [model.mdp.allowed]
    while pending:
        mdp = model.mdp.allowing(pending.pop())
        values = model.optimal_values(mdp)
        if (bound := float(model.start @ values)) <= best_value:
            continue
        hits = mdp.backup(values, 1).argmax(axis=1)
        votes = [np.bincount(model.observed, hits == each, model.observations) for each in (0, 1)]
        if not (doubt := np.minimum(*votes)).any():
            best_value, best = bound, (votes[HIT] > 0).astype(np.intp)
            continue
        split = doubt.argmax()
        for ruled_out in sorted((STAND, HIT), key=lambda action: -votes[action][split]):
            pending.append(allowed := mdp.allowed.copy())
            allowed[model.observed == split, ruled_out] = False
    return best
