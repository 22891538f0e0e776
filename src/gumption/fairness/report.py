"""The audit's report and tables."""

from functools import partial
from typing import TYPE_CHECKING, Any

from gumption.core.figures import BLUE, GREY, ORANGE, bar_panels, chart, line_styles
from gumption.core.report import Report, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.fairness.calibration import Calibration
from gumption.fairness.individuals import Proxies
from gumption.fairness.metrics import CRITERIA, Breakdown
from gumption.fairness.result import DISCLAIMER, RATE_NAMES, Audit, percent, ratio_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DRAWN, _MOST_CURVES, _MOST_PROXIES = 40, 6, 12
_FEWEST_IN_A_BAND = 10


def write_audit_report(run: RunFolder, result: Audit, command: str) -> None:
    header = [name for name in result.groups[0] if name != "intervals"]
    run.write_table("groups", header, ([row[name] for name in header] for row in result.groups))
    law = [row for each in result.breakdowns for row in _law_rows(each)]
    run.write_table("local_law_144", list(law[0]), (list(row.values()) for row in law))
    ratios = [g.ratio for each in result.breakdowns for g in each.groups if g.ratio is not None]
    headline = {
        "Rows": f"{len(result.breakdowns[0].grouping.codes):,}",
        "Lowest impact ratio": ratio_text(min(ratios, default=None)),
        "Groups below 4/5": f"{sum(g['flagged'] for g in result.groups)} of {len(result.groups)}",
        "Group unknown": f"{result.unknown:,}",
    }
    title = f"An audit of {run.record.name}"
    write_report(run, Report(title, result.verdict, headline, audit_sections(result), command))


def audit_sections(result: Audit) -> list[Section]:
    truth = f"The truth is positive where {result.truth}. " if result.truth else ""
    sections = [Section("Findings", truth + DISCLAIMER, points=result.findings)]
    sections += [_rates_section(result, place) for place in range(len(result.breakdowns))]
    sections.append(_criteria_section(result))
    for place, each in enumerate(result.breakdowns, start=1):
        title = each.grouping.title
        if calibration := result.calibrations.get(title):
            draw = partial(_draw_calibration, each, calibration)
            picture = chart(f"calibration-{place}", "Score", "Share truly positive", draw)
            text = "Where lines part, the same score means different chances."
            sections.append(Section(f"Calibration by {title}", text, picture))
        if found := result.proxies.get(title):
            sections.append(_proxies_section(title, found, place))
    text = (
        "Selection or scoring rates and impact ratios, by each category and their intersection. A "
        "category under 2% of the rows keeps its count and rate, and is left out of these ratios. "
        "The law asks for sex, and for race or ethnicity. Check its text."
    )
    sections.append(
        Section(
            "For New York's Local Law 144",
            text,
            rows=[row for each in result.breakdowns for row in _law_rows(each)],
        )
    )
    return sections


def _rates_section(result: Audit, place: int) -> Section:
    each = result.breakdowns[place]
    drawn = sorted(each.groups, key=lambda group: -group.count)[:_MOST_DRAWN]

    def draw(rate: str, axes: Axes) -> None:
        for row, group in enumerate(drawn):
            if score := group.rates[rate]:
                colour = ORANGE if group.flagged and rate == "selection_rate" else BLUE
                axes.plot([score.low, score.high], [row, row], color=colour, alpha=0.5, linewidth=3)
                axes.plot(score.mean, row, "o", color=colour)
        axes.set(xlim=(-0.08, 1.08), xticks=(0, 0.5, 1))
        axes.xaxis.set_major_formatter("{x:.0%}")

    rates = RATE_NAMES if result.truth else ["selection_rate"]
    draws = {RATE_NAMES[rate].capitalize(): partial(draw, rate) for rate in rates}
    picture = bar_panels(f"rates-{place + 1}", [group.name[:40] for group in drawn], draws)
    text = "With 95% intervals, largest group first. Orange is below four fifths."
    rows = result.rows(each, intervals=True)
    return Section(f"By {each.grouping.title}", text, picture, rows=rows, wide=True)


def _criteria_section(result: Audit) -> Section:
    rows = [
        {
            "By": each.grouping.title,
            "Criterion": name.replace("_", " ").capitalize(),
            "Widest gap": percent(gap.size, with_interval=True),
            "From lowest to highest": f"{gap.lowest} to {gap.highest}",
            "Finding": f"{gap.finding} (p {'< 0.001' if gap.p < 0.001 else f'= {gap.p:.2g}'})",
        }
        for each in result.breakdowns
        for name in CRITERIA
        if (gap := each.criterion(name))
    ]
    text = (
        "Statistical parity compares selection rates, equal opportunity true-positive rates, "
        "equalised odds false-positive rates too, and predictive parity precision. The finding "
        "tests all the groups at once. No clear difference is not proof of none."
    )
    return Section("Criteria", text, rows=rows)


def _law_rows(each: Breakdown) -> list[dict[str, Any]]:
    pairs = zip(each.groups, each.ratios_without_small_groups(), strict=True)
    rows = [
        (
            g.name,
            g.count,
            g.selected,
            percent(g.rates["selection_rate"]),
            "left out" if r is None else ratio_text(r),
        )
        for g, r in pairs
    ]
    unknown = "Unknown", each.unknown, "", "", ""
    names = "Category", "Applicants", "Selected", "Rate", "Impact ratio"
    return [
        {"By": each.grouping.title, **dict(zip(names, row, strict=True))}
        for row in (*rows, unknown)
    ]


def _proxies_section(title: str, found: Proxies, place: int) -> Section:
    areas = {"All together": found.together.mean, **dict(list(found.alone.items())[:_MOST_PROXIES])}

    def draw(axes: Axes) -> None:
        colours = [GREY, *(ORANGE if name in found.telling else BLUE for name in list(areas)[1:])]
        axes.barh(
            range(len(areas)), [area - 0.5 for area in areas.values()], left=0.5, color=colours
        )
        axes.set_xlim(0.5, 1)

    picture = bar_panels(
        f"proxies-{place}", [name[:40] for name in areas], {"AUC, where 0.5 is chance": draw}
    )
    text = f"How well each column predicts {title} on held-out rows. Orange marks a proxy."
    return Section(f"Proxies for {title}", text, picture, wide=True)


def _draw_calibration(each: Breakdown, calibration: Calibration, axes: Axes) -> None:
    largest = (-calibration.counts.sum(axis=1)).argsort(kind="stable")[:_MOST_CURVES]
    for group, (dashes, colour) in zip(largest, line_styles(), strict=False):
        counts, name = calibration.counts[group], each.grouping.names[group][:30].lstrip("_")
        if (enough := counts >= _FEWEST_IN_A_BAND).any():
            shares = calibration.positives[group][enough] / counts[enough]
            axes.plot(
                calibration.scores[enough], shares, dashes, color=colour, marker=".", label=name
            )
    axes.set_ylim(0, 1)
