"""The screened route: bytes or float32 make the shortlists, and float64 decides."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from nearkin.engine.arrays import read_only, scattered, spans
from nearkin.engine.kernels.block import LANES
from nearkin.engine.kernels.bytewise import BYTES_ARE_QUICK
from nearkin.engine.kernels.metric import POWER, PRODUCT, SHARE, SQUARE
from nearkin.engine.kernels.rounding import ERROR, SQUARED, TINY
from nearkin.engine.kernels.scores import Rounded
from nearkin.engine.kernels.screen import scan_bytes, scan_bytes_singly, scan_products, scan_terms
from nearkin.engine.kernels.tiles import Stored, measure_listed
from nearkin.engine.margins import dense_margins
from nearkin.engine.rounding import BYTE_WIDTHS, CENTRE_ROWS, Rounding
from nearkin.engine.search import direct
from nearkin.engine.search.chunks import (
    REFERENCE_SIDE,
    Chunk,
    float_rows,
    query_batches,
    reference_chunks,
)
from nearkin.engine.search.problem import Problem, cost_of_a_term, terms_of
from nearkin.engine.search.shortlists import NO_RAISES, Scan
from nearkin.engine.search.tasks import narrowed, run_tasks
from nearkin.engine.tiles import NO_LENGTHS, empty_tile

_REPAYING_QUERIES = 24  # fewer are measured directly in the time that rounding the references takes
_SINGLE_QUERIES = 8  # so few are quicker one at a time than as a panel
_MEASURED_SHARE = 1 / 32  # measuring more of a chunk from lists is slower than the direct route
_BYTES_FROM_VALUES, _BYTES_ROWS_PER_NEIGHBOUR = 2**17, 100  # bytes scan quicker, but list more rows
_MOST_QUERIES, _MOST_LISTED = 512, 2**21  # of a task
_MOST_PANEL_VALUES = 2**17  # a task's queries are read for every few references, from the cache
_TASKS_PER_THREAD = 4
_TASK_TERMS = 2**22  # a smaller task spends most of its time in Python
_LONE_GROUPS = 8  # small groups of queries that are passed over in looking for large ones


def repays(problem: Problem, queries: int, k: int) -> bool:
    """Whether screening this many queries is quicker than the direct route."""
    if problem.metric.term == POWER:
        return queries * problem.counts[1] >= 1000
    if problem.keeps_prepared and _suits_bytes(problem, k):
        return True
    return queries >= _REPAYING_QUERIES and queries * problem.counts[1] >= 30_000


def _suits_bytes(problem: Problem, k: int) -> bool:
    is_long = problem.counts[1] >= max(
        _BYTES_FROM_VALUES / problem.width, _BYTES_ROWS_PER_NEIGHBOUR * k
    )
    # Distances crowd together as columns are added, so few rows of many would nearly all be listed.
    is_long = is_long and problem.counts[1] >= problem.width
    is_product = problem.metric.term in (SQUARE, PRODUCT)
    return BYTES_ARE_QUICK and is_product and is_long and problem.width in BYTE_WIDTHS


def search(problem: Problem, distances: np.ndarray, indices: np.ndarray, threads: int) -> None:
    k = distances.shape[1]
    if not problem.has_usual_scale:
        problem = replace(problem, store=None)
    rounding = problem.prepared("rounding", partial(_rounding, problem))
    for chunk in reference_chunks(problem, threads):
        # Without an index, the batches still share what is prepared for this chunk.
        own = problem if problem.keeps_prepared else replace(problem, store={})
        for span, queries in query_batches(problem, threads, k):
            _Batch(own, chunk, queries, distances[span], indices[span], threads).search(rounding)


def _rounding(problem: Problem) -> Rounding:
    rows = np.sort(scattered(problem.counts[1], CENTRE_ROWS))
    sample = float_rows(problem.references[rows], problem.metric, REFERENCE_SIDE)
    return Rounding.fitted(problem.metric, sample, problem.scaled_for, in_bytes=False)


class _Prepared(NamedTuple):
    rounded: Rounded
    order: np.ndarray  # scattered, since sorted rows would each be nearer than the last
    raises: np.ndarray
    longest: float = 0
    largest_error: float = 0


def _prepare(rounding: Rounding, chunk: Chunk, threads: int) -> _Prepared:
    order = scattered(chunk.size, chunk.size)
    rounded = rounding.references(chunk.stored, order, threads)
    facts = rounded.facts
    if rounding.metric.term == PRODUCT:
        longest, error = float(facts[:, SQUARED].max()) ** 0.5 + TINY, float(facts[:, ERROR].max())
        facts[:, SQUARED] = facts[:, ERROR] = 0  # the score is the product alone
        return _Prepared(rounded, order, NO_RAISES, longest, error)
    if not rounding.in_bytes:
        return _Prepared(rounded, order, NO_RAISES)
    likely = dense_margins(rounding, facts[:0]).likely
    return _Prepared(rounded, order, facts[:, ERROR] * np.float32(1 + likely))


@dataclass(frozen=True)
class _Batch:
    """Queries, their heaps and a chunk. Each way of searching gets those that the last left."""

    problem: Problem
    chunk: Chunk
    queries: np.ndarray
    distances: np.ndarray
    indices: np.ndarray
    threads: int

    def search(self, rounding: Rounding) -> None:
        left = self._screen(np.arange(len(self.queries)), rounding, is_usual=True)
        if self.problem.metric.term not in (SHARE, PRODUCT):
            left = self._screen_distant_groups(left, rounding)

        def measure_all(chosen: np.ndarray, *heaps: np.ndarray) -> np.ndarray:
            distances, indices = heaps
            metric, queries = self.problem.metric, read_only(self.queries[chosen])
            return direct.search_chunk(
                metric, queries, self.chunk, distances, indices, self.threads
            )

        narrowed(measure_all, left, self.distances, self.indices)

    def _screen(self, left: np.ndarray, rounding: Rounding, is_usual: bool) -> np.ndarray:
        """In bytes if they suit, and then in float32."""
        is_first = is_usual
        for in_bytes in (True, False)[not _suits_bytes(self.problem, self.distances.shape[1]) :]:
            if not (is_first or self._repays_another(left)):
                break
            way, is_first = replace(rounding, in_bytes=in_bytes), False
            make = partial(_prepare, way, self.chunk, self.threads)
            key = "rounded", self.chunk.first, in_bytes
            prepared = self.problem.prepared(key, make) if is_usual else make()
            left = narrowed(partial(self._scan, way, prepared), left, self.distances, self.indices)
        return left

    def _repays_another(self, left: np.ndarray) -> bool:
        return len(left) * cost_of_a_term(self.problem.metric) >= _REPAYING_QUERIES

    def _screen_distant_groups(self, left: np.ndarray, rounding: Rounding) -> np.ndarray:
        """Rounding blurs a tight group that is far from the centre, so it gets its own centre."""
        rest, lone = [], 0
        while len(left) >= _REPAYING_QUERIES and lone < _LONE_GROUPS:
            centre = self.queries[left[0]].copy()
            if self.problem.metric.unit_rows:
                centre[-2:] = 0
            gaps = np.abs(self.queries[left] - self.queries[left[0]]).max(axis=1)
            is_near = gaps <= np.abs(centre - rounding.centre).max() / 16
            group, left = left[is_near], left[~is_near]
            if len(group) >= _REPAYING_QUERIES and gaps[is_near].any():
                group = self._screen(group, replace(rounding, centre=centre), is_usual=False)
            lone += len(group) == is_near.sum()
            rest.append(group)
        return np.sort(np.concatenate([left, *rest]))

    def _scan(
        self,
        rounding: Rounding,
        prepared: _Prepared,
        chosen: np.ndarray,
        distances: np.ndarray,
        indices: np.ndarray,
    ) -> np.ndarray:
        (count, k), size = distances.shape, self.chunk.size
        queries = self.queries if count == len(self.queries) else read_only(self.queries[chosen])
        room = min(size, 8 * k + 128 + int(_MEASURED_SHARE * size))

        def work(span: slice, share: slice, *heaps: np.ndarray) -> np.ndarray:
            return _scan_of(queries[span], rounding, prepared, self.chunk).search(
                share, room, *heaps
            )

        worthwhile = max(self.threads, terms_of(count * size, rounding.width) // _TASK_TERMS)
        rounds = min(worthwhile, self.threads * _TASKS_PER_THREAD) if self.threads > 1 else 1
        most = min(_MOST_QUERIES, _MOST_LISTED // room, max(2 * LANES, -(-count // rounds)))
        most = min(most, _MOST_PANEL_VALUES // rounding.width)
        return run_tasks(work, spans(count, most, LANES), size, distances, indices, self.threads)


def _scan_of(queries: np.ndarray, rounding: Rounding, prepared: _Prepared, chunk: Chunk) -> Scan:
    metric, (count, width), rounded = rounding.metric, queries.shape, prepared.rounded
    panels, facts = rounding.queries(Stored(queries, NO_LENGTHS), np.arange(count))
    margins = dense_margins(rounding, facts, prepared.longest, prepared.largest_error)
    if rounding.in_bytes and count <= _SINGLE_QUERIES:
        codes = np.zeros((count, rounding.width + -rounding.width % LANES), np.int32)
        codes[:, : rounding.width] = panels.values[0, :, :count].T
        code_sums = codes.view(np.int8).sum(axis=1, dtype=np.int64)
        list_rows = partial(scan_bytes_singly, margins.is_root, codes, code_sums, panels, rounded)
    elif rounding.in_bytes:
        list_rows = partial(scan_bytes, margins.is_root, panels, rounded)
    elif metric.term in (SQUARE, PRODUCT):
        list_rows = partial(scan_products, panels, rounded)
    else:
        list_rows = partial(scan_terms, metric, panels, rounded)
    tile = empty_tile(width)

    def measure(span: slice, rows: np.ndarray, starts: np.ndarray, sums: np.ndarray) -> np.ndarray:
        measure_listed(metric, queries[span], chunk.stored, tile, rows, starts, sums)
        return sums

    costs = count * width, measure, width * cost_of_a_term(metric)
    return Scan(metric, margins, prepared.order, chunk.first, list_rows, *costs, prepared.raises)
