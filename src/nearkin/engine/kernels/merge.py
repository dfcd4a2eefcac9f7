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
    beyond = np.uint32(2**32 - 1)
    for query in range(len(starts) - 1):
        for place in range(starts[query], starts[query + 1]):
            if sums[place] == sums[place]:
                continue
            left, left_end = np.uint64(queries.starts[query]), np.uint64(queries.starts[query + 1])
            right = np.uint64(references.starts[rows[place]])
            right_end, total = np.uint64(references.starts[rows[place] + 1]), 0.0
            while (left < left_end) | (right < right_end):
                on_left = queries.places[left] if left < left_end else beyond
                on_right = references.places[right] if right < right_end else beyond
                x = queries.values[left] if left < left_end else 0.0
                y = references.values[right] if right < right_end else 0.0
                in_left, in_right = on_left <= on_right, on_right <= on_left
                total += term(metric.term, metric.power, x * in_left, y * in_right)
                left += np.uint64(in_left)
                right += np.uint64(in_right)
            sums[place] = total


@entry
def sums_from_zero(metric: Metric, rows: Compressed, out: np.ndarray) -> None:
    for row in range(len(out)):
        total = 0.0
        for position in range(rows.starts[row], rows.starts[row + 1]):
            total += term(metric.term, metric.power, rows.values[position], 0.0)
        out[row] = total
