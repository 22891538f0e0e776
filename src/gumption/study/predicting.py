"""`gumption predict`: a study's model, on new rows."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gumption.core.commands import name_of
from gumption.core.errors import InputError, unknown_name
from gumption.core.run_folder import RunFolder
from gumption.core.statistics import Score
from gumption.core.tables import Table, TableSource, read_table
from gumption.core.tables.features import categories, category_key
from gumption.core.text import Progress
from gumption.fairness.decisions import Grouping
from gumption.fairness.mitigation import thresholded
from gumption.study.equity import usual_threshold
from gumption.study.models import storage
from gumption.study.models.fitted import Model
from gumption.study.models.scoring import Task

_PUNCTUATION = " .,;:!'\""


@dataclass(frozen=True)
class Predictions:
    frame: pd.DataFrame = field(repr=False)
    """The prediction for each row, and each class's probability."""
    task: Task
    score: Score | None = None
    scored: int = 0
    matched_labels: dict[str, str] = field(default_factory=dict)
    """Labels that differ from a known one only in punctuation, and are scored as it."""
    unseen_labels: dict[str, int] = field(default_factory=dict)
    """Others, with their counts. Their rows are not scored."""
    run: Path | None = None

    @property
    def file(self) -> Path | None:
        return self.run and self.run / "predictions.csv"

    def to_json(self) -> dict[str, Any]:
        return {
            "status": "finished",
            "rows": len(self.frame),
            "metric": self.task.metric,
            "score": self.score and asdict(self.score),
            "scored": self.scored,
            "matched_labels": self.matched_labels,
            "unseen_labels": self.unseen_labels,
            "file": self.file and str(self.file),
            "run": self.run and str(self.run),
        }

    def __str__(self) -> str:
        lines = [f"Predicted {len(self.frame):,} rows."]
        if self.score:
            score = f"{self.task.metric_name} is {self.task.shown_score(self.score)}"
            lines[0] += f" On {self.scored:,} of them, {score}."
        lines += [
            f"The label {new!r} was never seen, and is scored as {old!r}."
            for new, old in self.matched_labels.items()
        ]
        unseen = list(self.unseen_labels.items())[:20]
        lines += [
            f"The label {new!r} was never seen, so its {rows:,} rows are not scored."
            for new, rows in unseen
        ]
        return "\n".join([*lines, f"Wrote {self.file}."] if self.file else lines)


def predict(
    run: str | Path,
    source: TableSource,
    *,
    point: str = storage.PLAIN,
    read: Mapping[str, object] | None = None,
    out: str | Path | None = None,
    write: bool = True,
    progress: Progress = lambda line: None,
) -> Predictions:
    """Predict each row, and score those that have the target. `point` names one of the remedies."""
    progress("Loading the model…")
    stored = storage.load(run)
    if (way := stored.points.get(point.strip().lower())) is None:
        raise unknown_name("point", point, stored.points)
    model, table = stored.models[way.model], read_table(source, read)
    progress(f"Predicting {len(table):,} rows…")
    outputs = model.outputs(_features(model, table))
    predicted, classes = model.decide(outputs), model.task.classes
    if way.thresholds:
        groups = _groups(table, str(stored.group), way.thresholds)
        says_yes = thresholded(
            outputs[:, stored.positive],
            groups,
            way.thresholds,
            usual_threshold(model, stored.positive),
        )
        predicted = np.where(says_yes, stored.positive, 1 - stored.positive)
    columns = {"prediction": np.array(classes)[predicted] if classes else predicted}
    columns |= {f"probability of {name}": outputs[:, place] for place, name in enumerate(classes)}
    result = Predictions(pd.DataFrame(columns), model.task)
    if target := table.find(stored.target):
        result = _scored(result, table, target, predicted)
    if not write and out is None:
        return result
    name = name_of(source, "rows")
    folder = RunFolder.create(out, "predict", name, 0, {"study": str(run), "point": point})
    cells = (*map(table.cells, table.names), *(each.tolist() for each in columns.values()))
    folder.write_table("predictions", [*table.names, *columns], zip(*cells, strict=True))
    result = replace(result, run=folder.path)
    folder.finish(result.to_json())
    return result


def _features(model: Model, table: Table) -> pd.DataFrame:
    """Each column is read as the kind that it was in the study, whatever it looks like here."""
    columns: dict[str, Any] = {name: table.labels(name) for name in model.preparation.texts}
    for feature in model.preparation.features:
        if feature.categories is not None:
            columns[feature.name] = table.labels(feature.name)
        elif not feature.is_date:
            columns[feature.name] = table.numbers(feature.name, gaps=True, infinite=True)
        elif (dates := table.column(feature.name)).dtype.kind == "M" or dates.isna().all():
            columns[feature.name] = pd.to_datetime(dates)
        else:
            raise InputError(f"{table.source}: {feature.name} held dates in the study.")
    return pd.DataFrame(columns)


def _groups(table: Table, column: str, thresholds: Mapping[str, float]) -> Grouping:
    codes, names = categories(table.labels(column))
    known = {category_key(name): name for name in thresholds}
    if not known.keys() & map(category_key, names):
        raise InputError(
            f"This point has thresholds for {', '.join(thresholds)}. {column} has none of them."
        )
    return Grouping((column,), [known.get(category_key(name), name) for name in names], codes)


def _scored(result: Predictions, table: Table, target: str, predicted: Any) -> Predictions:
    if not (classes := result.task.classes):
        y = table.numbers(target, gaps=True)
        known = np.isfinite(y)
    else:
        codes, labels = categories(table.labels(target))
        exact = {category_key(name): place for place, name in enumerate(classes)}
        loose = {key.strip(_PUNCTUATION): place for key, place in exact.items()}
        loose = loose if len(loose) == len(exact) else {}
        places = [
            exact.get(key := category_key(n), loose.get(key.strip(_PUNCTUATION), -1))
            for n in labels
        ]
        y, new = (
            np.array([*places, -1])[codes],
            [n for n, name in enumerate(labels) if category_key(name) not in exact],
        )
        known = y >= 0
        matched = {labels[n]: classes[places[n]] for n in new if places[n] >= 0}
        unseen = {labels[n]: int((codes == n).sum()) for n in new if places[n] < 0}
        result = replace(result, matched_labels=matched, unseen_labels=unseen)
    if known.sum() < 2:
        return result
    return replace(
        result, score=result.task.score(y[known], predicted[known]), scored=int(known.sum())
    )
