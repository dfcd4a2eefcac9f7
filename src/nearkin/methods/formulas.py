"""The scores' formulas. Each takes many parts of the rows at once: folds, repeats or draws."""

from collections.abc import Callable

import numpy as np

from nearkin.methods.outcome import Outcome
from nearkin.methods.parts import Sets

Compute = Callable[[Outcome, Sets], np.ndarray]


def _class_counts(outcome: Outcome, parts: Sets) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each part and class: the hits, the rows, and the rows predicted to be of it."""
    actual, predicted = outcome.actual, outcome.prediction.predicted
    by_hit = parts.tally(2 * actual + (actual == predicted), 2 * outcome.classes)
    hits = by_hit[:, 1::2]
    return hits, hits + by_hit[:, ::2], parts.tally(predicted, outcome.classes)


def _mean_where_defined(by_class: np.ndarray) -> np.ndarray:
    return np.asarray(np.nansum(by_class, axis=1) / np.isfinite(by_class).sum(axis=1))


def f1(outcome: Outcome, parts: Sets) -> np.ndarray:
    hits, actual, predicted = _class_counts(outcome, parts)
    by_class = 2 * hits / (actual + predicted)
    if outcome.positive is None:
        return _mean_where_defined(by_class)
    return np.asarray(np.nan_to_num(by_class[:, outcome.positive]))


def balanced_accuracy(outcome: Outcome, parts: Sets) -> np.ndarray:
    hits, actual, _ = _class_counts(outcome, parts)
    return _mean_where_defined(hits / actual)


def share_of_hits(of_answers: bool) -> Compute:
    """Precision or recall: the positive class's, or the mean over the classes that occur."""

    def score(outcome: Outcome, parts: Sets) -> np.ndarray:
        hits, actual, predicted = _class_counts(outcome, parts)
        by_class = np.nan_to_num(hits / (predicted if of_answers else actual))
        if outcome.positive is None:
            return _mean_where_defined(np.where(actual + predicted > 0, by_class, np.nan))
        return np.asarray(by_class[:, outcome.positive])

    return score


def log_loss(outcome: Outcome, parts: Sets) -> np.ndarray:
    return parts.mean(-np.log(outcome.own_shares.clip(min=np.finfo(float).eps)))


def brier(outcome: Outcome, parts: Sets) -> np.ndarray:
    """The squared error of the shares. With two classes it is that of one share."""
    shares = outcome.shares
    losses = (np.einsum("ij,ij->i", shares, shares) - 2 * outcome.own_shares + 1).clip(min=0)
    return parts.mean(losses) / (1 + (outcome.classes == 2))


def roc_auc(members: np.ndarray, others: np.ndarray) -> np.ndarray:
    members_above = members.cumsum(axis=1) - members / 2  # a tie counts half
    return np.asarray(
        (others * members_above).sum(axis=1) / (members.sum(axis=1) * others.sum(axis=1))
    )


def average_precision(members: np.ndarray, others: np.ndarray) -> np.ndarray:
    precision = members.cumsum(axis=1) / (members + others).cumsum(axis=1).clip(min=1e-300)
    return np.asarray((members * precision).sum(axis=1) / members.sum(axis=1))


def each_against_rest(area: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Compute:
    def score(outcome: Outcome, parts: Sets) -> np.ndarray:
        if parts.are_single_rows:  # single rows have no ranking
            return np.full(parts.count, np.nan)
        areas = [area(*outcome.by_level(*ranking, parts)) for ranking in outcome.rankings.items()]
        return _mean_where_defined(np.column_stack(areas))

    return score


def mean_of(loss: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Compute:
    return lambda outcome, parts: parts.mean(loss(outcome.actual, outcome.prediction.predicted))


_squared_error = mean_of(lambda actual, predicted: (actual - predicted) ** 2)


absolute_error = mean_of(lambda actual, predicted: np.abs(actual - predicted))


def root_squared_error(outcome: Outcome, parts: Sets) -> np.ndarray:
    return np.sqrt(_squared_error(outcome, parts))


def r2(outcome: Outcome, parts: Sets) -> np.ndarray:
    variance, largest = parts.variance(outcome.actual), np.abs(outcome.actual[parts.rows]).max()
    varies = variance > np.square(1e-15 * largest)  # by more than rounding
    return np.where(varies, 1 - _squared_error(outcome, parts) / variance, np.nan)
