"""A user's list of finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gumption.core.errors import InputError
from gumption.core.tables import Table, TableSource, read_table
from gumption.rescue.columns import OURS, Column, Units, measured
from gumption.rescue.triage.people import SENSORS, SPECIFICATIONS, Floats

_DEGREES: Units = {
    "c degc celsius": OURS,
    "f degf fahrenheit": (5 / 9, -160 / 9),
    "k kelvin": (1, -273.15),
}
_DOSES: Units = {
    "usvh usvhr usvperh usvperhour usv": OURS,
    "msvh msvhr msvperh msvperhour msv": (1e3, 0),
    "svh svhr": (1e6, 0),
    "nsvh nsvhr": (1e-3, 0),
}
_COLUMNS: dict[str, tuple[tuple[str, ...], Units, tuple[float, float]]] = {
    "temperature": (("air temperature", "ambient temperature", "temp"), _DEGREES, (-90, 250)),
    "oxygen": (("o2", "oxygen level", "o2 level"), {"percent pct": OURS}, (1.001, 30)),
    "radiation": (("dose rate", "radiation level"), _DOSES, (0, 1e9)),
    "air_quality": (("aqi", "air quality index"), {"aqi": OURS}, (0, 5000)),
    "skin_temperature": (("skin temp", "face temperature"), _DEGREES, (-20, 50)),
    "breathing": (
        ("breathing rate", "respiratory rate", "respiration", "breaths"),
        {"min permin perminute bpm": OURS},
        (0, 100),
    ),
    "movement": (("motion",), {"0to1 01": OURS, "percent pct": (0.01, 0)}, (0, 1)),
}
"""Each sensor's other names, its units, and the readings that are possible at all."""
_BODY_HEAT = (25, 43)
_NAMES = ("id", "name", "find", "person", "survivor", "find id", "person id", "survivor id")


@dataclass(frozen=True, eq=False)
class Finds:
    names: Sequence[str]
    readings: Floats
    others: Mapping[str, Sequence[object]]
    """Columns that are carried along and not used, such as positions."""
    notes: Sequence[str]


def read_finds(source: TableSource, hints: Mapping[str, object] | None = None) -> Finds:
    table, used = read_table(source, hints), list[str | None]()
    readings, notes = np.full((len(table), len(SENSORS)), np.nan), list[str]()
    for index, (sensor, (others, units, _)) in enumerate(_COLUMNS.items()):
        if column := measured(table, (sensor, *others), units, gaps=True):
            readings[:, index] = _possible(table, sensor, column, notes)
            used.append(column.name)
    if np.isnan(readings).all():
        raise InputError(
            f"{table.source} has no readings. Its header should name some of "
            f"{', '.join(SENSORS)}, and it names {', '.join(table.names):.200}."
        )
    air = readings[np.isfinite(readings[:, 0]), 0]
    if len(air) and _BODY_HEAT[0] <= air.min() <= air.max() <= _BODY_HEAT[1]:
        notes.append(
            "temperature is read as the air's. If it is people's, name it skin_temperature."
        )
    used.append(naming := table.find(*_NAMES))
    given = table.cells(naming) if naming else [""] * len(table)
    names = [str(name) or f"find {row}" for row, name in enumerate(given, 1)]
    carried = {name: table.cells(name) for name in table.names if name not in used}
    return Finds(names, readings, carried, notes)


def _possible(table: Table, sensor: str, column: Column, notes: list[str]) -> Floats:
    """A few impossible readings are a faulty sensor. Many are another unit or another measure."""
    (least, most), (name, values) = _COLUMNS[sensor][2], column
    is_impossible = (values < least) | (values > most)
    if is_impossible.any():
        row, specification = int(is_impossible.argmax()), SPECIFICATIONS[sensor]
        fault = f"{table.where(row)}: {table.cells(name)[row]} is not a possible {name}"
        if 2 * is_impossible.sum() > np.isfinite(values).sum():
            raise InputError(
                f"{fault} ({specification.meaning}; {specification.unit}). Name the unit in the "
                "header, or leave the cells empty if the sensor was dead."
            )
        notes.append(f"{fault}. Such readings ({is_impossible.sum():,}) count as missing.")
    return np.where(is_impossible, np.nan, values)
