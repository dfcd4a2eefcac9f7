"""The route for sparse rows."""

import numpy as np
from scipy.sparse import csr_array, hstack

from nearkin.kernels.metric import COSINE, Metric, normalise
from nearkin.kernels.postings import Compressed, measure_sparse, search_sparse, sums_from_zero
from nearkin.search.chunks import QUERY_SIDE, REFERENCE_SIDE, spans
from nearkin.search.problem import Problem, Rows
from nearkin.threads import map_in_threads

_QUERIES_PER_TASK = 64


def search(problem: Problem, distances: np.ndarray, indices: np.ndarray, threads: int) -> None:
    metric = problem.metric
    query_matrix, reference_matrix = _matrices(problem)
    queries, references = _compressed(query_matrix), _compressed(reference_matrix)
    postings = _compressed(reference_matrix.tocsc())
    query_sums, reference_sums = np.empty(len(distances)), np.empty(reference_matrix.shape[0])
    sums_from_zero(metric, queries, query_sums)
    sums_from_zero(metric, references, reference_sums)

    def search_span(span: slice) -> None:
        overlaps = np.empty_like(reference_sums)
        search_sparse(
            metric,
            queries,
            span.start,
            query_sums,
            references,
            postings,
            reference_sums,
            overlaps,
            distances[span],
            indices[span],
        )

    map_in_threads(search_span, spans(len(distances), _QUERIES_PER_TASK), threads)


def measure(problem: Problem, out: np.ndarray, threads: int) -> None:
    queries, references = map(_compressed, _matrices(problem))
    map_in_threads(
        lambda span: measure_sparse(problem.metric, queries, span.start, references, out[span]),
        spans(len(out), _QUERIES_PER_TASK),
        threads,
    )


def _matrices(problem: Problem) -> list[csr_array]:
    """The queries and the references."""
    sides = [
        _float_matrix(problem.queries, problem.metric, QUERY_SIDE),
        _float_matrix(problem.references, problem.metric, REFERENCE_SIDE),
    ]
    if problem.width <= max(2**22, sum(side.nnz for side in sides)):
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
    matrix = csr_array(rows, dtype=np.float64, copy=metric.kind == COSINE)
    if metric.kind != COSINE:
        return matrix
    blank = np.empty(matrix.shape[0], bool)
    normalise(matrix.data, matrix.indptr.astype(np.int64), blank)
    extra_columns = np.zeros((len(blank), 2))
    extra_columns[:, side] = blank
    return hstack([matrix, csr_array(extra_columns)], format="csr")


def _compressed(matrix: Rows) -> Compressed:
    places = np.require(matrix.indices, np.int32, ["C", "A", "W"]).view(np.uint32)
    return Compressed(
        matrix.indptr.astype(np.int64), places, np.require(matrix.data, None, ["C", "A", "W"])
    )
