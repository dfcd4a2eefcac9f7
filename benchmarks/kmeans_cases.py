"""k-means: the plain algorithm at equal effort, and the defaults against ten starts."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks import data
from benchmarks.harness import Case, Contest
from nearkin.engine.kmeans.fit import Fit, kmeans

Work = Callable[[], Any]


def blobs(rows: int, columns: int, clusters: int, spacing: float) -> np.ndarray:
    """Generated clusters of unit variance, whose centres have the deviation `spacing`."""
    centres = spacing * data.gaussian(clusters, columns, seed=1)
    return centres[np.arange(rows) % clusters] + data.gaussian(rows, columns)


def grid(rows: int, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Generated clusters on a square grid, four deviations apart, and their centres."""
    centres = 4.0 * np.indices((side, side)).reshape(2, -1).T
    return centres[np.arange(rows) % side**2] + data.gaussian(rows, 2), centres


def check_assignment(features: np.ndarray, fit: Fit) -> None:
    """Against float64 direct differences."""
    sample = slice(None, None, 1 + fit.centroids.size // 2000)
    distances = cdist(features[sample], fit.centroids, "sqeuclidean")
    np.testing.assert_array_equal(fit.labels[sample], distances.argmin(axis=1))
    inertia = np.square(features - fit.centroids[fit.labels]).sum()
    np.testing.assert_allclose(fit.inertia, inertia, rtol=1e-12)


def estimator_sweep(package: str, features: np.ndarray, ks: Sequence[int], **options: Any) -> Work:
    def work() -> None:
        estimator = import_module(f"{package}.cluster").KMeans
        for k in ks:
            estimator(k, random_state=0, **options).fit(features)

    return work


def faiss_sweep(features: np.ndarray, ks: Sequence[int], restarts: int, iterations: int) -> Work:
    def work() -> None:
        faiss = import_module("faiss")
        for k in ks:
            options = {"niter": iterations, "nredo": restarts, "max_points_per_centroid": 10**7}
            model = faiss.Kmeans(features.shape[1], k, **options)
            model.train(features)
            model.assign(features)

    return work


def plain(features: np.ndarray, ks: Sequence[int], restarts: int, iterations: int) -> Contest:
    """Every contender is given float32, at which the peers are fastest."""
    features = features.astype(np.float32)
    sweep = partial(
        estimator_sweep,
        features=features,
        ks=ks,
        init="random",
        n_init=restarts,
        max_iter=iterations,
        tol=0,
    )
    return Contest(
        lambda: [kmeans(features, k, restarts, iterations, "random", refine=False) for k in ks],
        {
            "scikit-learn": sweep("sklearn"),
            "scikit-learn Elkan": sweep("sklearn", algorithm="elkan"),
            "intelex": sweep("sklearnex"),
            "FAISS": faiss_sweep(features, ks, restarts, iterations),
        },
        lambda fits: check_assignment(features, fits[-1]),
    )


def best_of_grid(rows: int, side: int) -> Contest:
    """The defaults must come within 0.1% of a run that starts from the true centres."""
    features, centres = grid(rows, side)

    def check(fit: Fit) -> None:
        from sklearn.cluster import KMeans

        check_assignment(features, fit)
        assert fit.inertia < 1.001 * KMeans(side**2, init=centres, tol=0).fit(features).inertia_

    peer = estimator_sweep("sklearn", features, [side**2], n_init=10)
    return Contest(lambda: kmeans(features, side**2), {"scikit-learn": peer}, check)


CASES = [
    Case(
        "kmeans-sweep-small",
        "Plain k-means, k = 2…12, 10 starts of 10 iterations, 10,000 × 6",
        lambda: plain(blobs(10_000, 6, 4, spacing=4), range(2, 13), restarts=10, iterations=10),
        target=3,
    ),
    Case(
        "kmeans-sweep-large",
        "The same sweep, 200,000 × 16",
        lambda: plain(blobs(200_000, 16, 8, spacing=2), range(2, 13), restarts=10, iterations=10),
        target=3,
    ),
    Case(
        "kmeans-fashion",
        "Plain k-means, Fashion-MNIST, k = 10, 30 iterations",
        lambda: plain(data.fashion_mnist(), [10], restarts=1, iterations=30),
        target=3,
    ),
    Case(
        "kmeans-embeddings-64",
        "Plain k-means, embeddings 100,000 × 128, k = 64, 20 iterations",
        lambda: plain(data.embeddings(100_000, 128), [64], restarts=1, iterations=20),
        target=2,
    ),
    Case(
        "kmeans-embeddings-1024",
        "The same, k = 1,024, 10 iterations",
        lambda: plain(data.embeddings(100_000, 128), [1024], restarts=1, iterations=10),
        target=2,
    ),
    Case(
        "kmeans-wide",
        "Plain k-means, Gaussian 5,000 × 2,000, k = 20, 20 iterations",
        lambda: plain(data.gaussian(5000, 2000), [20], restarts=1, iterations=20),
        target=1,
    ),
    Case(
        "kmeans-refined-small",
        "Refined k-means against 10 starts, 49 clusters, 7,500 × 2",
        lambda: best_of_grid(7_500, 7),
        target=1,
    ),
    Case(
        "kmeans-refined-large",
        "Refined k-means against 10 starts, 100 clusters, 100,000 × 2",
        lambda: best_of_grid(100_000, 10),
        target=1,
    ),
]
