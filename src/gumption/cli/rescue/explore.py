"""`gumption rescue explore`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_assignments


def explore(
    plan: Annotated[
        Path | None,
        Argument(metavar="PLAN.png", help="A floor plan, white for floor. Default: generated."),
    ] = None,
    width: Annotated[float | None, Option(metavar="M", help="Metres across the plan.")] = None,
    buildings: Annotated[
        int, Option(metavar="N", help="How many to fly, or starts in the plan.")
    ] = 10,
    algo: Annotated[
        str, Option(metavar="A,B,…", help="The pilot: network, scripted or straight.")
    ] = "network",
    logs: Annotated[
        list[Path] | None,
        Option(metavar="LOG.csv", help="Clone this flight. May be repeated. Default: scripted."),
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="RUN", help="Fly the network of an earlier run.")
    ] = None,
    battery_min: Annotated[float, Option(metavar="M", help="Minutes of flight.")] = 15,
    read: options.ReadHints = None,
    seed: options.Seed = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Simulate a drone that explores buildings by lidar, with no satellite fix or map."""
    with terminal.working() as progress:
        result = gumption.rescue.explore(
            plan,
            width=width,
            buildings=buildings,
            algo=algo,
            logs=logs,
            model=model,
            battery_min=battery_min,
            read=parse_assignments(read or (), "--read"),
            seed=seed,
            out=out,
            progress=progress,
        )
    terminal.show(result, json)
