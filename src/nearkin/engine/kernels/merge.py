"""Exact distances between sparse rows."""

from typing import NamedTuple

import numpy as np

from nearkin.engine.kernels.metric import Metric, entry, finish, helper, term


class Compressed(NamedTuple):
    """Line i has `values[starts[i]:starts[i + 1]]`, at ascending `places`."""

    starts: np.ndarray
    places: np.ndarray  # unsigned, which spares Numba a test for negative indices
    values: np.ndarray


@helper
def merged_sum(
    metric: Metric, queries: Compressed, query: int, references: Compressed, row: int
) -> float:
    """The same additions, in the same order, as for the dense rows."""
    left, left_end = queries.starts[query], queries.starts[query + 1]
    right, right_end = references.starts[row], references.starts[row + 1]
    total = 0.0
    while left < left_end and right < right_end:
        in_left = queries.places[left] <= references.places[right]
        in_right = references.places[right] <= queries.places[left]
        total += term(metric, queries.values[left] * in_left, references.values[right] * in_right)
        left += in_left
        right += in_right
    for position in range(left, left_end):
        total += term(metric, queries.values[position], 0.0)
    for position in range(right, right_end):
        total += term(metric, 0.0, references.values[position])
    return total


@entry
def measure_sparse(
    metric: Metric, queries: Compressed, references: Compressed, out: np.ndarray
) -> None:
    for query in range(len(out)):
        for row in range(out.shape[1]):
            total = merged_sum(metric, queries, query, references, row)
            out[query, row] = finish(metric, total)


@entry
def sums_from_zero(metric: Metric, rows: Compressed, out: np.ndarray) -> None:
    for row in range(len(out)):
        total = 0.0
        for position in range(rows.starts[row], rows.starts[row + 1]):
            total += term(metric, rows.values[position], 0.0)
        out[row] = total
