"""Escaping a local optimum, after Fritzke's breathing k-means.

A round adds centroids where the error is greatest, then removes as many from where they are least
useful. A round that does not lower the inertia makes the next ones move fewer centroids.
"""

import math
from collections.abc import Iterator

import numpy as np

from nearkin.engine.kmeans.lloyd import Run, lloyd
from nearkin.engine.kmeans.protocol import Assignment, Points
from nearkin.engine.kmeans.starts import draw

_MOST_MOVED = 5
_WORTHWHILE = 1e-4  # the share of the inertia that a round must save to count as a success
_SAME = 1e-5  # a round that ends this near the best has only found it again
_CLUSTERS_PER_TRY, _MOST_TRIES = 12, 8  # more clusters offer more moves, so each count gets more
_NOISE = 0.4  # after a failure, the deviation of the noise on the clusters' log errors
# A new centroid starts between an old one and a row, since in many columns a centroid that sits on
# a row is nearest to that row alone. This is the old centroid's weight against the row's.
_OLD_WEIGHT = 3.0


def _add_centroids(
    points: Points,
    run: Run,
    assignment: Assignment,
    moved: int,
    noise: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Split the clusters with most error, and those whose worst row may be of a hidden group."""
    (labels, near, _), k = assignment, len(run.centroids)
    worst = np.zeros(k)
    np.maximum.at(worst, labels, near)

    def errors_in_top(measure: np.ndarray) -> Iterator[np.ndarray]:
        ranked = np.argsort(-measure * rng.lognormal(0, noise, k), kind="stable")
        return (near * (labels == cluster) for cluster in ranked[:moved] if measure[cluster] > 0)

    drawn = [draw(errors, 1, rng)[0] for errors in errors_in_top(np.bincount(labels, near))]
    rows = np.unique([*drawn, *(errors.argmax() for errors in errors_in_top(worst))])
    each_alone, weights = np.arange(len(rows), dtype=np.int32), np.full(len(rows), _OLD_WEIGHT)
    added = points.subset(rows).pull(run.centroids[labels[rows]], each_alone, weights)
    return np.vstack([run.centroids, added])


def _remove_centroids(run: Run, assignment: Assignment, k: int) -> np.ndarray:
    """Keep k centroids. A removed one's neighbour stays, because each makes the other look idle."""
    centroids = run.centroids
    usefulness = np.bincount(assignment.labels, assignment.far - assignment.near)
    kept, needed = np.ones(len(centroids), bool), np.zeros(len(centroids), bool)
    while kept.sum() > k:
        free = kept & ~needed
        idlest = np.where(free if free.any() else kept, usefulness, np.inf).argmin()
        kept[idlest] = False
        gaps = np.square(centroids - centroids[idlest]).sum(axis=1)
        needed[np.where(kept, gaps, np.inf).argmin()] = True
    return centroids[kept]


def refine(
    points: Points,
    start: Run,
    known: Assignment | None,
    iterations: int,
    tolerance: float,
    rng: np.random.Generator,
    threads: int = 1,
) -> Run:
    """The best run found. Its history is the start's, then the inertia of each better round."""
    k, best = len(start.centroids), start
    tries = float(np.clip(k / _CLUSTERS_PER_TRY, 1, _MOST_TRIES))
    assignment = known or points.assign(best.centroids, threads)
    moved, noise = float(min(_MOST_MOVED, k) if k > 1 else 0), 0.0
    while moved > 0 and best.inertia > 0:
        enlarged = _add_centroids(points, best, assignment, math.ceil(moved), noise, rng)
        reduced = _remove_centroids(*lloyd(points, enlarged, iterations, tolerance, threads), k)
        run, reached = lloyd(points, reduced, iterations, tolerance, threads)
        change = run.inertia / best.inertia - 1
        noise = 0.0 if change < -_WORTHWHILE else _NOISE
        if change >= -_WORTHWHILE:
            moved -= 1 if change < _SAME else 1 / tries
        if change < 0:
            best, assignment = (
                Run(run.centroids, run.inertia, [*best.history, run.inertia]),
                reached,
            )
    return best
