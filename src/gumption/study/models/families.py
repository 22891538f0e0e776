"""The learners, the settings that are tried for each, and how many rows each can afford."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from gumption.study.models.preparation import View

Settings = dict[str, Any]

TREE, LINEAR, BAYES, BOOSTING = "decision tree", "linear model", "naive Bayes", "gradient boosting"
EVERY_ROW = 10**9

_LEAVES = {"medium": 10, "small": 4, "large": 30}


@dataclass(frozen=True)
class Context:
    is_classes: bool
    is_binary: bool
    rows: int
    columns: int
    is_category: Any
    """For each column, where they are codes."""
    has_words: bool
    seed: int


@dataclass(frozen=True)
class Family:
    name: str
    build: Callable[[Settings, Context], Any]
    candidates: Sequence[Settings]
    """The likeliest first."""
    usual: int
    """How many of them are tried when there is no budget in time."""
    rows: tuple[int, int]
    """The most to learn from: in a fold, and in the end."""
    cost: float
    """Roughly, and only beside the others."""
    view: View = "flags"
    for_values: bool = True


def _grid(**options: Sequence[Any]) -> list[Settings]:
    return [dict(zip(options, values, strict=True)) for values in product(*options.values())]


def _tree(own: Settings, context: Context) -> Any:
    from sklearn import tree

    kind = tree.DecisionTreeClassifier if context.is_classes else tree.DecisionTreeRegressor
    depth, pruning = own.get("depth", 20), own.get("pruning", 0.0)
    return kind(max_depth=depth, ccp_alpha=pruning, min_samples_leaf=2, random_state=context.seed)


def _linear(own: Settings, context: Context) -> Any:
    from sklearn import linear_model

    penalty, strength = own["penalty"], own.get("strength", 0)
    if context.is_classes:
        solver = "lbfgs" if penalty != "L1" else "liblinear" if context.is_binary else "saga"
        return linear_model.LogisticRegression(
            C=1 / strength if strength else np.inf,
            l1_ratio=float(penalty == "L1"),
            solver=solver,
            tol=1e-2 if penalty == "L1" else 1e-4,
            max_iter=30 if solver == "saga" else 200,
            random_state=context.seed,
        )
    if penalty == "L1":
        return linear_model.Lasso(strength / context.rows, tol=1e-3, max_iter=300)
    return linear_model.Ridge(strength or 1e-6)


def _svm(own: Settings, context: Context) -> Any:
    from sklearn import svm

    if context.has_words or own["kernel"] == "linear":
        if context.is_classes:
            return svm.LinearSVC(C=own["C"] / 10, tol=1e-3, random_state=context.seed)
        return svm.LinearSVR(C=own["C"] / 10, loss="squared_epsilon_insensitive", dual=False)
    kind = svm.SVC if context.is_classes else svm.SVR
    return kind(kernel=own["kernel"], C=own["C"], coef0=1, max_iter=50 * context.rows)


def _neighbours(own: Settings, context: Context) -> Any:
    from gumption.study.models.neighbours import Neighbours

    return Neighbours(own["k"], own["weights"] == "kernel", context.is_classes)


def _bayes(own: Settings, context: Context) -> Any:
    """The m-estimate adds m words to each class, spread evenly. Numbers get wider Gaussians."""
    from sklearn import naive_bayes

    if context.has_words:
        return naive_bayes.MultinomialNB(alpha=own["m"] / context.columns)
    return naive_bayes.GaussianNB(var_smoothing=own["m"] / 1e5)


def _perceptron(own: Settings, context: Context) -> Any:
    from sklearn.linear_model import SGDClassifier

    rule = {"penalty": None, "learning_rate": "constant", "eta0": 1, "max_iter": 10, "tol": None}
    return SGDClassifier("perceptron", average=True, random_state=context.seed, **rule)


def _forest(own: Settings, context: Context) -> Any:
    """Bagging is a forest whose trees see every feature."""
    from sklearn import ensemble

    kind = ensemble.RandomForestClassifier if context.is_classes else ensemble.RandomForestRegressor
    share = None if own["features"] == "all" else "sqrt" if context.is_classes else 0.33
    leaf = max(1, context.rows // 4000)
    return kind(own["trees"], max_features=share, min_samples_leaf=leaf, random_state=context.seed)


def _adaboost(own: Settings, context: Context) -> Any:
    from sklearn import ensemble

    kind = ensemble.AdaBoostClassifier if context.is_classes else ensemble.AdaBoostRegressor
    depth = own["depth"] + 2 * (not context.is_binary)
    weak = _tree({"depth": depth}, context).set_params(max_features=0.4)
    return kind(weak, n_estimators=own["rounds"], random_state=context.seed)


def _boosting(own: Settings, context: Context) -> Any:
    """More rows repay more rounds, and larger trees."""
    from sklearn import ensemble

    classifier, regressor = (
        ensemble.HistGradientBoostingClassifier,
        ensemble.HistGradientBoostingRegressor,
    )
    slowness, leaves = (3 if own["pace"] == "slow" else 1), _LEAVES[own["trees"]]
    rounds = int(np.clip(context.rows**0.5, 40, 200)) * slowness
    return (classifier if context.is_classes else regressor)(
        learning_rate=(0.2 if context.rows < 5000 else 0.12) / slowness,
        max_iter=rounds,
        max_leaf_nodes=leaves * (1 + (context.rows > 5000) + 2 * (context.rows > 100_000)),
        min_samples_leaf=int(np.clip(context.rows // 40, 2, 20)),
        max_bins=255 if context.rows > 5000 or context.is_category.any() else 63,
        max_features=0.5 if context.columns > 8 else 1.0,
        l2_regularization=1.0,
        categorical_features=context.is_category,
        early_stopping=False,
        random_state=context.seed,
    )


def _network(own: Settings, context: Context) -> Any:
    from gumption.study.models.neural import Neural

    return Neural(own, context.is_classes, context.seed)


_NETWORKS = _grid(
    width=(32, 128), slope=(0.01, 0.2), dropout=(0.05, 0.3), rate=(3e-3, 1e-2), epochs=(20, 40)
)
_PENALTIES = [*_grid(penalty=["L2"], strength=(1, 10)), {"penalty": "L1", "strength": 1}]
_PENALTIES += [{"penalty": "none"}, *_grid(penalty=("L2", "L1"), strength=(0.1, 100, 3, 30))]
_KERNELS = [*_grid(kernel=["rbf"], C=(3, 1, 10)), *_grid(kernel=("linear", "poly"), C=(1, 0.1, 10))]
_SIZES = [*_grid(depth=(1, 2, 3, 5, 8, 20)), *_grid(pruning=(0.002, 0.01, 0.03))]


def families(seed: int, *, with_words: bool) -> list[Family]:
    """In the order in which they are given up when time is short, last first."""
    shuffled = [_NETWORKS[n] for n in np.random.default_rng(seed).permutation(len(_NETWORKS))]
    wordy: View = "flags and words" if with_words else "flags"
    return [
        Family(
            BOOSTING,
            _boosting,
            _grid(pace=("quick", "slow"), trees=list(_LEAVES)),
            1,
            (40_000, EVERY_ROW),
            3,
            "codes",
        ),
        Family(LINEAR, _linear, _PENALTIES, 4, (8000, 200_000), 1, wordy),
        Family(
            "SVM", _svm, _KERNELS, 4, (20_000, 200_000) if with_words else (2100, 8000), 2, wordy
        ),
        Family(
            BAYES,
            _bayes,
            _grid(m=(2000, 500, 8000)),
            3,
            (20_000, 200_000),
            0.3,
            "words" if with_words else "flags",
            for_values=False,
        ),
        Family(TREE, _tree, _SIZES, len(_SIZES), (4000, 200_000), 1.5),
        Family(
            "random forest",
            _forest,
            _grid(features=["some"], trees=(40, 200)),
            1,
            (4000, 60_000),
            3,
        ),
        Family(
            "nearest neighbours",
            _neighbours,
            _grid(k=(5, 21, 1, 51), weights=("plain", "kernel")),
            4,
            (4000, 20_000),
            0.7,
        ),
        Family("perceptron", _perceptron, [{}], 1, (8000, 200_000), 0.3, wordy, for_values=False),
        Family("bagging", _forest, _grid(features=["all"], trees=(10, 50)), 1, (2100, 20_000), 2.5),
        Family(
            "AdaBoost", _adaboost, _grid(rounds=(25, 150), depth=(1, 2)), 1, (4000, 30_000), 2.5
        ),
        Family("neural network", _network, shuffled, 3, (4096, 65_536), 5),
    ]
