"""Plain text for a terminal."""

import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence

Progress = Callable[[str], object]
"""Takes a line about work under way. One that ends in an ellipsis announces a wait."""


def aligned(records: Sequence[Mapping[str, str]]) -> str:
    """In columns, under their keys."""
    rows = [list(records[0]), *(list(record.values()) for record in records)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)


def counted(count: int, noun: str) -> str:
    plural = "es" if noun.endswith(("x", "s")) else "s"
    return f"{count:,} {noun}{plural * (count != 1)}"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def wrapped(words: Iterable[object], joint: str, most: int = 400) -> str:
    """Long lists are cut short."""
    texts = list(map(str, words))
    if len(texts) > most:
        texts[most // 2 : -most // 2] = [f"… {len(texts) - most:,} more …"]
    return textwrap.fill(joint.join(texts), 100)
