"""Lloyd's algorithm from given centroids, with no cluster left empty."""

from dataclasses import dataclass

import numpy as np

from nearkin.engine.kmeans.protocol import Assignment, Descended, Points


@dataclass(frozen=True)
class Run:
    centroids: np.ndarray
    inertia: float
    history: list[float]  # the inertia at each iteration, ending with `inertia`

    @classmethod
    def ending(cls, centroids: np.ndarray, history: list[float], inertia: float) -> "Run":
        """The history is kept by subtraction, which may round below the end that it leads to."""
        return cls(centroids, inertia, [max(step, inertia) for step in history] + [inertia])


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
    descended = points.descend(centroids, iterations, float(tolerance), threads)
    return _finished(points, descended, iterations, tolerance, threads)


def trial_run(
    points: Points, centroids: np.ndarray, iterations: int, tolerance: float, threads: int
) -> Run:
    """A run that only competes with others, and so seldom needs its rows measured."""
    descended = points.descend(centroids, iterations, float(tolerance), threads, and_cost=True)
    if descended.inertia is None:
        return _finished(points, descended, iterations, tolerance, threads)[0]
    return Run.ending(descended.centroids, descended.history, float(descended.inertia))


def _finished(
    points: Points, descended: Descended, iterations: int, tolerance: float, threads: int
) -> tuple[Run, Assignment]:
    """Measure the rows, and go on for as long as that finds an empty cluster."""
    history = descended.history
    while True:
        centroids, assignment = fill_clusters(points, descended.centroids, threads)
        if centroids is descended.centroids or len(history) >= iterations:
            return Run.ending(centroids, history, float(assignment.near.sum())), assignment
        descended = points.descend(centroids, iterations - len(history), float(tolerance), threads)
        history = history + descended.history
