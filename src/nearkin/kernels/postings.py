"""Sparse rows: an inverted index estimates every sum, and a merge measures the close rows."""

from typing import NamedTuple

import numpy as np

from nearkin.kernels.heap import offer
from nearkin.kernels.metric import (
    COSINE,
    EUCLIDEAN,
    INNER_PRODUCT,
    Metric,
    entry,
    finish,
    helper,
    largest_sum,
    term,
)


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
    metric: Metric, queries: Compressed, begin: int, references: Compressed, out: np.ndarray
) -> None:
    for query in range(len(out)):
        for row in range(out.shape[1]):
            total = merged_sum(metric, queries, begin + query, references, row)
            out[query, row] = finish(metric, total)


@entry
def sums_from_zero(metric: Metric, rows: Compressed, out: np.ndarray) -> None:
    for row in range(len(out)):
        total = 0.0
        for position in range(rows.starts[row], rows.starts[row + 1]):
            total += term(metric, rows.values[position], 0.0)
        out[row] = total


@helper
def add_overlaps(
    metric: Metric, queries: Compressed, query: int, postings: Compressed, overlaps: np.ndarray
) -> None:
    """For each reference, what the columns that it shares with the query change in the sum."""
    for position in range(queries.starts[query], queries.starts[query + 1]):
        column, x = queries.places[position], queries.values[position]
        begin, end = postings.starts[column], postings.starts[column + 1]
        rows, values = postings.places[begin:end], postings.values[begin:end]
        if metric.kind in (EUCLIDEAN, COSINE, INNER_PRODUCT):
            factor = -x if metric.kind == INNER_PRODUCT else -2 * x
            for place in range(len(rows)):
                overlaps[rows[place]] += factor * values[place]
        else:
            alone = term(metric, x, 0.0)
            for place in range(len(rows)):
                y = values[place]
                overlaps[rows[place]] += term(metric, x, y) - alone - term(metric, 0.0, y)


@entry
def search_sparse(
    metric: Metric,
    queries: Compressed,
    begin: int,
    query_sums: np.ndarray,
    references: Compressed,
    postings: Compressed,
    reference_sums: np.ndarray,
    overlaps: np.ndarray,
    all_distances: np.ndarray,
    all_indices: np.ndarray,
) -> None:
    """Fill the heaps of the queries from `begin` on. `overlaps` is scratch space."""
    # A term is at most 2 ** power times the two terms from zero, which so bound every rounding.
    margin = metric.rounding * 2 ** (metric.power + 1)
    for position in range(len(all_distances)):
        query, distances, indices = begin + position, all_distances[position], all_indices[position]
        for row in range(len(overlaps)):
            overlaps[row] = 0.0
        add_overlaps(metric, queries, query, postings, overlaps)
        own = query_sums[query] + 1e-300

        # The heap first finds the k-th smallest upper bound...
        for row in range(len(overlaps)):
            highest = (own + reference_sums[row]) * (1 + margin) + overlaps[row]
            if highest < distances[0] and highest > -np.inf:
                offer(distances, indices, highest, row)
        limit = largest_sum(metric, finish(metric, distances[0])) + 1e-290
        for place in range(len(distances)):
            distances[place], indices[place] = np.inf, len(overlaps)

        # ...and then the best of the rows whose lower bound is within it.
        for row in range(len(overlaps)):
            lowest = (own + reference_sums[row]) * (1 - margin) + overlaps[row]
            if limit < lowest < np.inf:
                continue
            if metric.kind == INNER_PRODUCT:
                total = overlaps[row]
            elif metric.kind == COSINE and overlaps[row] == 0:
                total = 2.0
            else:
                total = merged_sum(metric, queries, query, references, row)
            offer(distances, indices, finish(metric, total), row)
