"""`gumption rescue plan`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.core.errors import InputError


def plan(
    area: Annotated[Path | None, Argument(metavar="AREA", help="GeoJSON, KML or KMZ.")] = None,
    example: Annotated[bool, Option("--example", help="Plan a made-up valley.")] = False,
    fleet: Annotated[Path | None, Option(metavar="FILE", help="The drones, in TOML.")] = None,
    drones: Annotated[int | None, Option(metavar="N", help="How many. Default: 3.")] = None,
    base: Annotated[str | None, Option(metavar="LAT,LON", help="Where they take off.")] = None,
    range_km: Annotated[float | None, Option(metavar="R", help="Radio range. Default: 2.")] = None,
    battery_min: Annotated[
        float | None, Option(metavar="M", help="Endurance. Default: 40.")
    ] = None,
    wind: Annotated[float | None, Option(metavar="M/S", help="The wind's speed.")] = None,
    last_known: Annotated[str | None, Option(metavar="LAT,LON", help="Where last seen.")] = None,
    spread_km: Annotated[float, Option(metavar="D", help="Half are within this of there.")] = 1.0,
    likelihood: Annotated[
        Path | None, Option(metavar="FILE", help="A table of lat, lon and probability.")
    ] = None,
    algo: Annotated[
        str, Option(metavar="A,B,…", help="planned, lawnmower, square or spiral.")
    ] = "planned",
    weight: Annotated[float, Option(metavar="W", help="1 is coverage, 0 is connectivity.")] = 0.9,
    urgency: Annotated[str, Option(metavar="U", help="low, normal, high or critical.")] = "normal",
    redundancy: Annotated[int, Option(metavar="N", help="2: two drones see each place.")] = 1,
    minutes: Annotated[float | None, Option(metavar="M", help="All must land by then.")] = None,
    allow_gaps: Annotated[
        bool, Option("--allow-gaps", help="Leave out what cannot be reached.")
    ] = False,
    seed: options.Seed = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Plan a fleet's search of an area, and write its mission files."""
    if example == (area is not None):
        raise InputError("Give an AREA file, or try --example.")
    with terminal.working() as progress:
        result = gumption.rescue.plan(
            *([area] if area else []),
            fleet=fleet,
            drones=drones,
            base=base,
            range_km=range_km,
            battery_min=battery_min,
            wind=wind,
            last_known=last_known,
            spread_km=spread_km,
            likelihood=likelihood,
            algo=algo,
            weight=weight,
            urgency=urgency,
            redundancy=redundancy,
            minutes=minutes,
            allow_gaps=allow_gaps,
            seed=seed or 0,
            out=out,
            progress=progress,
        )
    terminal.show(result, json)
