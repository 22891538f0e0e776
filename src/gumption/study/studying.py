"""`gumption study`: from a table to models, a report and a run folder."""

import math
import operator
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.clock import Stopwatch
from gumption.core.commands import command_line
from gumption.core.errors import GumptionError, InputError
from gumption.core.jobs import Jobs, WorkerLost, job_pool
from gumption.core.report import Report, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least, check_seconds
from gumption.core.tables import TableSource, read_table
from gumption.core.workers import default_count
from gumption.fairness.decisions import grouping
from gumption.study import stages
from gumption.study.dataset import Dataset, dataset_of, split
from gumption.study.equity import Concern, positive_class
from gumption.study.models.contest import Contest, Entry, new_contest, standings, ties
from gumption.study.models.families import EVERY_ROW, Family, families
from gumption.study.models.finale import Recipe, best_learner
from gumption.study.models.scoring import confusion
from gumption.study.reports.models import standings_sections
from gumption.study.result import Outcome, Study

_MOST_REPEATS = 20
_MOST_CLUSTERED = 200_000
_ENDING_SECONDS, _ENDING_SHARE = 2.0, 0.15  # Of a budget, kept for the winner and the report.
_CELLS_A_SECOND = 150_000  # That the winner can learn from, at a cautious guess.


def table(
    source: TableSource | None = None,
    target: str | None = None,
    group: str | Sequence[str] = (),
    *,
    seconds: float | None = None,
    ignore: str | Sequence[str] = (),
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
    progress: Callable[[str], object] = lambda line: None,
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
    groups, ignored = ([each] if isinstance(each, str) else list(each) for each in (group, ignore))
    count = workers or default_count()
    with job_pool(count if count > 1 else 0, warm=_warm_up) as jobs:
        progress("Reading the table…")
        rows = read_table(_example() if source is None else source, read)
        target = target or ("diagnosis" if example else None)
        data = dataset_of(rows, target, list(map(rows.named, [*groups, *ignored])), task, metric)
        groupings = [grouping(rows, name) for name in groups]
        concern = Concern(groupings, positive_class(data, positive), adverse) if groups else None
        del rows
        options: dict[str, Any] = {"target": data.target, "group": groups, "ignore": ignored}
        options |= {
            "seconds": seconds,
            "task": task,
            "metric": metric,
            "repeats": repeats,
            "read": read,
        }
        options |= {
            "positive": None if positive is None else str(positive),
            "adverse": adverse,
            "example": example,
        }
        name = (
            Path(source).stem
            if isinstance(source, str | Path)
            else "breast cancer"
            if example
            else "the table"
        )
        run = RunFolder.create(out, "study", name, seed, options)
        left = None if seconds is None else seconds - clock.wall
        result, sections = _Work(jobs, run, seed, left, progress).study(data, repeats, concern)
    command = command_line("study", *([] if source is None else [source]), **options, seed=seed)
    _write(run.finish(result.to_json()), result, sections, command)
    return result


@dataclass
class _Work:
    jobs: Jobs
    run: RunFolder
    seed: int
    seconds: float | None
    progress: Callable[[str], object]
    is_interrupted = False

    def study(
        self, data: Dataset, repeats: int, concern: Concern | None
    ) -> tuple[Study, list[Section]]:
        end = time.time() + (math.inf if self.seconds is None else self.seconds)
        training, unseen = data.among(np.random.default_rng(self.seed).permutation(len(data))), None
        if data.task:
            training, unseen = map(data.among, split(data, self.seed))
        sample, judged = (
            training.among(slice(stages.MOST_EXPLORED)),
            unseen and unseen.among(slice(stages.MOST_EXPLORED)),
        )
        clustered = sample if data.task else training.among(slice(_MOST_CLUSTERED))
        work: dict[str, Any] = {
            "exploring": partial(stages.explore, sample),
            "clustering": partial(stages.cluster, clustered, judged, self.seed),
        }
        contest = new_contest(training, repeats, self.seed) if data.task else None
        entrants = _entrants(data, self.seed) if contest else []
        contests = self._contests(contest, entrants, sample, end, bool(concern)) if contest else {}
        done = self._carry_out(work | contests if self.seconds else contests | work)
        entries = [
            entry for each in entrants if each.name in done for entry in done[each.name].entries
        ]
        outcome, sections = None, list[Section]()
        if contest and unseen:
            outcome, sections = self._conclude(
                contest, entrants, entries, training, unseen, concern, end
            )
        if not data.task and "clustering" in done and (found := done["clustering"].clusters):
            rows = sorted(
                zip((clustered.frame.index + 1).tolist(), (found.labels + 1).tolist(), strict=True)
            )
            self.run.write_table("clusters", ("row", "cluster"), rows)
        result = Study(
            status="interrupted" if self.is_interrupted else "finished",
            target=data.target,
            rows=len(data),
            facts=done["exploring"].facts if "exploring" in done else None,
            clusters=done["clustering"].clusters if "clustering" in done else None,
            outcome=outcome,
            skipped={
                name: fault
                for name in contests
                if (fault := done[name].fault if name in done else "it was interrupted")
            },
            run=self.run.path,
        )
        order = [*(each.name for each in entrants), *work]
        return result, sections + [s for name in order if name in done for s in done[name].sections]

    def _contests(
        self,
        contest: Contest,
        entrants: Sequence[Family],
        sample: Dataset,
        end: float,
        is_audited: bool,
    ) -> dict[str, Any]:
        """Dearest first, so that the lanes end together. Against the clock, likeliest first."""
        if self.seconds is None:
            dearest = sorted(entrants, key=lambda family: -family.cost)
            return {
                f.name: partial(stages.compete, contest, f, sample, None, math.inf) for f in dearest
            }
        deadline = end - (_ENDING_SECONDS + _ENDING_SHARE * max(0, self.seconds)) * (1 + is_audited)
        each = max(0.01, deadline - time.time()) * self.jobs.lanes / sum(f.cost for f in entrants)
        return {
            f.name: partial(
                stages.compete,
                contest,
                f,
                sample,
                each * f.cost,
                math.inf if f is entrants[0] else deadline,
            )
            for f in entrants
        }

    def _conclude(
        self,
        contest: Contest,
        entrants: Sequence[Family],
        entries: Sequence[Entry],
        training: Dataset,
        unseen: Dataset,
        concern: Concern | None,
        end: float,
    ) -> tuple[Outcome, list[Section]]:
        if not entries:
            self.run.finish({"status": "interrupted" if self.is_interrupted else "failed"})
            raise GumptionError("No model was finished, so there is nothing to report.")
        tied = ties(contest, ranked := standings(contest, entries))
        affordable = (end - time.time()) * _CELLS_A_SECOND / len(training.frame.columns)
        most = int(np.clip(affordable / (6 if concern else 1), 10_000, EVERY_ROW))
        recipe = Recipe(
            best_learner(ranked), {f.name: f for f in entrants}, contest.y, most, self.seed
        )
        self.progress(f"Testing {recipe.entry.title}…")
        finale = partial(
            stages.conclude, recipe, training, unseen, concern, self.run.path.resolve()
        )
        drawing = partial(standings_sections, contest, ranked, tied)
        done = self._carry_out({"testing": finale, "drawing": drawing})
        if len(done) < 2:
            raise KeyboardInterrupt
        size = len(contest.task.classes)
        confusions = [
            confusion(contest.y, contest.predicted(e.outputs), size).tolist() if size else None
            for e in ranked
        ]
        test, equity, sections = done["testing"]
        return Outcome(contest.task, ranked, tied, confusions, test, equity), [
            *done["drawing"],
            *sections,
        ]

    def _carry_out(self, work: Mapping[str, Callable[[], Any]]) -> dict[str, Any]:
        """Ctrl-C keeps what has finished."""
        names, done = {id(job): name for name, job in work.items()}, {}
        with suppress(KeyboardInterrupt):
            for job, outcome in self.jobs.run(operator.call, work.values()):
                if isinstance(outcome, WorkerLost):
                    raise GumptionError(f"{names[id(job)]} failed. {outcome} Try --workers 1.")
                done[names[id(job)]] = outcome
                self.progress(f"{len(done)} of {len(work)}: {names[id(job)]}")
        self.is_interrupted |= len(done) < len(work)
        return done


def _entrants(data: Dataset, seed: int) -> list[Family]:
    is_classes = bool(data.task and data.task.classes)
    every = families(seed, with_words=bool(data.texts))
    fitting = [
        f for f in every if (is_classes or f.for_values) and (data.plain or "words" in f.view)
    ]
    return sorted(fitting, key=lambda family: "words" not in family.view)


def _example() -> Any:
    from sklearn.datasets import load_breast_cancer

    cancer = load_breast_cancer(as_frame=True)
    return cancer.data.assign(diagnosis=cancer.target_names[cancer.target])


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
