"""`gumption mdp`: the best policy for a transition table."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from gumption.core.clock import Stopwatch
from gumption.core.commands import command_line, name_of
from gumption.core.errors import unknown_name
from gumption.core.interrupts import deferred_interrupt
from gumption.core.run_folder import RunFolder
from gumption.core.settings import override
from gumption.core.text import Progress
from gumption.rl.mdps.planning import plan
from gumption.rl.mdps.reading import read_transitions
from gumption.rl.mdps.report import MdpSolution, write_mdp_report
from gumption.rl.tabular.settings import PLANNERS, PlannerSettings


def mdp(
    transitions: Any,
    algo: str = "value-iteration",
    *,
    gamma: float | None = None,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    read: Mapping[str, object] | None = None,
    out: str | Path | None = None,
    progress: Progress = lambda line: None,
) -> MdpSolution:
    """`transitions` is Gymnasium's `P`, or a file or a DataFrame with a row for each outcome.

    Its columns are state, action, next_state, probability, reward and perhaps terminated.
    """
    if (name := algo.strip().lower().replace("_", "-")) not in PLANNERS:
        raise unknown_name("algorithm", algo, PLANNERS)
    options = {"gamma": gamma, "tolerance": tolerance, "max_iterations": max_iterations}
    given = {option: value for option, value in options.items() if value is not None}
    rules = override(PlannerSettings(), given, "option")
    named = read_transitions(transitions, read)
    source = name_of(transitions, "transitions")
    run = None if out is None else RunFolder.create(out, "mdp", source, 0, asdict(rules))
    clock = Stopwatch()
    with deferred_interrupt() as interrupted:

        def watch(iteration: int, change: float) -> bool:
            progress(f"Iteration {iteration:,}: values move by {change:.3g}")
            return interrupted.is_set()

        found = plan(named.mdp, name, rules.gamma, rules.tolerance, rules.max_iterations, watch)
    status = "solved" if found.converged else "interrupted" if interrupted.is_set() else "limit"
    result = MdpSolution(status, name, rules.gamma, named, found, clock.wall)
    if run:
        result = replace(result, run=run.path)
        command = command_line("mdp", transitions, algo=name, **options, read=read)
        write_mdp_report(run.finish(result.to_json()), result, command)
    return result
