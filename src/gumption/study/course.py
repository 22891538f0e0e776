"""The course of a study: explore, cluster and cross-validate, and then test the winner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from gumption.core.errors import GumptionError
from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.study import stages
from gumption.study.dataset import Dataset, split
from gumption.study.equity import Concern
from gumption.study.models.contest import Contest, Entry, new_contest, standings, ties
from gumption.study.models.families import Family, families
from gumption.study.models.finale import Recipe, best_learner
from gumption.study.reports.models import standings_sections
from gumption.study.result import Outcome, Study
from gumption.study.schedule import Schedule, Work

_MOST_EXPLORED, _MOST_CLUSTERED = slice(5000), slice(200_000)
_UNFINISHED = stages.Contended([], [], "it was interrupted")


@dataclass(frozen=True)
class Course:
    data: Dataset
    run: RunFolder
    schedule: Schedule

    def without_target(self) -> tuple[Study, list[Section]]:
        order = np.random.default_rng(self._seed).permutation(len(self.data))
        rows = self.data.among(order[_MOST_CLUSTERED])
        result, sections = self._described(self.schedule.carry_out(self._surveys(rows, None)))
        if result.clusters:
            numbered = np.column_stack([rows.frame.index, result.clusters.labels]) + 1
            self.run.write_table("clusters", ("row", "cluster"), sorted(numbered.tolist()))
        return result, sections

    def with_target(self, repeats: int, concern: Concern | None) -> tuple[Study, list[Section]]:
        training, unseen = map(self.data.among, split(self.data, self._seed))
        contest, entrants = new_contest(training, repeats, self._seed), self._entrants()
        sample = training.among(_MOST_EXPLORED)
        work = self._surveys(sample, unseen.among(_MOST_EXPLORED))
        done = self.schedule.carry_out(self.schedule.with_contests(work, contest, entrants, sample))
        contended = {each.name: done.get(each.name, _UNFINISHED) for each in entrants}
        entries = [entry for each in contended.values() for entry in each.entries]
        outcome, sections = self._conclude(contest, entrants, entries, training, unseen, concern)
        sections += [section for each in contended.values() for section in each.sections]
        result, surveys = self._described(done)
        skipped = {name: each.fault for name, each in contended.items() if each.fault}
        return replace(result, outcome=outcome, skipped=skipped), sections + surveys

    @property
    def _seed(self) -> int:
        return self.run.record.seed

    def _surveys(self, rows: Dataset, unseen: Dataset | None) -> Work:
        return {
            "exploring": partial(stages.explore, rows.among(_MOST_EXPLORED)),
            "clustering": partial(stages.cluster, rows, unseen, self._seed),
        }

    def _described(self, done: Mapping[str, Any]) -> tuple[Study, list[Section]]:
        facts, explored = done.get("exploring", (None, []))
        clusters, clustered = done.get("clustering", (None, []))
        result = Study(
            status="interrupted" if self.schedule.was_interrupted else "finished",
            target=self.data.target,
            rows=len(self.data),
            facts=facts,
            clusters=clusters,
            run=self.run.path,
        )
        return result, explored + clustered

    def _entrants(self) -> list[Family]:
        data = self.data
        fitting = [
            family
            for family in families(self._seed, with_words=bool(data.texts))
            if (family.for_values or (data.task and data.task.classes))
            and (data.plain or "words" in family.view)
        ]
        return sorted(fitting, key=lambda family: "words" not in family.view)

    def _conclude(
        self,
        contest: Contest,
        entrants: Sequence[Family],
        entries: Sequence[Entry],
        training: Dataset,
        unseen: Dataset,
        concern: Concern | None,
    ) -> tuple[Outcome, list[Section]]:
        if not entries:
            raise self._unfinished()
        tied = ties(contest, ranked := standings(contest, entries))
        by_name = {family.name: family for family in entrants}
        most_rows = self.schedule.final_rows(len(training.frame.columns))
        recipe = Recipe(best_learner(ranked), by_name, contest.y, most_rows, self._seed)
        self.schedule.progress(f"Testing {recipe.entry.title}…")
        folder = self.run.path.resolve()
        testing = partial(stages.conclude, recipe, training, unseen, concern, folder)
        drawing = partial(standings_sections, contest, ranked, tied)
        done = self.schedule.carry_out({"testing": testing, "drawing": drawing})
        if len(done) < 2:
            raise self._unfinished()
        test, equity, rows, sections = done["testing"]
        outcome = Outcome(contest, ranked, tied, test, equity, (rows, len(training)))
        return outcome, [*done["drawing"], *sections]

    def _unfinished(self) -> GumptionError:
        self.run.finish({"status": "interrupted" if self.schedule.was_interrupted else "failed"})
        return GumptionError("No model was finished, so there is nothing to report.")
