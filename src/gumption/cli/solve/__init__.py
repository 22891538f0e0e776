"""`gumption solve`."""

import typer

from gumption.cli.solve import cycles, grid, path, route, tiles, tour

app = typer.Typer(help="Solve a puzzle, a map, a graph or a tour.", no_args_is_help=True)
for command in (tiles.tiles, grid.grid, route.route, cycles.cycles, tour.tour, path.path):
    app.command()(command)
