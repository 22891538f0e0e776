"""`gumption study`: from a table to models, a report and a run folder."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gumption.core.clock import Stopwatch
from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError
from gumption.core.jobs import Jobs, job_pool
from gumption.core.report import Report, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least, check_seconds
from gumption.core.tables import TableSource, read_table
from gumption.core.text import Progress
from gumption.core.workers import default_count
from gumption.fairness.decisions import grouping
from gumption.study.course import Course
from gumption.study.dataset import dataset_of
from gumption.study.equity import Concern, positive_class
from gumption.study.result import Study
from gumption.study.schedule import Schedule

_MOST_REPEATS = 20


def table(
    source: TableSource | None = None,
    target: str | None = None,
    group: str | Sequence[str] = (),
    *,
    seconds: float | None = None,
    ignore: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
    task: str | None = None,
    metric: str | None = None,
    repeats: int = 1,
    positive: object = None,
    adverse: bool = False,
    example: bool = False,
    seed: int = 0,
    read: Mapping[str, object] | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    progress: Progress = lambda line: None,
    started: float | None = None,
) -> Study:
    """Explore a table, cluster it, and with a `target`, find the model that predicts it best.

    `group` columns are kept from the models, whose decisions are audited by them. `seconds`
    bounds the whole job, from the `time.perf_counter` reading `started` or from this call.
    """
    clock = Stopwatch(started)
    check_seconds(seconds)
    check_at_least(repeats=(repeats, 1), seed=(seed, 0), workers=(workers, 1))
    if repeats > _MOST_REPEATS or seed >= 2**32:
        raise InputError(f"--repeats is at most {_MOST_REPEATS}, and --seed below 2**32.")
    if example == (source is not None):
        raise InputError("Give a table, or --example.")
    groups, ignored, kept = ([c] if isinstance(c, str) else list(c) for c in (group, ignore, keep))
    target = target or ("diagnosis" if example else None)
    options: dict[str, Any] = {"target": target, "group": groups, "ignore": ignored, "keep": kept}
    options |= {"seconds": seconds, "task": task, "metric": metric, "repeats": repeats}
    options |= {"positive": None if positive is None else str(positive), "adverse": adverse}
    options |= {"read": read, "example": example}
    end, count = time.time() + (seconds or math.inf) - clock.wall, workers or default_count()
    with job_pool(count, warm=_warm_up) if count > 1 else _on_one_core() as jobs:
        progress("Reading the table…")
        rows = read_table(_example() if source is None else source, read)
        data = dataset_of(rows, target, [*groups, *ignored], kept, task, metric)
        groupings = [grouping(rows, name) for name in groups]
        concern = Concern(groupings, positive_class(data, positive), adverse) if groups else None
        del rows
        name = name_of(source, "breast cancer" if example else "the table")
        run = RunFolder.create(out, "study", name, seed, options)
        course = Course(data, run, Schedule(jobs, end, bool(concern), progress))
        result, sections = (
            course.with_target(repeats, concern) if target else course.without_target()
        )
    command = command_line("study", *([] if source is None else [source]), **options, seed=seed)
    _write(run.finish(result.to_json()), result, sections, command)
    return result


def _example() -> Any:
    from sklearn.datasets import load_breast_cancer

    cancer = load_breast_cancer(as_frame=True)
    return cancer.data.assign(diagnosis=cancer.target_names[cancer.target])


@contextmanager
def _on_one_core() -> Iterator[Jobs]:
    """As in a helper. On a busy machine, the learners' threads wait for each other for long."""
    from threadpoolctl import threadpool_limits

    _warm_up()  # A library is limited only once it is loaded.
    with threadpool_limits(1), job_pool(0) as jobs:
        yield jobs


def _warm_up() -> None:
    import sklearn.ensemble  # noqa: F401


def _write(run: RunFolder, result: Study, sections: Sequence[Section], command: str) -> None:
    headline = {"Rows": f"{result.rows:,}"}
    if outcome := result.outcome:
        header = "name", "features", "cv_score", "ties_with_first", "settings"
        run.write_table("models", header, ([each[key] for key in header] for each in result.models))
        headline["Best model"] = outcome.best.name
        headline[f"Test {outcome.task.metric_name}"] = outcome.task.shown(outcome.test.score.mean)
        headline["Baseline"] = outcome.task.shown(outcome.test.baseline.mean)
    warnings = [Section("Warnings", points=result.warnings)] if result.warnings else []
    report = Report(
        f"A study of {run.record.name}", result.verdict, headline, [*warnings, *sections], command
    )
    write_report(run, report)
