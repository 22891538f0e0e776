"""The command line. Each command parses, calls one public function, and prints."""

import gc
import io
import sys
from typing import Annotated

import typer

from gumption.cli import (
    audit,
    baskets,
    blackjack,
    cascade,
    compare,
    evaluate,
    export,
    mdp,
    ngram,
    play,
    plot,
    predict,
    race,
    rescue,
    runs,
    solve,
    study,
    train,
    tune,
    watch,
)
from gumption.core.errors import GumptionError
from gumption.core.version import __version__

app = typer.Typer(
    help="Agents that learn, plan and perceive. Try: gumption train LunarLander-v3",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    train.train,
    tune.tune,
    compare.compare,
    evaluate.evaluate,
    watch.watch,
    export.export,
    plot.plot,
    runs.runs,
    mdp.mdp,
    blackjack.blackjack,
    study.study,
    predict.predict,
    audit.audit,
    baskets.baskets,
    ngram.ngram,
    play.play,
):
    app.command()(command)
app.add_typer(solve.app, name="solve")
app.add_typer(race.app, name="race")
app.add_typer(cascade.app, name="cascade")
app.add_typer(rescue.app, name="rescue")


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Holds the options that come before a command."""


def main() -> None:
    # Imports make many objects and little garbage; the default has them scanned again and again.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Some consoles have no arrows.
    try:
        app(prog_name="gumption")
    except GumptionError as error:
        print(f"Error: {error}", *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # Spares the interpreter a last scan of them all on its way out.
