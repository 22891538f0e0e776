"""`gumption rescue`."""

import typer

from gumption.cli.rescue import explore, plan, simulate, spot, triage

app = typer.Typer(help="Plan a drone search, spot survivors and rank them.", no_args_is_help=True)
for command in (
    plan.plan,
    simulate.simulate,
    spot.spot,
    triage.triage,
    explore.explore,
):
    app.command()(command)
