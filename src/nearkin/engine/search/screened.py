"""The screened route: float32 shortlists, and float64 decides."""

import numpy as np

from nearkin.common.threads import map_in_threads
from nearkin.engine.arrays import PIECE_VALUES, aligned, read_only, scattered, spans
from nearkin.engine.kernels.block import ROWS
from nearkin.engine.kernels.metric import BY_PRODUCT, COSINE, EUCLIDEAN, INNER_PRODUCT
from nearkin.engine.kernels.screen import (
    RUN,
    Queries,
    References,
    Shortlists,
    search_screened,
)
from nearkin.engine.search import direct
from nearkin.engine.search.chunks import (
    REFERENCE_SIDE,
    as_panels,
    float_rows,
    lane_count,
    query_batches,
    reference_chunks,
)
from nearkin.engine.search.problem import Problem
from nearkin.engine.search.projection import SAMPLE_ROWS, Projection
from nearkin.engine.search.rounding import Rounding

LANES = lane_count(np.float32)
_CENTRE_ROWS = 64
_MEASURED_SHARE = 1 / 32  # measuring more of a chunk pair by pair is slower than the direct route
_TASKS_PER_THREAD = 8
_PROJECTED_WIDTHS = range(192, 4097)
_PROJECTED_QUERIES = 500  # fewer do not repay projecting the references
_PROJECTED_PAIRS = 20_000_000  # nor do fewer repay finding the axes


def search(problem: Problem, distances: np.ndarray, indices: np.ndarray, threads: int) -> None:
    for span, queries in query_batches(problem, threads, k=distances.shape[1]):
        _search_batch(problem, queries, distances[span], indices[span], threads)


def _search_batch(
    problem: Problem, queries: np.ndarray, distances: np.ndarray, indices: np.ndarray, threads: int
) -> None:
    rounding = Rounding.fitted(problem, _sample(problem, _CENTRE_ROWS))
    if not _could_project(problem, len(queries)):
        Screen(problem, queries, rounding, None, threads).search(distances, indices)
        return

    from threadpoolctl import threadpool_limits  # here, as only a projection calls BLAS

    with threadpool_limits(1, "blas"):
        projection, order = _try_projecting(problem, queries, rounding, k=distances.shape[1])
        screen = Screen(problem, read_only(queries[order]), rounding, projection, threads)
        screen.search(distances, indices)
    distances[order], indices[order] = distances.copy(), indices.copy()


def _sample(problem: Problem, count: int) -> np.ndarray:
    rows = np.sort(scattered(problem.references.shape[0], count))
    return float_rows(problem.references[rows], problem.metric, REFERENCE_SIDE)


def _could_project(problem: Problem, queries: int) -> bool:
    references = problem.references.shape[0]
    return (
        problem.metric.kind in BY_PRODUCT
        and problem.width in _PROJECTED_WIDTHS
        and queries >= _PROJECTED_QUERIES
        and queries * references >= _PROJECTED_PAIRS
        and references >= 2 * SAMPLE_ROWS
    )


def _try_projecting(
    problem: Problem, queries: np.ndarray, rounding: Rounding, k: int
) -> tuple[Projection | None, np.ndarray | slice]:
    """A projection if one pays, and the order in which to search the queries."""
    sample, _ = rounding.rounded(_sample(problem, 2 * SAMPLE_ROWS))
    rounded, _ = rounding.rounded(queries)
    projection = Projection.fitted(sample[::2])
    share = 4 * k / problem.references.shape[0]  # about what a scan shortlists on its way
    if not projection.pays(rounded, sample[1::2], problem.metric.kind == INNER_PRODUCT, share):
        return None, slice(None)
    # A panel of like queries needs the same references in full, and finds them in cache.
    return projection, projection.grouping(rounded, LANES)


class Screen:
    """Queries in float32, ready for chunk after chunk of references."""

    def __init__(
        self,
        problem: Problem,
        queries: np.ndarray,
        rounding: Rounding,
        projection: Projection | None,
        threads: int,
    ) -> None:
        self.problem, self.queries, self.threads = problem, queries, threads
        self.rounding, self.projection, self.kind = rounding, projection, problem.metric.kind

    def search(self, distances: np.ndarray, indices: np.ndarray) -> None:
        # A product's score is |y|² − 2 x·y, short of the sum by |x|², or else −x·y.
        weight = np.float32({EUCLIDEAN: -2, COSINE: -2, INNER_PRODUCT: -1}.get(self.kind, 1))
        rounded, squares = self.rounding.rounded(self.queries)
        shifts = squares if self.kind in (EUCLIDEAN, COSINE) else np.zeros(len(squares))
        panels = as_panels(self.projection.apply(rounded, squares) if self.projection else rounded)
        panels *= weight
        rounded *= weight
        scale = self.rounding.factor**self.problem.metric.power
        is_lossy = self.rounding.underflows(self.queries)

        for first, chunk in reference_chunks(self.problem, self.threads):
            left = np.arange(len(distances))
            if not (is_lossy or self.rounding.underflows(chunk)):
                references, longest_square = self._references(chunk, first)
                relative, slacks = self.rounding.margins(squares, longest_square)
                queries = Queries(self.queries, rounded, panels, shifts, slacks, relative, scale)
                left = self._search_chunk(queries, references, distances, indices)
            if len(left):
                exact, heaps = read_only(self.queries[left]), (distances[left], indices[left])
                direct.search_chunk(self.problem, exact, chunk, first, *heaps, self.threads)
                distances[left], indices[left] = heaps

    def _references(self, chunk: np.ndarray, first: int) -> tuple[References, float]:
        """A chunk for the kernel, and its greatest squared length."""
        count, width = chunk.shape
        rounded = scanned = np.empty((count, width + 1), np.float32)
        if self.projection:
            scanned = np.empty((count, self.projection.width + 1), np.float32)

        def convert(span: slice) -> float:
            squares = self.rounding.apply(chunk[span], rounded[span])
            rounded[span, -1] = scanned[span, -1] = 0 if self.kind == INNER_PRODUCT else squares
            if self.projection:
                scanned[span, :-1] = self.projection.apply(rounded[span, :-1], squares)
            return float(squares.max())

        longest = max(
            map_in_threads(convert, spans(count, 8 * PIECE_VALUES // width), self.threads)
        )
        runs = -(-count // RUN)  # in file order, sorted rows would each be nearer than the last
        return References(chunk, rounded, scanned, RUN * scattered(runs, runs), first), longest

    def _search_chunk(
        self, queries: Queries, references: References, distances: np.ndarray, indices: np.ndarray
    ) -> np.ndarray:
        """Give the queries that too many rows were close to. Their heaps are left as they were."""
        count, k = distances.shape
        room = 2 * k + 16 + ROWS
        allowances = np.full(count, room + int(_MEASURED_SHARE * len(references.exact)))

        def search_span(span: slice) -> None:
            part = Queries(
                queries.exact[span],
                queries.rounded[span],
                queries.panels[span.start // LANES :],
                queries.shifts[span],
                queries.slacks[span],
                queries.relative,
                queries.scale,
            )
            lists = Shortlists(
                scores=np.empty((LANES, room), np.float32),
                rows=np.empty((LANES, room), np.int64),
                lengths=np.empty(LANES, np.int64),
                limits=aligned((LANES,), np.float32),
                latest=aligned((ROWS, LANES), np.float32),
            )
            heaps = distances[span].copy(), indices[span].copy()
            search_screened(self.problem.metric, part, references, lists, allowances[span], *heaps)
            is_done = allowances[span, None] >= 0
            np.copyto(distances[span], heaps[0], where=is_done)
            np.copyto(indices[span], heaps[1], where=is_done)

        tasks = 1 if self.threads == 1 else self.threads * _TASKS_PER_THREAD
        map_in_threads(search_span, spans(count, -(-count // tasks), LANES), self.threads)
        return np.flatnonzero(allowances < 0)
