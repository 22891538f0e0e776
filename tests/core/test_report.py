from pathlib import Path

from gumption.core.figures import chart
from gumption.core.report import Report, Section, write_report
from gumption.core.run_folder import RunFolder

HOSTILE = "<script>alert(1)</script> $\\frac$"


def test_a_report_is_one_offline_page_in_which_text_stays_text():
    run = RunFolder.create(Path("run"), "train", "name", 0, {})
    picture = chart("line", HOSTILE, "y", lambda axes: axes.plot([0, 1], label=HOSTILE))
    section = Section(HOSTILE, HOSTILE, picture, {HOSTILE: HOSTILE})
    report = Report(HOSTILE, HOSTILE, {HOSTILE: HOSTILE}, [section], HOSTILE)
    page = write_report(run, report).read_text()
    assert "<script>" not in page + Path("run/line.svg").read_text()
    assert "&lt;script&gt;" in page
    assert page.count("src=") == page.count('src="data:image/png') == 1
    assert Path("run/line.png").read_bytes().startswith(b"\x89PNG")


def test_a_logarithmic_axis_shows_numbers_though_formulas_are_off():
    svg = chart("log", "x", "y", lambda axes: axes.loglog([0.1, 1e4], [2, 6])).svg.decode()
    assert ">10k<" in svg
    assert "$" not in svg
