"""The silhouette and the gap statistic, on samples that keep them cheap."""

import numpy as np
from threadpoolctl import threadpool_limits

from nearkin.engine.kmeans.dense import DensePoints
from nearkin.engine.kmeans.lloyd import lloyd
from nearkin.engine.kmeans.points import Points
from nearkin.engine.kmeans.starts import spread_start

SILHOUETTE_ROWS = 2_000  # exact up to here, and sampled from each cluster beyond
_ENOUGH_PER_CLUSTER, _MOST_ROWS = 30, 3_000  # many clusters get a larger sample
_REFERENCES = 5
_REFERENCE_ROWS = 2_000
_REFERENCE_ROWS_PER_CLUSTER = 40


def sample_clusters(labels: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Rows for the silhouette: as many from each cluster, so that a small one is never missed."""
    if len(labels) <= SILHOUETTE_ROWS:
        return np.arange(len(labels))
    each = max(SILHOUETTE_ROWS // k, min(_ENOUGH_PER_CLUSTER, _MOST_ROWS // k), 2)
    members = (np.flatnonzero(labels == cluster) for cluster in range(k))
    drawn = [rng.choice(rows, min(each, len(rows)), replace=False) for rows in members]
    return np.sort(np.concatenate(drawn))


def silhouettes(points: Points, labels: np.ndarray) -> np.ndarray:
    """For each row, how much nearer its own cluster is than the next, from −1 to 1."""
    sizes, rows = np.bincount(labels), np.arange(len(labels))
    distances = np.sqrt(points.distances_within())
    sums = np.array([distances[labels == cluster].sum(axis=0) for cluster in range(len(sizes))])
    own = sums[labels, rows] / np.maximum(sizes[labels] - 1, 1)
    sums[labels, rows] = np.inf
    other = (sums / sizes[:, None]).min(axis=0)
    larger = np.maximum(own, other)
    return np.divide(
        other - own, larger, np.zeros(len(rows)), where=(sizes[labels] > 1) & (larger > 0)
    )


def mean_silhouette(values: np.ndarray, labels: np.ndarray, sizes: np.ndarray) -> float:
    """The mean over all rows, from a sample that holds each cluster in a different share."""
    return float(np.average(np.bincount(labels, values) / np.bincount(labels), weights=sizes))


def principal_extents(sample: np.ndarray) -> np.ndarray:
    """The sides of the box around shuffled rows that lies along their principal axes."""
    sample = sample[:_REFERENCE_ROWS]
    with threadpool_limits(1):  # the last bits of a decomposition depend on the threads
        scores, strengths, _ = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)
    return np.ptp(scores, axis=0) * strengths


def gap(
    cost: float, k: int, rows: int, extents: np.ndarray, rng: np.random.Generator
) -> tuple[float, float]:
    """How far log cost is below that of even noise in the same box, and the standard error."""
    if cost == 0 or k >= rows:
        return np.nan, np.nan
    rows = min(rows, max(_REFERENCE_ROWS, _REFERENCE_ROWS_PER_CLUSTER * k))
    logs = []
    for _ in range(_REFERENCES):
        noise = DensePoints(rng.random((rows, len(extents))) * extents)
        run, _ = lloyd(noise, spread_start(noise, k, rng), iterations=30, tolerance=1e-3)
        logs.append(np.log(run.inertia / rows))
    return float(np.mean(logs) - np.log(cost)), float(np.std(logs) * np.sqrt(1 + 1 / _REFERENCES))
