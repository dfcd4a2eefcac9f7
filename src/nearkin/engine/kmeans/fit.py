"""k-means: the best of several starts, refined, with the clusters numbered by size."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from nearkin.common.threads import map_in_threads, thread_count
from nearkin.engine.kmeans.lloyd import Run, cluster_sizes, fill_clusters, lloyd, trial_run
from nearkin.engine.kmeans.method import Method, check_whole
from nearkin.engine.kmeans.minibatch import minibatch
from nearkin.engine.kmeans.points import as_points, too_few_rows
from nearkin.engine.kmeans.protocol import Assignment, Points
from nearkin.engine.kmeans.refine import refine
from nearkin.engine.kmeans.starts import STARTS

_TRIAL_TOLERANCE = 1e-5  # ends a run that only competes; the winner is then run to its end
# Values × k from which threads save more than they lose in handing over the interpreter. k-means++
# returns to it for every centroid.
_WORTH_THREADS = {"random": 100_000, "kmeans++": 2_000_000}
_SAMPLE_ROWS = 20_000  # the fewest rows on which mini-batch starts and compares its runs
_SAMPLE_ROWS_PER_CLUSTER = 200
_SAMPLING, _REFINING = 2**32 - 1, 2**32 - 2  # random streams beside those of the restarts


@dataclass(frozen=True)
class Fit:
    labels: np.ndarray  # 0 is the largest cluster
    centroids: np.ndarray
    inertia: float  # the sum of squared distances to the assigned centroids
    restart_costs: np.ndarray  # before refinement; for mini-batch, on a sample
    history: np.ndarray  # the winning restart's cost at each iteration, then each refinement's
    iterations: int  # of the winning restart

    @property
    def cost(self) -> float:
        return self.inertia / len(self.labels)


def kmeans(
    features: Any,
    k: int,
    restarts: int = Method.restarts,
    iterations: int = Method.iterations,
    init: str = Method.init,
    refine: bool = Method.refine,
    seed: int = Method.seed,
    *,
    algorithm: str = Method.algorithm,
    batch_size: int = Method.batch_size,
    threads: int | None = None,
) -> Fit:
    """Group the rows of `features` into k clusters. Sparse rows are grouped by direction.

    `init="random", refine=False` is the textbook algorithm. `algorithm="minibatch"` reads at most
    `iterations` batches a restart, and never copies a memory-mapped matrix. The result depends on
    the seed, and not on `threads`. With fewer than k distinct rows, it warns and stops at those.
    """
    check_whole("k", k, least=1)
    method = Method(restarts, iterations, init, refine, seed, algorithm, batch_size)
    fit = fit_points(as_points(features, algorithm == "minibatch", threads), k, method, threads)
    if len(fit.centroids) < k:
        warnings.warn(too_few_rows(k, len(fit.centroids)), stacklevel=2)
    return fit


def fit_points(points: Points, k: int, method: Method, threads: int | None = None) -> Fit:
    worth_threads = len(points) * points.width * k > _WORTH_THREADS[method.init]
    threads = thread_count(threads) if worth_threads else 1
    sample = _sample(points, k, method)
    tolerance = _TRIAL_TOLERANCE if method.refine else 0
    restarts = method.restarts if k > 1 else 1  # every start leads to the mean when k is 1
    threads_each = max(1, threads // restarts)

    def run_from(centroids: np.ndarray, rng: np.random.Generator) -> tuple[Run, Assignment | None]:
        if method.algorithm == "minibatch":
            batches = method.iterations, method.batch_size
            return minibatch(points, sample, centroids, *batches, rng), None
        arguments = points, centroids, method.iterations, tolerance, threads_each
        return lloyd(*arguments) if restarts == 1 else (trial_run(*arguments), None)

    def restart(number: int) -> tuple[Run, Assignment | None]:
        rng = method.stream(k, number)
        return run_from(STARTS[method.init](sample, k, rng, threads_each), rng)

    runs = map_in_threads(restart, range(restarts), threads)
    winner, known = min(runs, key=lambda run: run[0].inertia)
    costs = np.array([run.inertia for run, _ in runs])
    if known is None and sample is points:  # so that the winner's cost has every digit
        known = points.assign(winner.centroids, threads)
        exact = float(known.near.sum())
        costs = np.where(costs == winner.inertia, exact, costs.clip(min=exact))
        winner = Run.ending(winner.centroids, winner.history[:-1], exact)
    best = last = winner
    if method.refine:
        rng = method.stream(k, _REFINING)
        best = refine(sample, winner, known, method.iterations, tolerance, rng, threads)
        if sample is points:
            last, known = lloyd(points, best.centroids, method.iterations, 0, threads)
        elif best is not winner:
            last, known = run_from(best.centroids, rng)
    centroids = _top_up(last.centroids, k, sample, points)
    centroids, assignment = _number_by_size(points, centroids, known, threads)
    inertia = float(assignment.near.sum())
    return Fit(
        assignment.labels,
        centroids,
        inertia,
        restart_costs=costs / len(sample),
        history=np.array(best.history) / len(sample),
        iterations=len(winner.history) - 1,
    )


def _sample(points: Points, k: int, method: Method) -> Points:
    """The rows that runs start from and are compared on: all of them, except for mini-batch."""
    if method.algorithm == "lloyd":
        return points
    size = min(len(points), max(_SAMPLE_ROWS, _SAMPLE_ROWS_PER_CLUSTER * k))
    rows = method.stream(k, _SAMPLING).choice(len(points), size, replace=False, shuffle=False)
    return points.subset(np.sort(rows))


def _top_up(centroids: np.ndarray, k: int, sample: Points, points: Points) -> np.ndarray:
    """A sample may lack rare rows. Repeated centroids start empty, and so move out to them."""
    if len(sample) == len(points):
        return centroids
    return centroids[np.minimum(np.arange(min(k, len(points))), len(centroids) - 1)]


def _number_by_size(
    points: Points, centroids: np.ndarray, known: Assignment | None, threads: int
) -> tuple[np.ndarray, Assignment]:
    """The last assignment. Equal sizes go by their first row, so equal partitions read alike."""
    while True:
        if known is None:
            centroids, known = fill_clusters(points, centroids, threads)
        (labels, near, far), known = known, None
        sizes, tied = cluster_sizes(labels, len(centroids)), near == far
        first_row = np.zeros(len(sizes), np.intp)
        if len(set(sizes.tolist())) < len(sizes) and not tied.any():
            first_row[:] = len(labels)
            np.minimum.at(first_row, labels, np.arange(len(labels)))
        order = np.lexsort((first_row, -sizes))
        numbers = order.argsort().astype(np.int32)
        centroids = centroids[order]
        # A tied row goes to the lower number, so new numbers may move it and change the sizes.
        if not tied.any() or (np.diff(order) > 0).all():
            return centroids, Assignment(numbers[labels], near, far)
