"""`gumption solve cycles`."""

from json import dumps
from typing import Annotated, Any

from typer import Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_assignments


def cycles(
    edges: options.Edges,
    count: Annotated[bool, Option("--count", help="Count them, and list none.")] = False,
    min_length: Annotated[int, Option(metavar="N", help="The fewest nodes in a cycle.")] = 1,
    max_length: Annotated[int | None, Option(metavar="N", help="The most.")] = None,
    limit: Annotated[
        int | None, Option(metavar="N", help="Stop after this many cycles, or with 0, never.")
    ] = None,
    seconds: options.Seconds = None,
    read: options.ReadHints = None,
    out: options.ReportOut = None,
    json: options.Json = False,
) -> None:
    """List or count a directed graph's simple cycles, or else order its nodes."""
    from gumption.solve.graphs.cycle_report import drawn

    opening = '{"cycles": ['  # Held back, so that bad input leaves standard output empty.
    with terminal.streaming() as stream:

        def write(found: list[Any]) -> None:
            nonlocal opening
            if found and json:
                stream.write(opening + dumps(found)[1:-1])
                opening = ", "
            elif found:
                print(*map(drawn, found), sep="\n", file=stream, flush=True)

        with terminal.working() as progress:
            result = gumption.solve.cycles(
                edges,
                count=count,
                min_length=min_length,
                max_length=max_length,
                limit=limit,
                seconds=seconds,
                read=parse_assignments(read or (), "--read"),
                out=out,
                on_cycles=write,
                progress=progress,
            )
        if not json:
            print(result, file=stream)
        elif count or not result.count:
            print(dumps(result.to_json() | {"cycles": None if count else []}), file=stream)
        else:
            print("],", dumps(result.summary())[1:], file=stream)
