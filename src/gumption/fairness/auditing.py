"""`gumption audit`: from a table of decisions to figures by group."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least, exact_share, is_finite
from gumption.core.tables import Table, TableSource, read_table
from gumption.core.tables.features import is_identifier
from gumption.core.text import Progress
from gumption.fairness.calibration import calibrate
from gumption.fairness.decisions import UNKNOWN, Outcomes, grouping, intersection, outcomes
from gumption.fairness.example import loan_book
from gumption.fairness.individuals import Columns, find_proxies, measure_consistency
from gumption.fairness.metrics import break_down
from gumption.fairness.report import write_audit_report
from gumption.fairness.result import Audit

_MOST_GROUP_COLUMNS = 6
_MOST_OTHER_COLUMNS = 500


def audit(
    source: TableSource | None = None,
    group: str | Sequence[str] = (),
    decision: str | None = None,
    truth: str | None = None,
    *,
    score: str | None = None,
    threshold: float | None = None,
    positive: object = (),
    adverse: bool = False,
    fail_below: float | str | None = None,
    proxies: bool = True,
    example: bool = False,
    seed: int = 0,
    read: Mapping[str, object] | None = None,
    out: str | Path | None = None,
    report: bool = True,
    progress: Progress = lambda line: None,
) -> Audit:
    """Compare decisions by each `group` column, and by all of them together.

    With a `score` and no `decision`, a row is selected from `threshold` up, or else above the
    median. `adverse` says that a positive decision is the unwanted one. With no `report` and no
    `out`, nothing is written.
    """
    check_at_least(seed=(seed, 0))
    gate = None if fail_below is None else exact_share(fail_below, "--fail-below")
    if gate is not None and gate > 1:
        raise InputError(f"--fail-below is a ratio from 0 to 1, such as 0.8, not {fail_below}.")
    if example == (source is not None):
        raise InputError("Give a table of decisions, or --example.")
    groups = [group] if isinstance(group, str) else list(group)
    if source is None:
        groups, truth = groups or ["sex", "region"], truth or "repaid"
        decision = decision or (None if score else "approved")
    progress("Reading the table…")
    table = read_table(loan_book() if source is None else source, read)
    groups = list(dict.fromkeys(map(table.named, groups)))
    if not 0 < len(groups) <= _MOST_GROUP_COLUMNS or not (decision or score):
        raise InputError(
            f"Give 1 to {_MOST_GROUP_COLUMNS} --group columns, and a --decision or a --score. "
            f"{table.source} has {', '.join(table.names):.400}."
        )
    values = list(positive) if isinstance(positive, list | tuple | set) else [positive]
    labelled = iter(outcomes(table, list(filter(None, (decision, truth))), values))
    scores = table.numbers(score, gaps=True) if score else None
    decided = _decisions(next(labelled) if decision else None, score, scores, threshold)
    came_true = next(labelled, Outcomes(np.full(len(table), UNKNOWN), ""))
    rows = decided.codes != UNKNOWN
    singles = [grouping(table, name).among(rows) for name in groups]
    for single in singles:
        if len(single.names) < 2:
            raise InputError(
                f"An audit needs two groups with decisions, and {single.title} has fewer."
            )
    groupings = [*singles, *([intersection(singles)] if len(singles) > 1 else [])]
    decisions, truths = decided.codes[rows], came_true.codes[rows]
    result = Audit(
        breakdowns=[
            break_down(g, decisions, truths, adverse=adverse, seed=seed)
            for g in groupings
            if g.names
        ],
        decision=decided.meaning,
        truth=came_true.meaning,
        undecided=int((~rows).sum()),
        calibrations={
            each.title: found
            for each in singles
            if scores is not None and (found := calibrate(each, scores[rows], truths))
        },
        gate=gate,
    )
    if proxies and (others := _other_columns(table, [*groups, decision, truth, score], rows)):
        progress("Looking for proxies…")
        searched = {each.title: find_proxies(others, each, seed) for each in singles}
        found_proxies = {title: each for title, each in searched.items() if each}
        consistency = measure_consistency(others, decisions, seed)
        result = replace(result, proxies=found_proxies, consistency=consistency)
    if not report and out is None:
        return result
    options: dict[str, Any] = {
        "group": groups,
        "decision": decision,
        "truth": truth,
        "score": score,
    }
    options |= {"threshold": threshold, "positive": list(map(str, values)), "adverse": adverse}
    options |= {"fail_below": fail_below and str(fail_below), "read": read, "example": example}
    name = name_of(source, "the table")
    run = RunFolder.create(out, "audit", "simulated loans" if example else name, seed, options)
    result = replace(result, run=run.path)
    arguments = [] if source is None else [source]
    command = command_line("audit", *arguments, **options, no_proxies=not proxies, seed=seed)
    write_audit_report(run.finish(result.to_json()), result, command)
    return result


def _decisions(
    given: Outcomes | None,
    name: str | None,
    scores: NDArray[np.float64] | None,
    threshold: float | None,
) -> Outcomes:
    if threshold is not None and (given or not is_finite(threshold)):
        raise InputError("--threshold is a number, and goes with --score in place of --decision.")
    if given:
        return given
    assert scores is not None
    if np.isnan(scores).all():
        raise InputError(f"{name} is empty.")
    if threshold is None:
        selected = scores > (median := np.nanmedian(scores))
        meaning = f"{name} is above the median, {median:g}"
    else:
        selected, meaning = scores >= threshold, f"{name} is {threshold:g} or more"
    return Outcomes(np.where(np.isnan(scores), UNKNOWN, selected), meaning)


def _other_columns(table: Table, used: Sequence[str | None], rows: NDArray[np.bool_]) -> Columns:
    """A column that cannot be read is no fault here, since nobody asked for it."""
    taken, columns = set(map(table.named, filter(None, used))), {}
    for name in [name for name in table.names if name not in taken][:_MOST_OTHER_COLUMNS]:
        with suppress(InputError):
            if (column := table.column(name)[rows]).nunique() > 1 and not is_identifier(
                name, column
            ):
                columns[name] = column
    return columns
