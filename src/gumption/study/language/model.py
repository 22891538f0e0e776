"""A smoothed n-gram model, in sorted arrays.

An n-gram's key is the number of its first n - 1 words times the vocabulary's size, plus its last
word. Its own number is that key's place among the keys of its order.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SMOOTHINGS = ("kneser-ney", "laplace")
START, END, UNSEEN = range(3)
END_WORD = "</s>"

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Sentences = Sequence[Sequence[str]]


class _Order(NamedTuple):
    keys: Ints
    counts: Ints
    """In the text."""
    own: Floats
    """For each n-gram, its probability before the order below adds its share."""
    leftover: Floats
    """For each context, the share of the order below. One more at the end serves an unseen one."""


class NgramModel:
    """Interpolated Kneser-Ney with three discounts (Chen and Goodman 1999), or add-one.

    Below single words lies an even spread over the vocabulary and one unseen word, so nothing is
    impossible.
    """

    def __init__(self, sentences: Sentences, order: int, smoothing: str) -> None:
        self.order, self._is_laplace = order, smoothing == "laplace"
        numbers = defaultdict[object, int](count(3).__next__)
        tokens, real = self._padded(
            sentences, map(numbers.__getitem__, chain.from_iterable(sentences))
        )
        self._numbers = dict(numbers)
        self.vocabulary = ["<s>", END_WORD, "<unseen>", *map(str, numbers)]
        self.orders: list[_Order] = []
        levels, grams = list[tuple[Ints, Ints]](), np.zeros(len(tokens), np.int64)
        for _ in range(order):
            keys, grams = np.unique(self._keys(grams, tokens), return_inverse=True)
            levels.append((keys, grams[real]))
        contexts = 1
        for length, (keys, seen) in enumerate(levels, start=1):
            counts = weights = np.bincount(seen, minlength=len(keys))
            if length < order:
                # A lower order counts the different words that came before, where any could.
                shorter = np.full(len(levels[length][0]), len(keys))
                shorter[levels[length][1]] = seen
                opens = np.zeros(len(keys), bool)
                opens[seen[np.roll(tokens, length - 1)[real] == START]] = True
                weights = np.where(
                    opens, counts, np.bincount(shorter, minlength=len(keys) + 1)[:-1]
                )
            self.orders.append(_Order(keys, counts, *self._smoothed(keys, weights, contexts)))
            contexts = len(keys)

    def log_chances(self, sentences: Sentences) -> Floats:
        """Of each word, and of each sentence's end."""
        tokens, real = self._padded(sentences, self._known(chain.from_iterable(sentences)))
        return np.log(self._chances(tokens)[real])

    def perplexity(self, sentences: Sentences) -> float:
        return math.exp(-self.log_chances(sentences).mean())

    def unseen_share(self, sentences: Sentences) -> float:
        return float(
            np.mean(np.fromiter(self._known(chain.from_iterable(sentences)), int) == UNSEEN)
        )

    def next_chances(self, before: Sequence[str]) -> Floats:
        """For each word in the vocabulary, after these words at the start of a sentence."""
        context = [*[START] * self.order, *self._known(before)][len(before) + 1 :]
        rows = np.tile([*context, 0], (len(self.vocabulary), 1))
        rows[:, -1] = np.arange(len(rows))
        chances = self._chances(rows.ravel())[self.order - 1 :: self.order]
        chances[START] = 0
        return chances

    def commonest(self, length: int, most: int) -> list[tuple[str, int]]:
        """Of the n-grams that lie within a sentence."""
        found, level = [], self.orders[length - 1]
        for gram in np.argsort(-level.counts, kind="stable").tolist():
            times, tokens = int(level.counts[gram]), []
            for lower in reversed(self.orders[:length]):
                gram, token = divmod(int(lower.keys[gram]), len(self.vocabulary))
                tokens.append(token)
            if min(tokens) > UNSEEN:
                found.append((" ".join(self.vocabulary[token] for token in tokens[::-1]), times))
            if len(found) == most:
                break
        return found

    def _known(self, words: Iterable[str]) -> list[int]:
        return [self._numbers.get(word, UNSEEN) for word in words]

    def _padded(
        self, sentences: Sentences, numbers: Iterable[int]
    ) -> tuple[Ints, NDArray[np.bool_]]:
        """All the sentences end to end, and which tokens are to be predicted."""
        lengths = np.fromiter(map(len, sentences), np.int64)
        tokens = np.full(lengths.sum() + self.order * len(lengths), START)
        offsets = (self.order * np.arange(1, len(lengths) + 1) - 1).repeat(lengths)
        tokens[np.arange(len(offsets)) + offsets] = np.fromiter(numbers, np.int64, len(offsets))
        tokens[(lengths + self.order).cumsum() - 1] = END
        return tokens, tokens != START

    def _keys(self, shorter: Ints, tokens: Ints) -> Ints:
        return np.roll(shorter, 1) * len(self.vocabulary) + tokens

    def _smoothed(self, keys: Ints, counts: Ints, contexts: int) -> tuple[Floats, Floats]:
        context, outcomes = keys // len(self.vocabulary), len(self.vocabulary) - 1
        totals = np.bincount(context, counts, contexts + 1)
        if self._is_laplace:
            return counts / (totals + outcomes)[context], outcomes / (totals + outcomes)
        taken = _discounts(counts)[counts.clip(max=3)]
        leftover = np.where(
            totals > 0, np.bincount(context, taken, contexts + 1) / totals.clip(1), 1
        )
        return (counts - taken) / totals.clip(1)[context], leftover

    def _chances(self, tokens: Ints) -> Floats:
        even = np.full(len(tokens), 1 / (len(self.vocabulary) - 1))
        chances, grams = even, np.zeros(len(tokens), np.int64)
        for level in self.orders:
            keys, context = self._keys(grams, tokens), np.roll(grams, 1)
            grams = level.keys.searchsorted(keys).clip(max=len(level.keys) - 1)
            is_seen = level.keys[grams] == keys
            below = even if self._is_laplace else chances
            chances = level.own[grams] * is_seen + level.leftover[context] * below
            grams[~is_seen] = -1
        return chances


def _discounts(counts: Ints) -> Floats:
    """For counts of 0, 1, 2, and 3 or more. A text too small to show them gets the usual 0.75."""
    rarest = np.bincount(counts.clip(max=5), minlength=6)[1:5]
    if not rarest.all():
        return np.array([0, 0.75, 0.75, 0.75])
    times = np.arange(1, 4)
    estimates = (
        times - (times + 1) * rarest[0] / (rarest[0] + 2 * rarest[1]) * rarest[1:] / rarest[:-1]
    )
    return np.array([0, *estimates.clip(0.1, times)])
