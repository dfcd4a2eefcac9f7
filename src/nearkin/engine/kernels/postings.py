"""Sparse search: an inverted index estimates every sum, and a merge measures the close rows.

A sum is that of each row against a zero row, plus an overlap: what their shared columns change.
The index is of a batch of queries, not of the references, so that it stays in cache.
"""

from typing import NamedTuple

import numpy as np

from nearkin.engine.kernels.heap import offer
from nearkin.engine.kernels.merge import Compressed, merged_sum
from nearkin.engine.kernels.metric import (
    BY_PRODUCT,
    CANBERRA,
    COSINE,
    CUBIC,
    INNER_PRODUCT,
    MANHATTAN,
    Metric,
    entry,
    finish,
    helper,
    inlined,
    largest_sum,
    term,
)

_RUN = 64  # queries tested together before any is looked at


class Batch(NamedTuple):
    rows: Compressed
    sums: np.ndarray  # against a zero row
    postings: Compressed  # the queries that have each column
    slots: np.ndarray  # each column's line of `common`, or -1
    common: np.ndarray  # the fullest columns, dense, because vector work beats their postings


class Candidates(NamedTuple):
    """Scratch space, with an entry for each query."""

    overlaps: np.ndarray  # with the current reference
    limits: np.ndarray
    upper_bounds: np.ndarray  # with `bounded`, a heap of the k smallest
    bounded: np.ndarray
    lower_bounds: np.ndarray  # with `rows` and `lengths`, the references still to be measured
    rows: np.ndarray
    lengths: np.ndarray


@inlined
def change(metric: Metric, x: float, y: float) -> float:
    return term(metric, x, y) - term(metric, x, 0.0) - term(metric, 0.0, y)


@inlined
def add_changes(metric: Metric, values: np.ndarray, y: float, overlaps: np.ndarray) -> None:
    for query in range(len(overlaps)):
        overlaps[query] += change(metric, values[query], y)


@helper
def find_overlaps(
    metric: Metric, batch: Batch, references: Compressed, row: int, overlaps: np.ndarray
) -> None:
    for query in range(len(overlaps)):
        overlaps[query] = 0.0
    for position in range(references.starts[row], references.starts[row + 1]):
        column, y = references.places[position], references.values[position]
        factor = -y if metric.kind == INNER_PRODUCT else -2 * y
        if batch.slots[column] >= 0:
            values = batch.common[batch.slots[column]]
            if metric.kind in BY_PRODUCT:
                for query in range(len(overlaps)):
                    overlaps[query] += factor * values[query]
            elif metric.kind == CANBERRA:  # a constant kind lets the loop vectorise
                add_changes(Metric(CANBERRA, 0.0, 0.0), values, y, overlaps)
            elif metric.kind == CUBIC:
                add_changes(Metric(CUBIC, 3.0, 0.0), values, y, overlaps)
            else:
                add_changes(Metric(MANHATTAN, 1.0, 0.0), values, y, overlaps)
            continue
        begin, end = batch.postings.starts[column], batch.postings.starts[column + 1]
        queries, values = batch.postings.places[begin:end], batch.postings.values[begin:end]
        if metric.kind in BY_PRODUCT:
            for place in range(len(queries)):
                overlaps[queries[place]] += factor * values[place]
        else:
            for place in range(len(queries)):
                overlaps[queries[place]] += change(metric, values[place], y)


@inlined
def is_ruled_out(lower_bound: float, limit: float) -> bool:
    """An estimate that overflowed rules nothing out."""
    return (limit < lower_bound) & (lower_bound < np.inf)


@helper
def measure_candidates(
    metric: Metric,
    batch: Batch,
    query: int,
    references: Compressed,
    found: Candidates,
    distances: np.ndarray,
    indices: np.ndarray,
) -> None:
    for place in range(found.lengths[query]):
        if not is_ruled_out(found.lower_bounds[query, place], found.limits[query]):
            row = found.rows[query, place]
            total = merged_sum(metric, batch.rows, query, references, row)
            offer(distances[query], indices[query], finish(metric, total), row)
    found.lengths[query] = 0


@entry
def search_sparse(
    metric: Metric,
    batch: Batch,
    references: Compressed,
    reference_sums: np.ndarray,
    order: np.ndarray,
    found: Candidates,
    distances: np.ndarray,
    indices: np.ndarray,
) -> None:
    # A term is at most 2 ** power times the two terms against zero, which so bound every rounding.
    margin = metric.rounding * 2 ** (metric.power + 1)
    for step in range(len(order)):
        row = order[step]
        find_overlaps(metric, batch, references, row, found.overlaps)
        for start in range(0, len(distances), _RUN):
            run, own, ruled_out = slice(start, start + _RUN), reference_sums[row], 0
            sums, overlaps, limits = batch.sums[run], found.overlaps[run], found.limits[run]
            for lane in range(len(sums)):
                lowest = (own + sums[lane]) * (1 - margin) + overlaps[lane]
                ruled_out += is_ruled_out(lowest, limits[lane])
            if ruled_out == len(sums):
                continue

            for lane in range(len(sums)):
                query, overlap = start + lane, overlaps[lane]
                lowest = (own + sums[lane]) * (1 - margin) + overlap
                if is_ruled_out(lowest, limits[lane]):
                    continue
                highest = (own + sums[lane]) * (1 + margin) + overlap + 1e-300
                bounds = found.upper_bounds[query]
                if -np.inf < highest < bounds[0]:
                    offer(bounds, found.bounded[query], highest, row)
                    limits[lane] = largest_sum(metric, finish(metric, bounds[0])) + 1e-290

                if metric.kind == INNER_PRODUCT:  # its terms were added in column order
                    offer(distances[query], indices[query], finish(metric, overlap), row)
                elif metric.kind == COSINE and overlap == 0:
                    offer(distances[query], indices[query], 1.0, row)
                else:
                    length = found.lengths[query]
                    found.lower_bounds[query, length], found.rows[query, length] = lowest, row
                    found.lengths[query] = length + 1
                    if length + 1 == found.rows.shape[1]:
                        measure_candidates(
                            metric, batch, query, references, found, distances, indices
                        )
    for query in range(len(distances)):
        measure_candidates(metric, batch, query, references, found, distances, indices)
