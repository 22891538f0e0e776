"""`gumption runs`."""

from dataclasses import asdict
from json import dumps
from pathlib import Path
from typing import Annotated

from typer import Argument

import gumption
from gumption.cli import options
from gumption.core.text import aligned


def runs(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to look.")] = Path("runs"),
    json: options.Json = False,
) -> None:
    """List past runs, oldest first."""
    found = gumption.runs(folder)
    if json:
        print(dumps({"runs": [asdict(run) for run in found]}))
        return
    if not found:
        print(f"There are no runs in {folder}. Try: gumption train LunarLander-v3")
        return
    rows = [
        {
            "Started": run.started[:16].replace("T", " "),
            "Command": run.command,
            "Name": run.name,
            "Status": run.status,
            "Score": "" if run.score is None else f"{run.score:.4g}",
            "Run": run.run,
        }
        for run in found
    ]
    print(aligned(rows))
