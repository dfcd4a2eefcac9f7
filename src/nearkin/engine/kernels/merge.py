"""Exact distances between sparse rows."""

from typing import Any, NamedTuple

import numpy as np

from nearkin.engine.kernels.compiler import entry, inlined
from nearkin.engine.kernels.memory import prefetch
from nearkin.engine.kernels.metric import Metric, term


class Compressed(NamedTuple):
    """Line i has `values[starts[i]:starts[i + 1]]`, at ascending `places`."""

    starts: np.ndarray
    places: np.ndarray  # unsigned, which spares Numba a test for negative indices
    values: np.ndarray


class Merge(NamedTuple):
    """A sum so far, and the values of the query and of the reference that it still lacks."""

    total: float
    left: Any
    left_end: Any
    right: Any
    right_end: Any


@inlined
def _begun(queries: Compressed, query: int, references: Compressed, row: int) -> Merge:
    left, left_end = np.uint64(queries.starts[query]), np.uint64(queries.starts[query + 1])
    right, right_end = np.uint64(references.starts[row]), np.uint64(references.starts[row + 1])
    return Merge(0.0, left, left_end, right, right_end)


@inlined
def _has_both(merge: Merge) -> Any:
    return (merge.left < merge.left_end) & (merge.right < merge.right_end)


@inlined
def _step(metric: Metric, queries: Compressed, references: Compressed, merge: Merge) -> Merge:
    total, left, left_end, right, right_end = merge
    in_left = np.uint64(queries.places[left] <= references.places[right])
    in_right = np.uint64(references.places[right] <= queries.places[left])
    x, y = queries.values[left] * in_left, references.values[right] * in_right
    total += term(metric.term, metric.power, x, y)
    return Merge(total, left + in_left, left_end, right + in_right, right_end)


@inlined
def _ended(metric: Metric, queries: Compressed, references: Compressed, merge: Merge) -> float:
    while _has_both(merge):
        merge = _step(metric, queries, references, merge)
    total = merge.total
    for position in range(merge.left, merge.left_end):
        total += term(metric.term, metric.power, queries.values[position], 0.0)
    for position in range(merge.right, merge.right_end):
        total += term(metric.term, metric.power, 0.0, references.values[position])
    return total


@entry
def merge_listed(
    metric: Metric,
    queries: Compressed,
    references: Compressed,
    rows: np.ndarray,
    starts: np.ndarray,
    sums: np.ndarray,
) -> None:
    """For query i, the sums to `rows[starts[i]:starts[i + 1]]`, where `sums` holds NaN.

    They are the same additions, in the same order, as for the dense rows. Each step waits for the
    last, so two sums are made side by side.
    """
    for query in range(len(starts) - 1):
        end = starts[query + 1]
        for place in range(starts[query], end, 2):
            beside = min(place + 1, end - 1)
            if sums[place] == sums[place] and sums[beside] == sums[beside]:
                continue
            for later in rows[place + 2 : place + 4]:
                start, stop = references.starts[later], references.starts[later + 1]
                prefetch(references.places, start, min(stop - start, 64))
                prefetch(references.values, start, min(stop - start, 64))
            one = _begun(queries, query, references, rows[place])
            other = _begun(queries, query, references, rows[beside])
            while _has_both(one) & _has_both(other):
                one = _step(metric, queries, references, one)
                other = _step(metric, queries, references, other)
            sums[place] = _ended(metric, queries, references, one)
            sums[beside] = _ended(metric, queries, references, other)


@entry
def sums_from_zero(metric: Metric, rows: Compressed, out: np.ndarray) -> None:
    for row in range(len(out)):
        total = 0.0
        for position in range(rows.starts[row], rows.starts[row + 1]):
            total += term(metric.term, metric.power, rows.values[position], 0.0)
        out[row] = total
