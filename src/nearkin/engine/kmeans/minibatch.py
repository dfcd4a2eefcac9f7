"""Mini-batch k-means: each centroid is the running mean of the rows that it has been given."""

import numpy as np

from nearkin.engine.kmeans.lloyd import Run, cluster_sizes, fill_clusters
from nearkin.engine.kmeans.protocol import Points

_SETTLED = 1e-6  # a move this small, as a share of the cost, ends the batches


def minibatch(
    points: Points,
    sample: Points,
    centroids: np.ndarray,
    batches: int,
    batch_size: int,
    rng: np.random.Generator,
) -> Run:
    """Batches come from all of `points`. The inertia is that of `sample`, to compare runs by."""
    seen = np.zeros(len(centroids))
    history: list[float] = []
    for _ in range(batches):
        rows = rng.choice(len(points), min(batch_size, len(points)), replace=False, shuffle=False)
        batch = points.subset(np.sort(rows))
        labels, near, _ = batch.assign(centroids)
        before, centroids = centroids, batch.pull(centroids, labels, seen)
        seen += cluster_sizes(labels[batch.filled], len(centroids))
        history.append(near.mean() * len(sample))
        shift = np.square(centroids - before).sum(axis=1) * seen
        if shift.sum() / seen.sum() <= _SETTLED * near.mean():
            break
    centroids, assignment = fill_clusters(sample, centroids)
    inertia = float(assignment.near.sum())
    return Run(centroids, inertia, [*history, inertia])
