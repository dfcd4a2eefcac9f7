"""A sample of the rows on a plane, for a picture."""

from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

_ROWS, _FEWEST_PER_CLUSTER = 5000, 20
_SPARE_AXES, _POWER_STEPS = 10, 8


def rows_to_draw(labels: np.ndarray, k: int, most: int = _ROWS) -> np.ndarray:
    """Each cluster in proportion to its size, but a small one never drops out of the picture."""
    rng, drawn = np.random.default_rng(0), []
    for cluster in range(k):
        rows = np.flatnonzero(labels == cluster)
        count = max(_FEWEST_PER_CLUSTER, len(rows) * most // len(labels))
        drawn.append(rng.choice(rows, min(count, len(rows)), replace=False))
    return np.sort(np.concatenate(drawn))


def principal_plane(rows: Any) -> tuple[np.ndarray, np.ndarray]:
    """The rows on their first two principal axes, and the share of the variance along each.

    Subspace iteration needs only products with the rows, so sparse rows stay sparse.
    """
    if isinstance(rows, np.ndarray):
        rows = rows - rows.mean(axis=0)
    mean = rows.mean(axis=0)
    axes = np.random.default_rng(0).normal(size=(rows.shape[1], 2 + _SPARE_AXES))
    with threadpool_limits(1):  # the last bits of a product depend on the threads
        for _ in range(_POWER_STEPS):
            axes = np.linalg.qr(rows.T @ (rows @ axes - mean @ axes))[0]
        scores, strengths, _ = np.linalg.svd(rows @ axes - mean @ axes, full_matrices=False)
    plane = np.zeros((rows.shape[0], 2))
    plane[:, : len(strengths)] = (scores * strengths)[:, :2]
    variance = (rows * rows).sum() - rows.shape[0] * np.square(mean).sum()
    return plane, np.square(plane).sum(axis=0) / (variance or 1)
