"""Every finished trial, in an Optuna study on SQLite.

A trial is written once, whole, when it ends. Whatever was under way when the tuner died is
asked for again, and comes out the same.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import optuna
import sqlalchemy
from optuna.distributions import BaseDistribution
from optuna.trial import FrozenTrial, TrialState

from gumption.core.errors import StorageError
from gumption.core.settings import validated
from gumption.rl.tuning.trial import Outcome

STUDY_FILE = "study.db"
RERUNS = "reruns"

_STATES = {"complete": TrialState.COMPLETE, "pruned": TrialState.PRUNED, "failed": TrialState.FAIL}


@dataclass(frozen=True)
class Entry:
    study: str
    """An optimiser's name, or RERUNS."""
    number: int
    """In the order of asking. Optuna's own numbers are in the order of finishing."""
    settings: dict[str, Any]
    steps: int
    seed: int
    clock: float
    outcome: Outcome

    @property
    def candidate(self) -> tuple[dict[str, Any], int]:
        return self.settings, self.steps

    def frozen(
        self, params: Mapping[str, Any], kinds: Mapping[str, BaseDistribution]
    ) -> FrozenTrial:
        outcome = {name: value for name, value in vars(self.outcome).items() if name != "policy"}
        trial = optuna.trial.create_trial(
            state=_STATES[self.outcome.state],
            value=self.outcome.score,
            params=dict(params),
            distributions=dict(kinds),
            intermediate_values=dict(self.outcome.rungs),
            user_attrs={"gumption": vars(self) | {"outcome": outcome}},
        )
        trial.set_constraint("flags", len(self.outcome.flags))
        return trial


class Ledger:
    def __init__(self, run: Path) -> None:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self._file = run / STUDY_FILE
        address = sqlalchemy.URL.create("sqlite", database=str(self._file.resolve()))
        with self._storing():
            self._storage = optuna.storages.RDBStorage(address.render_as_string())
            self.entries = [
                self._entry(trial)
                for name in optuna.get_all_study_names(self._storage)
                for trial in self._study(name).get_trials(deepcopy=False)
            ]

    def of(self, study: str) -> list[Entry]:
        return sorted((e for e in self.entries if e.study == study), key=lambda e: e.number)

    def add(
        self, entry: Entry, params: Mapping[str, Any], kinds: Mapping[str, BaseDistribution]
    ) -> None:
        with self._storing():
            self._study(entry.study).add_trial(entry.frozen(params, kinds))
        self.entries.append(entry)

    def close(self) -> None:
        self._storage.remove_session()
        self._storage.engine.dispose()

    def _study(self, name: str) -> optuna.Study:
        return optuna.create_study(
            storage=self._storage, study_name=name, direction="maximize", load_if_exists=True
        )

    def _entry(self, trial: FrozenTrial) -> Entry:
        return validated(Entry, trial.user_attrs.get("gumption"), f"{self._file} is damaged")

    @contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except (sqlalchemy.exc.SQLAlchemyError, optuna.exceptions.StorageInternalError) as error:
            cause = getattr(error.__cause__, "orig", None) or getattr(error, "orig", error)
            raise StorageError(f"Could not use {self._file}: {cause}.") from error
