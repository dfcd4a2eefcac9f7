"""The route for sparse rows: shortlists in float32, or failing that in float64, and then merges."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from nearkin.common.threads import map_in_threads
from nearkin.engine.arrays import aligned, spans, steps
from nearkin.engine.kernels.block import PANEL_BYTES
from nearkin.engine.kernels.merge import merge_listed
from nearkin.engine.kernels.metric import (
    CUBE,
    GAP,
    POWER,
    PRODUCT,
    SHARE,
    SQUARE,
    Metric,
    finish_sums,
)
from nearkin.engine.kernels.postings import COPIED, LINES, RUN, STEP, Batch, scan_sparse
from nearkin.engine.kernels.ranking import keep_best, ranking_for
from nearkin.engine.margins import Margins
from nearkin.engine.rounding import scaling_factor
from nearkin.engine.search.problem import Problem, cost_of_a_term
from nearkin.engine.search.shortlists import NO_RAISES, Scan
from nearkin.engine.search.sparse_rows import SparseRows, both_sides
from nearkin.engine.search.tasks import narrowed, run_tasks

_MOST_QUERIES, _FEWEST_QUERIES = 2048, 128  # of a batch, whose index should stay in cache
_MOST_LISTED = 2**22
_USUAL_ROOM = 1800
_COMMON_SHARE, _MOST_COMMON = 0.06, 512  # a column that this share of a batch has is kept dense
_LARGEST_POWER = 16  # beyond it, the bound on rounding rules nothing out


def search(problem: Problem, distances: np.ndarray, indices: np.ndarray, threads: int) -> None:
    metric, (count, k), size = problem.metric, distances.shape, problem.counts[1]
    queries, references = both_sides(problem)
    left = np.arange(count)
    if not problem.may_overflow and metric.power <= _LARGEST_POWER:
        factor = scaling_factor(metric, problem.scaled_for)
        ways = [_Way(references, np.float64, 1.0, size, threads)]
        if _suits_float32(metric, factor, queries, references):
            ways.insert(0, _Way(references, np.float32, factor, _USUAL_ROOM + 8 * k, threads))
        for way in ways:
            left = narrowed(partial(way.search, queries), left, distances, indices)

    def measure_all(query: int) -> None:
        heaps, ranking = (distances[query : query + 1], indices[query : query + 1]), ranking_for(k)
        for rows, starts, sums in _sums_from(queries, query, references):
            keep_best(metric, rows, starts, sums, 0, ranking, *heaps)

    map_in_threads(measure_all, left.tolist(), threads)


def measure(problem: Problem, out: np.ndarray, threads: int) -> None:
    queries, references = both_sides(problem)

    def measure_all(query: int) -> None:
        for rows, _, sums in _sums_from(queries, query, references):
            finish_sums(problem.metric, sums)
            out[query, rows[0] : rows[-1] + 1] = sums

    map_in_threads(measure_all, range(len(out)), threads)


def _sums_from(queries: SparseRows, query: int, references: SparseRows) -> Any:
    """One query's sum to every reference, a run of them at a time, in the form of a shortlist."""
    own = queries.compressed._replace(starts=queries.compressed.starts[query:])
    for begin, end in steps(0, len(references), _merge_terms(queries, references)):
        rows, starts = np.arange(begin, end), np.array([0, end - begin])
        sums = np.full(len(rows), np.nan)
        merge_listed(references.metric, own, references.compressed, rows, starts, sums)
        yield rows, starts, sums


def _merge_terms(queries: SparseRows, references: SparseRows) -> float:
    return (queries.mean_length + references.mean_length) * (cost_of_a_term(queries.metric) + 8)


def _suits_float32(metric: Metric, factor: float, *sides: SparseRows) -> bool:
    """Canberra compares tiny values as it does large ones, so no margin can cover their loss."""
    if metric.term == SHARE:
        return all(side.smallest * factor > 2.0**-100 for side in sides)
    return metric.term in (SQUARE, PRODUCT, GAP, CUBE)


@dataclass(frozen=True)
class _Way:
    references: SparseRows
    dtype: Any
    factor: float
    room: int
    threads: int

    def search(
        self, queries: SparseRows, chosen: np.ndarray, distances: np.ndarray, indices: np.ndarray
    ) -> np.ndarray:
        count, size = len(chosen), len(self.references)
        room, own_sums = min(self.room, size), self.references.scaled_sums(self.factor, self.dtype)

        def work(span: slice, share: slice, *heaps: np.ndarray) -> np.ndarray:
            return self._scan(queries.take(chosen[span]), own_sums).search(share, room, *heaps)

        most = max(1, min(_MOST_QUERIES, _MOST_LISTED // room))
        if self.dtype == np.float64:  # these lists may all fill, and each entry is larger
            most = max(1, most // 4)
        rounds = -(-count // (most * self.threads)) * self.threads
        tasks = spans(count, min(most, max(_FEWEST_QUERIES, -(-count // rounds))))
        return run_tasks(work, tasks, size, distances, indices, self.threads)

    def _scan(self, queries: SparseRows, own_sums: np.ndarray) -> Scan:
        metric, references, margins = queries.metric, self.references, self._margins(queries)
        sides = self._batch(queries), references.compressed, self.factor, own_sums, references.order
        is_float64 = self.dtype == np.float64
        # Small whole numbers are never rounded, and products are added in column order.
        are_sums = self._is_unrounded(queries) or (is_float64 and metric.term == PRODUCT)

        def sums_of(span: slice, rows: np.ndarray, starts: np.ndarray, sums: np.ndarray) -> Any:
            scores = sums[starts[0] : starts[-1]]
            if are_sums:  # so rows that tie need no merge, and short texts have many
                scores += np.repeat(margins.shifts[span], np.diff(starts))
                scores /= margins.scale
                return sums
            scores[:] = np.where((scores == 0) & (is_float64 and metric.unit_rows), 2.0, np.nan)
            own = queries.compressed._replace(starts=queries.compressed.starts[span.start :])
            merge_listed(metric, own, references.compressed, rows, starts, sums)
            return sums

        terms = len(queries) * (1 + references.mean_length * cost_of_a_term(metric) / 4)
        list_rows = partial(scan_sparse, metric, *sides)
        measuring = sums_of, _merge_terms(queries, references)
        return Scan(
            metric,
            margins,
            references.order,
            0,
            list_rows,
            terms,
            *measuring,
            NO_RAISES,
            self.dtype,
        )

    def _is_unrounded(self, queries: SparseRows) -> bool:
        metric, sides = queries.metric, (queries, self.references)
        if metric.term not in (SQUARE, GAP, CUBE) or metric.unit_rows:
            return False
        largest = 2 ** (metric.power + 1) * sum(side.largest_sum for side in sides)
        is_small = largest < 2 ** np.finfo(self.dtype).nmant
        return bool(is_small and all(side.is_whole for side in sides))

    def _margins(self, queries: SparseRows) -> Margins:
        """A term is at most 2 ** power times the two terms against zero, which bound each rounding.

        And the reference's sum against zero is at most `reach` times the query's plus their own.
        """
        metric, kind = queries.metric, np.finfo(self.dtype)
        scale, longest = self.factor**metric.power, int(np.diff(queries.compressed.starts).max())
        error = (longest + 16 + 4 * metric.power) * float(kind.eps) + metric.rounding + 2.0**-38
        underflow = (longest + 1) * float(kind.tiny) ** 0.5 + 1e-299 * scale
        nothing = np.zeros(len(queries))
        margins = partial(Margins, scale=scale, ceiling=float(kind.max))
        if metric.term == PRODUCT:
            slacks = error * scale * queries.lengths * self.references.lengths.max()
            return margins(0.0, nothing, slacks + underflow)
        if metric.unit_rows:
            return margins(0.0, nothing + 2 * scale, nothing + 4 * error * scale)
        error *= 2 ** (metric.power + 1) if metric.term != SQUARE else 1
        reach, sums = 2 ** max(0, metric.power - 1), scale * queries.sums
        slacks = error * (1 + reach) * sums + underflow
        if error * reach > 0.25:
            return margins(0.0, nothing, nothing + 1e300)
        return margins(error * reach, sums, slacks)

    def _batch(self, queries: SparseRows) -> Batch:
        metric, count, by_column = queries.metric, len(queries), queries.matrix.tocsc()
        values, sizes = (by_column.data * self.factor).astype(self.dtype), np.diff(by_column.indptr)
        group = LINES * PANEL_BYTES // values.itemsize
        groups = -(-count // group)
        columns = np.flatnonzero(sizes > _COMMON_SHARE * groups * group)
        if metric.term == POWER or (metric.term == PRODUCT and self.dtype == np.float64):
            columns = columns[:0]
        columns = columns[np.argsort(-sizes[columns])[:_MOST_COMMON]]
        index = np.stack([by_column.indptr[:-1], sizes, np.full_like(sizes, -1)], axis=1)
        index[columns, 1], index[columns, 2] = 0, np.arange(len(columns)) * group
        common, full = aligned((groups, len(columns), group), self.dtype), by_column[:, columns]
        slots = np.repeat(np.arange(len(columns)), sizes[columns])
        common[full.indices // group, slots, full.indices % group] = full.data * self.factor
        return Batch(
            index.astype(np.int32),
            np.pad(by_column.indices.astype(np.uint16), (0, STEP)),
            np.pad(values, (0, STEP)),
            common,
            overlaps=aligned((RUN, groups * group + 16), self.dtype),
            counts=np.empty(RUN, np.int64),
            copied_queries=np.empty(COPIED + count + STEP, np.uint16),
            copied_values=np.empty(COPIED + count + STEP, self.dtype),
            slots=np.empty((RUN, len(columns) + 1), np.int32),
            weights=np.empty((RUN, len(columns) + 1), self.dtype),
        )
