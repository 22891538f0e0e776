"""`gumption solve prove`: whether a file's goal follows from its premises."""

from pathlib import Path
from typing import Any

from gumption.core.commands import command_line, name_of
from gumption.core.files import read_text
from gumption.core.settings import check_at_least, check_seconds
from gumption.core.text import Progress
from gumption.solve.budgets import Budget, announce_reading, silent
from gumption.solve.choices import one_of
from gumption.solve.logic.knowledge import ALGORITHMS, SECONDS, KnowledgeBase
from gumption.solve.logic.proofs import Proof
from gumption.solve.logic.tptp import MOST_MEGABYTES
from gumption.solve.outcomes import open_run


def prove(
    file: str | Path,
    goal: str | None = None,
    algo: str = "auto",
    *,
    limit: int | None = None,
    seconds: float | None = None,
    out: str | Path | None = None,
    progress: Progress = silent,
) -> Proof:
    """`file` is TPTP, or readable formulas. `goal` takes the place of the file's own.

    With no goal in either, it is proved if the formulas contradict each other.
    """
    check_at_least(limit=(limit, 1))
    check_seconds(seconds)
    algo = one_of(algo, ALGORITHMS, "algorithm")
    announce_reading(Path(file), progress)
    knowledge, text = KnowledgeBase(), read_text(Path(file), MOST_MEGABYTES)
    goals = knowledge.load(text, str(file), Path(file))
    goals = goals if goal is None else knowledge.goals(goal, "--goal")
    options: dict[str, Any] = {"goal": goal, "algo": algo, "limit": limit, "seconds": seconds}
    run = open_run(out, "solve-prove", name := name_of(file, ""), options)
    result = knowledge.decide(goals, algo, Budget(seconds, progress, SECONDS), limit, explain=True)
    return result.reported(run, f"Proving {name}", command_line("solve prove", file, **options))
