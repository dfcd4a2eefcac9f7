"""A query's best rows so far: a heap in its row of the result, with the worst at position 0."""

import numpy as np

from nearkin.engine.kernels.compiler import inlined

NO_ROW = np.iinfo(np.int64).max  # with an infinite distance, it fills a place until a row takes it


def empty_heaps(count: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    return np.full((count, k), np.inf), np.full((count, k), NO_ROW)


@inlined
def is_worse(distance: float, index: int, other_distance: float, other_index: int) -> bool:
    """The tie rule. It has no branches, because a heap's comparisons are unpredictable."""
    return (distance > other_distance) | ((distance == other_distance) & (index > other_index))


@inlined
def sink(
    distances: np.ndarray, indices: np.ndarray, top: int, size: int, distance: float, index: int
) -> None:
    """Put a row in place of the one at `top`, and let it sink to where it belongs."""
    one, end = np.uint64(1), np.uint64(size)  # unsigned spares a test for negative indices
    hole = np.uint64(top)
    child = hole + hole + one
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
        sink(distances, indices, np.int64(0), len(distances), distance, index)
    return is_kept
