"""Scores, each computed for many parts of the rows at once: folds, repeats or bootstrap draws."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from nearkin.methods.votes import Prediction


@dataclass(frozen=True)
class Parts:
    """Row `rows[i]` of an outcome counts towards part `part[i]`."""

    part: np.ndarray
    count: int
    rows: np.ndarray | slice = field(default_factory=lambda: slice(None))

    def total(self, values: np.ndarray | None = None) -> np.ndarray:
        """Each part's sum of `values`, which are given for `rows`; or its size."""
        if self.count == 1:  # quicker, and NumPy's pairwise sum rounds less
            return np.array([len(self.part) if values is None else values.sum()])
        return np.bincount(self.part, values, self.count)

    def tally(self, cell: np.ndarray, cells: int, values: np.ndarray | None = None) -> np.ndarray:
        """Like `total`, for each cell within each part."""
        return np.bincount(self.part * cells + cell, values, self.count * cells).reshape(-1, cells)


@dataclass(frozen=True)
class Outcome:
    actual: np.ndarray
    prediction: Prediction
    classes: int = 0
    positive: int | None = None  # set when there are two classes

    def score(self, name: str, parts: Parts | None = None) -> np.ndarray:
        """The score of each part, or of all rows as one. NaN where it is undefined."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return _SCORES[name](self, parts or Parts(np.zeros(len(self.actual), int), 1))

    @cached_property
    def rankings(self) -> dict[int, np.ndarray]:
        """For each class that is scored, each row's level of vote share; 0 is the highest."""
        shares = self.prediction.shares
        labels = range(self.classes) if self.positive is None else [self.positive]
        return {label: np.unique(-shares[:, label], return_inverse=True)[1] for label in labels}

    def by_level(self, label: int, parts: Parts) -> tuple[np.ndarray, np.ndarray]:
        """The rows of a class, and the other rows, at each level of its vote share."""
        level = self.rankings[label]
        cell = 2 * level + (self.actual != label)
        counts = parts.tally(cell[parts.rows], 2 * (level.max() + 1))
        return counts[:, ::2], counts[:, 1::2]


def class_counts(outcome: Outcome, parts: Parts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each part and class: the hits, the rows, and the rows predicted to be of it."""
    actual, predicted = outcome.actual[parts.rows], outcome.prediction.predicted[parts.rows]
    by_hit = parts.tally(2 * actual + (actual == predicted), 2 * outcome.classes)
    hits = by_hit[:, 1::2]
    return hits, hits + by_hit[:, ::2], parts.tally(predicted, outcome.classes)


def _mean_where_defined(by_class: np.ndarray) -> np.ndarray:
    return np.asarray(np.nansum(by_class, axis=1) / np.isfinite(by_class).sum(axis=1))


def _f1(outcome: Outcome, parts: Parts) -> np.ndarray:
    hits, actual, predicted = class_counts(outcome, parts)
    by_class = 2 * hits / (actual + predicted)
    if outcome.positive is None:
        return _mean_where_defined(by_class)
    return np.asarray(np.nan_to_num(by_class[:, outcome.positive]))


def _balanced_accuracy(outcome: Outcome, parts: Parts) -> np.ndarray:
    hits, actual, _ = class_counts(outcome, parts)
    return _mean_where_defined(hits / actual)


def _roc_auc(members: np.ndarray, others: np.ndarray) -> np.ndarray:
    members_above = members.cumsum(axis=1) - members / 2  # a tie counts half
    return np.asarray(
        (others * members_above).sum(axis=1) / (members.sum(axis=1) * others.sum(axis=1))
    )


def _average_precision(members: np.ndarray, others: np.ndarray) -> np.ndarray:
    precision = members.cumsum(axis=1) / (members + others).cumsum(axis=1).clip(min=1)
    return np.asarray((members * precision).sum(axis=1) / members.sum(axis=1))


Score = Callable[[Outcome, Parts], np.ndarray]


def _each_against_rest(area: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Score:
    def score(outcome: Outcome, parts: Parts) -> np.ndarray:
        if parts.count == len(parts.part):  # single rows have no ranking
            return np.full(parts.count, np.nan)
        areas = [area(*outcome.by_level(label, parts)) for label in outcome.rankings]
        return _mean_where_defined(np.column_stack(areas))

    return score


def _mean_of(loss: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Score:
    return lambda outcome, parts: (
        parts.total(loss(outcome.actual, outcome.prediction.predicted)[parts.rows]) / parts.total()
    )


_squared_error = _mean_of(lambda actual, predicted: (actual - predicted) ** 2)


def _r2(outcome: Outcome, parts: Parts) -> np.ndarray:
    actual, sizes = outcome.actual[parts.rows], parts.total()
    variance = parts.total((actual - (parts.total(actual) / sizes)[parts.part]) ** 2) / sizes
    return np.where(variance > 0, 1 - _squared_error(outcome, parts) / variance, np.nan)


_SCORES: dict[str, Score] = {
    "f1": _f1,
    "accuracy": _mean_of(np.equal),
    "error": _mean_of(np.not_equal),
    "balanced_accuracy": _balanced_accuracy,
    "roc_auc": _each_against_rest(_roc_auc),
    "average_precision": _each_against_rest(_average_precision),
    "r2": _r2,
    "rmse": lambda outcome, parts: np.sqrt(_squared_error(outcome, parts)),
    "mae": _mean_of(lambda actual, predicted: np.abs(actual - predicted)),
}
