"""Scores, each computed for many parts of the rows at once: folds, repeats or bootstrap draws."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nearkin.methods.parts import Parts, Sets
from nearkin.methods.votes import Prediction


@dataclass(frozen=True)
class Outcome:
    actual: np.ndarray
    prediction: Prediction
    classes: int = 0
    positive: int | None = None  # set when there are two classes

    def score(self, name: str, parts: Sets | None = None) -> np.ndarray:
        """The score of each part, or of all rows as one. NaN where it is undefined."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return SCORES[name].compute(self, parts or Parts(np.zeros(len(self.actual), int), 1))

    @cached_property
    def shares(self) -> np.ndarray:
        return self.prediction.shares

    @cached_property
    def own_shares(self) -> np.ndarray:
        """The share of each row's vote that went to its actual class."""
        return np.asarray(self.shares[np.arange(len(self.actual)), self.actual])

    @cached_property
    def rankings(self) -> dict[int, np.ndarray]:
        """For each class that is scored, its `levels`, merged where that changes no area.

        Only a level with rows of the class counts on its own, so the runs between them are joined.
        """
        found = {}
        for label in range(self.classes) if self.positive is None else [self.positive]:
            level = self.levels(label)
            is_held = np.bincount(level, self.actual == label) > 0
            found[label] = np.append(0, (is_held[1:] | is_held[:-1]).cumsum())[level]
        return found

    def levels(self, label: int) -> np.ndarray:
        """Each row's level of vote share for a class; 0 is the highest."""
        return np.unique(-self.shares[:, label], return_inverse=True)[1]

    def by_level(self, label: int, level: np.ndarray, parts: Sets) -> tuple[np.ndarray, np.ndarray]:
        """The rows of a class, and the other rows, at each level."""
        counts = parts.tally(2 * level + (self.actual != label), 2 * (level.max() + 1))
        return counts[:, ::2], counts[:, 1::2]


def class_counts(outcome: Outcome, parts: Sets) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each part and class: the hits, the rows, and the rows predicted to be of it."""
    actual, predicted = outcome.actual, outcome.prediction.predicted
    by_hit = parts.tally(2 * actual + (actual == predicted), 2 * outcome.classes)
    hits = by_hit[:, 1::2]
    return hits, hits + by_hit[:, ::2], parts.tally(predicted, outcome.classes)


def _mean_where_defined(by_class: np.ndarray) -> np.ndarray:
    return np.asarray(np.nansum(by_class, axis=1) / np.isfinite(by_class).sum(axis=1))


def _f1(outcome: Outcome, parts: Sets) -> np.ndarray:
    hits, actual, predicted = class_counts(outcome, parts)
    by_class = 2 * hits / (actual + predicted)
    if outcome.positive is None:
        return _mean_where_defined(by_class)
    return np.asarray(np.nan_to_num(by_class[:, outcome.positive]))


def _balanced_accuracy(outcome: Outcome, parts: Sets) -> np.ndarray:
    hits, actual, _ = class_counts(outcome, parts)
    return _mean_where_defined(hits / actual)


def _share_of_hits(of_answers: bool) -> Callable[[Outcome, Sets], np.ndarray]:
    """Precision or recall: the positive class's, or the mean over the classes that occur."""

    def score(outcome: Outcome, parts: Sets) -> np.ndarray:
        hits, actual, predicted = class_counts(outcome, parts)
        by_class = np.nan_to_num(hits / (predicted if of_answers else actual))
        if outcome.positive is None:
            return _mean_where_defined(np.where(actual + predicted > 0, by_class, np.nan))
        return np.asarray(by_class[:, outcome.positive])

    return score


def _log_loss(outcome: Outcome, parts: Sets) -> np.ndarray:
    return parts.mean(-np.log(outcome.own_shares.clip(min=np.finfo(float).eps)))


def _brier(outcome: Outcome, parts: Sets) -> np.ndarray:
    """The squared error of the shares. With two classes it is that of one share."""
    shares = outcome.shares
    losses = (np.einsum("ij,ij->i", shares, shares) - 2 * outcome.own_shares + 1).clip(min=0)
    return parts.mean(losses) / (1 + (outcome.classes == 2))


def _roc_auc(members: np.ndarray, others: np.ndarray) -> np.ndarray:
    members_above = members.cumsum(axis=1) - members / 2  # a tie counts half
    return np.asarray(
        (others * members_above).sum(axis=1) / (members.sum(axis=1) * others.sum(axis=1))
    )


def _average_precision(members: np.ndarray, others: np.ndarray) -> np.ndarray:
    precision = members.cumsum(axis=1) / (members + others).cumsum(axis=1).clip(min=1e-300)
    return np.asarray((members * precision).sum(axis=1) / members.sum(axis=1))


Compute = Callable[[Outcome, Sets], np.ndarray]


def _each_against_rest(area: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Compute:
    def score(outcome: Outcome, parts: Sets) -> np.ndarray:
        if parts.are_single_rows:  # single rows have no ranking
            return np.full(parts.count, np.nan)
        areas = [area(*outcome.by_level(*ranking, parts)) for ranking in outcome.rankings.items()]
        return _mean_where_defined(np.column_stack(areas))

    return score


def _mean_of(loss: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Compute:
    return lambda outcome, parts: parts.mean(loss(outcome.actual, outcome.prediction.predicted))


_squared_error = _mean_of(lambda actual, predicted: (actual - predicted) ** 2)


_absolute_error = _mean_of(lambda actual, predicted: np.abs(actual - predicted))


def _root_squared_error(outcome: Outcome, parts: Sets) -> np.ndarray:
    return np.sqrt(_squared_error(outcome, parts))


def _r2(outcome: Outcome, parts: Sets) -> np.ndarray:
    variance, largest = parts.variance(outcome.actual), np.abs(outcome.actual[parts.rows]).max()
    varies = variance > np.square(1e-15 * largest)  # by more than rounding
    return np.where(varies, 1 - _squared_error(outcome, parts) / variance, np.nan)


@dataclass(frozen=True)
class Score:
    name: str
    title: str
    task: str
    compute: Compute
    bounds: tuple[float, float]  # an interval is cut to these
    meaning: str = "a score"  # for the report; {each} marks where it is a mean over the classes
    lower_is_better: bool = False
    reads_shares: bool = False  # it looks at the vote shares, and not at the answer
    counts_rows: bool = False  # it is a share of the rows, so Wilson's interval applies
    centre: Callable[[np.ndarray], Any] = np.mean  # the best constant answer for an amount

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_better else 1


_SHARE, _SIZE = (0, 1), (0, np.inf)
SCORES = {
    score.name: score
    for score in (
        Score(
            "f1",
            "F1",
            "classify",
            _f1,
            _SHARE,
            meaning="a score from 0 to 1 that is high only when a class's rows are found and "
            "false alarms are few{each}",
        ),
        Score(
            "accuracy",
            "accuracy",
            "classify",
            _mean_of(np.equal),
            _SHARE,
            counts_rows=True,
            meaning="the share of rows that get the right answer",
        ),
        Score(
            "error",
            "error rate",
            "classify",
            _mean_of(np.not_equal),
            _SHARE,
            lower_is_better=True,
            counts_rows=True,
            meaning="the share of rows that get a wrong answer",
        ),
        Score(
            "balanced_accuracy",
            "balanced accuracy",
            "classify",
            _balanced_accuracy,
            _SHARE,
            meaning="the share of a class's rows that are found, averaged over the classes",
        ),
        Score(
            "roc_auc",
            "ROC AUC",
            "classify",
            _each_against_rest(_roc_auc),
            _SHARE,
            reads_shares=True,
            meaning="the chance that a row of a class gets more votes for it than another row "
            "does{each}; 0.5 is guessing, and 1 is perfect",
        ),
        Score(
            name="average_precision",
            title="average precision",
            task="classify",
            compute=_each_against_rest(_average_precision),
            bounds=_SHARE,
            reads_shares=True,
            meaning="how pure the list of the likeliest rows stays as it grows{each}; 1 is perfect",
        ),
        Score(
            "recall",
            "recall",
            "classify",
            _share_of_hits(of_answers=False),
            _SHARE,
            meaning="the share of a class's rows that are found{each}",
        ),
        Score(
            "precision",
            "precision",
            "classify",
            _share_of_hits(of_answers=True),
            _SHARE,
            meaning="the share of the answers of a class that are right{each}",
        ),
        Score(
            "log_loss",
            "log loss",
            "classify",
            _log_loss,
            _SIZE,
            lower_is_better=True,
            reads_shares=True,
            meaning="a penalty for giving the actual class a small share of the vote; 0 is perfect",
        ),
        Score(
            "brier",
            "Brier score",
            "classify",
            _brier,
            (0, 2),
            lower_is_better=True,
            reads_shares=True,
            meaning="the mean squared error of the vote shares; 0 is perfect",
        ),
        Score(
            "r2",
            "R²",
            "regress",
            _r2,
            (-np.inf, 1),
            meaning="the share of the variation that the model accounts for; 1 is perfect, and 0 "
            "is no better than the mean",
        ),
        Score(
            "rmse",
            "RMSE",
            "regress",
            _root_squared_error,
            _SIZE,
            lower_is_better=True,
            meaning="the root of the mean squared error, in the target's units, in which large "
            "misses count extra",
        ),
        Score(
            "mae",
            "MAE",
            "regress",
            _absolute_error,
            _SIZE,
            lower_is_better=True,
            centre=np.median,
            meaning="the mean size of an error, in the target's units",
        ),
    )
}
# What tuning goes by when no `score` is set. The best F1 of many settings is mostly luck.
STEADY_SCORE = {"classify": "brier", "regress": "r2"}
ERROR_SCORE = {"classify": "error", "regress": "rmse"}


def scores_for(task: str) -> list[str]:
    """The first is the task's default."""
    return [name for name, score in SCORES.items() if score.task == task]
