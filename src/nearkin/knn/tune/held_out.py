"""Predicting and scoring a level's queries by the rules that tuning and evaluation share."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nearkin.common.errors import InputError
from nearkin.data.dataset import Dataset
from nearkin.data.labels import class_position, usual_positive
from nearkin.knn.split.splits import UNUSED, Queries, Splits
from nearkin.methods.outcome import Outcome
from nearkin.methods.parts import Parts
from nearkin.methods.scores import SCORES
from nearkin.methods.votes import Prediction, Voter

_MOST_FOLD_CELLS = 10**7


def positive_class(dataset: Dataset, validation: Splits, asked: Any) -> int | None:
    """Of two classes: the one asked for, else the 1 or the yes, else the rarer in tuning."""
    classes = dataset.description.classes
    if len(classes) != 2:
        if asked is not None:
            raise InputError(
                f"positive: this needs two classes, and there are {len(classes)}. Remove it."
            )
        return None
    if asked is not None:
        return class_position(asked, classes, "positive")
    if (usual := usual_positive(classes)) is not None:
        return usual
    assert dataset.target is not None
    labels = dataset.target[(validation.folds != UNUSED).any(axis=0)]
    sizes = np.bincount(labels, minlength=2)
    return int(labels[0] if sizes[0] == sizes[1] else sizes.argmin())


@dataclass(frozen=True)
class HeldOut:
    dataset: Dataset
    splits: Splits
    queries: Queries
    positive: int | None

    @property
    def classes(self) -> int:
        return len(self.dataset.description.classes)

    @property
    def target(self) -> np.ndarray:
        assert self.dataset.target is not None
        return self.dataset.target

    @cached_property
    def actual(self) -> np.ndarray:
        return np.asarray(self.target[self.queries.rows])

    @cached_property
    def by_repeat(self) -> Parts:
        return Parts(self.splits.partition[self.queries.split], len(self.splits.folds))

    @cached_property
    def class_sizes(self) -> np.ndarray | None:
        return self.splits.class_sizes(self.target, self.classes) if self.classes else None

    @cached_property
    def test_split(self) -> np.ndarray:
        """The test split that each validation row lies in."""
        return np.asarray(self.splits.outer[self.by_repeat.part])

    def by_test_split(self, score: str, outcome: Outcome) -> np.ndarray:
        repeats = SCORES[score].of(outcome, self.by_repeat)
        return repeats.reshape(self.splits.outer[-1] + 1, -1).mean(1)

    def voter(self, ties: str, temperature: float) -> Voter:
        return Voter(self.target, self.classes, ties, temperature, self.class_sizes)

    def outcome(self, prediction: Prediction) -> Outcome:
        return Outcome(self.actual, prediction, self.classes, self.positive)

    def summarise(self, score: str, outcome: Outcome) -> tuple[np.ndarray, float]:
        """The score within each outer split, and its deviation over repeats, or else over folds."""
        splits = self.splits
        repeats = SCORES[score].of(outcome, self.by_repeat)
        if len(repeats) > splits.outer[-1] + 1:
            spread = _deviation(repeats, splits.outer)
        elif len(repeats) < len(splits) and len(splits) * self.classes <= _MOST_FOLD_CELLS:
            folds = SCORES[score].of(outcome, Parts(self.queries.split, len(splits)))
            spread = _deviation(folds, splits.partition)
        else:
            spread = np.nan
        return repeats.reshape(splits.outer[-1] + 1, -1).mean(axis=1), spread


def _deviation(values: np.ndarray, outer: np.ndarray) -> float:
    """The deviation (ddof 1) of the defined values, pooled within the outer splits."""
    defined = np.isfinite(values)
    values, outer = values[defined], outer[defined]
    sizes = np.bincount(outer)
    freedom = len(values) - np.count_nonzero(sizes)
    if freedom == 0:
        return np.nan
    means = np.bincount(outer, values) / sizes.clip(min=1)
    return float(np.sqrt(np.square(values - means[outer]).sum() / freedom))
