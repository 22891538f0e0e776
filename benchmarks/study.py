"""Baskets, n-grams and audits beside their peers. Both sides start from data in memory."""

import argparse
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from measuring import ratio, run_json, table
from solve_problems import best_time

from gumption import fairness, study
from gumption.core.words import words

_HERE = Path(__file__).resolve().parent
_SUPPORTS = {"groceries.csv": (0.01, 0.005), "chess.dat": (0.9, 0.8), "retail.dat": (0.01, 0.005)}


def _peer(options: argparse.Namespace, workload: str, *inputs: object) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        (file := Path(folder, "inputs.json")).write_text(json.dumps(inputs))
        return run_json([options.peer_python, _HERE / "study_peers.py", workload, file])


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


PARTS = {part.__name__: part for part in (itemsets, ngrams, resamples)}
