"""Models on disk. Learners go through skops, which builds only the kinds that are listed here."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.archive import open_archive, write_archive
from gumption.core.errors import InputError
from gumption.core.settings import validated
from gumption.study.models.fitted import Model

MODEL_FILE = "model.safetensors"
PLAIN = "plain"

_TRUSTED = [
    "functools.partial",
    "gumption.study.models.neighbours.Neighbours",
    "gumption.study.models.neural.Neural",
    "numpy.dtype",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.tree._tree.Tree",
    "sklearn.utils.validation.check_array",
]


@dataclass(frozen=True)
class Point:
    """A way to decide: one of the models, perhaps with a threshold for each group."""

    model: int
    thresholds: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Stored:
    target: str
    models: list[Model]
    points: dict[str, Point]
    group: str | None = None
    positive: int = 1
    """The class that a threshold is for."""


def save(folder: Path, stored: Stored) -> None:
    import skops.io

    learners = [[member.learner for member in model.members] for model in stored.models]
    models = [
        {
            "task": asdict(model.task),
            "preparation": asdict(model.preparation),
            "shares": model.shares,
            "members": [vars(member) | {"learner": None} for member in model.members],
        }
        for model in stored.models
    ]
    points = {name: asdict(point) for name, point in stored.points.items()}
    description = json.loads(json.dumps(vars(stored) | {"models": models, "points": points}))
    content = np.frombuffer(skops.io.dumps(learners), np.uint8)
    write_archive(folder / MODEL_FILE, description, {"learners": content})


def load(run: str | Path) -> Stored:
    import skops.io

    if not (file := Path(run, MODEL_FILE)).is_file():
        raise InputError(f"There is no model at {file}. `gumption study --target` makes one.")
    description: Mapping[str, Any]
    with open_archive(file, "model") as (description, arrays):
        learners = skops.io.loads(arrays["learners"].tobytes(), trusted=_TRUSTED)
        for model, own in zip(description["models"], learners, strict=True):
            for member, learner in zip(model["members"], own, strict=True):
                member["learner"] = learner
        return validated(Stored, description, f"{file} is damaged")
