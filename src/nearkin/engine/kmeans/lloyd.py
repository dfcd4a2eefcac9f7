"""Lloyd's algorithm from given centroids, with no cluster left empty."""

from dataclasses import dataclass

import numpy as np

from nearkin.engine.kmeans.protocol import Assignment, Points


@dataclass(frozen=True)
class Run:
    centroids: np.ndarray
    inertia: float
    history: list[float]  # the inertia at each iteration, ending with `inertia`


def fill_clusters(
    points: Points, centroids: np.ndarray, threads: int = 1
) -> tuple[np.ndarray, Assignment]:
    """Assign the rows. An empty cluster moves to the worst-fitted row, or goes if all rows fit."""
    while True:
        assignment = points.assign(centroids, threads)
        used = cluster_sizes(assignment.labels[points.filled], len(centroids)) > 0
        if used.all() or len(centroids) == 1:
            return centroids, assignment
        worst = assignment.near.argmax(axis=0, keepdims=True)
        if assignment.near[worst] > 0:
            centroids = centroids.copy()
            centroids[used.argmin()] = points.take(worst)[0]
        else:
            centroids = centroids[used] if used.any() else centroids[:1]
        del assignment  # as large as the data is long: free it before making the next


def cluster_sizes(labels: np.ndarray, k: int) -> np.ndarray:
    return np.bincount(labels, minlength=k)


def lloyd(
    points: Points, centroids: np.ndarray, iterations: int, tolerance: float = 0, threads: int = 1
) -> tuple[Run, Assignment]:
    history: list[float] = []
    while True:
        moved, steps = points.descend(
            centroids, iterations - len(history), float(tolerance), threads
        )
        history += steps
        centroids, assignment = fill_clusters(points, moved, threads)
        if centroids is moved or len(history) >= iterations:
            break
    inertia = float(assignment.near.sum())
    # The history is kept by subtraction, which may round below the end that it leads to.
    return Run(centroids, inertia, [max(step, inertia) for step in history] + [inertia]), assignment
