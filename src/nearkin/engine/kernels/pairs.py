"""Exact distances from one query to chosen rows."""

import numpy as np

from nearkin.engine.kernels.heap import offer
from nearkin.engine.kernels.metric import Metric, entry, finish, helper, largest_sum, term


@helper
def four_sums(
    metric: Metric, query: np.ndarray, references: np.ndarray, rows: np.ndarray, start: int
) -> tuple[float, float, float, float]:
    """The sums for four of `rows`. Each addition waits for the last, so four cost about as one."""
    last = len(rows) - 1
    a, b = references[rows[start]], references[rows[min(start + 1, last)]]
    c, d = references[rows[min(start + 2, last)]], references[rows[min(start + 3, last)]]
    to_a = to_b = to_c = to_d = 0.0
    for column in range(len(query)):
        to_a += term(metric, query[column], a[column])
        to_b += term(metric, query[column], b[column])
        to_c += term(metric, query[column], c[column])
        to_d += term(metric, query[column], d[column])
    return to_a, to_b, to_c, to_d


@helper
def offer_rows(
    metric: Metric,
    query: np.ndarray,
    references: np.ndarray,
    rows: np.ndarray,
    first: int,
    distances: np.ndarray,
    indices: np.ndarray,
) -> None:
    """Measure `rows` of the references, which are numbered from `first`, and keep the best."""
    limit = largest_sum(metric, distances[0])
    for start in range(0, len(rows), 4):
        sums = four_sums(metric, query, references, rows, start)
        for place in range(min(4, len(rows) - start)):
            if not sums[place] > limit:
                offer(distances, indices, finish(metric, sums[place]), first + rows[start + place])
                limit = largest_sum(metric, distances[0])


@entry
def search_pairs(
    metric: Metric,
    queries: np.ndarray,
    references: np.ndarray,
    rows: np.ndarray,
    first: int,
    distances: np.ndarray,
    indices: np.ndarray,
) -> None:
    for query in range(len(queries)):
        offer_rows(
            metric, queries[query], references, rows, first, distances[query], indices[query]
        )


@entry
def measure_pairs(
    metric: Metric,
    queries: np.ndarray,
    references: np.ndarray,
    rows: np.ndarray,
    first: int,
    out: np.ndarray,
) -> None:
    """Fill the columns of `out` from `first` on."""
    for query in range(len(queries)):
        for start in range(0, len(rows), 4):
            sums = four_sums(metric, queries[query], references, rows, start)
            for place in range(min(4, len(rows) - start)):
                out[query, first + start + place] = finish(metric, sums[place])
