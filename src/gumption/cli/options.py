"""Flags that mean the same in every command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gumption.core.workers import default_count

Seed = Annotated[
    int | None, Option(metavar="N", help="The same seed gives the same result. Default: 0.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Out = Annotated[
    Path | None,
    Option(metavar="DIR", help="The run folder. Default: runs/<command>-<name>-<time>."),
]
ReportOut = Annotated[Path | None, Option(metavar="DIR", help="Write a report, with pictures.")]
EnvId = Annotated[
    str | None,
    Argument(metavar="ENV", help="A Gymnasium id, or my_module:MyEnv-v0 from this folder."),
]
Algo = Annotated[
    str | None,
    Option(
        metavar="A",
        help="dqn, pqn, sac, td3, ddpg, ppo, a2c or reinforce; q-learning, sarsa or mc; "
        "value-iteration, q-value-iteration or policy-iteration. Default: set by the spaces.",
    ),
]
Resume = Annotated[Path | None, Option(metavar="RUN", help="Go on with this run.")]
Steps = Annotated[int | None, Option(metavar="N", help="A budget in steps.")]
Episodes = Annotated[int | None, Option(metavar="N", help="A budget in episodes.")]
Seconds = Annotated[float | None, Option(metavar="S", help="A budget in wall time.")]
Until = Annotated[
    float | None,
    Option(
        metavar="SCORE",
        help="Stop at this score. With no budget, the default is the environment's threshold.",
    ),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated."),
]
ReadHints = Annotated[
    list[str] | None,
    Option("--read", metavar="KEY=VALUE", help="Settle an ambiguous table, as in decimal=comma."),
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Send the runs to this Dask scheduler.")
]
WorkerCount = Annotated[
    int | None,
    Option(metavar="N", help="Processes to share the work. The result is the same for any."),
]
Run = Annotated[Path, Argument(metavar="RUN", help="A run folder.")]
Env = Annotated[
    str | None, Option(metavar="ID", help="Use this environment in place of the run's own.")
]
EnvArgs = Annotated[
    list[str] | None,
    Option(metavar="KEY=VALUE", help="An argument for the environment. May be repeated."),
]
Adverse = Annotated[bool, Option("--adverse", help="A positive decision is the unwanted one.")]
Searches = Annotated[
    str | None,
    Option(metavar="A,B,…", help="astar, idastar, ucs, greedy, ehc, bfs, dfs, ids or dls."),
]
Weight = Annotated[
    float | None, Option(metavar="W", help="Weighted A*: sooner, and at most W times as long.")
]
Depth = Annotated[int | None, Option(metavar="N", help="The most steps, for dls.")]
StateLimit = Annotated[int | None, Option(metavar="N", help="Stop after this many states.")]
Edges = Annotated[Path, Argument(metavar="EDGES", help="An edge list: from, to, and any cost.")]


def worker_count(given: int | None) -> int:
    """Helpers see the same modules as a command does, so a command always uses them."""
    return default_count() if given is None else given
