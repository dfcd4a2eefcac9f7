"""Escaping a local optimum by breathing (Fritzke's breathing k-means).

Breathing in adds centroids where the error is greatest. Breathing out removes as many from where
they are least useful. Each breath that does not lower the inertia is followed by a shallower one.
"""

import numpy as np

from nearkin.cluster.lloyd import Run, lloyd
from nearkin.cluster.points import Assignment, Points

_DEEPEST = 5  # centroids in the first breath
_WORTHWHILE = 1e-4  # the share of the inertia that a breath must save to be taken again


def _breathe_in(
    points: Points, run: Run, assignment: Assignment, depth: int, rng: np.random.Generator
) -> np.ndarray:
    """A new centroid in each of the clusters with most error, at a row drawn by its error."""
    errors = np.bincount(assignment.labels, assignment.near)
    rows = []
    for cluster in np.argsort(-errors, kind="stable")[: min(depth, np.count_nonzero(errors))]:
        members = np.flatnonzero(assignment.labels == cluster)
        weights = assignment.near[members]
        rows.append(rng.choice(members, p=weights / weights.sum()))
    return np.vstack([run.centroids, points.take(np.array(rows, np.intp))])


def _breathe_out(run: Run, assignment: Assignment, k: int) -> np.ndarray:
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


def breathe(
    points: Points,
    start: Run,
    iterations: int,
    tolerance: float,
    rng: np.random.Generator,
    threads: int = 1,
) -> Run:
    """The best run found. Its history is the start's, then the inertia of each better breath."""
    k, best = len(start.centroids), start
    run, assignment = start, points.assign(start.centroids, threads)
    depth = min(_DEEPEST, k) if k > 1 else 0
    while depth and run.inertia > 0:
        crowded = _breathe_in(points, run, assignment, depth, rng)
        thinned = _breathe_out(*lloyd(points, crowded, iterations, tolerance, threads), k)
        run, assignment = lloyd(points, thinned, iterations, tolerance, threads)
        if run.inertia >= best.inertia * (1 - _WORTHWHILE):
            depth -= 1
        if run.inertia < best.inertia:
            best = Run(run.centroids, run.inertia, [*best.history, run.inertia])
    return best
