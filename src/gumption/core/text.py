"""Plain text for a terminal."""

from collections.abc import Mapping, Sequence


def aligned(records: Sequence[Mapping[str, str]]) -> str:
    """In columns, under their keys."""
    rows = [list(records[0]), *(list(record.values()) for record in records)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
