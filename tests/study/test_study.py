import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from gumption import InputError
from gumption.core.tables import read_table
from gumption.study import course, predict, table
from gumption.study.dataset import dataset_of, split
from gumption.study.models import storage
from gumption.study.models.contest import Contest, Entry, Fold, new_contest
from gumption.study.models.families import families
from gumption.study.models.finale import Recipe
from gumption.study.models.scoring import Task, area_under_curve

FORMAT_1 = Path(__file__).with_name("format_1")


def patients(rows=300, seed=0):
    """Simulated. Illness follows from the dose and the ward, and from nothing else."""
    random = np.random.default_rng(seed)
    dose, ward = random.normal(50, 10, rows).round(1), random.choice(["east", "west", "<b>"], rows)
    risk = (dose - 50) / 5 + 2 * (ward == "east") - 0.7 + random.normal(0, 0.3, rows)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "$dose$": dose,
            "dose in grams": dose / 1000,
            "ward": ward,
            "weight": np.where(
                random.random(rows) < 0.1, np.nan, random.normal(70, 9, rows)
            ).round(),
            "seen": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(random.integers(300, size=rows), "D"),
            "risk": risk,
            "state": np.where(risk > 0, "=ill", "well"),
        }
    )


def data_of(frame, target, ignore=()):
    return dataset_of(read_table(frame), target, ignore, (), None, None)


@pytest.fixture
def quick(monkeypatch):
    """Without the dearer families."""
    cheap = ("gradient boosting", "linear model", "naive Bayes")
    chosen = lambda *a, **k: [f for f in families(*a, **k) if f.name in cheap]  # noqa: E731
    monkeypatch.setattr(course, "families", chosen)
    return {"workers": 1}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Through the command line, with helpers and every family."""
    folder = tmp_path_factory.mktemp("study")
    patients().to_csv(folder / "a.csv", index=False, sep=";", decimal=",")
    words = "-m gumption study a.csv --target State --ignore risk --workers 2 --out run --json"
    return json.loads(
        subprocess.check_output([sys.executable, *words.split()], cwd=folder)
    ), folder / "run"


def test_it_finds_what_was_planted(finished):
    result, run = finished
    assert (result["rows"], result["beats_baseline"], result["best"]["metric"]) == (
        300,
        True,
        "accuracy",
    )
    assert min(result["best"]["cv_score"], result["best"]["test_score"]) > 0.88
    assert [(each["feature"], each["of"]) for each in result["redundant"]] == [
        ("dose in grams", "$dose$")
    ]
    assert "ward" in list(result["importances"])[:3]
    assert result["warnings"] == ["id looks like an identifier (--keep says not), and is left out."]
    assert len({each["name"] for each in result["models"]}) == 13
    assert {np.sum(each["confusion"]) for each in result["models"]} == {240}
    assert "<b>" not in (run / "report.html").read_text(encoding="utf-8")
    assert ">$dose$<" in (run / "features.svg").read_text(encoding="utf-8")


def test_predict_reads_another_spelling_and_names_labels_that_it_never_saw(finished):
    new = patients(200, seed=1)
    clean = predict(finished[1], new, write=False)
    new["ward"], new["state"] = new["ward"].str.upper(), new["state"] + "."
    new.loc[:4, "state"] = "discharged"
    new.iloc[:, ::-1].rename(columns=str.title).to_csv("new.csv", index=False)
    result = predict(finished[1], "new.csv")
    assert result.frame.iloc[:, 1].tolist() == pytest.approx(clean.frame.iloc[:, 1].tolist())
    assert (result.scored, result.unseen_labels) == (195, {"discharged": 5})
    assert result.matched_labels == {"=ill.": "=ill", "well.": "well"}
    assert result.score.mean > 0.88
    written = pd.read_csv(result.file)
    assert set(written["prediction"]) == {"'=ill", "well"}
    assert written["Risk"].tolist() == pytest.approx(new["risk"].tolist())
    with pytest.raises(InputError, match="Did you mean wart"):
        predict(finished[1], new.rename(columns={"ward": "wart"}))


def vote_of_all(data, turns=(-1,)):
    """Every family that suits the table, with these of its settings."""
    suited = families(0, with_words=bool(data.texts))
    every = {f.name: f for f in suited if data.task.classes or f.for_values}
    voters = [
        Entry(name, "all", [], None, family.candidates[turn % len(family.candidates)])
        for name, family in every.items()
        for turn in (turns[:1] if name == "neural network" else turns)
    ]
    return Recipe(Entry("vote", "all", [], None, voters=voters), every, data.y, 999, 0).fit(data)


def reopened(model, folder):
    storage.save(folder, storage.Stored("state", [model], {storage.PLAIN: storage.Point(0)}))
    return storage.load(folder).models[0]


def assert_alike(loaded, model, frame):
    for own, original in zip(loaded.members, model.members, strict=True):
        outputs = (replace(model, members=[each]).outputs(frame) for each in (own, original))
        assert next(outputs) == pytest.approx(next(outputs), abs=1e-4), original.learner


@pytest.mark.parametrize("target", ["state", "risk", "ward"])
def test_every_family_learns_and_predicts_from_its_arrays_as_scikit_learn_did(target, tmp_path):
    frame = patients(150).assign(hint=lambda f: (f["ward"] == "east") + 2.0 * (f["ward"] == "west"))
    data = data_of(frame, target, {"state": ["risk"], "risk": ["state"]}.get(target, []))
    model = vote_of_all(data)
    for member in model.members:
        alone = replace(model, members=[member])
        score = data.task.score(data.y, alone.decide(alone.outputs(data.frame)))
        assert score.mean > 0.6, member.learner
    model = vote_of_all(data, (-1, 0, 2, 3))
    strange = data.frame.assign(weight=np.nan).mask(np.eye(*data.frame.shape, dtype=bool))
    assert_alike(reopened(model, tmp_path), model, pd.concat([data.frame, strange]))


def test_a_model_of_texts_predicts_from_its_arrays_as_scikit_learn_did(tmp_path):
    frame = patients(150)
    frame["note"] = [
        f"on day {n} the patient seemed {s} to us" for n, s in enumerate(frame["state"])
    ]
    data = data_of(frame, "state", ["risk"])
    assert data.texts
    model = vote_of_all(data)
    assert_alike(reopened(model, tmp_path), model, data.frame)


def test_trees_that_do_not_hold_together_are_refused_and_not_walked():
    [model] = storage.load(FORMAT_1).models
    forest = next(each.learner for each in model.members if each.learner.kind == "forest")
    for name, wrong in {"children": 0, "features": 999, "roots": -1, "outputs": 7}.items():
        arrays = forest.arrays | {name: np.full_like(forest.arrays[name], wrong)}
        with pytest.raises(InputError, match="damaged"):
            replace(forest, arrays=arrays).predict_proba(np.zeros((1, 20)))


def test_a_model_in_format_1_still_predicts():
    assert predict(FORMAT_1, patients(200, seed=1), write=False).score.mean > 0.85


def test_a_model_in_a_newer_format_is_refused(tmp_path):
    file = FORMAT_1 / storage.MODEL_FILE
    (tmp_path / file.name).write_bytes(file.read_bytes().replace(b'"format":"1"', b'"format":"9"'))
    with pytest.raises(InputError, match=r"in format 9.*Upgrade"):
        predict(tmp_path, patients())


def test_ctrl_c_goes_on_with_the_families_that_finished(quick):
    def interrupt(line):
        if line.endswith("linear model"):
            raise KeyboardInterrupt

    result = table(patients(), "state", ignore="risk", progress=interrupt, **quick)
    assert result.status == "interrupted"
    assert result.warnings == ["Skipped naive Bayes: it was interrupted."]
    assert predict(result.run, patients(seed=1), write=False).score.mean > 0.85


def test_a_random_category_leaks_nothing(quick):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"kind": random.integers(50, size=1000), "y": random.integers(2, size=1000)}
    )
    result = table(frame.assign(kind="k" + frame["kind"].astype(str)), "y", **quick)
    assert (result.beats_baseline, result.best["auc"]) == (False, pytest.approx(0.5, abs=0.1))
    assert result.verdict.startswith("Nothing clearly beats the baseline")


def test_choosing_among_many_noisy_features_gains_nothing(quick):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(150, 300))).add_prefix("x").assign(y=[0, 1] * 75)
    assert max(each["cv_score"] for each in table(frame, "y", **quick).models) < 0.65


def test_a_fold_never_chooses_its_own_setting():
    y, right, wrong = np.array([0, 1]), np.eye(2), np.eye(2)[::-1]
    contest = Contest(Task(("a", "b"), "accuracy"), [Fold((None, y), None, y, {})] * 2, 1, 0)
    assert contest.best_elsewhere([[right, wrong], [wrong, right]])[:, 0].tolist() == [1, 0]


def test_a_rows_copies_stay_on_its_side_and_a_seed_repeats():
    frame = patients(100).drop(columns="id")
    data = data_of(pd.concat([frame, frame.iloc[:60]]), "state")
    training, test = split(data, 0)
    assert not {*training % 100} & {*test % 100}
    assert abs(data.y[training].mean() - data.y[test].mean()) < 0.1
    one, other = (new_contest(data.among(split(data, 0)[0]), 2, 0) for _ in range(2))
    assert np.array_equal(one.y, other.y)


@given(st.integers(0, 10**6))
def test_metrics_equal_scikit_learns(seed):
    random = np.random.default_rng(seed)
    y, guess = np.append([0, 1], random.random(40) < 0.3), random.integers(2, size=42)
    for metric in ("accuracy", "balanced_accuracy", "r2"):
        task, wanted = (
            Task(("a", "b") * (metric != "r2"), metric),
            getattr(metrics, f"{metric}_score")(y, guess),
        )
        score = task.score(y, guess)
        assert (score.mean, task.merits(y, guess).mean()) == pytest.approx((wanted, wanted))
        assert score.low < score.mean < score.high
    chances = random.random(42).round(1)
    assert area_under_curve(y, np.column_stack([1 - chances, chances])) == pytest.approx(
        metrics.roc_auc_score(y, chances)
    )


def test_the_kind_of_target_and_its_metric():
    tasks = [
        data_of(pd.DataFrame({"x": np.arange(100) / 7, "y": y}), "y").task
        for y in (
            np.arange(100) % 3,
            np.arange(100) < 5,
            np.arange(100) % 40,
            np.arange(100) % 3 / 2,
        )
    ]
    assert [task.metric for task in tasks] == ["accuracy", "balanced_accuracy", "r2", "r2"]


def test_regression_and_a_warning_of_a_leak(quick):
    frame = patients().drop(columns="state").assign(bill=lambda f: 100 * np.exp(f["risk"]))
    result = table(frame, "risk", **quick)
    assert result.best["test_score"] > 0.95
    assert [w.split()[0] for w in result.warnings if "leak" in w] == ["bill"]


def test_with_no_target_it_finds_the_clusters():
    random, kinds = np.random.default_rng(0), np.arange(240) % 3
    points = {"a": 6.0 * kinds, "b": 7.0 * (kinds == 1), "noise": 0 * kinds}
    result = table(
        pd.DataFrame({name: own + random.normal(size=240) for name, own in points.items()}),
        workers=1,
    )
    assert (result.best, result.clusters.k, set(result.clusters.pair.features)) == (
        None,
        3,
        {"a", "b"},
    )
    assert (
        metrics.adjusted_rand_score(kinds, pd.read_csv(result.run / "clusters.csv")["cluster"])
        > 0.95
    )
    assert (len(result.clusters.methods), "which are clear" in result.verdict) == (5, True)
    page = (result.run / "report.html").read_text(encoding="utf-8")
    headers = ("Gaps", "Explains", "p", "Silhouette", "Adjusted Rand", "Accuracy")
    assert [name for name in headers if f">{name}</th>" in page] == ["Gaps", "Silhouette"]


def test_noise_has_no_clear_clusters_whatever_its_columns():
    frame = patients()[["weight", "ward", "seen", "$dose$"]]
    frame.loc[:3, ["seen", "weight"]] = pd.NaT, np.inf
    for columns in (frame, frame[["$dose$"]], frame[["ward"]]):
        assert "little clearer than chance" in table(columns, workers=1).verdict


def test_text_is_learned_from_and_its_bias_is_named(quick):
    random, filler = np.random.default_rng(0), [f"w{n}" for n in range(30)]
    is_woman, codes = random.random((2, 900)) < 0.5
    texts = [
        " ".join([*random.choice(filler, 5), "C++" * int(able), "netball" if woman else "rugby"])
        for woman, able in zip(is_woman, codes, strict=True)
    ]
    hired = np.where(codes & (random.random(900) < 1 - 0.7 * is_woman), "yes", "no")
    frame = pd.DataFrame({"cv": texts, "sex": np.where(is_woman, "f", "m"), "hired": hired})
    result = table(frame, "hired", "sex", **quick)
    assert "yes: c++" in (result.run / "report.html").read_text(encoding="utf-8")
    assert set(result.outcome.equity.words.flagged) == {"netball", "rugby"}


def test_a_remedy_closes_the_gap_on_new_rows(quick):
    def applicants(seed):
        random = np.random.default_rng(seed)
        is_woman, skill = random.random(6000) < 0.5, random.normal(size=6000)
        shown = skill - 0.8 * is_woman + random.normal(0, 0.5, 6000)
        return pd.DataFrame(
            {"sex": np.where(is_woman, "f", "m"), "test": shown, "good": 1 * (skill > 0)}
        )

    result, new = table(applicants(0), "good", "sex", **quick), applicants(1)
    assert result.outcome.equity.audit.groups[0]["flagged"]
    gaps = [
        np.ptp(
            predict(result.run, new, point=point)
            .frame["prediction"]
            .eq("1")[new["good"] == 1]
            .groupby(new["sex"])
            .mean()
        )
        for point in ("plain", "equal-opportunity")
    ]
    assert gaps[0] > 0.2 > 0.05 > gaps[1]


def test_when_time_is_short_it_keeps_one_model_and_says_what_it_skipped():
    result = table(patients(), "state", ignore="risk", seconds=0.01, workers=1)
    assert result.best["name"] == "gradient boosting"
    assert "Skipped SVM: there was no time." in result.warnings


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"target": "stat"}, "Did you mean state"),
        ({"state": "well"}, {}, "only one value"),
        ({"state": ["a"] * 38 + ["b"] * 2}, {}, "two classes with 5 rows"),
        ({"state": None}, {}, "is empty"),
        ({"state": ["a", "b"] * 5 + [None] * 30}, {}, "10 rows with a state"),
        ({"state": [f"n{n}" for n in range(40)]}, {}, "too many for classes"),
        ({}, {"metric": "r2"}, "no metric"),
        ({}, {"target": "risk", "group": "ward"}, "--target of classes"),
    ],
)
def test_refusals(change, options, message):
    with pytest.raises(InputError, match=message):
        table(patients(40).assign(**change), **{"target": "state", "workers": 1} | options)
    assert not Path("runs").exists()


def test_years_are_a_feature_and_keys_are_not_unless_kept():
    steps = np.arange(30)
    frame = pd.DataFrame(
        {"year": 1990 + steps, "n": steps, "userId": 977 * steps + 5, "y": steps / 7}
    )
    assert list(data_of(frame, "y").frame) == ["year"]
    assert list(dataset_of(read_table(frame), "y", (), ["N"], None, None).frame) == ["year", "n"]
