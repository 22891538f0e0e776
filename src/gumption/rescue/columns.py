"""Measurements in a table whose header may name their units, as in `Height (ft)`."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.core.errors import InputError
from gumption.core.tables import Table

Units = Mapping[str, tuple[float, float]]
"""Spellings with no spaces or signs, separated by spaces: the scale and offset to our own unit."""

OURS = (1.0, 0.0)


class Column(NamedTuple):
    name: str
    values: NDArray[np.float64]


def measured(
    table: Table, spellings: Sequence[str], units: Units, *, gaps: bool = False
) -> Column | None:
    """The column with the first of these names that the table has, in our own unit."""
    by_unit = {"": OURS} | {unit: to for many, to in units.items() for unit in many.split()}
    for spelling in map(_bare, spellings):
        found = [name for name in table.names if _unit(name, spelling) in by_unit]
        again = [name for name in table.names if _is_qualified(name, spelling)]
        if len(named := list(dict.fromkeys(found + again))) > 1:
            raise InputError(f"{table.source} has both {named[0]} and {named[1]}. Keep one.")
        if found:
            scale, offset = by_unit[_unit(found[0], spelling) or ""]
            return Column(found[0], table.numbers(found[0], gaps=gaps) * scale + offset)
        if again:
            known = ", ".join(many.split()[0] for many in units)
            raise InputError(
                f"{table.source}: the unit of {again[0]} is not known. Use {known or 'none'}."
            )
    return None


def _unit(name: str, spelling: str) -> str | None:
    return bare.removeprefix(spelling) if (bare := _bare(name)).startswith(spelling) else None


def _is_qualified(name: str, spelling: str) -> bool:
    return _bare(re.split(r"[(\[]", name)[0]) == spelling


def _bare(name: str) -> str:
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\W_]", "", folded.replace("μ", "u").replace("%", "percent"))
