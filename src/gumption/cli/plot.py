"""`gumption plot`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_assignments

Text = Annotated[str | None, Option(metavar="TEXT")]


def plot(
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE…",
            help="Runs, their tables, or monitor.csv, progress.csv and evaluations.npz.",
        ),
    ],
    title: Text = None,
    xlabel: Text = None,
    ylabel: Text = None,
    label: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A name for each file, in turn.")
    ] = None,
    window: Annotated[int | None, Option(metavar="N", help="Episodes in an average.")] = None,
    read: options.ReadHints = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Draw learning curves, from Gumption's runs or Stable-Baselines3's logs."""
    with terminal.working():
        result = gumption.plot(
            files,
            title=title,
            xlabel=xlabel,
            ylabel=ylabel,
            labels=label,
            window=window,
            read=parse_assignments(read or (), "--read"),
            out=out,
        )
    terminal.show(result, json)
