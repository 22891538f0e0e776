"""What every solver gives back, and the run folder that it writes when asked."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, cast

from gumption.core.errors import StorageError
from gumption.core.figures import Chart
from gumption.core.report import Report, Reported, Section, write_report
from gumption.core.run_folder import RunFolder


@dataclass(frozen=True, repr=False, kw_only=True)
class Outcome(Reported):
    run: Path | None = None

    @property
    @abstractmethod
    def status(self) -> str: ...

    @property
    @abstractmethod
    def verdict(self) -> str:
        """The answer, in two or three sentences."""

    def details(self) -> dict[str, Any]:
        """For JSON."""
        return {}

    def headline(self) -> dict[str, str]:
        """For a report."""
        return {}

    def sections(self, run: RunFolder) -> list[Section]:
        """For a report. It may write tables too."""
        return []

    def lines(self) -> list[str]:
        return [self.verdict]

    def to_json(self) -> dict[str, Any]:
        return {"status": self.status, **self.details(), "run": self.run and str(self.run)}

    def reported(self, run: RunFolder | None, title: str, command: str) -> Self:
        """Record the result and write the report, if there is a run folder."""
        if run is None:
            return self
        result = replace(self, run=run.path)
        try:
            run = run.finish(result.to_json())
            sections = self.sections(run)
            write_report(run, Report(title, self.verdict, self.headline(), sections, command))
        except StorageError as error:
            error.add_note(str(self))  # The answer may have taken minutes.
            raise
        return result

    def __repr__(self) -> str:
        return f"{type(self).__name__}(status={self.status!r})"


class Pictured(Outcome):
    """With no report, a notebook shows its picture."""

    @abstractmethod
    def picture(self) -> Chart: ...

    def _repr_html_(self) -> str | None:
        return super()._repr_html_() if self.run else None

    def _repr_png_(self) -> bytes:
        return self.picture().png


def open_run(
    out: str | Path | None,
    command: str,
    name: str,
    options: Mapping[str, Any],
    *,
    always: bool = False,
    seed: int = 0,
) -> RunFolder | None:
    """A solver writes a run folder only when asked."""
    wanted = always or out is not None
    return RunFolder.create(out, command, name, seed, dict(options)) if wanted else None


def plain[Length: float | None](length: Length) -> Length:
    """A whole number as an int, which JSON writes with no decimals."""
    return cast(Length, int(length)) if length is not None and length % 1 == 0 else length


def shown(length: float | None) -> str:
    return "–" if length is None else f"{length:,.{15 if length % 1 == 0 else 8}g}"
