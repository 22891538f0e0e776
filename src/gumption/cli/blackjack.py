"""`gumption blackjack`."""

from typing import Annotated

from typer import Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_assignments


def blackjack(
    episodes: Annotated[int, Option(metavar="N", help="For each run.")] = 500_000,
    seeds: Annotated[int, Option(metavar="N", help="Runs of each configuration.")] = 5,
    setting: options.Settings = None,
    seed: options.Seed = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Compare Monte Carlo, SARSA and Q-learning at Blackjack, against the best policy."""
    with terminal.working() as progress:
        result = gumption.blackjack(
            episodes,
            seeds,
            seed=seed or 0,
            settings=parse_assignments(setting or (), "--set"),
            out=out,
            progress=progress,
        )
    terminal.show(result, json)
