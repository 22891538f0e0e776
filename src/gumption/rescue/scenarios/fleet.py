"""The drones. Each flies at a height of its own."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, Any

from annotated_types import Interval

from gumption.core.errors import InputError
from gumption.core.settings import (
    Count,
    NonNegative,
    Positive,
    check_at_least,
    override,
    read_toml,
    validated,
)

FleetSource = str | Path | Mapping[str, Any]

CLIMB = 3.0
"""Metres a second, up or down."""
TURN = 1.5
"""Seconds lost in a right-angled turn."""
_USUAL_COUNT, _MOST_DRONES = 3, 100


@dataclass(frozen=True, kw_only=True)
class Drone:
    name: str = ""
    speed: Annotated[float, Interval(ge=1, le=60)] = 15.0
    """Metres a second. In a `Fleet` it is over the ground, and can be held into the wind."""
    battery_min: Annotated[float, Interval(gt=0, le=1440)] = 40.0
    reserve: Annotated[float, Interval(ge=0, lt=1)] = 0.2
    recharge_min: Annotated[float, Interval(ge=0, le=1440)] = 5.0
    swath_m: Annotated[float, Interval(ge=5, le=2000)] = 80.0
    range_km: Positive = 2.0

    @property
    def usable_seconds(self) -> float:
        return 60 * self.battery_min * (1 - self.reserve)


@dataclass(frozen=True, kw_only=True)
class Airspace:
    lowest_m: Positive = 30.0
    ceiling_m: Positive = 120.0
    separation_m: Annotated[float, Interval(ge=1, le=50)] = 4.0
    wind: NonNegative = 0.0


@dataclass(frozen=True)
class Fleet:
    drones: tuple[Drone, ...]
    airspace: Airspace

    def __len__(self) -> int:
        return len(self.drones)

    @property
    def swath(self) -> float:
        """The narrowest, so that any drone can fly any lane."""
        return min(drone.swath_m for drone in self.drones)

    def altitude(self, index: int) -> float:
        return self.airspace.lowest_m + index * self.airspace.separation_m


def read_fleet(source: FleetSource | None, count: int | None, **flags: float | None) -> Fleet:
    """Flags hold for every drone. `count` repeats the file's drones in turn, or takes the first."""
    check_at_least(drones=(count, 1))
    content = read_toml(source) if isinstance(source, str | Path) else dict(source or {})
    if isinstance(source, str | Path) and not content:
        raise InputError(f"{source} is empty. For the default fleet, leave out --fleet.")
    content = {key.lower().replace("-", "_"): value for key, value in content.items()}
    listed = [content.pop(key) for key in ("drone", "drones") if key in content] or [[{}]]
    tables = [listed[0]] if isinstance(listed[0], Mapping) else listed[0]
    given = {name: value for name, value in flags.items() if value is not None}
    shared = {name: value for name, value in content.items() if name not in vars(Airspace())}
    air = {name: value for name, value in (content | given).items() if name in vars(Airspace())}
    given = {name: value for name, value in given.items() if name not in air}
    drones: list[Drone] = []
    for table in validated(list[dict[str, Any]], tables, "The fleet's [[drone]] tables"):
        own = shared | {key.lower(): value for key, value in table.items()} | given
        copies, name = own.pop("count", 1 if table else _USUAL_COUNT), str(own.pop("name", ""))
        copies = validated(Count, copies, "A drone's count")
        drone = replace(override(Drone(), own, "drone setting"), name=name)
        drones += [drone] * min(copies, _MOST_DRONES + 1)
    if not 0 < (count := count or len(drones)) <= _MOST_DRONES or not drones:
        raise InputError(f"A fleet has 1 to {_MOST_DRONES} drones.")
    return _assembled(
        list(islice(cycle(drones), count)), override(Airspace(), air, "airspace setting")
    )


def _assembled(drones: list[Drone], airspace: Airspace) -> Fleet:
    if airspace.wind >= (slowest := min(drone.speed for drone in drones)) - 0.5:
        raise InputError(
            f"A drone of {slowest:g} m/s cannot fly into {airspace.wind:g} m/s of wind."
        )
    flown = (
        replace(drone, name=f"{drone.name or 'drone'}-{number}", speed=drone.speed - airspace.wind)
        for number, drone in enumerate(drones, 1)
    )
    fleet = Fleet(tuple(flown), airspace)
    if (top := fleet.altitude(len(fleet) - 1)) > airspace.ceiling_m:
        raise InputError(
            f"{len(fleet)} drones, {airspace.separation_m:g} m apart in height, need {top:g} m, "
            f"but the ceiling is {airspace.ceiling_m:g} m. Use fewer, or set ceiling_m in --fleet."
        )
    return fleet
