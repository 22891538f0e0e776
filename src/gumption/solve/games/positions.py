"""Connect Four positions, as the columns that were played."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gumption.core.errors import InputError
from gumption.core.files import is_file, read_text
from gumption.core.kernels import Array
from gumption.solve.games.connect_four import EMPTY, is_over
from gumption.solve.games.exact import ANSWER, replay

_SEPARATORS = re.compile(r"[\s,;\"']+")
_TYPED = re.compile(r"[\d\s,;-]*")


class Position(NamedTuple):
    moves: str
    place: str = ""
    """For a message."""
    stated: int | None = None
    """The score that its file gives."""


def is_typed(source: object) -> bool:
    """Whether it is one position, and not a file or a list of them."""
    return isinstance(source, int) or (isinstance(source, str) and bool(_TYPED.fullmatch(source)))


def read_positions(source: str | int | Path | Iterable[str]) -> list[Position]:
    if is_typed(source):
        return [Position(re.sub(r"\D", "", str(source)))]
    if not isinstance(source, str | Path):
        texts = enumerate(source, start=1)  # type: ignore[arg-type]
        return [Position(str(moves), f"Position {number}: ") for number, moves in texts]
    if not is_file(source):
        raise InputError(f"{source!s:.200} is neither a file nor a row of columns from 1 to 7.")
    rows: dict[int, list[str]] = {}
    for line, text in enumerate(read_text(Path(source), 50).splitlines(), start=1):
        fields = _SEPARATORS.sub(" ", text.partition("#")[0]).split()
        if fields and (rows or fields[0][0].isdigit()):  # Or else it is a title.
            rows[line] = fields
    if not rows:
        raise InputError(f"{source} holds no positions. Each line is the columns played, as 4453.")
    is_spaced = all(len(field) == 1 for fields in rows.values() for field in fields)
    return [
        _position(["".join(fields)] if is_spaced else fields, f"{source}, line {line}: ")
        for line, fields in rows.items()
    ]


def played(positions: list[Position]) -> Array:
    """An unsolved answer for each."""
    for moves, place, _ in positions:
        if wrong := moves.strip("1234567") and re.search("[^1-7]", moves):
            raise InputError(
                f"{place}Move {wrong.end()} is {wrong[0]!r}, but the columns go from 1 to 7."
            )
    answers, ends = np.zeros(len(positions), ANSWER), np.cumsum([len(p.moves) for p in positions])
    answers["state"] = EMPTY
    columns = np.frombuffer("".join(p.moves for p in positions).encode(), np.uint8) - ord("0")
    if (at := replay(columns.astype(np.int64), ends.astype(np.int64), answers)) >= 0:
        moves, place, _ = positions[row := ends.searchsorted(at, "right")]
        is_late = is_over(int(answers["state"][row]))
        fault = "the game is already over" if is_late else f"column {columns[at]} is full"
        raise InputError(f"{place}Move {at - ends[row] + len(moves) + 1} is illegal: {fault}.")
    return answers


def _position(fields: list[str], place: str) -> Position:
    if len(fields) > 2 or (len(fields) == 2 and not re.fullmatch(r"[-+]?\d\d?", fields[1])):
        raise InputError(f"{place}Expected the columns played, as 4453, and then any score.")
    return Position(fields[0], place, int(fields[1]) if fields[1:] else None)
