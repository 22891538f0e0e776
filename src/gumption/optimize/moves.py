"""Small changes to a point. They are every local search's neighbours, and all mutations."""

import math
from typing import NamedTuple

import numpy as np

from gumption.core.draws import below, normal, uniform
from gumption.core.kernels import Array, allocating_kernel, kernel
from gumption.optimize.genes import CHOICE, INTEGER, ORDER, from_unit, to_unit

NOTHING, SET, REVERSE, SWAP, ROTATE = range(5)

NUMBER_MOVES = 4  # Down and up, by a jump and by the least step.
_LONGEST_SHIFT = 3
ORDER_MOVES = 2 * (1 + _LONGEST_SHIFT) + 1  # For each partner.
_WIDEST_JUMP = 0.3


class Move(NamedTuple):
    """SET puts `value` in slot `first`. REVERSE turns slots `first` to `last` around.

    SWAP exchanges those two. ROTATE brings `middle` to `last` in front of those from `first`.
    """

    kind: int
    first: int
    middle: int
    last: int
    value: float


class Position(NamedTuple):
    """A point, and what it takes to move from it."""

    genes: Array
    near: Array
    point: Array
    place: Array
    """The slot of each item of a permutation."""


@kernel
def decades_after(evaluations: int, slots: int) -> float:
    """How many powers of ten a number's jumps span. Finer ones pay only as a search matures."""
    return 0.5 + 2 * math.log10(1 + evaluations / (20 * slots))


@kernel
def locate(at: Position) -> None:
    for slot, gene in enumerate(at.genes):
        if gene.kind == ORDER:
            at.place[gene.start + int(at.point[slot])] = slot


@kernel
def nth_move(at: Position, slot: int, option: int, decades: float, random: Array) -> Move:
    """One of the slot's moves. Its kind is NOTHING if it would change nothing."""
    gene, value = at.genes[slot], at.point[slot]
    if gene.kind == ORDER:
        partner, variant = option // ORDER_MOVES, option % ORDER_MOVES
        item = at.near[gene.start + int(value), partner] if at.near[slot, 0] >= 0 else partner
        return _joining(gene, slot, at.place[gene.start + item], variant)
    sign = 2 * (option & 1) - 1
    if gene.kind == CHOICE:
        new = float(option + (option >= value))
    elif gene.kind == INTEGER and option >= 2:
        new = min(max(value + sign, gene.low), gene.high)
    else:
        jump = _WIDEST_JUMP * abs(normal(random)) * 10 ** (-decades * uniform(random))
        new = from_unit(gene, to_unit(gene, value) + sign * jump)
    return Move(NOTHING if new == value else SET, slot, slot, slot, new)


@kernel
def random_move(at: Position, decades: float, random: Array) -> Move:
    while True:
        slot = below(random, len(at.genes))
        move = nth_move(at, slot, below(random, at.genes[slot].moves), decades, random)
        if move.kind != NOTHING:
            return move


@kernel
def make(at: Position, move: Move) -> None:
    if move.kind == SET:
        at.point[move.first] = move.value
    elif move.kind == SWAP:
        _exchange(at, at.genes[move.first].start, move.first, move.last)
    elif move.kind == REVERSE:
        _reverse(at, move.first, move.last)
    elif move.kind == ROTATE:
        _reverse(at, move.first, move.middle - 1)
        _reverse(at, move.middle, move.last)
        _reverse(at, move.first, move.last)


@kernel
def unmake(at: Position, move: Move, value: float) -> None:
    """`value` is what the move's first slot held before."""
    middle = move.first + move.last + 1 - move.middle
    make(at, Move(move.kind, move.first, middle, move.last, value))


@allocating_kernel
def mutate(
    genes: Array, near: Array, points: Array, counts: Array, decades: float, random: Array
) -> None:
    """Make `counts[i]` random moves in `points[i]`."""
    place = np.zeros(len(genes), np.int64)
    for index in range(len(points)):
        at = Position(genes, near, points[index], place)
        locate(at)
        for _ in range(counts[index]):
            make(at, random_move(at, decades, random))


@kernel
def _joining(gene: Array, slot: int, other: int, variant: int) -> Move:
    """A move that brings the item at `slot` just after the one at `other`, or just before it."""
    length, after = variant >> 1, variant & 1
    middle, kind = 0, REVERSE
    if length == 0:
        first, last = min(slot, other) + after, max(slot, other) + after - 1
    elif length <= _LONGEST_SHIFT:
        start = slot if after else slot + 1 - length
        cut, kind = other + after, ROTATE
        first, last = min(start, cut), max(start + length, cut) - 1
        middle = start if cut < start else start + length
        kind = kind if cut < start or cut > start + length else NOTHING
    else:
        beside = other + 1 if other + 1 < gene.stop else gene.start
        first, last, kind = min(slot, beside), max(slot, beside), SWAP
    fits = gene.start <= first < last < gene.stop
    return Move(kind if fits else NOTHING, first, middle, last, 0.0)


@kernel
def _reverse(at: Position, first: int, last: int) -> None:
    start = at.genes[first].start
    for step in range((last - first + 1) // 2):
        _exchange(at, start, first + step, last - step)


@kernel
def _exchange(at: Position, start: int, first: int, second: int) -> None:
    one, other = at.point[first], at.point[second]
    at.point[first], at.point[second] = other, one
    at.place[start + int(other)], at.place[start + int(one)] = first, second
