"""From each of the study's learners to its arrays. Only this file knows their insides."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from gumption.nets.layers import Array
from gumption.study.portable.learners import Portable

type _Arrays = dict[str, Any]

_CATEGORIES = 256


def portable(learner: Any, sharpness: float) -> Portable:
    """`sharpness` is for a classifier that gives margins, and no chances of its own."""
    kind, arrays, is_log_odds = _taken_apart(learner)
    classes = getattr(learner, "classes_", None)
    if not getattr(learner, "is_classes", classes is not None):
        return Portable(kind, arrays, [])
    own = (1.0 if is_log_odds else None) if hasattr(learner, "predict_proba") else sharpness
    return Portable(kind, arrays, np.asarray(classes, int).tolist(), own)


def _taken_apart(learner: Any) -> tuple[str, _Arrays, bool]:
    """The kind, its arrays, and whether a classifier's scores still need a softmax."""
    match type(learner).__name__.removesuffix("Classifier").removesuffix("Regressor"):
        case "LogisticRegression" | "Ridge" | "Lasso" | "LinearSVC" | "LinearSVR" | "SGD":
            return "linear", _plane(learner.coef_, learner.intercept_), True
        case "MultinomialNB":
            return "linear", _plane(learner.feature_log_prob_, learner.class_log_prior_), True
        case "Dummy":
            return "linear", _plane(np.zeros(learner.n_features_in_), 1.0), False
        case "GaussianNB":
            spreads = {"means": learner.theta_, "variances": learner.var_}
            return "gaussians", spreads | {"priors": learner.class_prior_}, True
        case "SVC" | "SVR":
            return *_machine(learner), True
        case "DecisionTree" | "RandomForest":
            trees = getattr(learner, "estimators_", [learner])
            leaves = [tree.tree_.value[:, 0] / len(trees) for tree in trees]
            return "forest", _trees(trees, leaves), False
        case "AdaBoost":
            return *_adaboost(learner), True
        case "HistGradientBoosting":
            return "forest", _boosting(learner), True
        case "Neighbours":
            own = {"count": learner.count, "weighted": learner.weighted, "x": learner.x_}
            return "neighbours", own | {"y": learner.y_, "is_classes": learner.is_classes}, False
        case "Neural":
            own = {"slope": learner.settings["slope"], "is_classes": learner.is_classes}
            for number, (weight, bias) in enumerate(learner.layers_):
                own |= {f"weight.{number}": weight, f"bias.{number}": bias}
            return "network", own, False
        case other:
            raise TypeError(f"A {other} cannot be stored.")


def _plane(weights: Array, bias: Array) -> _Arrays:
    return {"weight": np.atleast_2d(weights).T, "bias": np.atleast_1d(bias)}


def _machine(svm: Any) -> tuple[str, _Arrays]:
    own = {"support": svm.support_vectors_, "gamma": svm._gamma, "shift": svm.coef0}
    own["degree"] = svm.degree if svm.kernel == "poly" else 0
    if (count := len(svm.dual_coef_) + 1) == 2:
        return "machine", own | _plane(svm.dual_coef_, svm.intercept_)
    # A vector has a weight against each other class, in their order.
    owners = np.repeat(np.arange(count), svm.n_support_)
    weights = [
        svm.dual_coef_[second - 1] * (owners == first) + svm.dual_coef_[first] * (owners == second)
        for first, second in combinations(range(count), 2)
    ]
    return "duels", own | _plane(weights, svm.intercept_) | {"count": count}


def _adaboost(learner: Any) -> tuple[str, _Arrays]:
    trees = learner.estimators_
    leaves = [tree.tree_.value[:, 0] for tree in trees]
    weights = learner.estimator_weights_[: len(trees)]
    if not hasattr(learner, "classes_"):
        apart = {"outputs": np.arange(len(trees)), "bias": np.zeros(len(trees))}
        return "median_of_forest", _trees(trees, leaves) | apart | {"weights": weights}
    others = len(learner.classes_) - 1
    votes = np.where(np.eye(others + 1), 1, -1 / others) / (others * weights.sum())
    weighed = zip(leaves, weights, strict=True)
    return "forest", _trees(trees, [weight * votes[own.argmax(axis=1)] for own, weight in weighed])


def _trees(trees: Sequence[Any], leaves: Sequence[Array]) -> _Arrays:
    parts = [
        {
            "children": np.column_stack([tree.children_left, tree.children_right]),
            "features": tree.feature,
            "thresholds": tree.threshold,
            "gaps_go_left": tree.missing_go_to_left > 0,
            "subsets": np.full(len(values), -1),
            "values": values,
        }
        for tree, values in zip((each.tree_ for each in trees), leaves, strict=True)
    ]
    outputs = {"outputs": np.zeros(len(trees), int), "bias": np.zeros(leaves[0].shape[1])}
    return _joined(parts, []) | outputs


def _boosting(learner: Any) -> _Arrays:
    """It puts the columns of categories first, and numbers those that it has seen afresh."""
    columns, seen = np.arange(learner.n_features_in_), list[Array]()
    if learner.is_categorical_ is not None:
        columns = np.argsort(~learner.is_categorical_, kind="stable")
        encoder = learner._preprocessor.named_transformers_["encoder"]
        seen = [each[~np.isnan(each)].astype(int) for each in encoder.categories_]
    width, parts, subsets = (
        max([_CATEGORIES, *(1 + s.max(initial=0) for s in seen)]),
        list[_Arrays](),
        list[Array](),
    )
    for tree in (each for turn in learner._predictors for each in turn):
        nodes, is_leaf = tree.nodes, tree.nodes["is_leaf"] > 0
        children = np.column_stack([nodes["left"], nodes["right"]]).astype(int)
        parts.append(
            {
                "children": np.where(is_leaf[:, None], -1, children),
                "features": columns[nodes["feature_idx"]],
                "thresholds": nodes["num_threshold"],
                "gaps_go_left": nodes["missing_go_to_left"] > 0,
                "subsets": np.full(len(nodes), -1),
                "values": nodes["value"][:, None],
            }
        )
        for place in np.flatnonzero(nodes["is_categorical"] & ~is_leaf):
            node, parts[-1]["subsets"][place] = nodes[place], len(subsets)
            words, codes = tree.raw_left_cat_bitsets[node["bitset_idx"]], seen[node["feature_idx"]]
            subsets.append(np.full(width, node["missing_go_to_left"] > 0))
            subsets[-1][codes] = np.unpackbits(words.view("u1"), bitorder="little")[: len(codes)]
    bias = learner._baseline_prediction.ravel()
    return _joined(parts, subsets) | {"outputs": np.arange(len(parts)) % len(bias), "bias": bias}


def _joined(trees: Sequence[_Arrays], subsets: Sequence[Array]) -> _Arrays:
    sizes = np.array([len(tree["values"]) for tree in trees])
    nodes = {name: np.concatenate([tree[name] for tree in trees]) for name in trees[0]}
    roots = sizes.cumsum() - sizes
    nodes["children"] += roots.repeat(sizes)[:, None] * (nodes["children"] >= 0)
    return nodes | {"roots": roots, "goes_left": np.array(subsets or np.zeros((0, 0)), bool)}
