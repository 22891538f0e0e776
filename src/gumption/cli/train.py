"""`gumption train`."""

from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.core.clock import process_start
from gumption.core.settings import parse_assignments


def train(
    env: Annotated[
        str, Argument(metavar="ENV", help="A Gymnasium id, or my_module:MyEnv-v0 from this folder.")
    ],
    algo: Annotated[
        str | None, Option(metavar="A", help="dqn or sac. Default: chosen from the action space.")
    ] = None,
    steps: Annotated[int | None, Option(metavar="N", help="A budget in steps.")] = None,
    seconds: Annotated[float | None, Option(metavar="S", help="A budget in wall time.")] = None,
    until: Annotated[
        float | None,
        Option(
            metavar="SCORE",
            help="Stop at this score. With no budget, the default is the environment's threshold.",
        ),
    ] = None,
    setting: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated."),
    ] = None,
    env_arg: options.EnvArgs = None,
    seed: options.Seed = 0,
    out: options.Out = None,
    workers: options.WorkerCount = None,
    report: Annotated[bool, Option(help="Write report.html and its figures.")] = True,
    json: options.Json = False,
) -> None:
    """Train an agent on a Gymnasium environment, and report on it."""
    started = process_start()
    with terminal.working() as progress:
        result = gumption.train(
            env,
            algo,
            seed=seed,
            steps=steps,
            seconds=seconds,
            until=until,
            settings=parse_assignments(setting or (), "--set"),
            env_args=parse_assignments(env_arg or (), "--env-arg"),
            out=out,
            workers=options.worker_count(workers),
            report=report,
            progress=progress,
            announce=terminal.say,
            started=started,
        )
    terminal.show(result, json)
