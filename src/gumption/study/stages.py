"""The jobs of a study. Each runs whole in one process, and draws its own part of the report."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gumption.core.report import Section
from gumption.study.dataset import Dataset
from gumption.study.equity import Concern, Equity, assess
from gumption.study.exploring.clusters import Clusters, find_clusters
from gumption.study.exploring.facts import Facts, gather_facts
from gumption.study.models import storage
from gumption.study.models.contest import Contest, Entry, contend
from gumption.study.models.families import Family
from gumption.study.models.finale import Recipe, Test, take_test
from gumption.study.models.preparation import Preparation
from gumption.study.models.storage import PLAIN, Point, Stored
from gumption.study.reports import equity, exploration, models


class Explored(NamedTuple):
    facts: Facts
    sections: list[Section]


class Clustered(NamedTuple):
    clusters: Clusters | None
    sections: list[Section]


class Contended(NamedTuple):
    entries: list[Entry]
    sections: list[Section]
    fault: str = ""


class Concluded(NamedTuple):
    test: Test
    equity: Equity | None
    rows: int
    """That it learned from."""
    sections: list[Section]


def explore(data: Dataset) -> Explored:
    matrices = Preparation.of(data).matrices(data.frame)
    facts = gather_facts(data, matrices)
    return Explored(facts, exploration.exploration_sections(data, matrices, facts))


def cluster(data: Dataset, test: Dataset | None, seed: int) -> Clustered:
    matrices = (preparation := Preparation.of(data)).matrices(data.frame)
    judged = None if test is None else (preparation.matrices(test.frame), test.y)
    clusters = find_clusters(data, matrices, judged, seed)
    return Clustered(clusters, exploration.cluster_sections(data, clusters) if clusters else [])


def compete(
    contest: Contest, sample: Dataset, family: Family, seconds: float | None, deadline: float
) -> Contended:
    try:
        entries = contend(contest, family, seconds, deadline)
    except ValueError as error:  # Such as AdaBoost's, when its first tree is no better than chance.
        return Contended([], [], str(error).partition("\n")[0][:200])
    if not entries:
        return Contended([], [], "there was no time")
    return Contended(entries, models.family_sections(sample, family, entries[0], contest.seed))


def conclude(
    recipe: Recipe, training: Dataset, unseen: Dataset, concern: Concern | None, folder: Path
) -> Concluded:
    model = recipe.fit(training)
    test = take_test(model, unseen, recipe.seed)
    stored, found = Stored(str(training.target), [model], {PLAIN: Point(0)}), None
    sections: Sequence[Section] = models.importance_section(model.task, test)
    if concern:
        found, fitted = assess(concern, recipe, model, training, unseen, test.outputs)
        points = stored.points | {
            each.name: Point(each.model, each.thresholds) for each in found.remedies
        }
        stored = Stored(stored.target, fitted, points, concern.groupings[0].title, concern.positive)
        sections = [*sections, *equity.equity_sections(found)]
    storage.save(folder, stored)
    return Concluded(test, found, max(member.rows for member in model.members), list(sections))
