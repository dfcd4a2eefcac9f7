"""Sparse rows as the kernels take them, and the facts about them that a search may need."""

from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from nearkin.engine.arrays import Rows, scattered
from nearkin.engine.kernels.merge import Compressed, sums_from_zero
from nearkin.engine.kernels.metric import GAP, Metric
from nearkin.engine.search.chunks import QUERY_SIDE, REFERENCE_SIDE, normalise
from nearkin.engine.search.problem import Problem

_MANY_COLUMNS = 2**18


class SparseRows:
    def __init__(self, matrix: csr_array, metric: Metric) -> None:
        self.matrix, self.metric = matrix, metric
        places = np.require(matrix.indices, np.int32, ["C", "A", "W"]).view(np.uint32)
        values = np.require(matrix.data, None, ["C", "A", "W"])
        self.compressed = Compressed(matrix.indptr.astype(np.int64), places, values)
        self.mean_length = matrix.nnz / max(1, len(self))

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def take(self, rows: np.ndarray) -> "SparseRows":
        return SparseRows(self.matrix[rows], self.metric)

    @cached_property
    def order(self) -> np.ndarray:
        """Scattered, since sorted rows would each be nearer than the last."""
        return scattered(len(self), len(self))

    @cached_property
    def sums(self) -> np.ndarray:
        """From each row to a row of zeros."""
        return self._sums_by(self.metric)

    def scaled_sums(self, factor: float, dtype: Any) -> np.ndarray:
        """For the scan. Rows of length 1 all have the same, which the margins add instead."""
        if self.metric.unit_rows:
            return np.zeros(len(self), dtype)
        return (self.sums * factor**self.metric.power).astype(dtype)

    @cached_property
    def largest_sum(self) -> float:
        return float(self.sums.max())

    @cached_property
    def lengths(self) -> np.ndarray:
        """At least each row's Euclidean length, by a sum that cannot underflow."""
        return self._sums_by(Metric(GAP, 1.0))

    @cached_property
    def smallest(self) -> float:
        """The least magnitude but zero."""
        return float(np.abs(self.matrix.data).min(initial=np.inf, where=self.matrix.data != 0))

    @cached_property
    def is_whole(self) -> bool:
        return bool((self.matrix.data == np.rint(self.matrix.data)).all())

    def _sums_by(self, metric: Metric) -> np.ndarray:
        sums = np.empty(len(self))
        sums_from_zero(metric, self.compressed, sums)
        return sums


def both_sides(problem: Problem) -> tuple[SparseRows, SparseRows]:
    """The queries and the references."""
    metric = problem.metric
    queries = _float_matrix(problem.queries, metric, QUERY_SIDE)
    make = partial(_float_matrix, problem.references, metric, REFERENCE_SIDE)
    references = problem.prepared("matrix", make)
    if problem.width <= max(_MANY_COLUMNS, queries.nnz + references.nnz):
        kept = problem.prepared("sparse rows", partial(SparseRows, references, metric))
        return SparseRows(queries, metric), kept
    # Hashed columns can number billions, and the index has an entry for each: drop the unused.
    used = np.union1d(queries.indices, references.indices)

    def narrowed(side: csr_array) -> SparseRows:
        parts = side.data, np.searchsorted(used, side.indices), side.indptr
        return SparseRows(csr_array(parts, shape=(side.shape[0], max(1, len(used)))), metric)

    return narrowed(queries), narrowed(references)


def _float_matrix(rows: Rows, metric: Metric, side: int) -> csr_array:
    if isinstance(rows, np.ndarray) and (rows.dtype == np.float16 or not rows.dtype.isnative):
        rows = rows.astype(np.float64)  # SciPy has no sparse form of these
    matrix = csr_array(rows)
    count, width = matrix.shape
    parts = matrix.data.astype(np.float64, copy=metric.unit_rows), matrix.indices, matrix.indptr
    if not metric.unit_rows:
        return csr_array(parts, (count, width))
    is_blank = normalise(parts[0], matrix.indptr.astype(np.int64))
    if not is_blank.any():
        return csr_array(parts, (count, width + 2))
    extra_columns = np.zeros((count, 2))
    extra_columns[:, side] = is_blank
    return hstack([csr_array(parts, (count, width)), csr_array(extra_columns)], format="csr")
