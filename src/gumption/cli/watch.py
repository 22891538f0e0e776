"""`gumption watch`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_assignments


def watch(
    run: options.Run,
    gif: Annotated[
        Path | None, Option(metavar="FILE", help="Write one episode here; open no window.")
    ] = None,
    episodes: Annotated[
        int | None, Option(metavar="N", help="Episodes to show in the window. Default: 3.")
    ] = None,
    env: options.Env = None,
    env_arg: options.EnvArgs = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """See a trained agent play, in a window or as a GIF."""
    env_args = parse_assignments(env_arg or (), "--env-arg")
    with terminal.working() as progress:
        progress("Playing…")
        result = gumption.watch(
            run, gif, episodes=episodes, seed=seed or 0, env=env, env_args=env_args
        )
    terminal.show(result, json)
