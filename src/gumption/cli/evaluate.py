"""`gumption evaluate`."""

from typing import Annotated

from typer import Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_assignments


def evaluate(
    run: options.Run,
    episodes: Annotated[int, Option(metavar="N", help="How many episodes to play.")] = 100,
    env: options.Env = None,
    env_arg: options.EnvArgs = None,
    seed: options.Seed = None,
    workers: options.WorkerCount = None,
    json: options.Json = False,
) -> None:
    """Score a trained agent on fresh episodes."""
    with terminal.working() as progress:
        result = gumption.evaluate(
            run,
            episodes,
            seed=seed or 0,
            env=env,
            env_args=parse_assignments(env_arg or (), "--env-arg"),
            workers=options.worker_count(workers),
            progress=progress,
        )
    terminal.show(result, json)
