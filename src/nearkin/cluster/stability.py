"""How surely each cluster comes back when the rows are resampled (Hennig's clusterwise Jaccard)."""

from typing import Any

import numpy as np

from nearkin.cluster.projection import rows_to_draw
from nearkin.common.threads import map_in_threads, thread_count
from nearkin.engine.kmeans.fit import Method, fit_points

STABLE, DISSOLVED = 0.8, 0.6
_MOST_RESAMPLES, _FEWEST_RESAMPLES = 20, 5
_WORK = 8_000_000  # values × clusters × resamples; large data gets fewer resamples
_WORD_COST = 10  # values; the centroids of text are dense, and as wide as the vocabulary
_VALUES, _FEWEST_ROWS, _MOST_ROWS = 500_000, 1000, 5000


def best_overlaps(labels: np.ndarray, others: np.ndarray, k: int) -> np.ndarray:
    """For each cluster, the highest Jaccard index between it and one of the other clusters."""
    width = int(others.max()) + 1
    both = np.bincount(labels * width + others, minlength=k * width).reshape(k, width)
    either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
    return np.asarray((both / np.maximum(either, 1)).max(axis=1))


def stabilities(points: Any, labels: np.ndarray, k: int) -> np.ndarray:
    """Each cluster's mean overlap with its best match, when k-means starts afresh on resamples."""
    if k == 1:
        return np.ones(1)
    is_sparse = hasattr(points, "matrix")
    width = 1 + points.matrix.nnz // len(points) if is_sparse else points.width
    rows = rows_to_draw(labels, k, int(np.clip(_VALUES // width, _FEWEST_ROWS, _MOST_ROWS)))
    sample = points.subset(rows)

    def overlaps(seed: int) -> np.ndarray:
        drawn = np.random.default_rng(seed).integers(len(rows), size=len(rows))
        fit = fit_points(sample.subset(drawn), k, Method(restarts=2, iterations=50, seed=seed), 1)
        return best_overlaps(labels[rows], sample.assign(fit.centroids).labels, k)

    values = len(rows) * width + is_sparse * _WORD_COST * points.width
    count = np.clip(_WORK // (values * k), _FEWEST_RESAMPLES, _MOST_RESAMPLES)
    return np.asarray(np.mean(map_in_threads(overlaps, range(count), thread_count()), axis=0))


def trust(stability: float) -> str:
    return "stable" if stability >= STABLE else "loose" if stability >= DISSOLVED else "unstable"
