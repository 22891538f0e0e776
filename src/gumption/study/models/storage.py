"""Models on disk, as arrays and a description."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gumption.core.archive import open_archive, write_archive
from gumption.core.errors import InputError
from gumption.core.settings import validated
from gumption.study.models.fitted import Model
from gumption.study.portable.converting import portable
from gumption.study.portable.learners import Portable

MODEL_FILE = "model.safetensors"
PLAIN = "plain"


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
    models, arrays = [], dict[str, Any]()
    for number, model in enumerate(stored.models):
        members = []
        for place, member in enumerate(model.members):
            learner = portable(member.learner, member.sharpness)
            arrays |= {f"{number}.{place}.{name}": each for name, each in learner.arrays.items()}
            members.append(vars(member) | {"learner": vars(learner) | {"arrays": None}})
        parts = {"task": asdict(model.task), "preparation": asdict(model.preparation)}
        models.append(parts | {"shares": model.shares, "members": members})
    points = {name: asdict(point) for name, point in stored.points.items()}
    write_archive(folder / MODEL_FILE, vars(stored) | {"models": models, "points": points}, arrays)


def load(run: str | Path) -> Stored:
    if not (file := Path(run, MODEL_FILE)).is_file():
        raise InputError(f"There is no model at {file}. `gumption study --target` makes one.")
    with open_archive(file, "model") as (description, arrays):
        for number, model in enumerate(description["models"]):
            for place, member in enumerate(model["members"]):
                prefix = f"{number}.{place}."
                own = {n.removeprefix(prefix): a for n, a in arrays.items() if n.startswith(prefix)}
                member["learner"] = Portable(**(member["learner"] | {"arrays": own}))
        return validated(Stored, description, f"{file} is damaged")
