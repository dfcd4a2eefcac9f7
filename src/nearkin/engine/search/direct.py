"""The direct route: every pair in float64."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from nearkin.common.threads import map_in_threads
from nearkin.engine.arrays import PIECE_VALUES, aligned, spans
from nearkin.engine.kernels.block import ROWS
from nearkin.engine.kernels.heap import empty_heaps
from nearkin.engine.kernels.metric import ANY_POWER
from nearkin.engine.kernels.pairs import measure_pairs, search_pairs
from nearkin.engine.kernels.panels import measure_panels, search_panels
from nearkin.engine.search.chunks import as_panels, lane_count, query_batches, reference_chunks
from nearkin.engine.search.problem import Problem

LANES = lane_count(np.float64)
_FILLS_A_PANEL = 4  # fewer queries are quicker one by one
_TASKS_PER_THREAD = 4


def search(problem: Problem, distances: np.ndarray, indices: np.ndarray, threads: int) -> None:
    count, k = distances.shape
    if threads > 1 and count <= LANES and problem.counts[1] >= threads * k:
        _search_by_shares(problem, distances, indices, threads)
        return
    for span, queries in query_batches(problem, threads):
        for first, chunk in _chunks(problem, queries, threads):
            search_chunk(problem, queries, chunk, first, distances[span], indices[span], threads)


def _search_by_shares(
    problem: Problem, distances: np.ndarray, indices: np.ndarray, threads: int
) -> None:
    """One panel of queries cannot be divided among threads, but the references can."""

    def search_share(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        heaps = empty_heaps(*distances.shape)
        search(replace(problem, references=problem.references[rows]), *heaps, threads=1)
        return heaps[0], heaps[1] + rows.start

    ends = np.arange(threads + 1) * problem.counts[1] // threads
    found = map_in_threads(search_share, [slice(*pair) for pair in pairwise(ends)], threads)
    all_distances, all_indices = map(np.hstack, zip(*found, strict=True))
    # The best, from the worst of them down, make a heap.
    best = np.lexsort((all_indices, all_distances))[:, distances.shape[1] - 1 :: -1]
    distances[:] = np.take_along_axis(all_distances, best, axis=1)
    indices[:] = np.take_along_axis(all_indices, best, axis=1)


def search_chunk(
    problem: Problem,
    queries: np.ndarray,
    chunk: np.ndarray,
    first: int,
    distances: np.ndarray,
    indices: np.ndarray,
    threads: int,
) -> None:
    """Offer a chunk to heaps that hold only earlier rows."""

    def search_span(span: slice) -> None:
        heaps = distances[span], indices[span]
        if _suits_panels(problem, queries):
            scratch = aligned((ROWS, LANES), np.float64), np.empty(LANES)
            search_panels(problem.metric, as_panels(queries[span]), chunk, first, *scratch, *heaps)
        else:
            search_pairs(problem.metric, queries[span], chunk, np.arange(len(chunk)), first, *heaps)

    map_in_threads(search_span, _tasks(problem, queries, threads), threads)


def measure(problem: Problem, out: np.ndarray, threads: int) -> None:
    for span, queries in query_batches(problem, threads):
        for first, chunk in _chunks(problem, queries, threads):
            _measure_chunk(problem, queries, chunk, first, out[span], threads)


def _measure_chunk(
    problem: Problem,
    queries: np.ndarray,
    chunk: np.ndarray,
    first: int,
    out: np.ndarray,
    threads: int,
) -> None:
    def measure_span(span: slice) -> None:
        metric, part = problem.metric, queries[span]
        if _suits_panels(problem, queries):
            sums = aligned((ROWS, LANES), np.float64)
            measure_panels(metric, as_panels(part), chunk, first, sums, out[span])
        else:
            measure_pairs(metric, part, chunk, np.arange(len(chunk)), first, out[span])

    map_in_threads(measure_span, _tasks(problem, queries, threads), threads)


def _suits_panels(problem: Problem, queries: np.ndarray) -> bool:
    has_vector_form = problem.metric.kind != ANY_POWER
    return has_vector_form and len(queries) >= _FILLS_A_PANEL and not problem.may_overflow


def _chunks(
    problem: Problem, queries: np.ndarray, threads: int
) -> Iterator[tuple[int, np.ndarray]]:
    """For a few queries, reading the references is most of the work: use them while in cache."""
    return reference_chunks(problem, threads, 2 * PIECE_VALUES if len(queries) <= LANES else None)


def _tasks(problem: Problem, queries: np.ndarray, threads: int) -> list[slice]:
    tasks = 1 if threads == 1 else threads * _TASKS_PER_THREAD
    multiple = LANES if problem.metric.kind != ANY_POWER else 1
    return spans(len(queries), -(-len(queries) // tasks), multiple)
