"""Flags of the commands that stand on the constraint solver."""

from typing import Annotated

from typer import Option

Inference = Annotated[
    str | None, Option(metavar="A,B,…", help="forward, mrv, lcv, ac3 or weighted, the default.")
]
Compare = Annotated[bool, Option("--compare", help="Run every algorithm, and chart them.")]
MaxSize = Annotated[int | None, Option(metavar="N", help="Lift the limit on size.")]
