"""Peers for baskets, n-grams and audits, in a process of their own. Prints one JSON line."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from solve_problems import best_time

PEER_RESAMPLES = 10


def itemsets(lists: list[list[str]], support: float) -> dict[str, Any]:
    """From lists to itemsets, by the quicker of its two algorithms, on dense or sparse input."""
    from mlxtend.frequent_patterns import apriori, fpgrowth
    from mlxtend.preprocessing import TransactionEncoder

    def mine(algorithm: Any, sparse: bool) -> int:
        flags = TransactionEncoder().fit(lists).transform(lists, sparse=sparse)
        frame = pd.DataFrame.sparse.from_spmatrix(flags) if sparse else pd.DataFrame(flags)
        return len(algorithm(frame, support))

    ways = [partial(mine, each, sparse) for each in (apriori, fpgrowth) for sparse in (False, True)]
    return {"seconds": min(best_time(way, 1) for way in ways), "count": ways[3]()}


def ngrams(train: list[list[str]], test: list[list[str]]) -> dict[str, Any]:
    """Add-one, which is its quickest model by far."""
    from nltk import lm, trigrams
    from nltk.lm.preprocessing import pad_both_ends, padded_everygram_pipeline

    def work() -> float:
        model = lm.Laplace(3)
        model.fit(*padded_everygram_pipeline(3, train))
        return model.perplexity(
            [gram for each in test for gram in trigrams(pad_both_ends(each, 3))]
        )

    return {"seconds": best_time(work, 2)}


def resamples(columns: dict[str, list[int]]) -> dict[str, Any]:
    """Timed on a few resamples and scaled, since its time is in proportion to their number."""
    from fairlearn import metrics
    from sklearn.metrics import precision_score

    table = pd.DataFrame(columns)
    rates = metrics.selection_rate, metrics.true_positive_rate, metrics.false_positive_rate
    frame = partial(
        metrics.MetricFrame,
        metrics={each.__name__: each for each in (*rates, precision_score)},
        y_true=table["truth"],
        y_pred=table["decision"],
        sensitive_features=table["group"],
    )
    seconds = best_time(partial(frame, n_boot=PEER_RESAMPLES, ci_quantiles=[0.025, 0.975]), 1)
    return {"seconds": (seconds - best_time(frame, 1)) * 1000 / PEER_RESAMPLES}


if __name__ == "__main__":
    workload = {each.__name__: each for each in (itemsets, ngrams, resamples)}[sys.argv[1]]
    print(json.dumps(workload(*json.loads(Path(sys.argv[2]).read_text()))))
