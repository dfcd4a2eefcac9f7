"""The first centroids. Either way gives fewer than k when fewer rows are distinct."""

import numpy as np

from nearkin.engine.kernels.kmeans_draw import rows_at_shares
from nearkin.engine.kmeans.protocol import Points


def draw(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Rows drawn with replacement, in proportion to their weights; none if all weights are 0."""
    shares, rows = 1 - rng.random(count), np.empty(count, np.intp)
    shares.sort()
    return rows if rows_at_shares(np.ascontiguousarray(weights), shares, rows) else rows[:0]


def random_start(points: Points, k: int, rng: np.random.Generator, threads: int = 1) -> np.ndarray:
    """k rows that differ from one another."""
    drawn = points.take(rng.choice(len(points), min(k, len(points)), replace=False))
    distinct = list({(row + 0.0).tobytes(): row for row in drawn}.values())  # -0.0 + 0.0 is 0.0
    if len(distinct) < k:
        unused = points.assign(np.array(distinct), threads).near > 0
        while len(distinct) < k and unused.any():
            row = points.take(rng.choice(np.flatnonzero(unused), 1))
            unused &= points.distances(row, threads)[0] > 0
            distinct.append(row[0])
    return np.array(distinct)


def spread_start(points: Points, k: int, rng: np.random.Generator, threads: int = 1) -> np.ndarray:
    """Greedy k-means++: of a few rows drawn by squared distance, keep the one that helps most."""
    chosen = [points.take(rng.integers(len(points), size=1))[0]]
    near = points.distances(np.array(chosen), threads)[0]
    while len(chosen) < k and len(rows := draw(near, 2 + int(np.log(k)), rng)):
        candidates = points.take(rows)
        outcomes = points.distances(candidates, threads)
        np.minimum(outcomes, near, out=outcomes)
        best = outcomes.sum(axis=1).argmin()
        chosen.append(candidates[best])
        near = outcomes[best]
    return np.array(chosen)


STARTS = {"kmeans++": spread_start, "random": random_start}
