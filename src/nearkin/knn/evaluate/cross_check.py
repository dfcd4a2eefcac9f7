"""scikit-learn's classifier on the same splits and scaled rows, beside ours."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from nearkin.common.errors import InputError
from nearkin.knn.evaluate.lineup import Entrant
from nearkin.knn.evaluate.search import split_scaler
from nearkin.knn.tune.judge import Judge
from nearkin.knn.tune.setting import Setting
from nearkin.methods.neighbours import Neighbours
from nearkin.methods.votes import Prediction

Record = dict[str, Any]

_NEARLY_EQUAL = 1e-9  # scikit-learn's distances carry more rounding than ours


def cross_check(
    judge: Judge,
    entrants: Mapping[str, Entrant],
    searches: Callable[[str], Neighbours],
    settings: Mapping[str, Any],
) -> tuple[list[Record], list[Record]]:
    """A row for each setting with both errors, and a row for each prediction that differs."""
    voter = judge.voter(settings["ties"], settings["temperature"])
    classes = judge.dataset.description.classes
    errors, differences = [], []
    for name in {tuple(entrant.by_split): name for name, entrant in entrants.items()}.values():
        entrant, found = entrants[name], searches(name)
        ours = entrant.predict(voter, judge.queries, found)
        record: Record = entrant.setting._asdict()
        theirs = _their_predictions(judge, entrant, settings)
        for side, predicted in (("nearkin", ours.predicted), ("sklearn", theirs)):
            if predicted is not None:
                error, spread = judge.summarise("error", judge.outcome(Prediction(predicted)))
                record |= {f"{side}_error": error.mean(), f"{side}_std": spread}
        if theirs is None:
            errors.append(record | {"note": "scikit-learn has no such distance or weights"})
            continue
        causes = []
        for query in np.flatnonzero(ours.predicted != theirs).tolist():
            k = entrant.by_split[judge.queries.split[query]].k
            causes.append(_cause(found.distances[query], k, ours, query, theirs[query]))
            differences.append(
                entrant.setting._asdict()
                | {
                    column: values[0]
                    for column, values in judge.dataset.identify(
                        judge.queries.rows[[query]]
                    ).items()
                }
                | {
                    "nearkin": classes[ours.predicted[query]],
                    "sklearn": classes[theirs[query]],
                    "cause": causes[-1],
                }
            )
        counts = {cause: causes.count(cause) for cause in ("tied_vote", "tied_distance", "other")}
        errors.append(record | {"differences": len(causes), **counts})
    return errors, differences


def _cause(distances: np.ndarray, k: int, ours: Prediction, query: int, theirs: int) -> str:
    assert ours.votes is not None
    if np.isclose(ours.votes[query, theirs], ours.votes[query].max(), rtol=_NEARLY_EQUAL, atol=0):
        return "tied_vote"
    if k < len(distances) and np.isclose(
        distances[k - 1], distances[k], rtol=_NEARLY_EQUAL, atol=0
    ):
        return "tied_distance"
    return "other"


def _their_predictions(
    judge: Judge, entrant: Entrant, settings: Mapping[str, Any]
) -> np.ndarray | None:
    dataset, splits = judge.dataset, judge.splits
    predicted = np.empty_like(judge.actual)
    edges = np.searchsorted(judge.queries.split, np.arange(len(splits) + 1))
    for split, setting in enumerate(entrant.by_split):
        classifier = _their_classifier(setting, settings, dataset.features.counts is not None)
        if classifier is None:
            return None
        scale = split_scaler(setting.scaler, dataset, splits, settings, split).apply
        train, held = np.flatnonzero(splits.trains(split)), slice(edges[split], edges[split + 1])
        classifier.fit(scale(dataset.features.take(train)), judge.target[train])
        predicted[held] = classifier.predict(scale(dataset.features.take(judge.queries.rows[held])))
    return predicted


def _their_classifier(setting: Setting, settings: Mapping[str, Any], is_sparse: bool) -> Any:
    try:
        from sklearn.neighbors import KNeighborsClassifier
    except ImportError:
        raise InputError(
            "cross_check needs scikit-learn. Install it with `pip install scikit-learn`."
        ) from None

    def inverse_square(distances: np.ndarray) -> np.ndarray:
        at_zero = distances == 0
        return np.where(at_zero.any(axis=1, keepdims=True), at_zero, 1 / (distances**2 + at_zero))

    weights = {
        "uniform": "uniform",
        "inverse": "distance",
        "inverse_square": inverse_square,
        "softmax": lambda d: np.exp((d[:, :1] - d) / settings["temperature"]),
    }.get(setting.weights)
    lacking = ("inner_product", "canberra", "minkowski") if is_sparse else ("inner_product",)
    if weights is None or setting.distance in lacking:
        return None
    metric = "euclidean" if setting.distance == "gaussian" else setting.distance
    return KNeighborsClassifier(setting.k, weights=weights, metric=metric, p=settings["p"])
