"""What the tables of a study's report share."""

from collections.abc import Mapping, Sequence


def filled_columns(rows: Sequence[Mapping[str, object]]) -> list[dict[str, object]]:
    """Without the columns that no row has a figure for, as when there is no target."""
    filled = {name for row in rows for name, cell in row.items() if cell not in ("", "–")}
    return [{name: cell for name, cell in row.items() if name in filled} for row in rows]
