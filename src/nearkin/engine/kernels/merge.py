"""Exact distances between sparse rows."""

from typing import NamedTuple

import numpy as np

from nearkin.engine.kernels.compiler import entry
from nearkin.engine.kernels.metric import Metric, term


class Compressed(NamedTuple):
    """Line i has `values[starts[i]:starts[i + 1]]`, at ascending `places`."""

    starts: np.ndarray
    places: np.ndarray  # unsigned, which spares Numba a test for negative indices
    values: np.ndarray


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

    They are the same additions, in the same order, as for the dense rows.
    """
    for query in range(len(starts) - 1):
        for place in range(starts[query], starts[query + 1]):
            if sums[place] == sums[place]:
                continue
            left, left_end = np.uint64(queries.starts[query]), np.uint64(queries.starts[query + 1])
            right = np.uint64(references.starts[rows[place]])
            right_end, total = np.uint64(references.starts[rows[place] + 1]), 0.0
            while (left < left_end) & (right < right_end):
                in_left = np.uint64(queries.places[left] <= references.places[right])
                in_right = np.uint64(references.places[right] <= queries.places[left])
                x, y = queries.values[left] * in_left, references.values[right] * in_right
                total += term(metric.term, metric.power, x, y)
                left, right = left + in_left, right + in_right
            for position in range(left, left_end):
                total += term(metric.term, metric.power, queries.values[position], 0.0)
            for position in range(right, right_end):
                total += term(metric.term, metric.power, 0.0, references.values[position])
            sums[place] = total


@entry
def sums_from_zero(metric: Metric, rows: Compressed, out: np.ndarray) -> None:
    for row in range(len(out)):
        total = 0.0
        for position in range(rows.starts[row], rows.starts[row + 1]):
            total += term(metric.term, metric.power, rows.values[position], 0.0)
        out[row] = total
