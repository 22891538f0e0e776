"""`gumption baskets`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_assignments


def baskets(
    file: Annotated[Path, Argument(metavar="FILE", help="A basket on each line, or a table.")],
    support: Annotated[
        str, Option(metavar="S", help="The least share of baskets, or above 1, their count.")
    ] = "0.01",
    confidence: Annotated[str, Option(metavar="C", help="The least for a rule.")] = "0.5",
    max_length: Annotated[int | None, Option(metavar="N", help="The most items in a set.")] = None,
    layout: Annotated[
        str | None, Option(metavar="L", help="lists, pairs or table. Default: as the file shows.")
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", help="The most itemsets, and rules.")] = None,
    read: options.ReadHints = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Find the items that go together, and rules between them."""
    with terminal.working() as progress:
        result = gumption.study.baskets(
            file,
            support,
            confidence,
            max_length=max_length,
            layout=layout,
            limit=limit,
            read=parse_assignments(read or (), "--read"),
            out=out,
            progress=progress,
        )
    terminal.show(result, json)
