"""Studies, baskets, n-grams and audits beside their peers."""

import argparse
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from measuring import ratio, run_gumption, run_json, run_peer, table, verdict
from sklearn.datasets import load_breast_cancer
from solve_problems import best_time

from gumption import fairness, study
from gumption.core.tables import read_table
from gumption.core.words import words
from gumption.study.dataset import dataset_of, split

_HERE = Path(__file__).resolve().parent
_SUPPORTS = {"groceries.csv": (0.01, 0.005), "chess.dat": (0.9, 0.8), "retail.dat": (0.01, 0.005)}
_peer = partial(run_peer, "study_peers.py")


def itemsets(options: argparse.Namespace) -> Iterator[str]:
    rows = []
    for name, supports in _SUPPORTS.items():
        lines = (options.data / "baskets" / name).read_text().splitlines()
        lists = [line.split("," if name.endswith("csv") else None) for line in lines]
        for support in supports:
            mine, theirs = (
                partial(study.baskets, lists, support, report=False),
                _peer(options, "itemsets", lists, support),
            )
            assert len(mine().itemsets) == theirs["count"]
            ours = best_time(lambda mine=mine: mine().itemsets, 3)
            times = (f"{1000 * each:,.0f}" for each in (ours, theirs["seconds"]))
            rows.append(
                (name, support, theirs["count"], *times, ratio(theirs["seconds"], ours, 10))
            )
    yield table(["Baskets", "Support", "Itemsets", "Gumption, ms", "mlxtend, ms", "10×"], rows)


def ngrams(options: argparse.Namespace) -> Iterator[str]:
    text = (options.data / "text/SMSSpamCollection").read_text(encoding="utf-8")
    sentences = [each for line in text.split("\n") if (each := words(line)[1:])]
    train, test = sentences[:5000], sentences[5000:]
    theirs = _peer(options, "ngrams", train, test)["seconds"]
    for smoothing in ("laplace", "kneser-ney"):
        ours = best_time(partial(study.ngram, train, 3, test, smoothing=smoothing, report=False), 3)
        yield f"{smoothing}: {ours:.3f} s against {theirs:.2f} s, {ratio(theirs, ours, 10)}."


def resamples(options: argparse.Namespace) -> Iterator[str]:
    random, sizes = np.random.default_rng(0), {"group": 5, "decision": 2, "truth": 2}
    columns = {name: random.integers(size, size=100_000).tolist() for name, size in sizes.items()}
    audit = partial(fairness.audit, pd.DataFrame(columns), *sizes, report=False)
    ours, theirs = best_time(audit, 3), _peer(options, "resamples", columns)["seconds"]
    yield f"The whole audit takes {ours:.3f} s against {theirs:.0f} s, {ratio(theirs, ours, 100)}."


def quality(options: argparse.Namespace) -> Iterator[str]:
    data = options.data.resolve()
    voice = run_gumption("study", data / "tables/voice.csv", "--target=label", "--repeats=3")
    pair, found = (
        voice["clusters"]["best_pair"],
        [(r["feature"], r["of"]) for r in voice["redundant"]],
    )
    yield f"voice: {voice['best']['cv_score']:.2%} in 3 × 5 folds; {found}; k-means on {pair}."
    sms = run_gumption("study", data / "text/SMSSpamCollection", "--target=column 1")["best"]
    yield f"SMS spam: {sms['cv_score']:.2%} in the folds and {sms['test_score']:.2%} in the test."
    train, test = (data / f"tables/adult-{part}.csv" for part in ("train", "test"))
    others = read_table(test).frame()
    is_rich = others["column 15"].str.startswith(">")
    rows = []
    for seed in range(options.peer_seeds):
        with TemporaryDirectory() as run:
            run_gumption(
                "study",
                train,
                "--target=column 15",
                "--group=column 10",
                "--out",
                run,
                "--seed",
                seed,
            )
            for point in ("plain", "equal-opportunity"):
                predicted = study.predict(run, test, point=point, write=False)
                rates = (
                    predicted.frame["prediction"][is_rich]
                    .eq(">50K")
                    .groupby(others["column 10"])
                    .mean()
                )
                rows.append(
                    (seed, point, f"{1 - predicted.score.mean:.2%}", f"{np.ptp(rates):.3f}")
                )
    yield table(["Adult: seed", "Point", "Error on the other file", "True-positive gap"], rows)


def mljar(options: argparse.Namespace) -> Iterator[str]:
    """Whole commands, warm. It gets our training rows, and is scored on our test rows."""
    tables = {
        "cancer": (load_breast_cancer(as_frame=True).frame, "target"),
        "voice": (read_table(options.data / "tables/voice.csv").frame(), "label"),
        "adult": (read_table(options.data / "tables/adult-train.csv").frame(), "column 15"),
    }
    rows = []
    with TemporaryDirectory() as folder:
        file, held = Path(folder, "table.csv"), Path(folder, "rows.json")
        for name, (frame, target) in tables.items():
            frame.to_csv(file, index=False)
            held.write_text(
                json.dumps(
                    split(dataset_of(read_table(file), target, (), (), None, None), 0)[1].tolist()
                )
            )
            ours = [run_gumption("study", file, "--target", target) for _ in range(2)][1]
            command = [options.mljar_python, _HERE / "study_mljar.py", file, target, held]
            theirs = [run_json(command) for _ in range(2 - bool(rows))][-1]
            scores = f"{ours['best']['test_score']:.2%}", f"{theirs['score']:.2%}"
            times = (
                f"{ours['wall']:.1f}",
                f"{theirs['wall']:.1f}",
                ratio(theirs["wall"], ours["wall"], 2),
            )
            rows.append((name, *scores, *times))
    yield table(["Table", "Our score", "Its score", "Our seconds", "Its seconds", "2×"], rows)


def budgets(options: argparse.Namespace) -> Iterator[str]:
    rows = []
    for name, target in (("voice", "label"), ("adult-train", "column 15")):
        for seconds in (8, 30):
            file = options.data.resolve() / f"tables/{name}.csv"
            run = run_gumption("study", file, "--target", target, "--seconds", seconds)
            met = verdict(run["wall"] <= 1.2 * seconds)
            rows.append(
                (name, seconds, f"{run['wall']:.1f}", f"{run['best']['test_score']:.2%}", met)
            )
    yield table(["Table", "--seconds", "Took", "Test score", "Within 20%"], rows)


def million(options: argparse.Namespace) -> Iterator[str]:
    """Simulated: 16 numbers in full precision, 3 categories and a target."""
    random, rows = np.random.default_rng(0), 10**6
    frame = pd.DataFrame(random.normal(size=(rows, 16))).add_prefix("x")
    frame = frame.assign(**{f"c{n}": random.choice(list("abcdefgh"), rows) for n in range(3)})
    signal = frame["x0"] * frame["x1"] + np.sin(2 * frame["x2"]) + (frame["c0"] < "d")
    with TemporaryDirectory() as folder:
        frame.assign(y=1 * (signal > random.normal(0.4, 0.5, rows))).to_csv(
            file := Path(folder, "a.csv"), index=False
        )
        run = run_gumption("study", file, "--target=y", weigh=True)
    yield f"{run['wall']:.0f} s and {run['megabytes']:,.0f} MB, for {run['best']}."


PARTS = {
    part.__name__: part for part in (quality, mljar, budgets, million, itemsets, ngrams, resamples)
}
