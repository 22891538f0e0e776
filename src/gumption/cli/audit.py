"""`gumption audit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_assignments


def audit(
    file: Annotated[Path | None, Argument(metavar="FILE", help="A row for each person.")] = None,
    group: Annotated[
        list[str] | None, Option(metavar="COL", help="Such as sex or race. May be repeated.")
    ] = None,
    decision: Annotated[str | None, Option(metavar="COL", help="What was decided.")] = None,
    truth: Annotated[str | None, Option(metavar="COL", help="What came true.")] = None,
    score: Annotated[
        str | None, Option(metavar="COL", help="With no decision, above the median is selected.")
    ] = None,
    threshold: Annotated[
        float | None, Option(metavar="T", help="The least score selected.")
    ] = None,
    positive: Annotated[
        list[str] | None, Option(metavar="VALUE", help="It counts as yes. May be repeated.")
    ] = None,
    adverse: options.Adverse = False,
    fail_below: Annotated[
        str | None, Option(metavar="RATIO", help="Exit with 1 if any impact ratio is below this.")
    ] = None,
    proxies: Annotated[bool, Option(help="Study the other columns too.")] = True,
    example: Annotated[bool, Option("--example", help="Audit a simulated loan book.")] = False,
    read: options.ReadHints = None,
    seed: options.Seed = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Say whether decisions fall evenly on groups of people."""
    with terminal.working() as progress:
        result = gumption.fairness.audit(
            file,
            group or (),
            decision,
            truth,
            score=score,
            threshold=threshold,
            positive=positive or (),
            adverse=adverse,
            fail_below=fail_below,
            proxies=proxies,
            example=example,
            seed=seed or 0,
            read=parse_assignments(read or (), "--read"),
            out=out,
            progress=progress,
        )
    terminal.show(result, json)
    if not result.passed:
        raise Exit(1)
