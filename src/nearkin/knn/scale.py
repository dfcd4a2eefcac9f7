"""Scalers for the splits of a study, each fitted on its own split's training rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nearkin.common import limits
from nearkin.common.errors import InputError
from nearkin.common.memory import require_memory
from nearkin.common.progress import track
from nearkin.data.dataset import Dataset
from nearkin.knn.split.splits import Splits
from nearkin.methods.scalers.names import learns_weights
from nearkin.methods.scalers.scaler import Scaler, fit_scaler, learns_nothing

_WEIGHTS_LISTED = 1000


def fit_each_split(
    name: str, dataset: Dataset, splits: Splits, min_count: int, seed: int
) -> list[Scaler]:
    """One scaler for each split, or one for them all if it learns nothing."""
    description = dataset.description
    count = 1 if learns_nothing(name, description) else len(splits)
    if count > limits.REFITS:
        why = (
            "it learns from the training rows"
            if name != "none"
            else "blanks, categories and words are learnt"
        )
        raise InputError(
            f"The scaler `{name}` needs a refit for each of {count:,} splits, because {why}; "
            f"the limit is {limits.REFITS:,}. Use folds, such as `validation: {{folds: 10}}`."
        )
    width = len(description.numeric) + description.count_columns
    require_memory(
        48 * count * width, f"Fitting `{name}` {count:,} times", "Use folds, or fewer of them."
    )
    return [
        fit_scaler(name, dataset, np.flatnonzero(splits.trains(split)), min_count, seed)
        for split in track(range(count), f"fitting {name}")
    ]


def weights_table(fits: Mapping[str, Sequence[Scaler]], dataset: Dataset) -> dict[str, list[Any]]:
    """The heaviest columns' learnt weights: the mean and the deviation over the splits."""
    table: dict[str, list[Any]] = {"scaler": [], "feature": [], "weight": [], "std": []}
    for name in filter(learns_weights, fits):
        weights: dict[str, list[float]] = {}
        for scaler in fits[name]:
            columns = scaler.encoder.column_names(dataset.description, dataset.vocabulary)
            for column, weight in zip(columns, scaler.feature_weights().tolist(), strict=True):
                weights.setdefault(column, []).append(weight)
        for column in sorted(weights, key=lambda c: -sum(weights[c]) / len(weights[c]))[
            :_WEIGHTS_LISTED
        ]:
            values = weights[column]
            table["scaler"].append(name)
            table["feature"].append(column)
            table["weight"].append(float(np.mean(values)))
            table["std"].append(float(np.std(values, ddof=1)) if len(values) > 1 else None)
    return table
