"""Data sets made directly from arrays, for the stages after `load`."""

import numpy as np

from nearkin.data.description import Description
from nearkin.data.dataset import Dataset, Features


def dataset_of(numbers, target, categories=None, counts=None, keys=None):
    numbers, target = np.asarray(numbers), np.asarray(target)
    rows, is_classes = len(numbers), target.dtype.kind == "i"
    categories = np.empty((rows, 0), np.int32) if categories is None else categories
    description = Description(
        task="classify" if is_classes else "regress",
        rows=rows,
        total_rows=rows,
        features=numbers.shape[1],
        numeric=[f"x{i}" for i in range(numbers.shape[1])],
        levels={f"c{i}": list(map(str, range(c.max() + 1))) for i, c in enumerate(categories.T)},
        text=[] if counts is None else ["text"],
        count_columns=0 if counts is None else counts.shape[1],
        has_missing=bool(np.isnan(numbers).any() or (categories < 0).any()),
        classes=list(map(str, range(target.max() + 1))) if is_classes else [],
    )
    features = Features(numbers, categories, counts)
    return Dataset(
        description,
        features,
        np.arange(1, rows + 1),
        np.zeros(rows, np.int8),
        target,
        keys=keys or {},
    )
