"""`gumption predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_assignments


def predict(
    run: options.Run,
    file: Annotated[Path, Argument(metavar="FILE", help="Rows with the study's columns.")],
    point: Annotated[str, Option(metavar="NAME", help="One of the study's remedies.")] = "plain",
    read: options.ReadHints = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Predict new rows with a study's model, and score them if they have the target."""
    hints = parse_assignments(read or (), "--read")
    with terminal.working() as progress:
        result = gumption.study.predict(
            run, file, point=point, read=hints, out=out, progress=progress
        )
    terminal.show(result, json)
