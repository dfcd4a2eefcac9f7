"""Column weights from each column's correlation with the target."""

from typing import Any

import numpy as np

from nearkin.methods.scalers.basic import Training


def fit_correlation(training: Training) -> np.ndarray:
    """|Pearson's r| for a number, and the correlation ratio for classes.

    Both are the root of the share of a column's variance that the target explains.
    """
    target = training.target
    assert target is not None
    is_classes = target.dtype.kind in "iu"
    if is_classes:
        sizes = np.bincount(target)
    else:
        target = target - target.mean()
    origin = None
    start = 0
    sums: Any = 0
    squares: Any = 0
    along: Any = 0
    for block in training.blocks():
        # Measured from one of its own values, a column keeps its precision under a large offset.
        origin = block.dense[0].copy() if origin is None else origin
        parts = [block.dense - origin, *([] if block.sparse is None else [block.sparse])]
        values = target[start : (start := start + len(block.dense))]
        sums += np.concatenate([part.sum(axis=0) for part in parts])
        squares += np.concatenate([(part * part).sum(axis=0) for part in parts])
        if is_classes:
            along += np.hstack([_class_sums(part, values, len(sizes)) for part in parts])
        else:
            along += np.concatenate([(part * values[:, None]).sum(axis=0) for part in parts])
    mean = sums / training.rows
    total = squares - sums * mean
    if is_classes:
        present = sizes > 0
        explained = (
            sizes[present, None] * (along[present] / sizes[present, None] - mean) ** 2
        ).sum(axis=0)
    else:
        explained = along**2 / (np.square(target).sum() or np.inf)
    return np.sqrt(np.divide(explained, total, out=np.zeros_like(total), where=total > 0))


def _class_sums(rows: Any, labels: np.ndarray, classes: int) -> np.ndarray:
    return np.array([rows[np.flatnonzero(labels == label)].sum(axis=0) for label in range(classes)])
