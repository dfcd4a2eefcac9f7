"""The route for sparse rows."""

import numpy as np
from scipy.sparse import csr_array, hstack

from nearkin.common.threads import map_in_threads
from nearkin.engine.arrays import Rows, aligned, scattered, spans
from nearkin.engine.kernels.heap import empty_heaps
from nearkin.engine.kernels.merge import Compressed, measure_sparse, sums_from_zero
from nearkin.engine.kernels.metric import ANY_POWER, COSINE, HALVES, Metric, normalise
from nearkin.engine.kernels.postings import Batch, Candidates, search_sparse
from nearkin.engine.search.chunks import QUERY_SIDE, REFERENCE_SIDE
from nearkin.engine.search.problem import Problem

_MOST_QUERIES = 2048  # in a batch
_MOST_CANDIDATES = 2**20
_COMMON_SHARE = 0.2  # of a batch, for a column to be kept dense


def search(problem: Problem, distances: np.ndarray, indices: np.ndarray, threads: int) -> None:
    metric, (count, k) = problem.metric, distances.shape
    queries, reference_matrix = _matrices(problem)
    references = _compressed(reference_matrix)
    sums = _sums(references, metric)
    order = scattered(len(sums), len(sums))  # in file order, each row might be nearer than the last
    room = min(8 * k + 32, len(sums))

    def search_span(span: slice) -> None:
        size = span.stop - span.start
        found = Candidates(
            aligned((size,), np.float64),
            np.full(size, np.inf),
            *empty_heaps(size, k),
            lower_bounds=np.empty((size, room)),
            rows=np.empty((size, room), np.int64),
            lengths=np.zeros(size, np.int64),
        )
        batch = _batch(queries[span], metric)
        search_sparse(metric, batch, references, sums, order, found, distances[span], indices[span])

    most = max(1, min(_MOST_QUERIES, _MOST_CANDIDATES // room))
    rounds = max(1, -(-count // (most * threads)))
    map_in_threads(search_span, spans(count, -(-count // (rounds * threads))), threads)


def measure(problem: Problem, out: np.ndarray, threads: int) -> None:
    queries, reference_matrix = _matrices(problem)
    references = _compressed(reference_matrix)

    def measure_span(span: slice) -> None:
        measure_sparse(problem.metric, _compressed(queries[span]), references, out[span])

    map_in_threads(measure_span, spans(len(out), -(-len(out) // threads)), threads)


def _batch(queries: csr_array, metric: Metric) -> Batch:
    count, rows, by_column = queries.shape[0], _compressed(queries), queries.tocsc()
    is_common = np.diff(by_column.indptr) > _COMMON_SHARE * count + 4
    columns = np.flatnonzero(is_common & (metric.kind not in (HALVES, ANY_POWER)))
    slots = np.full(len(is_common), -1, np.int32)
    slots[columns] = np.arange(len(columns))
    common = aligned((len(columns), count + -count % 8), np.float64)
    if len(columns):
        common[:, :count] = by_column[:, columns].T.toarray()
    return Batch(rows, _sums(rows, metric), _compressed(by_column), slots, common)


def _sums(rows: Compressed, metric: Metric) -> np.ndarray:
    sums = np.empty(len(rows.starts) - 1)
    sums_from_zero(metric, rows, sums)
    return sums


def _matrices(problem: Problem) -> list[csr_array]:
    """The queries and the references."""
    sides = [
        _float_matrix(problem.queries, problem.metric, QUERY_SIDE),
        _float_matrix(problem.references, problem.metric, REFERENCE_SIDE),
    ]
    if problem.width <= max(2**18, sum(side.nnz for side in sides)):
        return sides
    # Hashed columns can number billions, and the index has an entry for each: drop the unused.
    used = np.union1d(*(side.indices for side in sides))
    return [
        csr_array(
            (side.data, np.searchsorted(used, side.indices), side.indptr),
            shape=(side.shape[0], len(used)),
        )
        for side in sides
    ]


def _float_matrix(rows: Rows, metric: Metric, side: int) -> csr_array:
    matrix = csr_array(rows)
    values = matrix.data.astype(np.float64, copy=metric.kind == COSINE)
    matrix = csr_array((values, matrix.indices, matrix.indptr), matrix.shape)
    if metric.kind != COSINE:
        return matrix
    blank = np.empty(matrix.shape[0], bool)
    normalise(matrix.data, matrix.indptr.astype(np.int64), blank)
    if not blank.any():
        return csr_array((values, matrix.indices, matrix.indptr), (len(blank), matrix.shape[1] + 2))
    extra_columns = np.zeros((len(blank), 2))
    extra_columns[:, side] = blank
    return hstack([matrix, csr_array(extra_columns)], format="csr")


def _compressed(matrix: Rows) -> Compressed:
    places = np.require(matrix.indices, np.int32, ["C", "A", "W"]).view(np.uint32)
    return Compressed(
        matrix.indptr.astype(np.int64), places, np.require(matrix.data, None, ["C", "A", "W"])
    )
