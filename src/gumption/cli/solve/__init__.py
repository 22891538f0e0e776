"""`gumption solve`."""

import typer

from gumption.cli.solve import (
    colouring,
    connect4,
    cycles,
    grid,
    path,
    prove,
    queens,
    route,
    sat,
    sudoku,
    tiles,
    tour,
)

app = typer.Typer(
    help="Solve a puzzle, a map, a graph, a game or a problem in logic.", no_args_is_help=True
)
for command in (
    tiles.tiles,
    grid.grid,
    route.route,
    cycles.cycles,
    tour.tour,
    path.path,
    connect4.connect4,
    sudoku.sudoku,
    queens.queens,
    colouring.colouring,
    prove.prove,
    sat.sat,
):
    app.command()(command)
app.command("coloring", hidden=True)(colouring.colouring)
