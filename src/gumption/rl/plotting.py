"""`gumption plot`: curves from several logs, on shared axes."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gumption.core.commands import command_line
from gumption.core.errors import InputError
from gumption.core.figures import chart, count_ticks, line_styles, thinned
from gumption.core.report import Report, Reported, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least
from gumption.core.statistics import readable
from gumption.rl.curves import Curve, read_curves

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_CURVES = 48


@dataclass(frozen=True)
class Plot(Reported):
    curves: Sequence[Curve] = field(repr=False)
    figures: Sequence[Path]
    run: Path

    @property
    def verdict(self) -> str:
        leader = max(self.curves, key=lambda curve: curve.averaged[-1, 1])
        claim = "ends highest, at" if len(self.curves) > 1 else "ends at"
        return f"{leader.label} {claim} {readable(leader.averaged[-1, 1])}."

    def to_json(self) -> dict[str, Any]:
        curves = [
            {"label": curve.label, "points": len(curve.raw), "last": curve.averaged[-1].tolist()}
            for curve in self.curves
        ]
        figures = list(map(str, self.figures))
        return {"status": "finished", "curves": curves, "figures": figures, "run": str(self.run)}

    def lines(self) -> list[str]:
        return [self.verdict, *(f"Figure: {figure}" for figure in self.figures)]


def plot(
    files: str | Path | Sequence[str | Path],
    *,
    title: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    labels: Sequence[str] | None = None,
    window: int | None = None,
    read: Mapping[str, object] | None = None,
    out: str | Path | None = None,
) -> Plot:
    """Draw each file's or folder's curves, raw and averaged, into a new run folder.

    Evaluations and generations are averaged one by one, and episodes over the last `window`.
    """
    check_at_least(window=(window, 1))
    paths = list(map(Path, [files] if isinstance(files, str | Path) else files))
    if not paths or (labels and len(labels) != len(paths)):
        raise InputError("Give one or more files, and a --label for each of them or for none.")
    curves = []
    for path, name in zip(paths, labels or _names(paths), strict=True):
        own = read_curves(path, window, read)
        several = len({curve.kind for curve in own}) > 1
        curves += [replace(c, label=(c.label or name) + f", {c.kind}" * several) for c in own]
    if len(curves) > MAX_CURVES:
        raise InputError(f"That is {len(curves)} curves, and a plot holds {MAX_CURVES}.")
    options = {"title": title, "xlabel": xlabel, "ylabel": ylabel, "window": window}
    run = RunFolder.create(
        out, "plot", paths[0].name, 0, options | {"files": list(map(str, paths))}
    )
    sections = []
    for axis in dict.fromkeys(curve.axis for curve in curves):
        draw = partial(_draw, [curve for curve in curves if curve.axis == axis])
        name = "curves" if axis == "Steps" else "generations"
        picture = chart(name, xlabel or axis, ylabel or "Return", draw, title)
        sections.append(Section(f"By {axis.lower()}", "Dots are raw, and lines averaged.", picture))
    result = Plot(
        curves, [run.path / f"{s.picture.name}.png" for s in sections if s.picture], run.path
    )
    rows = ((curve.label, *row) for curve in curves for row in curve.averaged.tolist())
    run.write_table("curves", ("curve", "x", "mean"), rows)
    command = command_line("plot", *paths, **options, label=list(labels or ()), read=read)
    report = Report(title or "Learning curves", result.verdict, {}, sections, command)
    write_report(run.finish(result.to_json()), report)
    return result


def _names(paths: Sequence[Path]) -> list[str]:
    """As little of each path as tells them apart."""
    whole = [path.resolve() for path in paths]
    names = [path.name for path in whole]
    if len(set(names)) == len(set(whole)):
        return names
    return [str(path.relative_to(os.path.commonpath(whole))) for path in whole]


def _draw(curves: Sequence[Curve], axes: Axes) -> None:
    for curve, (dashes, colour) in zip(curves, line_styles(), strict=False):
        raw, averaged = (rows[thinned(len(rows))] for rows in (curve.raw, curve.averaged))
        axes.plot(*raw.T, ".", color=colour, alpha=0.2, markersize=4)
        # Matplotlib leaves a label out of the legend if it begins with an underscore.
        label, marker = curve.label.lstrip("_"), "o" if len(averaged) < 30 else ""
        axes.plot(*averaged.T, dashes, color=colour, label=label, marker=marker, markersize=4)
    if curves[0].axis == "Steps":
        count_ticks(axes)
    else:
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
