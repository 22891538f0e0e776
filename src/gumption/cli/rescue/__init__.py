"""`gumption rescue`."""

import typer

app = typer.Typer(help="Plan a drone search, spot survivors and rank them.", no_args_is_help=True)
