"""Connect Four on bitboards.

A column is a byte, with its bottom cell lowest. A state is one int, in which each column has a 1
above its stones, and below that a 1 for each stone of the side to move.
"""

from typing import Any, NamedTuple

from gumption.core.bits import count_bits
from gumption.core.errors import InputError
from gumption.core.kernels import Array, helper

COLUMNS, ROWS = 7, 6
CELLS = COLUMNS * ROWS

EMPTY = _BOTTOM = 0x01_01_01_01_01_01_01
_BOARD = 0b111111 * _BOTTOM
_EVEN_ROWS = 0b101010 * _BOTTOM  # Counting from 1.
_CENTRES = 0x00_00_00_3F_00_00_00, 0x00_00_1E_1E_1E_00_00, 0x00_0C_3F_3F_3F_0C_00


class Boards(NamedTuple):
    """Its `Tree`. A win is worth 22 less the winner's stones, as Pascal Pons scores it."""

    def side(self, state: int) -> int:
        return 1 - 2 * (count_bits(stones(state)[1]) & 1)

    def bounds(self, state: int) -> tuple[float, float]:
        mine, taken = stones(state)
        left, theirs = CELLS - count_bits(taken), mine ^ taken
        if has_four(theirs):
            low = high = -(left // 2 + 1)
        elif not left:
            low = high = 0
        elif _threats(mine, taken) & (taken + _BOTTOM):
            low = high = (left + 1) // 2
        elif not _safe_moves(theirs, taken):
            low = high = -(left // 2)
        else:
            low, high = -(max(left - 2, 0) // 2), (left - 1) // 2
            if not left & 1:
                high = min(high, _against_follow_up(mine, taken))
        return float(low), float(high)

    def guess(self, state: int) -> float:
        """Between −1 and 1, so that any true win is better."""
        mine, taken = stones(state)
        own_rows = _EVEN_ROWS if count_bits(taken) & 1 else ~_EVEN_ROWS
        lead = _standing(mine, taken, own_rows) - _standing(mine ^ taken, taken, ~own_rows)
        return min(max(lead, -255), 255) / 256

    def branch(self, state: int, children: Array, weights: Array, at: int, ranks: bool) -> int:
        """Only a win if there is one, and no move that loses at once unless all do."""
        mine, taken = stones(state)
        theirs, playable = mine ^ taken, (taken + _BOTTOM) & _BOARD
        moves = _threats(mine, taken) & playable or _safe_moves(theirs, taken)
        moves = moves or _threats(theirs, taken) & playable or playable
        while moves:
            move = moves & -moves
            children[at] = theirs + (taken | move) + _BOTTOM
            weights[at] = _promise(mine | move, taken | move, move) if ranks else 0
            moves, at = moves ^ move, at + 1
        return at

    def key(self, state: int) -> int:
        """The same for its mirror image."""
        ends = (state & 0xFF_FF_FF) << 32 | state & 0xFF_00_00_00 | state >> 32
        outer = 0xFF << 32 | 0xFF
        mirrored = ends & 0xFF_00_FF_00_FF_00 | (ends & outer) << 16 | ends >> 16 & outer
        return min(state, mirrored)


class ConnectFour:
    """Its `Game`. A move is a column, from 1."""

    start = EMPTY
    tree = Boards()

    def player(self, state: int) -> int:
        return int(self.tree.side(state) < 0)

    def moves(self, state: int) -> list[int]:
        return [column for column in range(1, COLUMNS + 1) if dropped(state, column)]

    def play(self, state: int, move: int) -> int:
        if not (move in range(1, COLUMNS + 1) and (child := dropped(state, int(move)))):
            raise InputError(f"Column {move!r:.20} is full, or is not one of 1 to {COLUMNS}.")
        return child

    def outcome(self, state: int) -> float | None:
        return self.tree.side(state) * self.tree.bounds(state)[0] if is_over(state) else None

    def estimate(self, state: int) -> float:
        return self.tree.side(state) * self.tree.guess(state)

    def show(self, state: int) -> str:
        mine, taken = stones(state)
        first = mine ^ taken if self.player(state) else mine
        marks = [".OX"[(taken >> bit & 1) + (first >> bit & 1)] for bit in range(8 * COLUMNS)]
        rows = [marks[row::8] for row in reversed(range(ROWS))]
        return "\n".join(map(" ".join, [*rows, "1234567"]))


def is_state(given: object) -> bool:
    if type(given) is not int or not 0 < given < 1 << 8 * COLUMNS:
        return False
    mine, taken = stones(given)
    return given == mine + taken + _BOTTOM and count_bits(mine) == count_bits(taken) // 2


@helper
def stones(state: int) -> tuple[int, int]:
    """Those of the side to move, and all of them."""
    taken = state >> 1 & _BOARD
    taken |= taken >> 1 & _BOARD
    taken |= taken >> 2 & 0x0F * _BOTTOM
    taken |= taken >> 4 & 0x03 * _BOTTOM
    return state & taken, taken


@helper
def dropped(state: int, column: int) -> int:
    """The next state, or 0 if the column is full."""
    mine, taken = stones(state)
    move = (taken + _BOTTOM) & 0b111111 << 8 * (column - 1)
    return (mine ^ taken) + (taken | move) + _BOTTOM if move else 0


@helper
def column_between(state: int, child: int) -> int:
    return count_bits((stones(state)[1] ^ stones(child)[1]) - 1) // 8 + 1


@helper
def is_over(state: int) -> bool:
    mine, taken = stones(state)
    return taken == _BOARD or has_four(mine ^ taken)


@helper
def has_four(own: int) -> bool:
    return (_fours(own, 1) | _fours(own, 7) | _fours(own, 8) | _fours(own, 9)) != 0


@helper
def _fours(own: int, step: int) -> int:
    pairs = own & own >> step
    return pairs & pairs >> 2 * step


@helper
def _threats(own: int, taken: int) -> int:
    """The empty cells that would make four."""
    upright = own << 1 & own << 2 & own << 3
    return (upright | _gaps(own, 7) | _gaps(own, 8) | _gaps(own, 9)) & (_BOARD ^ taken)


@helper
def _gaps(own: int, step: int) -> int:
    before, after = own << step & own << 2 * step, own >> step & own >> 2 * step
    return before & (own << 3 * step | own >> step) | after & (own >> 3 * step | own << step)


@helper
def _safe_moves(theirs: int, taken: int) -> int:
    """Those after which the other side cannot win at once."""
    playable, threats = (taken + _BOTTOM) & _BOARD, _threats(theirs, taken)
    forced = playable & threats
    return 0 if forced & (forced - 1) else (forced or playable) & ~(threats >> 1)


@helper
def _against_follow_up(mine: int, taken: int) -> int:
    """The most that the first player can get if the second always answers on top of it.

    That gives the second every even cell that cannot be played yet (Allis 1988), and nothing above
    such a cell is reached if it makes four.
    """
    theirs, claimed = mine ^ taken, _EVEN_ROWS & ~(taken | taken + _BOTTOM)
    wins = _threats(theirs, taken) & claimed | 0x40 * _BOTTOM
    reached = (wins - _BOTTOM) & ~wins
    if has_four(reached & ~(theirs | claimed)):
        return CELLS
    return -1 if has_four(theirs | claimed) else 0


@helper
def _promise(own: int, taken: int, move: int) -> Any:
    column = count_bits(move - 1) // 8
    return 8 * count_bits(_threats(own, taken)) - abs(column - 3)


@helper
def _standing(own: int, taken: int, own_rows: int) -> int:
    """A threat counts for more on the rows that fall to its side as the board fills."""
    threats = _threats(own, taken)
    central = count_bits(own & _CENTRES[0]) + count_bits(own & _CENTRES[1])
    central += count_bits(own & _CENTRES[2])
    return 12 * count_bits(threats) + 20 * count_bits(threats & own_rows) + 3 * central
