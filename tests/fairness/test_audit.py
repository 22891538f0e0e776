import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import fairlearn.metrics as oracle
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import precision_score

from gumption import InputError
from gumption.fairness import audit

COMPAS = Path(__file__).parents[3] / "shared" / "data" / "tables" / "compas-scores-two-years.csv"
QUIET = {"report": False, "proxies": False}


def hires(**groups):
    """Each keyword gives how many were hired, and of how many."""
    rows = [(name, int(n < hired)) for name, (hired, total) in groups.items() for n in range(total)]
    return pd.DataFrame(rows, columns=["g", "d"])


def by_name(result):
    return {group["group"]: group for group in result.groups}


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_every_metric_equals_fairlearns(seed):
    random = np.random.default_rng(seed)
    group, truth = random.choice(list("abc"), 300), random.integers(2, size=300)
    decision = (random.random(300) < 0.3 + 0.3 * truth + 0.15 * (group == "a")) * 1
    result = audit(pd.DataFrame({"g": group, "d": decision, "t": truth}), "g", "d", "t", **QUIET)
    arguments = {"y_true": truth, "y_pred": decision, "sensitive_features": group}
    metrics = {"tpr": oracle.true_positive_rate, "fpr": oracle.false_positive_rate}
    metrics |= {"selection_rate": oracle.selection_rate, "precision": precision_score}
    ours = pd.DataFrame(result.groups).set_index("group")
    wanted = oracle.MetricFrame(metrics=metrics, **arguments).by_group
    assert ours[list(metrics)].to_numpy() == pytest.approx(wanted.to_numpy())
    assert ours["impact_ratio"].min() == pytest.approx(oracle.demographic_parity_ratio(**arguments))
    criteria = result.to_json()["criteria"]["g"]
    for name, difference in {
        "statistical_parity": oracle.demographic_parity_difference,
        "equal_opportunity": oracle.equal_opportunity_difference,
        "equalised_odds": oracle.equalized_odds_difference,
    }.items():
        assert criteria[name]["size"]["mean"] == pytest.approx(difference(**arguments))


@pytest.mark.skipif(not COMPAS.exists(), reason="needs the shared data")
def test_compas():
    columns = "race", "score_text", "two_year_recid"
    result = audit(COMPAS, *columns, positive=["medium", "High"], adverse=True, **QUIET)
    rates = {name: group["fpr"] for name, group in by_name(result).items()}
    assert (rates["African-American"], rates["Caucasian"]) == (805 / 1795, 349 / 1488)
    assert "African-American is worse off" in result.verdict


def test_exactly_four_fifths_is_not_flagged():
    result = audit(hires(a=(20, 30), b=(50, 60)), "g", "d", fail_below=0.8, **QUIET)
    assert (result.breakdowns[0].groups[0].ratio, result.passed) == (Fraction(4, 5), True)
    assert not any(group["flagged"] for group in result.groups)
    short = audit(hires(a=(7999, 10_000), b=(1, 1)), "g", "d", fail_below="80%", **QUIET)
    assert (short.passed, by_name(short)["a"]["flagged"], "0.799" in short.verdict) == (
        False,
        True,
        True,
    )


def test_significance_is_apart_from_the_ratio():
    few, many = (audit(hires(a=(n, 5 * n), b=(2 * n, 5 * n)), "g", "d", **QUIET) for n in (2, 200))
    assert [(g["flagged"], g["significant"]) for g in (few.groups[0], many.groups[0])] == [
        (True, False),
        (True, True),
    ]
    assert "may be worse off" in few.verdict
    assert "Too few rows" in few.findings[0]
    wanted = binomtest(2, 10).proportion_ci(method="wilson")
    assert few.groups[0]["intervals"]["selection_rate"] == pytest.approx(tuple(wanted))


def test_the_ratios_interval_covers_the_true_ratio():
    random, covered = np.random.default_rng(0), 0
    for seed in range(100):
        table = hires(a=(random.binomial(150, 0.3), 150), b=(random.binomial(200, 0.6), 200))
        low, high = audit(table, "g", "d", seed=seed, **QUIET).groups[0]["intervals"][
            "impact_ratio"
        ]
        covered += low <= 0.5 <= high
    assert 89 <= covered <= 99


def test_missing_values_are_counted_and_spellings_are_merged():
    text = "Hiring\n\nG;D;T\na;Yes;1\nA;no;1\n a ;YES;\na;no;0\nb;yes;0\nb;no;0\n;yes;1\nb;;1\n"
    Path("hires.csv").write_text(text)
    result = audit("hires.csv", "g", "d", "t", **QUIET)
    assert [(g["group"], g["count"], g["tpr"]) for g in result.groups] == [
        ("a", 4, 0.5),
        ("b", 2, None),
    ]
    assert (result.unknown, result.undecided) == (1, 1)
    assert result.to_json()["criteria"]["G"]["equal_opportunity"] is None


def test_local_law_144_scores_by_the_median_and_leaves_small_categories_out():
    race = ["x"] * 50 + ["y"] * 49 + ["z"]
    table = pd.DataFrame(
        {"sex": list("fm") * 50, "race": race, "score": np.roll(np.arange(100), 20)}
    )
    table.loc[99, "score"] = 500
    result = audit(table, ["sex", "race"], score="score", proxies=False, out="run")
    assert by_name(result)["z"]["impact_ratio"] == 1
    law = pd.read_csv("run/local_law_144.csv").set_index("Category")
    assert law.loc[["x", "y", "z"], "Impact ratio"].tolist() == ["0.675", "1.000", "left out"]
    assert (law.loc["f & x", "Applicants"], law.loc["z", "Rate"]) == (25, "100.00%")


@pytest.mark.parametrize(("shift", "finding"), [(0, "no clear difference"), (0.1, "differs")])
def test_calibration_is_not_fooled_by_a_group_that_has_higher_scores(shift, finding):
    random = np.random.default_rng(1)
    group = random.integers(2, size=40_000)
    score = random.beta(2 + 2 * group, 4 - group)
    truth = random.random(len(score)) < score - shift * group
    result = audit(
        pd.DataFrame({"g": group, "s": score, "t": truth}), "g", truth="t", score="s", **QUIET
    )
    assert result.calibrations["g"].finding == finding


def test_the_example_has_a_planted_proxy_and_nothing_else():
    result = audit(example=True)
    assert result.proxies["sex"].telling == ["part_time"]
    assert result.proxies["region"].telling == []
    assert by_name(result)["female"]["flagged"]
    assert result.consistency.agreement.low > 0.8 > result.consistency.by_chance


def test_ages_are_split_at_their_quartiles():
    table = pd.DataFrame({"age": range(20, 60), "d": [0, 1] * 20})
    assert list(by_name(audit(table, "age", "d", **QUIET))) == [
        "20 to 29",
        "30 to 39",
        "40 to 49",
        "50 to 59",
    ]


def test_the_gate_fails_with_one_and_names_stay_text():
    hires(**{"<i>$x$": (1, 10), "=b": (9, 10)}).to_csv("hires.csv", index=False)
    words = "-m gumption audit hires.csv --group g --decision d --fail-below 0.8 --json --out run"
    finished = subprocess.run([sys.executable, *words.split()], capture_output=True)
    assert (finished.returncode, json.loads(finished.stdout)["status"]) == (1, "failed")
    assert "<i>" not in Path("run/report.html").read_text(encoding="utf-8")
    assert ",'=b," in Path("run/groups.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "gender"}, "Did you mean Gendre"),
        ({"decision": "risk"}, "holds high, low. Say which"),
        ({"decision": "risk", "positive": "hi"}, "Did you mean high"),
        ({"group": "same"}, "two groups"),
        ({"decision": None}, "--decision or a --score"),
        ({"threshold": 1}, "goes with --score"),
        ({"fail_below": 80}, "from 0 to 1"),
    ],
)
def test_refusals(options, message):
    table = pd.DataFrame({"Gendre": list("fm"), "d": [0, 1], "risk": ["low", "high"], "same": "x"})
    with pytest.raises(InputError, match=message):
        audit(table, **{"group": "Gendre", "decision": "d"} | options)


def test_ranges_of_large_numbers_are_named_in_plain_digits():
    frame = pd.DataFrame({"pay": 1_000_000 * np.arange(1, 21), "hired": [0, 1] * 10})
    result = audit(frame, "pay", "hired", report=False)
    assert result.groups[0]["group"] == "1000000 to 5000000"
