"""`gumption rescue triage`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.core.errors import InputError
from gumption.core.settings import parse_assignments


def triage(
    readings: Annotated[
        Path | None, Argument(metavar="READINGS.csv", help="A row of readings for each find.")
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="RUN", help="A policy trained on gumption/Triage-v0.")
    ] = None,
    read: options.ReadHints = None,
    evaluate: Annotated[
        bool, Option("--evaluate", help="Measure the policy on simulated incidents instead.")
    ] = False,
    episodes: Annotated[
        int | None, Option(metavar="N", help="Incidents for --evaluate. Default: 4000.")
    ] = None,
    seed: options.Seed = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Rank finds from 1 (most urgent) to 5. This is advice, and not clinically validated."""
    if evaluate == bool(readings) or (episodes is not None and not evaluate):
        raise InputError("Give either READINGS.csv, or --evaluate with any --episodes.")
    result: terminal.Result
    with terminal.working() as progress:
        if readings:
            hints = parse_assignments(read or (), "--read")
            result = gumption.rescue.rank_finds(readings, model, read=hints, seed=seed, out=out)
        else:
            result = gumption.rescue.evaluate_triage(
                model, episodes=episodes, seed=seed, out=out, progress=progress
            )
    terminal.show(result, json)
