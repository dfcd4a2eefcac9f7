"""scikit-learn's classifier on the same splits and scaled rows, beside ours."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from nearkin.common.tables import Columns, by_column, write_table
from nearkin.config.settings import ScoredSettings
from nearkin.data.dataset import Dataset
from nearkin.knn.evaluate.candidates import CandidateBySplit, scored_candidates
from nearkin.knn.scale import fit_on_split
from nearkin.knn.split.splits import Design
from nearkin.knn.tune.held_out import HeldOut
from nearkin.knn.tune.tuning import Chosen
from nearkin.methods.candidate import Candidate
from nearkin.methods.neighbours import Searches
from nearkin.methods.votes import Prediction

_NEARLY_EQUAL = 1e-9  # scikit-learn's distances carry more rounding than ours


@dataclass(frozen=True)
class CrossCheck:
    errors: Columns  # a row for each candidate, with both errors
    differences: Columns  # a row for each prediction that differs

    def save(self, folder: Path) -> None:
        write_table(folder / "cross_check_differences.csv", self.differences)
        write_table(folder / "cross_check.csv", self.errors)


def cross_check(
    dataset: Dataset, design: Design, chosen: Chosen, searches: Searches, settings: ScoredSettings
) -> CrossCheck:
    held_out = HeldOut(dataset, design.scored, design.scored.held, chosen.positive)
    voter, queries = held_out.voter(settings.ties, settings.temperature), held_out.queries
    candidates = scored_candidates(design, chosen, settings.compare)
    classes = dataset.description.classes
    errors: list[dict[str, Any]] = []
    differences = []
    for name in {tuple(each.by_split): name for name, each in candidates.items()}.values():
        candidate, found = candidates[name], searches.find(name)
        ours = replace(candidate, thresholds=None).predict(voter, queries, found)
        theirs = _their_predictions(held_out, candidate, settings)
        row = dict(vars(candidate.overall))
        for side, predicted in (("nearkin", ours.predicted), ("sklearn", theirs)):
            if predicted is not None:
                error, spread = held_out.summarise("error", held_out.outcome(Prediction(predicted)))
                row |= {f"{side}_error": error.mean(), f"{side}_std": spread}
        if theirs is None:
            errors.append(row | {"note": "scikit-learn has no such distance or weights"})
            continue
        causes = []
        for query in np.flatnonzero(ours.predicted != theirs).tolist():
            k = candidate.by_split[queries.split[query]].k
            causes.append(_cause(found.distances[query], k, ours, query, theirs[query]))
            named = {
                key: cells[0] for key, cells in dataset.identify(queries.rows[[query]]).items()
            }
            answers = {"nearkin": classes[ours.predicted[query]], "sklearn": classes[theirs[query]]}
            differences.append(vars(candidate.overall) | named | answers | {"cause": causes[-1]})
        counts = {cause: causes.count(cause) for cause in ("tied_vote", "tied_distance", "other")}
        errors.append(row | {"differences": len(causes), **counts})
    return CrossCheck(by_column(errors), by_column(differences) or {"row": [], "cause": []})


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
    held_out: HeldOut, candidate: CandidateBySplit, settings: ScoredSettings
) -> np.ndarray | None:
    dataset, splits = held_out.dataset, held_out.splits
    predicted = np.empty_like(held_out.actual)
    edges = np.searchsorted(held_out.queries.split, np.arange(len(splits) + 1))
    for split, own in enumerate(candidate.by_split):
        classifier = _their_classifier(own, settings, dataset.features.counts is not None)
        if classifier is None:
            return None
        scale = fit_on_split(own.scaler, dataset, splits, settings, split).apply
        train, held = np.flatnonzero(splits.trains(split)), slice(edges[split], edges[split + 1])
        classifier.fit(scale(dataset.features.take(train)), held_out.target[train])
        predicted[held] = classifier.predict(
            scale(dataset.features.take(held_out.queries.rows[held]))
        )
    return predicted


def _their_classifier(own: Candidate, settings: ScoredSettings, is_sparse: bool) -> Any:
    from sklearn.neighbors import KNeighborsClassifier

    def inverse_square(distances: np.ndarray) -> np.ndarray:
        at_zero = distances == 0
        return np.where(at_zero.any(axis=1, keepdims=True), at_zero, 1 / (distances**2 + at_zero))

    weights = {
        "uniform": "uniform",
        "inverse": "distance",
        "inverse_square": inverse_square,
        "softmax": lambda d: np.exp((d[:, :1] - d) / settings.temperature),
    }.get(own.weights)
    lacking = ("inner_product", "canberra", "minkowski") if is_sparse else ("inner_product",)
    if weights is None or own.distance in lacking:
        return None
    metric = "euclidean" if own.distance == "gaussian" else own.distance
    return KNeighborsClassifier(own.k, weights=weights, metric=metric, p=settings.p)
