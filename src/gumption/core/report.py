"""A report: the answer, then the evidence, then the command that repeats it, in one page."""

import base64
import html
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gumption.core.figures import Chart
from gumption.core.files import write_whole
from gumption.core.run_folder import RunFolder


@dataclass(frozen=True)
class Animation:
    name: str
    gif: bytes


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    picture: Chart | Animation | None = None
    table: Mapping[str, object] = field(default_factory=dict)
    rows: Sequence[Mapping[str, object]] = ()
    """A table with columns. Each row has the same keys, which are its header."""
    points: Sequence[str] = ()
    listing: str = ""
    """Text whose lines and columns matter."""
    wide: bool = False
    """Whether its picture needs the page's full width."""


@dataclass(frozen=True)
class Report:
    title: str
    answer: str
    headline: Mapping[str, str]
    sections: Sequence[Section]
    command: str


def write_report(run: RunFolder, report: Report) -> Path:
    """Write each picture to its own files, and `report.html`, which needs none of them."""
    import jinja2

    def embed(picture: Chart | Animation) -> str:
        if isinstance(picture, Chart):
            write_whole(run.path / f"{picture.name}.svg", picture.svg)
            kind, content = "png", picture.png
        else:
            kind, content = "gif", picture.gif
        write_whole(run.path / f"{picture.name}.{kind}", content)
        return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"

    sources = [section.picture and embed(section.picture) for section in report.sections]
    templates = jinja2.Environment(loader=jinja2.PackageLoader("gumption.core"), autoescape=True)
    page = templates.get_template("report.html").render(
        report=report, sections=zip(report.sections, sources, strict=True), record=run.record
    )
    path = run.path / "report.html"
    write_whole(path, page)
    return path


class Reported(ABC):
    """A result that shows as its `lines`, or in a notebook as its report if it has one."""

    run: Path | None

    @abstractmethod
    def lines(self) -> list[str]: ...

    def __str__(self) -> str:
        return "\n".join(
            [*self.lines(), *([f"Report: {self.run / 'report.html'}"] if self.run else [])]
        )

    def _repr_html_(self) -> str | None:
        return notebook_view(self.run and self.run / "report.html", str(self))


def notebook_view(report: Path | None, answer: str) -> str:
    """The report in a frame of its own, or just the answer if there is none."""
    if report is None or not report.is_file():
        return f'<pre style="white-space:pre-wrap">{html.escape(answer)}</pre>'
    page = html.escape(report.read_text(encoding="utf-8"))
    return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:44em;border:0"></iframe>'
