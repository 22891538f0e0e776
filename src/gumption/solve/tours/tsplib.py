"""TSPLIB's symmetric problems, with distances rounded as its definition says (Reinelt 1991)."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gumption.core.errors import InputError
from gumption.solve.tours.cities import (
    Cities,
    Floats,
    central_angles,
    check_count,
    straight_distances,
)

SIGNATURE = re.compile(r"^[ \t]*(NODE_COORD|EDGE_WEIGHT)_SECTION", re.IGNORECASE | re.MULTILINE)
_KEYWORD = re.compile(r"([A-Z_]+_SECTION|EOF)\b\s*:?(.*)|([A-Z_]+)\s*:(.*)", re.IGNORECASE)
_PI, _RADIUS = 3.141592, 6378.388  # TSPLIB's own, on which its known optima depend.

# A triangle by columns is the other triangle by rows. The number is its first diagonal.
_TRIANGLES: dict[str, tuple[Callable[[int, int], Any], int]] = {
    **dict.fromkeys(("UPPER_ROW", "LOWER_COL"), (np.triu_indices, 1)),
    **dict.fromkeys(("LOWER_ROW", "UPPER_COL"), (np.tril_indices, -1)),
    **dict.fromkeys(("UPPER_DIAG_ROW", "LOWER_DIAG_COL"), (np.triu_indices, 0)),
    **dict.fromkeys(("LOWER_DIAG_ROW", "UPPER_DIAG_COL"), (np.tril_indices, 0)),
}


class _Line(NamedTuple):
    number: int
    values: Floats


def _degrees(points: Floats) -> Floats:
    """From degrees and minutes, written DDD.MM."""
    return np.asarray(np.trunc(points) + (points - np.trunc(points)) * 5 / 3)


_METRICS: dict[str, Callable[[Floats], Floats]] = {
    "EUC_2D": lambda points: np.floor(straight_distances(points) + 0.5),
    "CEIL_2D": lambda points: np.ceil(straight_distances(points)),
    "ATT": lambda points: np.ceil(np.sqrt(np.rint(1e4 * straight_distances(points) ** 2) / 1e5)),
    "GEO": lambda points: np.floor(_RADIUS * central_angles(*_degrees(points).T * _PI / 180) + 1),
}


def parse(text: str, path: Path, most: int) -> Cities:
    facts, sections = _split(text, path)
    if (kind := facts.get("TYPE", "TSP").upper().partition(" ")[0]) != "TSP":
        raise InputError(f"{path} is of TYPE {kind}. Only TSP, the symmetric problem, is read.")
    if "FIXED_EDGES_SECTION" in sections:
        raise InputError(f"{path} has a FIXED_EDGES_SECTION, which is not supported.")
    if not facts.get("DIMENSION", "").isdecimal():
        raise InputError(f"{path} needs a line such as DIMENSION: 52, with the number of cities.")
    check_count(count := int(facts["DIMENSION"][:30]), most, str(path))
    metric = facts.get("EDGE_WEIGHT_TYPE", "").upper()
    nodes = sections.get("NODE_COORD_SECTION") or sections.get("DISPLAY_DATA_SECTION")
    if metric == "EXPLICIT":
        layout = facts.get("EDGE_WEIGHT_FORMAT", "").upper()
        distances = _matrix(sections.get("EDGE_WEIGHT_SECTION", []), layout, count, path)
        labels, points = _nodes(nodes, count, path) if nodes else (range(1, count + 1), None)
    elif metric in _METRICS:
        labels, points = _nodes(nodes or [], count, path)
        distances = _METRICS[metric](points)
    else:
        known = ", ".join([*_METRICS, "EXPLICIT"])
        raise InputError(f"{path}: EDGE_WEIGHT_TYPE is {metric!r}, and must be one of {known}.")
    np.fill_diagonal(distances, 0)
    if metric == "GEO" and points is not None:
        points = _degrees(points)[:, ::-1]
    return Cities(facts.get("NAME") or path.stem, labels, distances, points, metric == "GEO")


def _split(text: str, path: Path) -> tuple[dict[str, str], dict[str, list[_Line]]]:
    facts: dict[str, str] = {}
    sections: dict[str, list[_Line]] = {}
    section = None
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if keyword := _KEYWORD.fullmatch(line):
            if keyword[3]:
                facts[keyword[3].upper()] = keyword[4].strip()
                continue
            if keyword[1].upper() == "EOF":
                break
            section, line = sections.setdefault(keyword[1].upper(), []), keyword[2].strip()
        if section is not None and line and not line.startswith("#"):
            try:
                section.append(_Line(number, values := np.array(line.split(), float)))
                if not (np.abs(values) < 1e15).all():
                    raise ValueError
            except ValueError:
                raise InputError(f"{path}, line {number}: {line!r:.60} is not numbers.") from None
    return facts, sections


def _nodes(lines: list[_Line], count: int, path: Path) -> tuple[range, Floats]:
    for number, values in lines:
        if len(values) != 3:
            raise InputError(f"{path}, line {number}: a city needs its number, x and y.")
    if len(lines) != count:
        raise InputError(f"{path} lists {len(lines):,} cities, but its DIMENSION is {count:,}.")
    rows = np.array(sorted(line.values.tolist() for line in lines))
    labels = range(int(rows[0, 0]), int(rows[0, 0]) + count)
    if rows[:, 0].tolist() != list(labels):
        raise InputError(f"{path}: the cities must be numbered 1 to {count}, once each.")
    return labels, rows[:, 1:]


def _matrix(lines: list[_Line], layout: str, count: int, path: Path) -> Floats:
    if layout != "FULL_MATRIX" and layout not in _TRIANGLES:
        known = ", ".join(["FULL_MATRIX", *_TRIANGLES])
        raise InputError(f"{path}: EDGE_WEIGHT_FORMAT is {layout!r}, and must be one of {known}.")
    weights = np.concatenate([np.zeros(0), *(line.values for line in lines)])
    triangle, diagonal = _TRIANGLES.get(layout, (None, 0))
    needed = count * (count + 1 - 2 * abs(diagonal)) // 2 if triangle else count**2
    if len(weights) != needed:
        raise InputError(
            f"{path} has {len(weights):,} weights, but {layout} of {count:,} cities has {needed:,}."
        )
    if triangle is None:
        if ((full := weights.reshape(count, count)) != full.T).any():
            raise InputError(f"{path}: the distances differ by direction, and must be symmetric.")
        return full
    matrix = np.zeros((count, count))
    matrix[triangle(count, diagonal)] = weights
    return matrix + matrix.T
