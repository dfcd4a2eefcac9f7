"""Putting rows in order of distance, and then of index."""

from typing import NamedTuple

import numpy as np

from nearkin.engine.kernels.compiler import entry, helper
from nearkin.engine.kernels.heap import NO_ROW, is_worse, sink
from nearkin.engine.kernels.metric import Metric, finish

_BUCKETS_PER_ROW = 2
_FULL_BUCKET = 24  # more rows than this are quicker sorted by a heap than by insertion


class Ranking(NamedTuple):
    """Scratch space. `rank` reads the first two arrays, and leaves them sorted in the next two."""

    distances: np.ndarray
    indices: np.ndarray
    sorted_distances: np.ndarray
    sorted_indices: np.ndarray
    buckets: np.ndarray  # of each row
    ends: np.ndarray  # of each bucket


def ranking_for(k: int) -> Ranking:
    room = 3 * k + 64
    rows = [np.empty(room, dtype) for dtype in (np.float64, np.int64) * 2]
    counts = [np.empty(size, np.uint32) for size in (room, _BUCKETS_PER_ROW * room + 2)]
    return Ranking(*rows, *counts)


@helper
def rank(ranking: Ranking, count: int) -> None:
    """Deal the rows into buckets of equal width, which leaves little for insertion to do."""
    given, given_indices, distances, indices, buckets, ends = ranking
    low = high = given[0]
    for place in range(count):
        low, high = min(low, given[place]), max(high, given[place])
    last = _BUCKETS_PER_ROW * count
    scale = last / (high - low)
    for bucket in range(last + 1):
        ends[bucket] = 0
    for place in range(count):
        where = (given[place] - low) * scale  # NaN or infinite, if the range is 0 or not finite
        buckets[place] = np.int32(where) if where < last else last
    for place in range(count):
        ends[buckets[place]] += 1
    total = fullest = 0
    for bucket in range(last + 1):
        size = ends[bucket]
        ends[bucket], total, fullest = total, total + size, max(fullest, size)
    for place in range(count):
        to = ends[buckets[place]]
        ends[buckets[place]] = to + 1
        distances[to], indices[to] = given[place], given_indices[place]

    begin = 0
    for bucket in range(last + 1 if fullest > _FULL_BUCKET else 0):
        size = ends[bucket] - begin
        if size > _FULL_BUCKET:
            heap, rows = distances[begin:], indices[begin:]
            for top in range(size // 2, -1, -1):
                sink(heap, rows, top, size, heap[top], rows[top])
            for end in range(size - 1, 0, -1):
                distance, index = heap[end], rows[end]
                heap[end], rows[end] = heap[0], rows[0]
                sink(heap, rows, np.int64(0), end, distance, index)
        begin += size

    one = np.uint64(1)
    for place in range(1, count):
        hole = np.uint64(place)
        distance, index = distances[hole], indices[hole]
        while hole and is_worse(distances[hole - one], indices[hole - one], distance, index):
            distances[hole], indices[hole] = distances[hole - one], indices[hole - one]
            hole -= one
        distances[hole], indices[hole] = distance, index


@entry
def keep_best(
    metric: Metric,
    rows: np.ndarray,
    starts: np.ndarray,
    sums: np.ndarray,
    first: int,
    ranking: Ranking,
    all_distances: np.ndarray,
    all_indices: np.ndarray,
) -> None:
    """Add query i's measured `rows[starts[i]:starts[i + 1]]`, numbered from `first`, to its heap.

    That is left sorted from the worst down, which is a heap too.
    """
    k, room = all_distances.shape[1], len(ranking.distances)
    for query in range(len(all_distances)):
        distances, indices = all_distances[query], all_indices[query]
        place, end = np.uint64(starts[query]), np.uint64(starts[query + 1])
        while place < end:
            count, worst, worst_index = np.uint64(0), distances[0], indices[0]
            for held in range(k):
                if indices[held] != NO_ROW:
                    ranking.distances[count] = distances[held]
                    ranking.indices[count] = indices[held]
                    count += np.uint64(1)
            while place < end and count < room:
                distance, index = finish(metric, sums[place]), first + rows[place]
                ranking.distances[count], ranking.indices[count] = distance, index
                count += np.uint64(is_worse(worst, worst_index, distance, index))
                place += np.uint64(1)
            rank(ranking, np.int64(count))
            for held in range(k):
                at = np.uint64(k - 1 - held)
                distances[at] = ranking.sorted_distances[held] if held < count else np.inf
                indices[at] = ranking.sorted_indices[held] if held < count else NO_ROW


@entry
def sort_heaps(ranking: Ranking, all_distances: np.ndarray, all_indices: np.ndarray) -> None:
    """Put each query's rows in order, nearest first."""
    k = all_distances.shape[1]
    for query in range(len(all_distances)):
        distances, indices = all_distances[query], all_indices[query]
        ordered, rows, faults = ranking.distances, ranking.indices, 0
        for place in range(k):
            at = np.uint64(k - 1 - place)
            ordered[place], rows[place] = distances[at], indices[at]
        for place in range(k - 1):
            faults += is_worse(ordered[place], rows[place], ordered[place + 1], rows[place + 1])
        if faults:
            rank(ranking, k)
            ordered, rows = ranking.sorted_distances, ranking.sorted_indices
        for place in range(k):
            distances[place], indices[place] = ordered[place], rows[place]
