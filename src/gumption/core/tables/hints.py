"""What a user can say about a table, where the file alone is ambiguous."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from gumption.core.errors import InputError
from gumption.core.settings import Positive, override


@dataclass(frozen=True)
class Hints:
    decimal: Literal["point", "comma"] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    header: bool | None = None
    case: Literal["matters", "ignored"] | None = None
    """In the names of nodes and states."""
    sheet: str | int | None = None
    text: tuple[str, ...] = ()
    """Columns to leave as text."""
    max_megabytes: Positive = 500.0


def read_hints(given: Mapping[str, object] | None) -> Hints:
    return override(Hints(), given or {}, "way to --read")


def ambiguous(where: str, doubt: str, *answers: str) -> InputError:
    options = " or ".join(f"--read {answer}" for answer in answers)
    return InputError(f"{where}: {doubt}. Say which with {options}.")
