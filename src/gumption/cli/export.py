"""`gumption export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import gumption
from gumption.cli import options, terminal


def export(
    run: options.Run,
    onnx: Annotated[Path, Option(metavar="FILE", help="The model to write.")],
    json: options.Json = False,
) -> None:
    """Write a trained agent as an ONNX model: raw observation in, action out."""
    terminal.show(gumption.export(run, onnx), json)
