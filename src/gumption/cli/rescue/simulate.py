"""`gumption rescue simulate`."""

from typing import Annotated

from typer import Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_assignments


def simulate(
    run: options.Run,
    rehearsals: Annotated[int, Option(metavar="N", help="How many missions to fly.")] = 100,
    setting: options.Settings = None,
    seed: options.Seed = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Rehearse a plan with hidden survivors, bad weather and failures."""
    with terminal.working() as progress:
        result = gumption.rescue.simulate(
            run,
            rehearsals,
            settings=parse_assignments(setting or (), "--set"),
            seed=seed or 0,
            out=out,
            progress=progress,
        )
    terminal.show(result, json)
