"""One round of Blackjack, for the environment and for compiled learners alike."""

from typing import NamedTuple

import numpy as np

from gumption.core.draws import below
from gumption.core.kernels import Array, helper, kernel

STAND, HIT = 0, 1
LEAST_CHOICE, DEALER_STANDS, MOST = 12, 17, 21
DECK = (4, 4, 4, 4, 4, 4, 4, 4, 4, 16)
"""How many cards there are of each value, from the ace."""
SHAPE = 32, 11, 2
"""Of an observation: the player's sum, the dealer's card, and a usable ace."""
LONGEST_ROUND = 20

_TABLE = np.dtype([(name, np.int64) for name in ("dealt", "total", "aces", "dealer")])


class Round(NamedTuple):
    table: Array
    """A bit for each card that is out, the player's hand with aces as 1, and the dealer's card."""

    def begin(self, episode: int, anywhere: bool, random: Array) -> int:
        """An ordinary deal can reach every state, so it serves for exploring starts too."""
        return deal(self.table, random)

    def step(self, state: int, action: int, random: Array) -> tuple[int, float, bool, bool]:
        return play(self.table, action, random)


def new_round() -> Round:
    return Round(np.zeros(1, _TABLE))


@helper
def best_sum(total: Array, aces: Array) -> Array:
    """An ace counts 11 where that does not bust the hand."""
    return total + 10 * ((aces > 0) & (total + 10 <= MOST))


@helper
def state_of(total: Array, aces: Array, dealer: Array) -> Array:
    best = best_sum(total, aces)
    return (best * SHAPE[1] + dealer) * SHAPE[2] + (best != total)


@kernel
def deal(table: Array, random: Array) -> int:
    """No one card makes 12, so the player always gets two."""
    hand = table[0]
    hand.dealt = hand.total = hand.aces = 0
    hand.dealer = _draw(hand, random)
    while best_sum(hand.total, hand.aces) < LEAST_CHOICE:
        _hit(hand, random)
    return int(state_of(hand.total, hand.aces, hand.dealer))


@kernel
def play(table: Array, action: int, random: Array) -> tuple[int, float, bool, bool]:
    hand = table[0]
    if action == HIT:
        _hit(hand, random)
        is_bust = hand.total > MOST
        return state_of(hand.total, hand.aces, hand.dealer), -1.0 * is_bust, is_bust, False
    total, aces = hand.dealer, int(hand.dealer == 1)
    while best_sum(total, aces) < DEALER_STANDS:
        card = _draw(hand, random)
        total, aces = total + card, aces + (card == 1)
    reward = payoff(best_sum(hand.total, hand.aces), best_sum(total, aces))
    return state_of(hand.total, hand.aces, hand.dealer), reward, True, False


@helper
def payoff(player: Array, dealer: Array) -> Array:
    return 1.0 * np.sign(player - dealer * (dealer <= MOST))


@helper
def _hit(hand: Array, random: Array) -> None:
    card = _draw(hand, random)
    hand.total += card
    hand.aces += card == 1


@helper
def _draw(hand: Array, random: Array) -> int:
    card = below(random, 52)
    while hand.dealt >> card & 1:
        card = below(random, 52)
    hand.dealt |= 1 << card
    return min(1 + card // 4, 10)
