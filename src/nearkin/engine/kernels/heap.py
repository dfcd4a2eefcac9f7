"""A query's best rows so far: a heap in its row of the result, with the worst at position 0."""

import numpy as np

from nearkin.engine.kernels.metric import entry, helper, inlined

NO_ROW = np.iinfo(np.int64).max  # with an infinite distance, it fills a place until a row takes it


def empty_heaps(count: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    return np.full((count, k), np.inf), np.full((count, k), NO_ROW)


@inlined
def is_worse(distance: float, index: int, other_distance: float, other_index: int) -> bool:
    """The tie rule. It has no branches, because a heap's comparisons are unpredictable."""
    return (distance > other_distance) | ((distance == other_distance) & (index > other_index))


@helper
def replace_worst(
    distances: np.ndarray, indices: np.ndarray, size: int, distance: float, index: int
) -> None:
    one, end = np.uint64(1), np.uint64(size)  # unsigned spares a test for negative indices
    hole, child = np.uint64(0), one
    while child < end:
        other = child + one
        if other < end:
            child += np.uint64(
                is_worse(distances[other], indices[other], distances[child], indices[child])
            )
        if is_worse(distance, index, distances[child], indices[child]):
            break
        distances[hole], indices[hole] = distances[child], indices[child]
        hole, child = child, child + child + one
    distances[hole], indices[hole] = distance, index


@inlined
def offer(distances: np.ndarray, indices: np.ndarray, distance: float, index: int) -> bool:
    """Keep a row if it beats the worst, and say whether it did."""
    is_kept = is_worse(distances[0], indices[0], distance, index)
    if is_kept:
        replace_worst(distances, indices, len(distances), distance, index)
    return is_kept


@entry
def sort_heaps(all_distances: np.ndarray, all_indices: np.ndarray) -> None:
    """Put each query's rows in order, nearest first."""
    for query in range(len(all_distances)):
        distances, indices = all_distances[query], all_indices[query]
        for last in range(len(distances) - 1, 0, -1):
            distance, index = distances[last], indices[last]
            distances[last], indices[last] = distances[0], indices[0]
            replace_worst(distances, indices, last, distance, index)
