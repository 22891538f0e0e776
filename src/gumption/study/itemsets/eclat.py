"""Frequent itemsets by intersecting sets of baskets (Zaki 2000).

Each itemset is found from its rarest item, on bits for that item's baskets alone. That keeps the
bits few where baskets are sparse, and the intersections quick where they are dense.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gumption.core.bits import count_bits
from gumption.core.kernels import Array, allocating_kernel

NOTHING = -1


class Itemsets(NamedTuple):
    """Each is an earlier one, or NOTHING, and one more item."""

    parents: Array
    items: Array
    counts: Array
    is_complete: bool


class _Index(NamedTuple):
    """Items are numbered from the rarest."""

    starts: Array
    items: Array
    """By basket, in rising order."""
    firsts: Array
    places: Array
    """By item, where it stands in `items`."""
    owners: Array


def frequent_itemsets(
    sizes: Array,
    items: Array,
    least: int,
    longest: int,
    most: int,
    must_stop: Callable[[int], bool],
) -> Itemsets:
    """`items` holds the baskets end to end. An itemset must be in `least` of them."""
    index, names = _index(sizes, items, least)
    found, total, first = [np.zeros((0, 3), np.int64)], 0, 0
    while first < len(names) and total <= most and not must_stop(total):
        rows, first = _mine(index, first, least, longest, total, most + 1)
        found.append(rows)
        total += len(rows)
    parents, ranks, counts = np.concatenate(found)[:most].T
    return Itemsets(parents, names[ranks], counts, first == len(names) and total <= most)


@allocating_kernel
def _index(sizes: Array, items: Array, least: int) -> tuple[_Index, Array]:
    """Two counting sorts, which also drop repeats within a basket and items that are too rare."""
    kinds = items.max() + 1
    counts, last_in = np.zeros(kinds, np.int64), np.full(kinds, NOTHING)
    baskets, place = np.full(len(items), NOTHING, np.int32), 0
    for basket, size in enumerate(sizes):
        for item in items[place : place + size]:
            if last_in[item] != basket:
                last_in[item], baskets[place] = basket, basket
                counts[item] += 1
            place += 1
    names = np.argsort(counts, kind="mergesort")[(counts < least).sum() :]
    firsts, next_of = np.zeros(len(names) + 1, np.int64), np.full(kinds, NOTHING)
    for rank, item in enumerate(names):
        next_of[item], firsts[rank + 1] = firsts[rank], firsts[rank] + counts[item]
    owners, starts = np.empty(firsts[-1], np.int32), np.zeros(len(sizes) + 2, np.int64)
    for place, item in enumerate(items):
        if baskets[place] != NOTHING and next_of[item] != NOTHING:
            owners[next_of[item]] = baskets[place]
            next_of[item] += 1
            starts[baskets[place] + 2] += 1
    starts, ranked, places = starts.cumsum(), np.empty_like(owners), np.empty(len(owners), np.int64)
    for rank in range(len(names)):
        for entry in range(firsts[rank], firsts[rank + 1]):
            places[entry] = starts[owners[entry] + 1]
            ranked[places[entry]] = rank
            starts[owners[entry] + 1] += 1
    return _Index(starts, ranked, firsts, places, owners), names


@allocating_kernel
def _mine(
    index: _Index, first: int, least: int, longest: int, done: int, most: int
) -> tuple[Array, int]:
    """Rows of parent, item and count, from item `first` on, and the item to go on with."""
    found, work = [(0, 0, 0)][:0], 0
    while first + 1 < len(index.firsts) and done + len(found) < most and work < 20_000_000:
        found.append((NOTHING, first, index.firsts[first + 1] - index.firsts[first]))
        work += 50 * found[-1][2]
        stack = [(done + len(found) - 1, 2, 0, *_companions(index, first, least))]
        while stack and longest > 1 and done + len(found) < most:
            parent, length, turn, items, counts, bits = stack.pop()
            if turn < len(items):
                found.append((parent, items[turn], counts[turn]))
                stack.append((parent, length, turn + 1, items, counts, bits))
                if length < longest:
                    work += bits.size
                    larger = _intersected(items, bits, turn, least)
                    stack.append((done + len(found) - 1, length + 1, 0, *larger))
        first += 1
    rows = np.empty((len(found), 3), np.int64)
    for place, (parent, item, count) in enumerate(found):
        rows[place, 0], rows[place, 1], rows[place, 2] = parent, item, count
    return rows, first


@allocating_kernel
def _companions(index: _Index, first: int, least: int) -> tuple[Array, Array, Array]:
    """The commoner items that are frequent beside this one, with their counts and their bits."""
    begin, end = index.firsts[first], index.firsts[first + 1]
    counts = np.zeros(len(index.firsts), np.int64)
    for entry in range(begin, end):
        for item in index.items[index.places[entry] + 1 : index.starts[index.owners[entry] + 1]]:
            counts[item] += 1
    items = np.flatnonzero(counts >= least)
    row_of = np.full(len(counts), len(items))  # The extra row takes the rest.
    for row, item in enumerate(items):
        row_of[item] = row
    bits = np.zeros((len(items) + 1, (end - begin + 63) // 64), np.uint64)
    for entry in range(begin, end if len(items) > 1 else begin):
        word, bit = (entry - begin) // 64, np.uint64(1) << np.uint64((entry - begin) % 64)
        for item in index.items[index.places[entry] + 1 : index.starts[index.owners[entry] + 1]]:
            bits[row_of[item], word] |= bit
    return items, counts[items], bits[:-1]


@allocating_kernel
def _intersected(items: Array, bits: Array, turn: int, least: int) -> tuple[Array, Array, Array]:
    rest, kept = len(items) - turn - 1, 0
    chosen, counts = np.empty(rest, np.int64), np.empty(rest, np.int64)
    shared = np.empty((rest, bits.shape[1]), np.uint64)
    for other in range(turn + 1, len(items)):
        count = 0
        for word in range(bits.shape[1]):
            shared[kept, word] = both = bits[turn, word] & bits[other, word]
            count += count_bits(both)
        chosen[kept], counts[kept] = items[other], count
        kept += count >= least
    return chosen[:kept], counts[:kept], shared[:kept]
