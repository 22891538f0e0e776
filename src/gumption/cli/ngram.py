"""`gumption ngram`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_assignments


def ngram(
    file: Annotated[Path, Argument(metavar="FILE", help="Plain text, or a table with text.")],
    order: Annotated[int, Option(metavar="N", help="Words in an n-gram.")] = 3,
    test: Annotated[
        Path | None, Option(metavar="FILE", help="For the perplexity. Default: a held-out tenth.")
    ] = None,
    after: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Suggest the next word. May be repeated.")
    ] = None,
    smoothing: Annotated[str, Option(metavar="S", help="kneser-ney or laplace.")] = "kneser-ney",
    column: Annotated[str | None, Option(metavar="COL", help="Default: the wordiest.")] = None,
    read: options.ReadHints = None,
    seed: options.Seed = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Model a text with n-grams: its perplexity, and the words likely to come next."""
    with terminal.working() as progress:
        result = gumption.study.ngram(
            file,
            order,
            test,
            after=after or (),
            smoothing=smoothing,
            column=column,
            seed=seed or 0,
            read=parse_assignments(read or (), "--read"),
            out=out,
            progress=progress,
        )
    terminal.show(result, json)
