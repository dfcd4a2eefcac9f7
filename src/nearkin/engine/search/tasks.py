"""Dividing a search among threads: by queries, and by references too when the queries are few."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from nearkin.common.threads import map_in_threads
from nearkin.engine.kernels.heap import empty_heaps

# Given a span of the queries, a span of the references and those queries' heaps, it fills the heaps
# and says for which queries it succeeded. It leaves the others' heaps as they were.
Work = Callable[[slice, slice, np.ndarray, np.ndarray], np.ndarray]

_LEAST_SHARE = 256


def run_tasks(
    work: Work,
    tasks: list[slice],
    references: int,
    distances: np.ndarray,
    indices: np.ndarray,
    threads: int,
) -> np.ndarray:
    """Give the queries that are still to be searched. `tasks` are spans that cover them all."""
    k = distances.shape[1]
    count = min(threads // len(tasks), references // max(k, _LEAST_SHARE))
    if count <= 1:
        everything = slice(0, references)
        done = map_in_threads(
            lambda span: work(span, everything, distances[span], indices[span]), tasks, threads
        )
        return np.flatnonzero(~np.concatenate(done))

    shares = [slice(*ends) for ends in pairwise(n * references // count for n in range(count + 1))]
    heaps = [empty_heaps(len(distances), k) for _ in shares]
    is_done = np.empty((count, len(distances)), bool)

    def search_share(task: tuple[slice, int]) -> None:
        span, share = task
        is_done[share, span] = work(span, shares[share], *(heap[span] for heap in heaps[share]))

    map_in_threads(search_share, [(span, n) for span in tasks for n in range(count)], threads)
    all_distances, all_indices = map(np.hstack, zip((distances, indices), *heaps, strict=True))
    merged = np.flatnonzero(is_done.all(axis=0))
    # The best, from the worst of them down, make a heap.
    best = merged[:, None], np.lexsort((all_indices[merged], all_distances[merged]))[:, k - 1 :: -1]
    distances[merged], indices[merged] = all_distances[best], all_indices[best]
    return np.flatnonzero(~is_done.all(axis=0))


def narrowed(
    search: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray],
    chosen: np.ndarray,
    distances: np.ndarray,
    indices: np.ndarray,
) -> np.ndarray:
    """Call `search` with the chosen queries and only their heaps, and give those that it leaves."""
    if len(chosen) == len(distances):
        return search(chosen, distances, indices)
    if not len(chosen):
        return chosen
    heaps = distances[chosen], indices[chosen]
    left = search(chosen, *heaps)
    distances[chosen], indices[chosen] = heaps
    return chosen[left]
