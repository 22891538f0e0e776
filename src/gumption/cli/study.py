"""`gumption study`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.core.clock import process_start
from gumption.core.settings import parse_assignments


def study(
    file: Annotated[Path | None, Argument(metavar="FILE", help="A table.")] = None,
    target: Annotated[
        str | None, Option(metavar="COL", help="What to predict. With none, it only clusters.")
    ] = None,
    group: Annotated[
        list[str] | None, Option(metavar="COL", help="Audit the model by it. May be repeated.")
    ] = None,
    seconds: options.Seconds = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="COL", help="Leave it out. May be repeated.")
    ] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="COL", help="Use it, though it looks like an identifier.")
    ] = None,
    task: Annotated[str | None, Option(metavar="T", help="classification or regression.")] = None,
    metric: Annotated[
        str | None, Option(metavar="M", help="accuracy or balanced_accuracy.")
    ] = None,
    repeats: Annotated[int, Option(metavar="N", help="Of the cross-validation.")] = 1,
    positive: Annotated[str | None, Option(metavar="VALUE", help="The class to audit.")] = None,
    adverse: options.Adverse = False,
    example: Annotated[bool, Option("--example", help="Study tumours, from scikit-learn.")] = False,
    read: options.ReadHints = None,
    seed: options.Seed = None,
    out: options.Out = None,
    workers: options.WorkerCount = None,
    json: options.Json = False,
) -> None:
    """Explore a table, and find the model that predicts one of its columns best."""
    started = process_start()
    with terminal.working() as progress:
        result = gumption.study.table(
            file,
            target,
            group or (),
            seconds=seconds,
            ignore=ignore or (),
            keep=keep or (),
            task=task,
            metric=metric,
            repeats=repeats,
            positive=positive,
            adverse=adverse,
            example=example,
            seed=seed or 0,
            read=parse_assignments(read or (), "--read"),
            out=out,
            workers=workers,
            progress=progress,
            started=started,
        )
    terminal.show(result, json)
