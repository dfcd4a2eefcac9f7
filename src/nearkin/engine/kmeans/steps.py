"""The steps of k-means one at a time, on lists, arrays or sparse matrices."""

from typing import Any

import numpy as np

from nearkin.common.errors import InputError
from nearkin.common.threads import thread_count
from nearkin.engine.arrays import as_rows, checked_magnitude, is_sparse
from nearkin.engine.kmeans.dense import LARGEST
from nearkin.engine.kmeans.points import as_points
from nearkin.engine.kmeans.protocol import Points
from nearkin.engine.kmeans.starts import random_start


def _centroids_for(points: Points, centroids: Any) -> np.ndarray:
    rows = as_rows(centroids, "centroids")
    checked_magnitude(rows, "centroids", LARGEST)
    matrix = np.array(rows.toarray() if is_sparse(rows) else rows, np.float64, order="C")
    if matrix.shape[1] != points.width:
        raise InputError(f"The centroids have {matrix.shape[1]} columns, the rows {points.width}.")
    return matrix


def random_rows(features: Any, k: int, rng: np.random.Generator) -> np.ndarray:
    """k distinct rows as first centroids, or all the distinct rows if they are fewer."""
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}.")
    return random_start(as_points(features, streamed=True), k, rng)


def assign(features: Any, centroids: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest centroid (the lower of a tie), and the squared distance to it."""
    points = as_points(features, streamed=True)
    labels, near, _ = points.assign(_centroids_for(points, centroids), thread_count())
    return labels, near


def means(features: Any, labels: Any, centroids: Any) -> np.ndarray:
    """Each cluster's mean. A cluster without rows keeps its centroid."""
    points = as_points(features, streamed=True)
    centroids, labels = _centroids_for(points, centroids), np.asarray(labels)
    if labels.shape != (len(points),) or not np.isin(labels, np.arange(len(centroids))).all():
        raise InputError(f"Each row needs one label, from 0 to {len(centroids) - 1}.")
    labels, weights = labels.astype(np.int32), np.zeros(len(centroids))
    # The second pass removes the rounding that a far-off centroid leaves in the first.
    return points.pull(points.pull(centroids, labels, weights), labels, weights)
